"""From a failure to a finding: confirm it, minimize it, find its trigger, name it and explain it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from fuzzer.execution.sandbox import PATIENT
from fuzzer.explanation.explaining import experiment_on, with_conditions, with_its_facts, with_observations
from fuzzer.explanation.titles import title
from fuzzer.findings.finding import Finding, sign
from fuzzer.findings.intended import reason_if_intended
from fuzzer.findings.known import KnownFindings
from fuzzer.findings.shown_code import shown_code
from fuzzer.findings.symptoms import may_be_one_bug, stable_detail
from fuzzer.minimize.programs.triggers import program_trigger
from fuzzer.minimize.reducer import reduce
from fuzzer.minimize.replay import HASTY_AND_FRESH, Replayer
from fuzzer.oracle.programs.values import failing_part, failing_read
from fuzzer.oracle.verdict import Failure
from fuzzer.triggers.facts import facts
from fuzzer.triggers.kindred import find_clauses
from fuzzer.triggers.trigger import Trigger, clause
from strategies.model.case import Case
from strategies.model.edits import plain_values
from strategies.model.program import kind_of

# The reducer alone is enough for a case that it takes down to this. Shrinking from its origin costs ten times as much.
SMALL_ELEMENTS, SMALL_RANK = 4, 2


@dataclass(frozen=True)
class Origin:
    """What the source of a case can add to the case itself."""

    # Gives a smaller failure by going back to what the case was made from. It keeps arguments valid that depend on
    # each other, which the reducer cannot.
    shrink: Callable[[Replayer, Failure], Failure] | None = None
    history: Sequence[Case] = ()  # what ran just before it
    asked_for: bool = False  # a user wants to know what this very case does, so no failure is left to another campaign


def investigate(
    replayer: Replayer,
    failure: Failure,
    origin: Origin | None = None,
    known: KnownFindings | None = None,
) -> Finding | None:
    """None if the failure cannot be had again in a new process."""
    original, known = failure, known or KnownFindings(replayer.op)
    leaves_eager_modes = replayer.pair.shares_kernels and not (origin and origin.asked_for)  # to a campaign on that
    if leaves_eager_modes and failure.trial.reference.died:
        return None
    if failure.at_fault.died:
        confirmed = replayer.confirm_death(failure, origin.history if origin else ())
        if confirmed is None:
            return None
        failure, origin = confirmed, origin if confirmed.case == failure.case else None
    elif replayer.pair.backends[0].values_per_graph > 1:
        if (confirmed := replayer.in_a_graph_of_its_own(failure)) is None:
            return None
        failure = confirmed

    if failure.case.steps:
        return _investigate_program(replayer, failure, known)
    minimal = reduce(replayer.op, failure, replayer.first_failing)
    if origin and origin.shrink and not known.covering(minimal) and not _is_small(minimal.case):
        shrunk = reduce(replayer.op, origin.shrink(replayer, failure), replayer.first_failing)
        minimal = min(minimal, shrunk, key=partial(_complexity, replayer))

    minimal = _in_its_own_frame(replayer, failure, minimal)
    if minimal.case.broken and minimal.at_fault.died and minimal.other.status == "returned":
        # Minimizing has cut away what broke the precondition.
        valid = replayer.first_failing(minimal, [replace(minimal.case, broken=None)])
        minimal = reduce(replayer.op, valid, replayer.first_failing) if valid else minimal
    ways = [minimal]
    if hidden := _wrong_value_behind(replayer, minimal):
        ways.insert(0, minimal := reduce(replayer.op, hidden, replayer.first_failing))

    # The case that led here is the same bug, so its dtype joins the trigger, and the next like it costs a counter.
    dtypes = (original.case.dtype,)
    seen_in = Trigger(tuple(clause(facts(replayer.op, way.case), dtypes) for way in ways), dtypes=dtypes)
    replayer.pair.refuse_if_reinstalled(minimal.verdict.side)
    if old := known.covering(minimal):
        return replace(old, trigger=old.trigger.including(seen_in))
    confirmed = replayer.alone(minimal, minimal.case, PATIENT) or _reduced_in_new_processes(replayer, failure)
    if confirmed is None or (leaves_eager_modes and _is_eager_modes_own(replayer, confirmed)):
        return None
    confirmed = replayer.with_stack(confirmed)
    varies = confirmed.verdict.kind in ("shape", "value", "gradient") and replayer.varies(
        confirmed, confirmed.verdict.side
    )
    experiment = experiment_on(replayer.pair, replayer.op, confirmed, replayer.try_all)
    finding = name_finding(replayer, confirmed, find_clauses(replayer.op, confirmed.case, experiment), varies)
    finding = replace(finding, trigger=finding.trigger.including(seen_in))
    return finding if known.explains(finding) else explained(replayer, finding, known.rivals(finding))


def fails_again(replayer: Replayer, failure: Failure) -> bool:
    """In a new process, and by a fault of the subject's own. This costs far less than to `investigate`."""
    shares_kernels = replayer.pair.shares_kernels
    again = None if shares_kernels and failure.trial.reference.died else replayer.alone(failure, failure.case, PATIENT)
    return again is not None and not (shares_kernels and _is_eager_modes_own(replayer, again))


