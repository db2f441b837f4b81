"""PyTorch's side of the runner. Exported scripts carry copies of `fetch`, `upstream` and `gradients`."""

from __future__ import annotations

import os
from functools import lru_cache
from typing import Any

import torch

# The first backward pass would import this in every child. Running one instead would break CUDA after a fork.
import torch.fx.experimental.symbolic_shapes
from upstream import upstream_memory, upstream_values

SCOPE = {"torch": torch}


def build() -> dict[str, str]:
    return {"version": str(torch.__version__), "commit": str(torch.version.git_version), "folder": torch.__path__[0]}


def use_device(device: str) -> None:
    if device != "cpu":
        if not torch.cuda.is_available():
            raise RuntimeError(
                f"this PyTorch {'finds no CUDA device' if torch.version.cuda else 'is built without CUDA'}"
            )
        torch.cuda.set_device(int(device.partition(":")[2] or 0))
        torch.set_default_device(device)  # for the operators that make a tensor from nothing
        torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
        # PyTorch has no variable of its own for this. `use_deterministic_algorithms` would import the compiler too.
        if os.environ.get("FLAGS_cudnn_deterministic") == "1":  # noqa: SIM112
            torch.backends.cudnn.deterministic = True
            torch.set_deterministic_debug_mode("warn")


def fill_fresh_memory(byte: int) -> None:
    """The allocator keeps what is freed, and cuts small tensors out of blocks like these."""
    torch.cuda.empty_cache()
    blocks = [torch.full([1 << 20], byte, dtype=torch.uint8) for _ in range(8)]
    del blocks


def device_count() -> int:
    return int(torch.cuda.device_count())


def synchronize() -> None:
    torch.cuda.synchronize()


def fetch(tensor: Any) -> tuple[str, Any]:
    """A tensor's dtype and values. NumPy has no bfloat16 or float8, so float32 carries those."""
    dtype = str(tensor.dtype).removeprefix("torch.")
    return dtype, (tensor.float() if dtype.startswith(("bfloat16", "float8")) else tensor).numpy(force=True)


@lru_cache(maxsize=256)
def upstream(shape: tuple[int, ...], dtype: Any, seed: int, layout: str) -> tuple[Any, list[int]]:
    """The memory, and the strides of a view of it."""
    values = upstream_values(shape, dtype.is_complex, seed, layout)
    memory, strides = (values, []) if layout == "contiguous" or values.size < 2 else upstream_memory(values, layout)
    return torch.from_numpy(memory).to(dtype), strides


def gradients(
    outputs: list[Any], inputs: list[Any], seed: int, order: int, layout: str = "contiguous"
) -> list[Any] | None:
    ends = [output for output in outputs if output is not None and output.requires_grad]
    if not ends:
        return None
    weights = []
    for output in ends:
        memory, strides = upstream(output.shape, output.dtype, seed, layout)
        memory = memory.to(output.device, copy=True)
        weights.append(memory.as_strided(output.shape, strides) if strides else memory)
    found = list(torch.autograd.grad(ends, inputs, weights, create_graph=order > 1, allow_unused=True))
    return found if order == 1 else gradients(found, inputs, seed, order - 1, layout)
