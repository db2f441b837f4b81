"""Paddle's side of the runner. Exported scripts carry copies of `fetch`, `upstream` and `gradients`."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np
import paddle
from inner_calls import record
from upstream import upstream_memory, upstream_values
from watching import watch

__all__ = ["record", "watch"]

SCOPE = {"paddle": paddle}


def build() -> dict[str, Any]:
    identity = {"version": paddle.__version__, "commit": str(paddle.version.commit), "folder": paddle.__path__[0]}
    return {**identity, "flags": flag_types()}


def flag_types() -> dict[str, str]:
    flags = paddle.base.core.globals()
    return {name: type(flags[name]).__name__ for name in flags.keys()}  # noqa: SIM118 (it is no dict)


def warm_up() -> None:
    """The first of each of these calls builds a table or loads a library, which would double the cost of a child."""
    x = paddle.to_tensor(np.eye(2, dtype="float32"), place="cpu", stop_gradient=False)
    paddle.grad(paddle.nn.functional.conv2d(*[(x @ x + x).T[None, None]] * 2), x)


def use_device(device: str) -> None:
    """A plugin may spell its device with capitals, which a target does not keep."""
    kind, colon, number = device.partition(":")
    if kind == "cuda" and not paddle.is_compiled_with_cuda():
        raise RuntimeError("this Paddle is built without CUDA")
    offered = ["cpu", *(each.partition(":")[0] for each in paddle.device.get_available_device())]
    names = {"cuda" if name == "gpu" else name.lower(): name for name in offered}
    if kind not in names:
        raise RuntimeError(f"this Paddle finds no device {kind}, only {', '.join(names)}")
    paddle.set_device(names[kind] + colon + number)


def fill_fresh_memory(byte: int) -> None:
    """Only a build with CUDA heeds this flag, and Paddle 2 lacks it."""
    if "FLAGS_alloc_fill_value" in paddle.base.core.globals().keys():  # noqa: SIM118 (it is no dict)
        paddle.set_flags({"FLAGS_alloc_fill_value": byte})


def device_count() -> int:
    """Of the kind that is in use."""
    kind = paddle.get_device().partition(":")[0]
    return sum(each.partition(":")[0] == kind for each in paddle.device.get_available_device())


def synchronize() -> None:
    """Waiting does not report a kernel that was never launched. Paddle 3 has a check that asks for that too."""
    paddle.device.synchronize()
    getattr(paddle.base.core.eager, "_for_test_check_cuda_error", lambda: None)()


def fetch(tensor: Any) -> tuple[str, Any]:
    """A tensor's dtype and values. NumPy has no bfloat16 or float8, so float32 carries those."""
    dtype = str(tensor.dtype).removeprefix("paddle.")
    values = (tensor.astype("float32") if "float8" in dtype else tensor).numpy()
    return dtype, (values.astype(np.uint32) << 16).view(np.float32) if dtype == "bfloat16" else values


@lru_cache(maxsize=256)
def upstream(shape: tuple[int, ...], dtype: str, seed: int, layout: str) -> tuple[Any, list[int]]:
    """The memory, and the strides of a view of it."""
    values = upstream_values(shape, "complex" in dtype, seed, layout)
    memory, strides = (values, []) if layout == "contiguous" or values.size < 2 else upstream_memory(values, layout)
    return paddle.to_tensor(memory).astype(dtype), strides


def gradients(
    outputs: list[Any], inputs: list[Any], seed: int, order: int, layout: str = "contiguous"
) -> list[Any] | None:
    ends, weights = [], []
    for output in outputs:
        if output is not None and not output.stop_gradient:
            dtype = str(output.dtype).removeprefix("paddle.")
            if "int" not in dtype or output.dtype == getattr(outputs[0], "dtype", output.dtype):  # others are indices
                memory, strides = upstream(tuple(output.shape), dtype, seed, layout)
                weights.append(memory.clone().as_strided(output.shape, strides) if strides else memory.clone())
                # `grad` makes what it is given contiguous. A view's backward pass hands on what a hook gives.
                if strides:
                    output = output.transpose(list(range(output.ndim)))
                    output.register_hook(lambda _, view=weights[-1]: view)
                ends.append(output)
    if not ends:
        return None
    found = list(paddle.grad(ends, inputs, weights, create_graph=order > 1, allow_unused=True))
    return found if order == 1 else gradients(found, inputs, seed, order - 1, layout)
