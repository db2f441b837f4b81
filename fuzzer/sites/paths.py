"""The whole footprint of a failing case, and how much of it other cases share."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from fuzzer.codegen.rendering import Rendering
from fuzzer.execution.sandbox import ROUTINE, Sandbox
from fuzzer.footprints.breakpoints import NO_BLOCKS
from fuzzer.footprints.index.part import Numbers
from fuzzer.footprints.lookout import Lookout

# A hang is cut short here, but the traps of a large layer must fit.
WATCHED = dataclasses.replace(ROUTINE, cpu_seconds=0.2, stall_seconds=1.0, one_by_one=True)


class Paths:
    """Use it while the breakpoints are borrowed."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox, self._lookout = sandbox, Lookout.of(sandbox)
        self._breakpoints, self._bystanders = self._lookout.breakpoints, NO_BLOCKS

    def of(self, rendering: Rendering) -> tuple[Numbers, Numbers]:
        """The blocks that run before its last backward pass, and those that only that runs. Each are in their order.

        What only makes its inputs, or hands a gradient through a copy, is left out.
        """
        copies = ", ".join(f"{name}.clone()" for name in rendering.differentiate)
        idle = replace(rendering, call=f"out = [{copies}]", inplace=None, repeat=1)
        (seed, order, layout), whole = rendering.backward, replace(rendering, repeat=1)
        earlier = replace(whole, backward=(seed, order - 1, layout)) if order > 1 else replace(whole, differentiate=[])
        passes = [earlier, whole]
        self._breakpoints.set_all_but(self._bystanders)
        hits = self._run([idle, *passes[: 1 + bool(rendering.differentiate)]])
        self._bystanders = np.append(self._bystanders, hits.get(0, NO_BLOCKS))
        return hits.get(1, NO_BLOCKS), hits.get(2, NO_BLOCKS)

    def shared(self, blocks: Numbers, renderings: Sequence[Rendering]) -> NDArray[np.bool_]:
        """For each of the blocks, whether any of these runs it too."""
        if not renderings:
            return np.zeros(len(blocks), np.bool_)
        self._breakpoints.set_again(blocks)
        return np.isin(blocks, np.concatenate([NO_BLOCKS, *self._run(renderings).values()]))

    def _run(self, renderings: Sequence[Rendering]) -> dict[int, Numbers]:
        self._sandbox.run(renderings, self._lookout.conditions(WATCHED))
        return self._breakpoints.hits()
