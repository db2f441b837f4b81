"""Paddle's side of the runner. Exported scripts carry copies of `fetch` and `gradients`."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle


def build() -> dict[str, str]:
    return {"version": paddle.__version__, "commit": str(paddle.version.commit)}


def use_device(device: str) -> None:
    paddle.set_device(device.replace("cuda", "gpu"))


def synchronize() -> None:
    paddle.device.synchronize()


def fetch(tensor: Any) -> tuple[str, Any]:
    """A tensor's dtype and values. NumPy has no bfloat16, so float32 carries those."""
    dtype, values = str(tensor.dtype).removeprefix("paddle."), tensor.numpy()
    return dtype, (values.astype(np.uint32) << 16).view(np.float32) if dtype == "bfloat16" else values


def gradients(outputs: list[Any], inputs: list[Any]) -> list[Any] | None:
    """The inputs' gradients under an uneven upstream gradient, since all ones would hide mistakes."""
    pairs = []
    for position, output in enumerate(outputs):
        dtype, values = fetch(output)
        if not output.stop_gradient and (position == 0 or values.dtype.kind in "fc"):
            upstream = (np.arange(values.size) * 3 % 7 + 2) * (1 + 0.5j if "complex" in dtype else 1)
            upstream = paddle.to_tensor(upstream.astype(values.dtype).reshape(values.shape))
            pairs.append((output, upstream.astype(dtype) if dtype == "bfloat16" else upstream))
    if not pairs:
        return None
    return list(paddle.grad([pair[0] for pair in pairs], inputs, [pair[1] for pair in pairs], allow_unused=True))
