"""Eager PyTorch."""

from fuzzer.framework import Framework

FRAMEWORK = Framework("torch", "torch")
