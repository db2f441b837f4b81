"""Eager PyTorch."""

from fuzzer.targets.backend import Backend
from fuzzer.targets.torch.library import TORCH

BACKEND = Backend("torch", TORCH, title="PyTorch", takes_autocast=True)
