"""A target must hand back the tensors it is given. One that does not would get a finding for every operator."""

import dataclasses
from contextlib import closing

import numpy as np

from fuzzer.execution.sandbox import PATIENT, Sandbox
from fuzzer.targets.outcome import Outcome
from fuzzer.targets.render import render_expression
from fuzzer.targets.target import Build, Target
from strategies.errors import UnavailableError
from strategies.model.case import VIEWS, Array, Layout, Tensor
from strategies.model.dtypes import ALL_DTYPES, DTYPES


def unusable_layouts(sandbox: Sandbox) -> set[tuple[str, Layout]]:
    """The views that this target cannot build, by dtype. It is refused if it garbles a plain tensor."""
    target = sandbox.target
    dtypes = ALL_DTYPES if target.backend.limits.float8 else DTYPES
    unusable: set[tuple[str, Layout]] = {(dtype, "contiguous") for dtype in ALL_DTYPES if dtype not in dtypes}
    conditions = dataclasses.replace(PATIENT, fresh=False)
    for dtype in dtypes:
        tensor = Tensor.of(np.arange(12).reshape(2, 3, 2) * 1.5 % 7, dtype)
        for layout in ("contiguous", *(VIEWS if target.has_views else ())):
            x = tensor.laid_out(layout)
            [outcome] = sandbox.run([render_expression("x", x, target)], conditions)
            if outcome.outputs == (Array(dtype, x.shape, x.data),):
                continue
            if layout == "contiguous" and dtype in DTYPES and (dtype == "float32" or outcome.status != "unprepared"):
                cause = _cause(outcome, target) or "its values change on the way. Does this NumPy suit the framework?"
                raise UnavailableError(f"target {target} cannot make a {dtype} tensor: {cause}")
            unusable.add((dtype, layout))
    return unusable


def examine(target: Target) -> tuple[Build, int]:
    """Starts the target and tests it. Gives its build, and how many devices of its kind it sees, CPUs aside."""
    with closing(Sandbox(target, check_heap=False)) as sandbox:
        unusable_layouts(sandbox)
        return sandbox.ready(), sandbox.devices


def missing_names(target: Target, names: list[str]) -> set[str]:
    """Of dotted names, such as `torch.optim.SGD`."""
    x = Tensor.of([0], "float32")
    asking = [render_expression(f"(__import__('pkgutil').resolve_name({name!r}), x)[1]", x, target) for name in names]
    with closing(Sandbox(target, check_heap=False)) as sandbox:
        outcomes = sandbox.run(asking, dataclasses.replace(PATIENT, fresh=False))
    return {name for name, outcome in zip(names, outcomes, strict=True) if outcome.status == "raised"}


def ignores_autocast(sandbox: Sandbox) -> bool:
    """Paddle's does nothing on a CPU, and on a device that lacks the dtype."""
    if not sandbox.target.autocast:
        return False
    product = render_expression("x @ x", Tensor.of([[1]], "float32"), sandbox.target)
    return [each.dtype for each in sandbox.run([product], PATIENT)[0].outputs] == ["float32"]


def _cause(outcome: Outcome, target: Target) -> str:
    return target.library.errors.headline(outcome.stack[0] if outcome.stack else outcome.error)[:300]
