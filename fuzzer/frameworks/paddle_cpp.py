"""Paddle's ATen-compatible headers, from the installed wheel."""

from fuzzer.targets.cpp.backend import Cpp

COMPAT = "include/paddle/phi/api/include/compat"
INCLUDES = ("include", "include/third_party", COMPAT, f"{COMPAT}/torch/csrc/api/include")

FRAMEWORK = Cpp(
    "paddle-cpp",
    "paddle",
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