def minimal_program(replayer: Replayer, failure: Failure, known: KnownFindings | None = None) -> Failure | None:
    """It reads one value where that is enough, unless a `known` finding expects it."""
    whole = [replace(case, only=None) for case in (failing_part(failure), failure.case)]
    if (start := replayer.first_failing(failure, whole)) is None:
        return None
    minimal = _in_its_own_frame(replayer, start, reduce(replayer.op, start, replayer.first_failing))
    if known and known.expecting(minimal):
        return minimal
    named = replace(minimal.case, op=kind_of(minimal.case).name)
    shown = replace(named, only=failing_read(minimal))
    return replayer.alone(minimal, shown, PATIENT) or replayer.alone(minimal, named, PATIENT)


def _investigate_program(replayer: Replayer, failure: Failure, known: KnownFindings) -> Finding | None:
    confirmed = minimal_program(replayer, failure, known)
    replayer.pair.refuse_if_reinstalled(failure.verdict.side)
    if confirmed and (old := known.expecting(confirmed)):
        return old
    if confirmed is None or (replayer.pair.shares_kernels and _is_eager_modes_own(replayer, confirmed)):
        return None
    confirmed = replayer.with_stack(confirmed)
    varies = confirmed.verdict.expected is not None and replayer.varies(confirmed, confirmed.verdict.side)
    trigger = program_trigger(replayer, confirmed, list(known.by_signature.values()))
    return with_observations(replayer.pair, replayer.op, name_finding(replayer, confirmed, trigger, varies))


def explained(replayer: Replayer, finding: Finding, rivals: Collection[Finding] = ()) -> Finding:
    pair, op = replayer.pair, replayer.op
    if finding.kind == "precision":
        finding = with_its_facts(finding)
    elif not (finding.case.recipe or finding.case.steps):  # no big case can afford experiments
        finding = with_conditions(pair, op, finding, replayer.try_all, rivals, replayer.recent)
    return with_observations(pair, op, finding)


def _in_its_own_frame(replayer: Replayer, first: Failure, minimal: Failure) -> Failure:
    """A stack costs a process, so a crash is minimized without. If that has led to another crash, it starts over."""
    if first.verdict.kind != "crash" or minimal.case == first.case:
        return minimal
    first, minimal = replayer.with_stack(first), replayer.with_stack(minimal)
    return minimal if may_be_one_bug(first, minimal) else reduce(replayer.op, first, replayer.first_failing_traced)


def _is_eager_modes_own(replayer: Replayer, failure: Failure) -> bool:
    return failure.trial.reference.died or replayer.varies(failure, "reference")


def _reduced_in_new_processes(replayer: Replayer, failure: Failure) -> Failure | None:
    """For a memory error whose minimal case fails only on a used heap: the smallest case that fails on a new one."""

    def first_failing_alone(known: Failure, candidates: Iterable[Case]) -> Failure | None:
        return next(
            filter(None, (replayer.alone(known, c, HASTY_AND_FRESH) for c in filter(replayer.can_run, candidates))),
            None,
        )

    start = None if failure.verdict.kind == "hang" else replayer.alone(failure, failure.case)
    minimal = start and reduce(replayer.op, start, first_failing_alone)
    return (minimal and replayer.alone(minimal, minimal.case, PATIENT)) or start


def _wrong_value_behind(replayer: Replayer, failure: Failure) -> Failure | None:
    """A wrong forward pass can be right by luck, as on zeros. Then its gradient is wrong, and no bug of its own."""
    if failure.verdict.fault != "gradient" or "zero" not in facts(replayer.op, failure.case):
        return None
    plain = failure.case.map_tensors(lambda _, t: plain_values(t, t.shape) if t.role == "data" else t)
    [trial] = replayer.pair.try_batch(replayer.op, [replayer.op.conform(plain)])
    return next((Failure(trial, verdict) for verdict in trial.verdicts if verdict.fault == "value"), None)


def _is_small(case: Case) -> bool:
    return case.elements <= SMALL_ELEMENTS and all(tensor.rank <= SMALL_RANK for _, tensor in case.tensors)


def _complexity(replayer: Replayer, failure: Failure) -> tuple[int, int]:
    return len(facts(replayer.op, failure.case)), failure.case.elements


def name_finding(replayer: Replayer, failure: Failure, trigger: Trigger, varies: bool = False) -> Finding:
    """It has yet to be `explained`."""
    op, pair = replayer.op, replayer.pair
    subject, reference = pair.targets.values()
    kind = "unstable" if varies else failure.at_fault.reading.misinferred or failure.verdict.kind
    if failure.verdict.is_of_precision:  # threads that add in another order each time make no bug of memory
        kind = "precision"
    found = facts(op, failure.case)
    finding = Finding(
        signature=sign(kind, subject.place, reference.place, failure, found, trigger),
        kind=kind,
        subject=subject.place,
        reference=reference.place,
        failure=failure,
        facts=tuple(found[key] for key in sorted(found)),
        trigger=trigger,
        detail=stable_detail(failure),
        title="",
        call="\n".join(shown_code(op, failure.trial, "subject", subject)),
        intended=reason_if_intended(failure, found, subject.place, reference.place),
        wrapper=pair.targets[failure.verdict.side].backend.wrapper(op, failure.case),
        family=op.family,
    )
    return replace(finding, title=title(finding, trigger.needs))
