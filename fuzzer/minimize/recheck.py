"""Replays a stored finding on other builds, and tells whether it stands, is gone, or cannot be seen there."""

from collections.abc import Collection
from itertools import chain
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from fuzzer.codegen.validate import validate
from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import PATIENT
from fuzzer.explanation.titles import summary
from fuzzer.findings.finding import Finding
from fuzzer.minimize.explain_stored import explain_stored
from fuzzer.minimize.investigate import SORTS, has_twins, investigate
from fuzzer.minimize.recurrence import fails_again, restarted
from fuzzer.minimize.replay import Replayer
from fuzzer.minimize.survivors import runnable_variants, survivor
from fuzzer.oracle.effects import lacks_support, outcomes_differ
from fuzzer.oracle.kinds import HIDDEN_BY
from fuzzer.oracle.verdict import OTHER, Failure, Trial
from fuzzer.sites.search import can_find_sites
from strategies.catalogue import lookup
from strategies.errors import InputError
from strategies.model.program import KEEPS_COPIES

NO_LONGER_HELD = "its result is the same as before, and opfuzz no longer holds that to be wrong"


class Replay(Struct, frozen=True):
    result: Literal["stands", "gone", "withdrawn", "unknown"]
    reason: str = ""  # why it is withdrawn or unknown
    successor: Finding | None = None  # to store in its place: with a new minimal case, or with an explanation
    failure: Failure | None = None  # of the stored case, on this build
    survivor: Failure | None = None  # of another case, where the stored one passes
    respelled: bool = False  # it is gone, and the call at fault may not be the one that failed


def recheck(
    pair: Pair, finding: Finding, others: Collection[Finding] = (), *, in_full: bool = True, explains: bool = True
) -> Replay:
    """Replays it, and gives it a successor if it stands by another case, or has yet to be explained."""
    replayed = replay(pair, finding, others, in_full=in_full)
    if not (replayed.failure or replayed.survivor):
        return replayed
    replayer = Replayer(as_it_was_judged(pair, finding), lookup(finding.op))
    if replayed.survivor:
        found = investigate(replayer, replayed.survivor)
        successor = found and replace(found, signature=finding.signature, passed_in=finding.passed_in)
        return replace(replayed, successor=successor)
    assert replayed.failure
    if not explains:
        return replayed
    lacks_sites = has_twins(finding) and finding.sites is None and can_find_sites(pair, finding.failure)
    if lacks_sites or finding.twins is None:
        finding = replace(finding, twins=None)
    elif finding.observations and finding.is_explained:
        return replayed
    if not finding.observations and SORTS[type(finding.case)].is_cheap:
        # What identifies it stays, and so does a case that showed its bug only when it was repeated.
        failure = replayer.with_stack(replayed.failure)
        finding = replace(finding, failure=failure) if failure.case == finding.case else finding
    return replace(replayed, successor=explain_stored(replayer, finding, _rivals(finding, others)))


def replay(pair: Pair, finding: Finding, others: Collection[Finding] = (), *, in_full: bool = True) -> Replay:
    """`others` are the findings of its operator. Unless `in_full`, only its minimal case runs, which proves no fix."""
    try:
        op = lookup(finding.op)
        validate(op, finding.case)
    except InputError as error:
        return Replay("unknown", f"its case cannot run: {error}")
    pair, is_cheap = as_it_was_judged(pair, finding), SORTS[type(finding.case)].is_cheap
    if not pair.can_run(op, finding.case):
        return Replay("unknown", f"this {'build' if is_cheap else 'machine'} cannot make its tensors")
    is_thorough, of_memory = in_full and is_cheap, finding.kind in ("crash", "unstable")
    servers = chain([pair], restarted(pair, finding.side) if is_thorough and of_memory else ())
    for seed, replayer in enumerate(Replayer(each, op) for each in servers):
        again = fails_again([pair], op, finding.failure, unless="never", of_memory=of_memory)
        first = again.trials[0]
        if again.failure or all(lacks_support(op, each, finding.kind) for each in (finding.failure.trial, first)):
            return Replay("stands", failure=again.failure)
        if _is_no_longer_held(pair, finding, first):
            return Replay("withdrawn", NO_LONGER_HELD)
        if obstacle := _obstacle(pair, finding.failure, first):
            return Replay("unknown", obstacle)
        if is_thorough and (found := survivor(replayer, finding, _rivals(finding, others), seed)):
            return Replay("stands", survivor=found)
        if is_thorough and (obstacle := _obstacle_in_a_variant(replayer, finding)):
            return Replay("unknown", f"its minimal case passes, but not all of its other cases: {obstacle}")
    is_steady = not of_memory and finding.kind != "hang"
    return Replay("gone", respelled=is_steady and finding.spelling != finding.spelled_today(op))


