"""The minimal case and the trigger of a big call. A run takes up to a minute, so each step spends as few as it can."""

from collections.abc import Iterable

from fuzzer.execution.pair import Pair
from fuzzer.findings.known import KnownFindings
from fuzzer.minimize.big_passes import FEW_COPIES
from fuzzer.minimize.origin import Origin
from fuzzer.minimize.reducer import identity, reduce
from fuzzer.minimize.replay import Replayer
from fuzzer.oracle.verdict import Failure
from fuzzer.triggers.fact import worth_saying
from fuzzer.triggers.facts import facts
from fuzzer.triggers.trigger import Clause, Trigger
from strategies.draw.tiling import bytes_needed, in_copies, written_out
from strategies.model.case import BigCall, Case
from strategies.model.dtypes import DTYPES
from strategies.model.operator import Operator

OTHER_PATTERNS = 24  # that are tried for one failure


def is_sound(pair: Pair, op: Operator, case: BigCall) -> bool:
    """It fits its memory. In a few copies it is valid and right, and its result grows no faster than its inputs."""
    few = [written_out(in_copies(case, copies)) for copies in (1, FEW_COPIES)]
    if bytes_needed(case) > case.recipe.memory or not pair.can_build(case) or any(op.conform(c) != c for c in few):
        return False
    trials = pair.try_batch(op, few)
    if not all(trial.compared and not trial.verdicts for trial in trials):
        return False
    one, more = (sum(array.size for array in trial.reference.outputs) for trial in trials)
    return more <= FEW_COPIES * one + FEW_COPIES**2


def minimal_big_call(replayer: Replayer, failure: Failure, origin: Origin, known: KnownFindings) -> Failure | None:
    passed, patterns = set[int](), set[int]()

    def first_failing(failure: Failure, candidates: Iterable[Case]) -> Failure | None:
        for case in (each for each in candidates if isinstance(each, BigCall) and identity(each) not in passed):
            can_afford = len(patterns) < OTHER_PATTERNS or case.args == failure.case.args
            if can_afford and is_sound(replayer.pair, replayer.op, case):
                patterns.update([identity(case)] if case.args != failure.case.args else ())
                if found := replayer.alone(failure, case):
                    return found
            passed.add(identity(case))
        return None

    minimal = reduce(replayer.op, failure, first_failing)
    return replayer.alone(minimal, minimal.case)


def big_trigger(replayer: Replayer, failure: Failure, known: KnownFindings) -> Trigger:
    """Other dtypes are not tried. An index overflows in any of them, and an accumulator in its own."""
    case, found = failure.case, facts(replayer.op, failure.case)
    keys = tuple(key for key in ("big", "big_index") if key in found)
    of_one_element = facts(replayer.op, case.map_tensors(lambda _, t: t.holding(1))).keys() - {"ties", *keys}
    needs = [found["big"].phrase, *(fact.phrase for key, fact in worth_saying(found).items() if key in of_one_element)]
    if "big_index" in keys:
        return Trigger((Clause(keys, DTYPES),), tuple(needs), dtypes=(case.dtype,))
    return Trigger((Clause(keys, (case.dtype,)),), (case.dtype, *needs), dtypes=(case.dtype,))
