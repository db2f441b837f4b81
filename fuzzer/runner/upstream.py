"""The upstream gradient, the same for both frameworks and for finite differences. Exported scripts carry a copy."""

from __future__ import annotations

from typing import Any

import numpy as np


def upstream_values(shape: tuple[int, ...], is_complex: bool, seed: int, layout: str = "contiguous") -> Any:
    """Uneven, since all ones would hide mistakes, and whole, so that every dtype holds them."""
    places = np.arange(np.prod(shape, dtype=int)) * (0 if layout == "expanded" else 1)
    drawn = (places + seed) ** 2 * seed % 10007 % 16 - 8
    values = np.where(drawn >= 0, drawn + 1, drawn) if seed else places * 3 % 7 + 2
    return (values * (1 + 0.5j if is_complex else 1)).reshape(shape)


def upstream_memory(values: Any, layout: str) -> tuple[Any, list[int]]:
    """What lies behind an upstream gradient that is a view, and its strides. `sum` hands back an expanded one."""
    if layout == "expanded":
        return values.ravel()[:1], [0] * values.ndim
    memory = values.T.copy() if layout == "transposed" else np.stack([values, np.full_like(values, 77)], -1)
    view = memory.T if layout == "transposed" else memory[..., 0]
    return memory, [stride // view.itemsize for stride in view.strides]