def as_it_was_judged(pair: Pair, finding: Finding) -> Pair:
    """Bit for bit, if it is a finding of precision."""
    allowed = finding.failure.verdict.ulps
    return pair.within(None if allowed is None else lambda _: allowed)


def _obstacle_in_a_variant(replayer: Replayer, finding: Finding) -> str:
    """A case that had the bug and now fails in another way shows no fix."""
    for variant in runnable_variants(replayer, finding):
        [trial] = replayer.pair.try_batch(replayer.op, [variant.case], PATIENT, finding.side)
        is_changed = trial.outcome(finding.side) != variant.at_fault and not trial.failure_like(variant.verdict)
        if is_changed and (obstacle := _obstacle(replayer.pair, variant, trial)):
            return obstacle
    return ""


def _is_no_longer_held(pair: Pair, finding: Finding, trial: Trial) -> bool:
    """The oracle or a mapping has been corrected. Another build of the same library may have caught the bug instead."""
    stored, side = finding.failure.trial, finding.side
    if (
        finding.kind == "unstable"
        or trial.alone
        or trial.inherited
        or outcomes_differ(trial.outcome(side), stored.outcome(side))
    ):
        return False
    other = trial.outcome(OTHER[side])
    if trial.outcome(side).died or other.died or other.status == "unprepared" or other.lacks_api:
        return False
    if trial.outcome(side).stable_error != stored.outcome(side).stable_error:
        return False
    libraries = {backend.library for backend in pair.backends}
    return len(libraries) > 1 or not outcomes_differ(other, stored.outcome(OTHER[side]))


def _rivals(finding: Finding, others: Collection[Finding]) -> list[Finding]:
    return [each for each in others if each.signature != finding.signature]


def _obstacle(pair: Pair, stored: Failure, trial: Trial) -> str:
    """Why a trial without the symptom does not show that the bug is gone."""
    kind, side = stored.verdict.fault, stored.verdict.side
    outcome = trial.outcome(side)
    for each in (outcome,) if stored.at_fault.died else (trial.subject, trial.reference):
        if each.status == "unprepared" or each.lacks_api:
            return f"the call does not exist in this build: {each.headline}"
    if trial.alone or trial.inherited:
        return f"another failure hides it: {'that of ' + trial.alone.op if trial.alone else 'one that it inherits'}"
    for verdict in trial.verdicts:
        hides = verdict.fault in ("crash", "hang", "rejects", *HIDDEN_BY.get(kind, ()))
        if outcome.died or (hides and not stored.at_fault.died):
            return f"another failure hides it: {summary(Failure(trial, verdict))}"
    if stored.at_fault.died:
        return ""
    if outcome == stored.at_fault:
        return "its result is the same as before: only what it is compared with has changed"
    if pair.builds["subject"] == pair.builds["reference"]:
        return "the subject and the reference are one build"
    if kind == "accepts":
        return "" if outcome.status == "raised" else "the reference accepts it too"
    if outcome.reading.overwritten and KEEPS_COPIES in trial.case.modes:  # to raise is as right as the right gradient
        return ""
    if outcome.status == "raised" or (stored.verdict.kind == "gradient" and outcome.error):
        return f"this build refuses the call: {outcome.headline}"
    if trial.reference.status != stored.trial.reference.status and not trial.compared:
        return f"the reference refuses the call: {trial.reference.headline}"
    return ""
