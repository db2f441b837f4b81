"""Takes the footprints of some cases outside a campaign, on the subject alone."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import cycle, islice

import numpy as np

from fuzzer.execution.sandbox import Conditions, Sandbox
from fuzzer.footprints.breakpoints import NO_BLOCKS
from fuzzer.footprints.coverage import Ran
from fuzzer.footprints.index.part import Numbers
from fuzzer.footprints.lookout import Lookout
from fuzzer.targets.render import render
from fuzzer.targets.target import Target
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import Filler, variants
from strategies.errors import UnavailableError
from strategies.model.case import Case
from strategies.model.dtypes import FLOAT8
from strategies.model.edits import without_gradients
from strategies.model.operator import Operator

# A kernel's dtypes show on any sketch, while which kernel runs may depend on rare arguments.
SKETCHES_IN_EACH_DTYPE, SKETCHES_IN_ONE = 3, 40
MOST_DEATHS = 8  # of one operator. Each costs a process, and a hang a tenth of a second.


@contextmanager
def watching(target: Target) -> Iterator[Sandbox]:
    with closing(Sandbox(target, check_heap=False)) as sandbox:
        (lookout := Lookout.of(sandbox)).index(wait=True)
        if not lookout.can_watch(sandbox):
            raise UnavailableError(f"target {target} cannot be watched, since {lookout.problem}.")
        yield sandbox


def survey(sandbox: Sandbox, cases: Iterable[tuple[Operator, Iterable[Case]]]) -> Ran:
    return Ran(Lookout.of(sandbox).code.outline, {op.name: _footprint(sandbox, op, own) for op, own in cases})


def forward_cases(op: Operator) -> Iterator[Case]:
    """Some plain ones in each dtype."""
    valid = (sketch for sketch, _ in draw_sketches(op, 0, breaking=()))
    allowed, choices = (*op.parameters.dtypes, *(FLOAT8 if op.takes_float8 else ())), cycle(range(4))
    for place, sketch in enumerate(islice(valid, SKETCHES_IN_ONE)):
        usual = [each for each in ("float32", "int64") if each in allowed]
        filler = Filler(op, sketch)
        for dtype in allowed if place < SKETCHES_IN_EACH_DTYPE else usual:
            variant = next(islice(variants(op, sketch, [dtype]), next(choices) if place else 0, None))
            yield without_gradients(filler.case(variant._replace(value_class="positive")))


def _footprint(sandbox: Sandbox, op: Operator, cases: Iterable[Case]) -> Numbers:
    lookout, backend, ran, deaths = Lookout.of(sandbox), sandbox.target.backend, [NO_BLOCKS], 0
    pending = [render(op, case, sandbox.target) for case in cases if backend.takes(op, case)]
    lookout.breakpoints.set_all_but(NO_BLOCKS)
    while pending and deaths < MOST_DEATHS:
        outcomes = sandbox.run(pending, lookout.conditions(Conditions(cpu_seconds=0.1, stall_seconds=0.5)))
        ran += lookout.breakpoints.hits().values()
        pending, deaths = pending[len(outcomes) :], deaths + outcomes[-1].died
    return np.concatenate(ran)
