"""How PyTorch words its errors."""

from fuzzer.targets.error_texts import ErrorTexts

LIBRARY_FAILS = r"(CUDA( driver| NVRTC)?|cuDNN( Frontend)?|cuFFT|cusolver|cudss|HIP|hipsolver) error: "
DECLINES = r"(\w+_NOT_SUPPORTED|(operation|matrix type) not supported when calling)"

ERRORS = ErrorTexts(
    module="torch",
    no_kernel=(
        r"not implemented for|is not implemented on the CPU",
        r"(data ?type|dtype)s? .*(must|should) be|only supports? .*\b(float|int(eg|\d)|bool)",
        r"(unsupported|not support(ed)?|invalid|same) (\w+ ){0,2}(data ?type|dtype)|dtype .*not (be )?support",
        r"(not|n't) (yet )?(support(ed)?|implemented|defined|intended).* (complex|bool|integer)",
        r"bool(ean)? (tensors?|inputs?).* not supported|could not infer output dtype",
        r"expected .*(dtype|scalar type|floating point)|can't be cast to the desired|different dtypes",
        r"unsupported (input type|ScalarType)|Boolean alpha|only implemented on integer",
        r"Low precision dtypes|\w+ did not match \w+$|Expected both inputs to be",
        r"must be either float or double|requires a complex-valued input|handles only integral",
        rf"{LIBRARY_FAILS}{DECLINES}|Could not run '[\w:.]+' with arguments from the '\w*CUDA' backend",
    ),
    no_call=(r"^TypeError: \w+\(\) received an invalid combination of arguments - got \([^)]*\bout=",),
    no_derivative=("derivative for .* is not implemented|not support automatic differentiation|Autograd not support",),
    out_of_memory=("can't allocate memory", "CUDA (error: )?out of memory", "_ALLOC(ATION)?_FAILED"),
    afterword=r"Set TORCHDYNAMO_VERBOSE|Hint: |Developer debug context|from user code:|While executing %",
    overwritten="needed for gradient computation has been modified by an inplace operation",
    # From ATen/cuda/Exceptions.h and CuFFTUtils.h. cuBLAS and cuSPARSE fail as "CUDA error", and cuRAND has no check.
    device_errors=f"{LIBRARY_FAILS}(?!{DECLINES})",
)
