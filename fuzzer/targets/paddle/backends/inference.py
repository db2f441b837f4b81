"""The call as a saved model, in Paddle's predictor, after its passes. With `+onednn` oneDNN runs it."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fuzzer.targets.backend import Backend
from fuzzer.targets.graphs import modes
from fuzzer.targets.paddle.graphs import SAVED_BUDGET, SAVED_GRAPH, SAVED_LIMITS, SAVED_MODES, TRACING_PROCESS
from fuzzer.targets.paddle.library import PADDLE
from fuzzer.targets.parts import Exports
from strategies.model.case import Tensor
from strategies.model.dtypes import INEXACT

RUNNING = re.compile(r"Running PIR pass \[(\w+)\]")
FOR_EVERY_MODEL = re.compile("shadow|params_sync")  # without these passes it gets no input, or gives no output
NEARLY = 16  # within this factor of a subnormal number, the first step inside a call is likely to make one


def _passes(log: Callable[[], str]) -> list[str]:
    return [name for name in dict.fromkeys(RUNNING.findall(log())) if not FOR_EVERY_MODEL.search(name)]


def _without_subnormals(_: str, tensor: Tensor) -> Tensor:
    """While a predictor runs, it has the processor take subnormal numbers for 0, which is faster."""
    if tensor.dtype not in INEXACT:
        return tensor
    parts = tensor.values.ravel().view(tensor.values.real.dtype)
    is_subnormal = (parts != 0) & (abs(parts) < np.finfo(parts.dtype).smallest_normal * NEARLY)
    if not is_subnormal.any():
        return tensor
    return Tensor(tensor.dtype, tensor.shape, np.where(is_subnormal, 0, parts).tobytes(), tensor.layout, tensor.role)


def _with_onednn(plain: Backend, _: str) -> Backend:
    return replace(
        plain,
        limits=replace(plain.limits, devices=("cpu",)),
        process=replace(plain.process, greeting=lambda: {"onednn": True}),
        graph=replace(PREDICTOR, options={"onednn": True}),
    )


PREDICTOR = replace(
    SAVED_GRAPH,
    compiler=(PADDLE.runner_file("paddle_inference_adapter"), "predictor_graph"),
    inherits=(modes.PLAIN,),
    first_stage=modes.RELOADED,
    passes=_passes,
    usual_passes=("onednn_placement_pass",),
)
BACKEND = Backend(
    "paddle-inference",
    PADDLE,
    limits=replace(
        SAVED_LIMITS, devices=("cpu", "cuda"), adapted=lambda _, case: case.map_tensors(_without_subnormals)
    ),
    budget=SAVED_BUDGET,
    process=replace(TRACING_PROCESS, has_footprints=True, greeting=lambda: {"onednn": False}),
    exports=Exports(test_formats=("unittest",), modules=("tempfile",)),
    modes=SAVED_MODES,
    graph=PREDICTOR,
    variants={"onednn": _with_onednn},
)
