"""Makes Paddle say where a call goes. `fuzzer.targets.paddle.locations` reads the log."""

from __future__ import annotations

import contextlib
import ctypes
import inspect
import json
import operator
import sys

import paddle

# The source files that log each kernel as it is chosen: of the forward pass, the backward pass, and a graph.
LOGGING_FILES = (
    *(b"api", b"dygraph_api", b"api_custom_impl", b"fused_api", b"sparse_api", b"prepared_operator"),
    *(b"backward_api*", b"phi_kernel_instruction", b"onednn_*instruction"),
)
LOGGING_LEVEL = 6


def watch(name: str) -> None:
    """It cannot be undone."""
    with contextlib.suppress(AttributeError):  # an operator of the user's own has no name in Paddle
        function = operator.attrgetter(name)(paddle)
        print(f"Docstring {json.dumps(function.__doc__ or '')}", file=sys.stderr, flush=True)
        is_class = inspect.isclass(function)
        body = function.__init__ if is_class else function
        code = inspect.unwrap(body).__code__  # one that is written in C++ has none
        symbol = function.__name__ if is_class else code.co_name
        print(f'Function "{code.co_filename}", line {code.co_firstlineno}, in {symbol}', file=sys.stderr, flush=True)
    # glog reads its environment once, at import, and logging from the start would slow every case.
    with contextlib.suppress(AttributeError, ValueError):  # a build need not export glog's symbols
        library = ctypes.CDLL(paddle.base.libpaddle.__file__)
        ctypes.c_int.in_dll(library, "_ZN3fLI17FLAGS_minloglevelE").value = 0
        for file in LOGGING_FILES:
            library["_ZN6google12SetVLOGLevelEPKci"](file, LOGGING_LEVEL)
