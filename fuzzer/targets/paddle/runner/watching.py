"""Makes Paddle say where a call goes. `fuzzer.targets.paddle.locations` reads the log."""

from __future__ import annotations

import contextlib
import ctypes
import inspect
import json
import operator
import sys
from collections.abc import Iterator

import paddle

# The source files that log each kernel as it is chosen: of the forward pass, the backward pass, and a graph.
LOGGING_FILES = (
    *(b"api", b"dygraph_api", b"api_custom_impl", b"fused_api", b"sparse_api", b"prepared_operator"),
    *(b"backward_api*", b"phi_kernel_instruction", b"onednn_*instruction"),
)
LOGGING_LEVEL = 6


@contextlib.contextmanager
def watch(name: str) -> Iterator[None]:
    with contextlib.suppress(AttributeError):  # an operator of the user's own has no name in Paddle
        module = sys.modules["torch"] if name.startswith("torch.") else paddle  # under `enable_compat()`
        function = operator.attrgetter(name.removeprefix("torch."))(module)
        print(f"Docstring {json.dumps(function.__doc__ or '')}", file=sys.stderr, flush=True)
        is_class = inspect.isclass(function)
        body = function.__init__ if is_class else function
        code = inspect.unwrap(body).__code__  # one that is written in C++ has none
        symbol = function.__name__ if is_class else code.co_name
        print(f'Function "{code.co_filename}", line {code.co_firstlineno}, in {symbol}', file=sys.stderr, flush=True)
    quiet = _set_logging(LOGGING_LEVEL, 0)
    yield
    _set_logging(0, quiet)


def _set_logging(level: int, least_severity: int | None = None) -> int | None:
    """Gives the least severity that was logged before. glog reads its environment only at import."""
    with contextlib.suppress(AttributeError, ValueError):  # a build need not export glog's symbols
        library = ctypes.CDLL(paddle.base.libpaddle.__file__)
        for file in LOGGING_FILES:
            library["_ZN6google12SetVLOGLevelEPKci"](file, level)
        severity = ctypes.c_int.in_dll(library, "_ZN3fLI17FLAGS_minloglevelE")
        before, severity.value = severity.value, severity.value if least_severity is None else least_severity
        return before
    return None


_set_logging(0)  # a line that runs before its file has a level of its own never looks for one again
