"""How Paddle words its errors, and prints its stack."""

import re

from fuzzer.targets.error_texts import ErrorTexts

# The status with which each of NVIDIA's libraries declines a call.
NOT_SUPPORTED = (
    r"(CUDNN error\((9|30\d\d)\)|CUBLAS error\(15\)|CUSOLVER error\(9\)|CUSparse error\(10\)|CUFFT error\(16\))"
)

ERRORS = ErrorTexts(
    module="paddle",
    no_kernel=(
        r"kernel with key .* is not registered|The kernel `\w+` is not registered|no kernels which are registered",
        r"Type promotion only support",
        r"(data ?type|dtype)s? .*(must|should) be(?!.*\b(list|tuple)\b)|must have type|holds the wrong type",
        r"only supports? .*\b(float|fp\d|u?int\d|bool)|assert \w+\.dtype",
        r"(unsupported|not support(ed)?|invalid|same) (?!when casting)(\w+ ){0,2}(data ?type|dtype)",
        r"(data ?type|dtype) .*not (be )?support(?!ed when casting)",  # that cast is Paddle's own step
        r"does not have 'paddle.\w+' op registered|data type .* not inexact|not implemented (for|on the CPU)",
        r"(not|n't) (yet )?support(ed)?.* (complex|bool|integer)|on a bool tensor is not supported",
        r"Check data type error for op|kernel output args \(0\) defs should equal",  # in a static graph
        NOT_SUPPORTED,
    ),
    no_derivative=("doesn't have any grad",),
    out_of_range=("out of range for target type",),
    mixed_dtypes=("type of data we are trying to retrieve", "must have same data type"),
    out_of_memory=(
        "Fail to alloc memory|Out of memory error on|NO_ENOUGH_WORKSPACE",
        # The status with which each of NVIDIA's libraries says that it could not allocate.
        r"(CUDA|CU|CUFFT|CUSOLVER|CUSparse) error\(2\)|CUBLAS error\(3\)",
        r"CURAND error\(102\)|CUDNN error\((2|400[34])\)",
    ),
    # From phi/core/enforce.h, enforce_xpu.h and enforce_custom.h.
    device_errors=(
        rf"(?!{NOT_SUPPORTED})"
        r"(CUDA|CU|CUBLAS|CUDNN|CUFFT|CURAND|CUSOLVER|CUSparse|Hip) error\(\d+\)|CUDA error after kernel"
        r"|(Hiprand|Miopen|Rocblas|HipblasLt|HIPFFT|CustomDevice) error, |XPU Runtime Error|XDNN Error"
    ),
    overwritten="used in gradient computation has been modified by an inplace operation",
    afterword=r"\[Hint:|\(at [^()]*:\d+\)",
    code=r": \((\w+)\)",
    check=r"\(at [^()]*?([^/()]+:\d+)\)",
    shared_check=r"\(at [^()]*paddle/(common|fluid|pir|phi/(core|api|backends|common|kernels/funcs))/",
    dispatch_frame=r"^paddle::(experimental|pybind)::|_ad_func$|GradNode",
    shared_frame=r"Eigen::|std::|GOMP_|program\.cc",  # the libraries below Paddle, and a predictor's loop
)


def native_frames(log: str) -> tuple[str, ...]:
    """The frames of the last C++ traceback in what Paddle printed, innermost first, as bare function names."""
    traceback = log.rpartition("C++ Traceback")[2].partition("Error Message Summary")[0] if "C++ Trace" in log else ""
    return tuple(_function_name(frame) for frame in reversed(re.findall(r"^\d+ +(.+)$", traceback, re.MULTILINE)))


def _function_name(frame: str) -> str:
    while (shorter := re.sub(r"<[^<>]*>", "", frame)) != frame:
        frame = shorter
    return frame.replace("operator()", "operator").partition("(")[0].strip().rpartition(" ")[2]
