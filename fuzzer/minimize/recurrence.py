"""Does it fail again? The one answer, for a recheck, a diff, a regression and a failure that was hard to confirm."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import OTHER_POISON, PATIENT, Conditions
from fuzzer.oracle.verdict import Failure, Side, Trial
from strategies.model.case import BigCall, Case
from strategies.model.operator import Operator

HEAP_REPEATS = 50  # calls of one case, by which its damage to the heap has nearly always killed the process
RESTARTS = 6  # of a fork server. A read of stray memory can kill every second one.
OTHER_GARBAGE = dataclasses.replace(PATIENT, poison=OTHER_POISON)

Answer = Literal["always", "sometimes", "never"]


class Recurrence(NamedTuple):
    answer: Answer
    trials: list[Trial]  # the first is of the case as it is
    failure: Failure | None  # the first that came again


def fails_again(
    pairs: Iterable[Pair], op: Operator, failure: Failure, unless: Answer, *, of_memory: bool = False
) -> Recurrence:
    """Runs the case in new children of each pair. It stops once the answer cannot be `unless`, since the runs that
    would follow can cost seconds each.

    Only the fault and the side count: a release may reword an error, or crash in another frame.
    """
    trials, found, side = [], [], failure.verdict.side
    attempts = _attempts(failure.case, of_memory or failure.verdict.kind == "crash")
    for trial in (pair.try_batch(op, [case], terms, side)[0] for pair in pairs for case, terms in attempts):
        trials.append(trial)
        found.append(trial.failure_like(failure.verdict))
        if _answer(found) != unless:
            break
    return Recurrence(_answer(found), trials, next(filter(None, found), None))


def _answer(found: list[Failure | None]) -> Answer:
    return "never" if not any(found) else "always" if all(found) else "sometimes"


def _attempts(case: Case, of_memory: bool) -> list[tuple[Case, Conditions]]:
    """An error of memory can hide in one run. It gets other garbage to read, and many calls to do its damage."""
    if isinstance(case, BigCall):
        return [(case, PATIENT)]
    repeated = replace(case, repeat=max(case.repeat, HEAP_REPEATS))
    if of_memory:
        return [(case, PATIENT), (repeated, OTHER_GARBAGE), (repeated, PATIENT)]
    return [(case, PATIENT), (case, OTHER_GARBAGE)]


def restarted(pair: Pair, side: Side) -> Iterator[Pair]:
    """What a stray read meets depends on how the fork server's memory is laid out, and no new child changes that."""
    for _ in range(RESTARTS):
        pair.sandboxes[side].restart()
        yield pair
