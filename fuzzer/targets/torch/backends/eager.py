"""Eager PyTorch."""

from fuzzer.targets.backend import Backend
from fuzzer.targets.parts import Limits, Process
from fuzzer.targets.torch.library import TORCH
from strategies.model.program import PROGRAMS

BACKEND = Backend(
    "torch",
    TORCH,
    title="PyTorch",
    limits=Limits(big_tensors=True, float8=True, autocast=True, programs=PROGRAMS),
    process=Process(has_footprints=True),
    must_agree_with_itself=True,
)
