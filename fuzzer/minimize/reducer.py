"""Simplifies a concrete failing case. It needs no sketch, so it serves a case from anywhere.

Each pass offers simpler cases, the boldest first. The first that still fails is kept, and the passes run until none
helps. No pass undoes another, and a candidate never has a fact that its parent lacks, so the process ends. A pass may
offer an invalid case: that one fails in another way, and is dropped.
"""

from collections.abc import Callable, Iterable
from functools import partial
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
    tried: set[int] = set()
    passed = {identity(failure.case)}  # moving a candidate into its domain can lead back to an earlier case

    def worth_trying(case: Case, allowed: set[str]) -> bool:
        key = identity(case)
        if key in tried or key in passed or not op.can_spell(case):
            return False
        tried.add(key)
        if highest_rank(case) < min(op.arguments.rank, highest_rank(failure.case)):
            return False  # the reference may take an image without a batch, say, which the subject never claimed to
        if isinstance(case, Program) and not is_valid(op, case):
            return False
        return all(key in allowed or fact.kind == "calls" for key, fact in facts(op, case).items())

    steps, improved = 0, True
    while improved:
        improved = False
        for simplify in PASSES[type(failure.case)]:
            while steps < MAX_STEPS:
                allowed = set(facts(op, failure.case))
                candidates = map(op.conform, simplify(op, failure.case))
                with np.errstate(all="ignore"):
                    simpler = first_failing(failure, filter(partial(worth_trying, allowed=allowed), candidates))
                if simpler is None:
                    break
                failure, improved, steps = simpler, True, steps + 1
                passed.add(identity(failure.case))
                tried.clear()
    return failure


def identity(case: Case) -> int:
    return hash(msgpack.encode(case))


def _cuts_of_a_large_case(op: Operator, case: Case) -> Iterable[Case]:
    """Each try of a large case takes long, so it is cut before anything else is tried."""
    return shorter_axes(op, case) if case.elements > LARGE_CASE else ()


TENSOR_PASSES = (fewer_axes, shorter_axes, fewer_oddities, plainer_fills, plainer_dtype, plainer_elements)
PASSES: dict[type[Case], tuple[Callable[[Operator, Any], Iterable[Case]], ...]] = {
    Case: (_cuts_of_a_large_case, plainer_call, plainer_arguments, *TENSOR_PASSES),
    Program: (*STEP_PASSES, *TENSOR_PASSES),
    BigCall: (fewer_copies, plainer_pattern),
}
