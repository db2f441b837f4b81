"""Eager PyTorch."""

from fuzzer.targets.backend import Framework

FRAMEWORK = Framework("torch", "torch")
