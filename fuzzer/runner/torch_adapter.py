"""PyTorch's side of the runner. Exported scripts carry copies of `fetch` and `gradients`."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

# The first backward pass would import this in every child. Running one instead would break CUDA after a fork.
import torch.fx.experimental.symbolic_shapes


def build() -> dict[str, str]:
    return {"version": str(torch.__version__), "commit": str(torch.version.git_version)}


def use_device(device: str) -> None:
    if device != "cpu":
        torch.cuda.set_device(int(device.partition(":")[2] or 0))


def synchronize() -> None:
    torch.cuda.synchronize()


def fetch(tensor: Any) -> tuple[str, Any]:
    """A tensor's dtype and values. NumPy has no bfloat16, so float32 carries those."""
    dtype = str(tensor.dtype).removeprefix("torch.")
    return dtype, (tensor.float() if dtype == "bfloat16" else tensor).numpy(force=True)


def gradients(outputs: list[Any], inputs: list[Any]) -> list[Any] | None:
    """The inputs' gradients under an uneven upstream gradient, since all ones would hide mistakes."""
    outputs = [output for output in outputs if output.requires_grad]
    if not outputs:
        return None
    upstream = [
        torch.from_numpy((np.arange(output.numel()) * 3 % 7 + 2) * (1 + 0.5j if output.is_complex() else 1))
        .to(output)
        .reshape(output.shape)
        for output in outputs
    ]
    return list(torch.autograd.grad(outputs, inputs, upstream, allow_unused=True))
