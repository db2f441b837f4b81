"""Compiles, loads and calls the generated C++. Exported scripts carry copies of these functions."""

from __future__ import annotations

import ctypes
import fcntl
import hashlib
import os
import pathlib
import re
import subprocess
import sysconfig
from typing import Any

import numpy as np

bridge: Any = None


def compile_bridge(flags: list[str], source: str, path: Any) -> None:
    """A call that the headers lack does not compile. The errors name it, and the next try leaves it out."""
    compiler, absent = os.environ.get("CXX", "c++"), set[str]()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("LD_PRELOAD", "MALLOC_"))}
    command = [compiler, "-shared", "-fPIC", "-w", "-Wl,-z,lazy", "-xc++", "-", "-o", f"{path}.part", *flags]
    while True:
        try:
            skips = [f"-DWITHOUT_{name}" for name in absent]
            done = subprocess.run(command + skips, input=source.encode(), capture_output=True, env=environment)
        except OSError as error:
            raise ImportError(f"the compiler {compiler} does not start: {error.strerror}") from None
        if done.returncode == 0:
            pathlib.Path(f"{path}.part").replace(path)
            return
        errors = done.stderr.decode(errors="replace")
        if not (failed := set(re.findall(r"^(call_\w+):\d", errors, re.MULTILINE)) - absent):
            first = re.search(r"(error|cannot find)\b.*", errors)
            raise ImportError(f"the bridge does not compile: {first[0] if first else errors[-200:]}")
        absent |= failed


def load_bridge(library: Any, flags: list[str], headers: str, source: str) -> None:
    """Compiles once for each source and build. Paddle's allocator works only after `import paddle`."""
    global bridge
    root = pathlib.Path(library.__file__).parent
    if not (changes := [path.stat().st_mtime_ns for path in (root / headers).rglob("*.h")]):
        raise ImportError(f"{library.__name__} {library.__version__} has no headers in {headers}")
    flags = [*(flag.format(root=root) for flag in flags), f"-I{sysconfig.get_path('include')}"]
    key = hashlib.sha256(repr((library.__version__, max(changes), flags, source)).encode()).hexdigest()[:24]
    folder = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache") / "opfuzz"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"{key}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (path := folder / f"{key}.so").exists():
            compile_bridge(flags, source, path)
    # ctypes would bind every symbol now, and so fail for all calls where a wheel lacks one.
    libc = ctypes.CDLL(None)
    libc.dlopen.restype, libc.dlerror.restype = ctypes.c_void_p, ctypes.c_char_p
    if not (handle := libc.dlopen(bytes(path), os.RTLD_LAZY)):
        raise ImportError(libc.dlerror().decode(errors="replace"))
    bridge = ctypes.CDLL(str(path), handle=handle)
    bridge.last_error.restype = ctypes.c_char_p


class Handle:
    """The `at::Tensor` that a function of the bridge makes of these tensors and integers."""

    address = None

    def __init__(self, name: str, tensors: list[Any], integers: list[int]) -> None:
        if not hasattr(bridge, name):
            raise NotImplementedError(f"absent: these headers do not compile {name}")
        function, self.kept = getattr(bridge, name), tensors  # the result may be a view of their memory
        function.restype = ctypes.c_void_p
        addresses = (ctypes.c_void_p * len(tensors))(*(each.address for each in tensors))
        self.address = function(addresses, (ctypes.c_int64 * len(integers))(*integers))
        if not self.address:
            raise RuntimeError(bridge.last_error().decode(errors="replace").strip())

    def __del__(self) -> None:
        bridge.release(ctypes.c_void_p(self.address))


def cpp_dtypes() -> list[str]:
    """In the order of the bridge's table."""
    floats, integers = ["float32", "float64", "float16", "bfloat16"], ["int64", "int32", "int16", "int8", "uint8"]
    return [*floats, *integers, "bool", "complex64", "complex128"]


def cpp_tensor(values: Any, dtype: str) -> Any:
    data = np.array((values.view(np.uint32) >> 16).astype(np.uint16) if dtype == "bfloat16" else values, order="C")
    return Handle("copy_of", [], [data.ndim, *data.shape, cpp_dtypes().index(dtype), data.ctypes.data, data.nbytes])


def cpp_view(memory: Any, shape: list[int], strides: list[int]) -> Any:
    return Handle("view_of", [memory], [len(shape), *shape, len(strides), *strides])


def fetch(tensor: Any) -> tuple[str, Any]:
    """A tensor's dtype and values, read through its pointer and strides. float32 carries bfloat16."""
    facts = (ctypes.c_int64 * 64)()
    if not bridge.describe(ctypes.c_void_p(tensor.address), facts):
        raise RuntimeError(bridge.last_error().decode(errors="replace").strip())
    dtype, pointer, rank = cpp_dtypes()[facts[0]], facts[1], facts[2]
    shape, strides = facts[3 : 3 + rank], facts[3 + rank : 3 + 2 * rank]
    stored = np.dtype("uint16" if dtype == "bfloat16" else dtype)
    values = np.zeros(shape, stored)
    if values.size:
        first = np.ctypeslib.as_array((ctypes.c_uint8 * stored.itemsize).from_address(pointer)).view(stored)
        values = np.lib.stride_tricks.as_strided(first, shape, [each * stored.itemsize for each in strides]).copy()
    return dtype, (values.astype(np.uint32) << 16).view(np.float32) if dtype == "bfloat16" else values


SCOPE = {"cpp_tensor": cpp_tensor, "cpp_view": cpp_view, "Handle": Handle}
