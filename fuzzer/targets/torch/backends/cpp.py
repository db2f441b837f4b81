"""libtorch, from the installed wheel."""

from fuzzer.targets.cpp.backend import cpp_backend
from fuzzer.targets.torch.library import TORCH

BACKEND = cpp_backend(
    "torch-cpp",
    TORCH,
    needs="PyTorch, with a C++ compiler",
    headers="include/c10",
    flags=("-std=c++20", "-DLIBTORCH", "-I{root}/include", "-L{root}/lib", "-ltorch_cpu", "-lc10"),
)
