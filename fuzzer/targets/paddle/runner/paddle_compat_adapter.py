"""Paddle in PyTorch's place. This process must never import the real PyTorch."""

from __future__ import annotations

import importlib

import paddle
from paddle_adapter import build, fetch, gradients, record, use_device, warm_up, watch

__all__ = ["build", "fetch", "gradients", "record", "use_device", "warm_up", "watch"]

paddle.enable_compat()
SCOPE = {"paddle": paddle, "torch": importlib.import_module("torch")}


def greet(imported: str) -> None:
    importlib.import_module(imported)
