"""NumPy's side of the runner. Exported scripts carry a copy of `fetch`."""

from __future__ import annotations

from typing import Any

import numpy as np

SCOPE: dict[str, Any] = {}


def build() -> dict[str, str]:
    return {"version": np.__version__, "commit": np.version.git_revision, "folder": np.__path__[0]}


def use_device(device: str) -> None:
    """It has only the CPU."""


def fetch(tensor: Any) -> tuple[str, Any]:
    """An array's dtype and values. A reduction gives a NumPy scalar, which counts as a 0-d array."""
    values = np.asarray(tensor)
    return values.dtype.name, values
