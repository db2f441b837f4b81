"""The call as a saved model, in Paddle's predictor, after its passes. With `+onednn` oneDNN runs it."""

import dataclasses
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec.structs import replace

from fuzzer.targets.backend import Backend
from fuzzer.targets.graphs import modes
from fuzzer.targets.paddle.graphs import SAVED, SavedModel
from fuzzer.targets.settings import Settings
from strategies.model.case import Case, Tensor
from strategies.model.dtypes import INEXACT
from strategies.model.operator import Operator

RUNNING = re.compile(r"Running PIR pass \[(\w+)\]")
FOR_EVERY_MODEL = re.compile("shadow|params_sync")  # without these passes it gets no input, or gives no output
NEARLY = 16  # within this factor of a subnormal number, the first step inside a call is likely to make one


class Inference(SavedModel):
    def with_settings(self, settings: Settings) -> Backend:
        return dataclasses.replace(self, options=(("onednn", True),), cpu_only=True)

    @property
    def devices(self) -> tuple[str, ...]:
        return ("cpu",) if self.cpu_only else ("cpu", "cuda")

    def narrowed(self, op: Operator, case: Case) -> Case:
        """While a predictor runs, it has the processor take subnormal numbers for 0, which is faster."""
        return super().narrowed(op, case.map_tensors(_without_subnormals))

    def greeting(self) -> dict[str, Any]:
        return {"onednn": bool(self.options)}

    def passes(self, log: Callable[[], str]) -> list[str]:
        return [name for name in dict.fromkeys(RUNNING.findall(log())) if not FOR_EVERY_MODEL.search(name)]


def _without_subnormals(_: str, tensor: Tensor) -> Tensor:
    if tensor.dtype not in INEXACT:
        return tensor
    parts = tensor.values.ravel().view(tensor.values.real.dtype)
    is_subnormal = (parts != 0) & (abs(parts) < np.finfo(parts.dtype).smallest_normal * NEARLY)
    return replace(tensor, data=np.where(is_subnormal, 0, parts).tobytes()) if is_subnormal.any() else tensor


BACKEND = Inference(
    "paddle-inference",
    **SAVED,
    inherits=(modes.PLAIN,),
    first_stage=modes.RELOADED,
    usual_passes=("onednn_placement_pass",),
    own_settings=("onednn",),
    compiler=("targets/paddle/runner/paddle_inference_adapter.py", "predictor_graph"),
    can_be_watched=True,
    test_formats=("unittest",),
    modules=("tempfile",),
)
