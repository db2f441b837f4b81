"""PyTorch's kernels, as the symbols of its library show them. One function serves all dtypes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from fuzzer.targets.library import KernelCode, Layers, NativeCode

# Such a function is compiled once for each width of vectors, under one name or in a namespace for that width.
KERNEL = re.compile(
    r"at::native::(?:\(anonymous namespace\)::|DEFAULT::|AVX\d+::)*(\w+?)(_kernel|_kernel_impl|_cpu)\([^{]*$"
)


def kernels_among(functions: Mapping[int, str]) -> Iterator[KernelCode]:
    copies = defaultdict[tuple[str, ...], list[int]](list)
    for number, function in functions.items():
        if (kernel := KERNEL.match(function)) and "[clone" not in function:
            copies[kernel.groups()].append(number)
    for (name, ending), numbers in copies.items():
        yield KernelCode(name + ending, "", "backward" in name, f"at::native::{name}{ending}", numbers)


LAYERS = Layers(
    helpers=r"at::native::[\w:]+",
    plumbing=r"at::native::(\w*copy|fill|empty)\w*",
    inference=r"at::meta::[\w:]+",
    bindings=r"at::native::[a-z]\w+|torch::autograd::generated::[\w:]+",
    shared_python=r"autograd/|overrides|_tensor\.py|_jit_internal|utils/",
    python_folder="torch/",
    native_file=r"(?:aten/src|torch/csrc)/[\w/.]+",
)
NATIVE_CODE = NativeCode(r"lib/libtorch_cpu\.so", rb"^_ZN2at6native.*_(kernel|cpu)", kernels_among, LAYERS)
