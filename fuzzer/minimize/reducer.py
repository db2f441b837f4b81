"""Simplifies a concrete failing case. It needs no sketch, so it serves a case from anywhere.

Each pass offers simpler cases, the boldest first. The first that still fails is kept, and the passes run until none
helps. No pass undoes another, and a candidate never has a fact that its parent lacks, so the process ends. A pass may
offer an invalid case: that one fails in another way, and is dropped.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import cycle, islice
from typing import Any

import numpy as np
from msgspec import msgpack

from fuzzer.codegen.validate import is_valid
from fuzzer.minimize.big_passes import fewer_copies, plainer_pattern
from fuzzer.minimize.call_passes import plainer_arguments, plainer_call, plainer_dtype
from fuzzer.minimize.programs.passes import STEP_PASSES
from fuzzer.minimize.shape_passes import fewer_axes, fewer_oddities, highest_rank, shorter_axes
from fuzzer.minimize.value_passes import plainer_elements, plainer_fills
from fuzzer.oracle.verdict import Failure
from fuzzer.triggers.facts import facts
from strategies.model.case import BigCall, Case, Program
from strategies.model.operator import Operator

# Gives the first of the cases that fails as the failure does.
FirstFailing = Callable[[Failure, Iterable[Case]], Failure | None]

LARGE_CASE = 10_000  # elements
MAX_STEPS = 200  # a safety net: a typical reduction takes 5 to 15


def reduce(op: Operator, failure: Failure, first_failing: FirstFailing) -> Failure:
    tried = {identity(failure.case): 0}  # each with its place among those that its pass offered

    def untried(offered: Iterable[Case], start: int, batch: list[int]) -> Iterator[Case]:
        allowed = facts(op, failure.case).keys()
        for place, case in enumerate(map(op.conform, islice(offered, start, None)), start):
            if (key := identity(case)) not in tried and _is_simpler(op, case, failure.case, allowed):
                tried[key] = place
                batch.append(key)
                yield case

    passes, steps, idle = PASSES[type(failure.case)], 0, 0
    for simplify in cycle(passes):
        start, idle = 0, idle + 1
        while steps < MAX_STEPS:
            batch: list[int] = []
            with np.errstate(all="ignore"):
                simpler = first_failing(failure, untried(simplify(op, failure.case), start, batch))
            if simpler is None:
                break
            failure, steps, idle, place = simpler, steps + 1, 0, tried.setdefault(identity(simpler.case), 0)
            start = place if simplify in ONE_BY_ONE else 0
            for key in batch:
                if tried[key] > place:  # it was drawn, and perhaps never judged
                    del tried[key]
        if idle == len(passes):
            break
    return failure


def _is_simpler(op: Operator, case: Case, parent: Case, allowed: Collection[str]) -> bool:
    if not op.can_spell(case) or (isinstance(case, Program) and not is_valid(op, case)):
        return False
    if highest_rank(case) < min(op.arguments.rank, highest_rank(parent)):
        return False  # the reference may take an image without a batch, say, which the subject never claimed to
    return all(key in allowed or fact.kind == "calls" for key, fact in facts(op, case).items())


def identity(case: Case) -> int:
    return hash(msgpack.encode(case))


def _cuts_of_a_large_case(op: Operator, case: Case) -> Iterable[Case]:
    """Each try of a large case takes long, so it is cut before anything else is tried."""
    return shorter_axes(op, case) if case.elements > LARGE_CASE else ()


# These walk over independent parts, and go on where they were: the parts before would mostly pass again.
ONE_BY_ONE = (plainer_call, plainer_arguments, plainer_fills, plainer_elements)
TENSOR_PASSES = (fewer_axes, shorter_axes, fewer_oddities, plainer_fills, plainer_dtype, plainer_elements)
PASSES: dict[type[Case], tuple[Callable[[Operator, Any], Iterable[Case]], ...]] = {
    Case: (_cuts_of_a_large_case, plainer_call, plainer_arguments, *TENSOR_PASSES),
    Program: (*STEP_PASSES, *TENSOR_PASSES),
    BigCall: (fewer_copies, plainer_pattern),
}
