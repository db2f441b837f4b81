"""The bridge, compiled against Paddle's compatibility headers."""

from __future__ import annotations

from functools import partial

import paddle
from bridge import SCOPE, fetch, load_bridge
from paddle_adapter import build, use_device

__all__ = ["SCOPE", "build", "fetch", "use_device"]

greet = partial(load_bridge, paddle)
