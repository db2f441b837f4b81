"""The minimal case and the trigger of a single call."""

from collections.abc import Iterable
from functools import partial

from msgspec.structs import replace

from fuzzer.execution.sandbox import PATIENT
from fuzzer.explanation.explaining import experiment_on
from fuzzer.findings.known import KnownFindings
from fuzzer.minimize.origin import Origin
from fuzzer.minimize.reducer import reduce
from fuzzer.minimize.replay import HASTY_AND_FRESH, TRACED, Replayer
from fuzzer.minimize.shape_passes import highest_rank
from fuzzer.oracle.symptom import symptom_of
from fuzzer.oracle.verdict import Failure
from fuzzer.triggers.facts import facts
from fuzzer.triggers.kindred import find_clauses
from fuzzer.triggers.trigger import Trigger
from strategies.model.case import Case
from strategies.model.edits import plain_values

# The reducer alone is enough for a case that it takes down to this. Shrinking from its origin costs ten times as much.
SMALL_TENSOR, SMALL_RANK = 4, 2


def minimal_call(replayer: Replayer, first: Failure, origin: Origin, known: KnownFindings) -> Failure | None:
    """No step leads onto a hit of a known finding, since a rare bug would then end as a common one."""
    if (failure := replayer.confirmed(first, origin.history)) is None:
        return None
    minimal = _reduced(replayer, failure, known)
    if origin.shrink and failure.case == first.case and _may_shrink_further(replayer, minimal):
        shrunk = replayer.upheld(origin.shrink(replayer, failure))
        if shrunk and not known.covering(shrunk):
            minimal = min(minimal, _reduced(replayer, shrunk, known), key=partial(_complexity, replayer))
    minimal = in_its_own_frame(replayer, failure, minimal)
    if minimal.case.broken and minimal.at_fault.died and minimal.other.status == "returned":
        # Minimizing has cut away what broke the precondition.
        valid = replayer.first_failing(minimal, [replace(minimal.case, broken=None)])
        minimal = _reduced(replayer, valid, known) if valid else minimal
    if hidden := _wrong_value_behind(replayer, minimal):
        minimal = reduce(replayer.op, hidden, replayer.first_failing)
    return replayer.alone(minimal, minimal.case, PATIENT) or _reduced_in_new_processes(replayer, failure)


def _reduced(replayer: Replayer, failure: Failure, known: KnownFindings) -> Failure:
    """Arbitration costs fifteen runs, so only the last step gets it. Where that one is excused, the reducer starts
    again from the last step that is not, and has each further one arbitrated.
    """
    steps = []

    def first_presumed(current: Failure, candidates: Iterable[Case]) -> Failure | None:
        found = replayer.first_failing(current, candidates, known.covering, presumed=True)
        steps.extend([found] if found else [])
        return found

    reduce(replayer.op, failure, first_presumed)
    upheld = next((each for each in map(replayer.upheld, steps[::-1]) if each and not known.covering(each)), failure)
    if not steps or upheld.case == steps[-1].case:
        return upheld
    return reduce(replayer.op, upheld, partial(replayer.first_failing, unless=known.covering))


def call_trigger(replayer: Replayer, failure: Failure, known: KnownFindings) -> Trigger:
    """No fact tells 9 elements from 2. So a clause that needs several also holds how many."""
    case, experiment = failure.case, experiment_on(replayer.pair, replayer.op, failure, replayer.try_all)
    trigger = find_clauses(replayer.op, case, experiment)
    clauses = (replace(each, elements=case.elements) if "several" in each.facts else each for each in trigger.clauses)
    return replace(trigger, clauses=tuple(clauses))


def in_its_own_frame(replayer: Replayer, first: Failure, minimal: Failure) -> Failure:
    """A stack costs a process, so a crash is minimized without. If that has led to another crash, it starts over."""
    if first.verdict.kind != "crash" or minimal.case == first.case:
        return minimal
    if not symptom_of(minimal := replayer.with_stack(minimal)).frame:
        return minimal
    is_the_same = symptom_of(first := replayer.with_stack(first)).fits(symptom_of(minimal))
    return (
        minimal if is_the_same else reduce(replayer.op, first, partial(replayer.first_failing_alone, conditions=TRACED))
    )


def _reduced_in_new_processes(replayer: Replayer, failure: Failure) -> Failure | None:
    """For a memory error whose minimal case fails only on a used heap: the smallest case that fails on a new one."""
    start = None if failure.verdict.kind == "hang" else replayer.alone(failure, failure.case)
    minimal = start and reduce(replayer.op, start, partial(replayer.first_failing_alone, conditions=HASTY_AND_FRESH))
    return (minimal and replayer.alone(minimal, minimal.case, PATIENT)) or start


def _wrong_value_behind(replayer: Replayer, failure: Failure) -> Failure | None:
    """A wrong forward pass can be right by luck, as on zeros. Then its gradient is wrong, and no bug of its own."""
    if failure.verdict.fault != "gradient" or "zero" not in facts(replayer.op, failure.case):
        return None
    plain = failure.case.map_tensors(lambda _, t: plain_values(t, t.shape) if t.role == "data" else t)
    [trial] = replayer.pair.try_batch(replayer.op, [replayer.op.conform(plain)])
    return next((Failure(trial, verdict) for verdict in trial.verdicts if verdict.fault == "value"), None)


def _may_shrink_further(replayer: Replayer, failure: Failure) -> bool:
    """Each attempt on a crash costs a process, which only a large tensor is worth."""
    case, found = failure.case, facts(replayer.op, failure.case)
    if failure.at_fault.died:
        return any(tensor.size > SMALL_TENSOR for _, tensor in case.tensors)
    is_large = case.elements > SMALL_TENSOR or highest_rank(case) > SMALL_RANK
    return is_large and any(fact.kind in ("several", "rank") for fact in found.values())


def _complexity(replayer: Replayer, failure: Failure) -> tuple[int, int]:
    return len(facts(replayer.op, failure.case)), failure.case.elements
