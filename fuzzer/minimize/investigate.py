"""From a failure to a finding: minimize it, confirm it, find its trigger, name it, and explain it now or later."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from msgspec.structs import replace

from fuzzer.explanation.explaining import with_its_facts, with_observations
from fuzzer.explanation.titles import title
from fuzzer.findings.finding import Finding, signature
from fuzzer.findings.intended import reason_if_intended
from fuzzer.findings.known import KnownFindings
from fuzzer.findings.shown_code import shown_code
from fuzzer.findings.wrong_numbers import stable_detail
from fuzzer.minimize.origin import Origin
from fuzzer.minimize.programs.triggers import program_trigger
from fuzzer.minimize.replay import Explaining, Replayer
from fuzzer.minimize.sorts.big_call import big_trigger, minimal_big_call
from fuzzer.minimize.sorts.call import call_trigger, minimal_call
from fuzzer.minimize.sorts.program import minimal_program
from fuzzer.minimize.twins.search import with_twins
from fuzzer.oracle.symptom import symptom_of
from fuzzer.oracle.verdict import Failure
from fuzzer.triggers.facts import facts
from fuzzer.triggers.trigger import MOST_ALTERNATIVES, Clause, Trigger, clause
from strategies.model.case import BigCall, Case, Program


class Sort(NamedTuple):
    """How the failures of one sort of case are investigated."""

    # None if a new process does not show it again.
    minimal: Callable[[Replayer, Failure, Origin, KnownFindings], Failure | None]
    trigger: Callable[[Replayer, Failure, KnownFindings], Trigger]
    is_cheap: bool = True  # enough to run it again and again
    has_twins: bool = False  # that show its needs. Otherwise its trigger has the words already.


SORTS: dict[type[Case], Sort] = {
    Case: Sort(minimal_call, call_trigger, has_twins=True),
    Program: Sort(minimal_program, program_trigger),
    BigCall: Sort(minimal_big_call, big_trigger, is_cheap=False),
}


def investigate(
    replayer: Replayer, failure: Failure, origin: Origin | None = None, known: KnownFindings | None = None
) -> Finding | None:
    """None if the failure cannot be had again in a new process."""
    sort, origin, known = SORTS[type(failure.case)], origin or Origin(), known or KnownFindings(replayer.op)
    leaves_eager_modes = replayer.pair.shares_kernels and not origin.asked_for  # its faults, to a campaign on it
    if leaves_eager_modes and failure.trial.reference.died:
        return None
    minimal = sort.minimal(replayer, failure, origin, known)
    replayer.pair.sandboxes[failure.verdict.side].refuse_if_reinstalled()
    if minimal is None:
        return None
    if old := known.covering(minimal):
        return _also_showing(replayer, old, failure)
    if leaves_eager_modes and (minimal.trial.reference.died or replayer.varies(minimal, "reference")):
        return None
    minimal = replayer.with_stack(minimal)
    may_vary = sort.is_cheap and minimal.verdict.kind in ("shape", "value", "gradient")
    varies = may_vary and replayer.varies(minimal, minimal.verdict.side)
    finding = _also_showing(
        replayer, name_finding(replayer, minimal, sort.trigger(replayer, minimal, known), varies), failure
    )
    merged = known.merged(finding)
    if merged.case == finding.case:
        finding = with_observations(replayer.pair, replayer.op, finding)
    elif _is_foreseen(replayer, known.by_signature[merged.signature], finding.case):
        return finding
    if replayer.explaining is Explaining.LATER and has_twins(finding):
        return replace(finding, to_explain=(finding.case,))
    return explained(replayer, finding, [each for key, each in known.by_signature.items() if key != merged.signature])


def _also_showing(replayer: Replayer, finding: Finding, first: Failure) -> Finding:
    """Minimizing can change how a bug looks. The symptom of the `first` failure is added, to make its like a hit."""
    found, dtype = facts(replayer.op, first.case), first.case.dtype
    if finding.covers(first, found):
        return finding
    if first.verdict.fault == finding.symptom.fault:
        met = tuple(each for each in finding.trigger.clauses if each.met_by(found, dtype))
    else:  # a wrong forward pass was right by luck, on a zero
        lucky = {key: fact for key, fact in found.items() if key in ("grad", "zero", *finding.facts_by_key)}
        met = (clause(lucky, (dtype,)),)
    return replace(finding, trigger=finding.trigger.including(Trigger(met).showing(symptom_of(first))))


def _is_foreseen(replayer: Replayer, old: Finding, case: Case) -> bool:
    """Whether another minimal case of its bug would add nothing to what people read of the old finding."""
    ways = len(old.trigger.alternatives) + len([each for each in old.to_explain if each != old.case])
    return ways >= MOST_ALTERNATIVES or old.trigger.met_by(facts(replayer.op, case), case.dtype)


def has_twins(finding: Finding) -> bool:
    return finding.kind != "precision" and SORTS[type(finding.case)].has_twins


def explained(replayer: Replayer, finding: Finding, rivals: Collection[Finding] = ()) -> Finding:
    if not has_twins(finding):
        finding = replace(finding, twins=(), title=title(finding, finding.trigger.needs))
        return with_its_facts(finding) if finding.kind == "precision" else finding
    return with_twins(replayer, finding, rivals)


def name_finding(replayer: Replayer, failure: Failure, trigger: Trigger, varies: bool = False) -> Finding:
    """It has yet to be `explained`."""
    op, pair = replayer.op, replayer.pair
    subject, reference = pair.targets.values()
    kind = "unstable" if varies else failure.at_fault.reading.misinferred or failure.verdict.kind
    if failure.verdict.is_of_precision:  # threads that add in another order each time make no bug of memory
        # Which values round apart is chance, so no fact counts.
        kind, trigger = "precision", replace(trigger, clauses=(Clause((), trigger.dtypes),))
    found = facts(op, failure.case)
    finding = Finding(
        signature=signature(kind, subject.place, reference.place, failure, found, trigger),
        kind=kind,
        subject=subject.place,
        reference=reference.place,
        failure=failure,
        facts=tuple(found[key] for key in sorted(found)),
        trigger=trigger.showing(symptom_of(failure)),
        detail=stable_detail(failure),
        title="",
        call="\n".join(shown_code(op, failure.trial, "subject", subject)),
        intended=reason_if_intended(failure, found, subject.place, reference.place),
        wrapper=pair.targets[failure.verdict.side].backend.exports.wrapper(op, failure.case),
        family=op.family,
    )
    return replace(finding, title=title(finding, trigger.needs))
