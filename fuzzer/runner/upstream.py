"""The upstream gradient, the same for both frameworks and for finite differences. Exported scripts carry a copy."""

from __future__ import annotations

from typing import Any

import numpy as np


def upstream_values(shape: tuple[int, ...], is_complex: bool, seed: int) -> Any:
    """Uneven, since all ones would hide mistakes, and whole, so that every dtype holds them."""
    places = np.arange(np.prod(shape, dtype=int))
    drawn = (places + seed) ** 2 * seed % 10007 % 16 - 8
    values = np.where(drawn >= 0, drawn + 1, drawn) if seed else places * 3 % 7 + 2
    return (values * (1 + 0.5j if is_complex else 1)).reshape(shape)
