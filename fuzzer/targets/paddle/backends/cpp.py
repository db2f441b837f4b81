"""Paddle's ATen-compatible headers, from the installed wheel."""

from fuzzer.targets.cpp.backend import cpp_backend
from fuzzer.targets.paddle.library import PADDLE

COMPAT = "include/paddle/phi/api/include/compat"
INCLUDES = ("include", "include/third_party", COMPAT, f"{COMPAT}/torch/csrc/api/include")

BACKEND = cpp_backend(
    "paddle-cpp",
    PADDLE,
    needs="Paddle, with a C++ compiler",
    headers=COMPAT,
    flags=(
        "-std=c++17",
        *(f"-I{{root}}/{each}" for each in INCLUDES),
        "-L{root}/libs",
        "-lphi",
        "-lphi_core",
        "-lcommon",
    ),
)
