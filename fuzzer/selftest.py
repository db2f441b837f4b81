"""A target must hand back the tensors it is given. One that does not would get a finding for every operator."""

import dataclasses

import numpy as np

from fuzzer.outcome import headline
from fuzzer.render import render
from fuzzer.sandbox import PATIENT, Sandbox
from strategies.case import VIEWS, Array, Case, Layout, Tensor
from strategies.catalogue.elementwise import one_tensor
from strategies.dtypes import DTYPES
from strategies.errors import UnavailableError
from strategies.operator import Operator

IDENTITY = Operator("identity", "selftest", one_tensor, torch="{x}", paddle="{x}")


def unusable_layouts(sandbox: Sandbox) -> set[tuple[str, Layout]]:
    """The views that this target cannot build, by dtype. It is refused if it garbles a plain tensor."""
    target, unusable = sandbox.target, set()
    conditions = dataclasses.replace(PATIENT, fresh=False)
    for dtype in DTYPES:
        tensor = Tensor.of(np.arange(12).reshape(2, 3, 2) * 1.5 % 7, dtype)
        for layout in ("contiguous", *VIEWS):
            x = tensor.laid_out(layout)
            program = render(IDENTITY, Case("identity", {"x": x}), target.framework, target.device)
            [outcome] = sandbox.run([program], conditions)
            if outcome.outputs == (Array(dtype, x.shape, x.data),):
                continue
            if layout == "contiguous" and (dtype == "float32" or outcome.status != "unprepared"):
                cause = headline(outcome.stack[0] if outcome.stack else outcome.error)[:300]
                cause = cause or "its values change on the way. Does this NumPy suit the framework?"
                raise UnavailableError(f"target {target} cannot make a {dtype} tensor: {cause}")
            unusable.add((dtype, layout))
    return unusable
