"""A target must hand back the tensors it is given. One that does not would get a finding for every operator."""

import dataclasses
from contextlib import closing

import numpy as np
from msgspec.structs import replace

from fuzzer.execution.sandbox import PATIENT, Sandbox
from fuzzer.targets.outcome import Outcome, headline
from fuzzer.targets.render import render
from fuzzer.targets.target import Build, Target
from strategies.catalogue.math.elementwise import one_tensor
from strategies.errors import UnavailableError
from strategies.model.case import VIEWS, Array, Case, Layout, Tensor
from strategies.model.dtypes import DTYPES
from strategies.model.operator import Operator

IDENTITY = Operator("identity", "selftest", one_tensor, torch="{x}", paddle="{x}")

GPU_COUNT = Operator(
    "gpu_count",
    "selftest",
    one_tensor,
    torch="x.new_tensor(torch.cuda.device_count())",
    paddle="paddle.to_tensor(paddle.device.cuda.device_count())",
)


def unusable_layouts(sandbox: Sandbox) -> set[tuple[str, Layout]]:
    """The views that this target cannot build, by dtype. It is refused if it garbles a plain tensor."""
    target, unusable = sandbox.target, set()
    conditions = dataclasses.replace(PATIENT, fresh=False)
    for dtype in DTYPES:
        tensor = Tensor.of(np.arange(12).reshape(2, 3, 2) * 1.5 % 7, dtype)
        for layout in ("contiguous", *VIEWS):
            x = tensor.laid_out(layout)
            program = render(IDENTITY, Case("identity", {"x": x}), target.framework, target.device)
            [outcome] = sandbox.run([replace(program, call="out = x")], conditions)
            if outcome.outputs == (Array(dtype, x.shape, x.data),):
                continue
            if layout == "contiguous" and (dtype == "float32" or outcome.status != "unprepared"):
                cause = _cause(outcome) or "its values change on the way. Does this NumPy suit the framework?"
                what = "start" if outcome.error.startswith("exit code") else f"make a {dtype} tensor"
                raise UnavailableError(f"target {target} cannot {what}: {cause}")
            unusable.add((dtype, layout))
    return unusable


def examine(target: Target) -> tuple[Build, int]:
    """Starts the target and tests it. Gives its build, and how many GPUs it sees if it is on one."""
    with closing(Sandbox(target, check_heap=False)) as sandbox:
        unusable_layouts(sandbox)
        if not target.on_gpu:
            return sandbox.ready(), 0
        case = Case("gpu_count", {"x": Tensor.of([0], "int64")})
        [outcome] = sandbox.run([render(GPU_COUNT, case, target.framework, target.device)], PATIENT)
        if not outcome.outputs:
            raise UnavailableError(f"target {target} cannot count its GPUs: {_cause(outcome)}")
        return sandbox.ready(), int(outcome.outputs[0].values.item())


def _cause(outcome: Outcome) -> str:
    return headline(outcome.stack[0] if outcome.stack else outcome.error)[:300]
