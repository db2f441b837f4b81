"""The bridge, compiled against libtorch."""

from __future__ import annotations

from functools import partial

import torch
from bridge import SCOPE, fetch, load_bridge
from torch_adapter import build, use_device

__all__ = ["SCOPE", "build", "fetch", "use_device"]

greet = partial(load_bridge, torch)
