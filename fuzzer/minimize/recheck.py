"""Replays a stored finding on other builds, and tells whether it stands, is gone, or cannot be seen there."""

import dataclasses
from collections.abc import Collection, Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from fuzzer.codegen.validate import validate
from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import OTHER_POISON, PATIENT
from fuzzer.explanation.titles import summary
from fuzzer.findings.finding import Finding
from fuzzer.findings.variants import variants_among
from fuzzer.minimize.investigate import explained, investigate
from fuzzer.minimize.reducer import reduce
from fuzzer.minimize.replay import HEAP_REPEATS, RESTARTS, Replayer
from fuzzer.minimize.survivors import runnable_variants, survivor
from fuzzer.oracle.effects import lacks_support, outcomes_differ
from fuzzer.oracle.kinds import HIDDEN_BY
from fuzzer.oracle.verdict import OTHER, Failure, Trial
from fuzzer.triggers.neighbours import neighbours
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


def recheck(pair: Pair, finding: Finding, others: Collection[Finding] = (), *, in_full: bool = True) -> Replay:
    """Replays it, and gives it a successor if it stands by another case, or has yet to be explained."""
    replayed = replay(pair, finding, others, in_full=in_full)
    if not (replayed.failure or replayed.survivor):
        return replayed
    replayer = Replayer(pair, lookup(finding.op))
    if replayed.survivor:
        found = investigate(replayer, replayed.survivor)
        successor = found and replace(found, signature=finding.signature, passed_in=finding.passed_in)
        return replace(replayed, successor=successor)
    assert replayed.failure
    if finding.observations:
        return replace(replayed, successor=_with_variants(replayer, finding))
    failure = finding.failure if finding.case.recipe else replayer.with_stack(replayed.failure)
    # What identifies it stays, and so does a case that showed its bug only when it was repeated.
    anew = replace(finding, failure=failure if failure.case == finding.case else finding.failure)
    if not finding.case.recipe:  # what fails without each part of the case is evidence
        reduce(replayer.op, anew.failure, replayer.first_failing)
    return replace(replayed, successor=explained(replayer, anew, _rivals(finding, others)))


def replay(pair: Pair, finding: Finding, others: Collection[Finding] = (), *, in_full: bool = True) -> Replay:
    """`others` are the findings of its operator. Unless `in_full`, only its minimal case runs, which proves no fix."""
    try:
        op = lookup(finding.op)
        validate(op, finding.case)
    except InputError as error:
        return Replay("unknown", f"its case cannot run: {error}")
    if not pair.can_run(op, finding.case):
        return Replay("unknown", f"this {'machine' if finding.case.recipe else 'build'} cannot make its tensors")
    for attempt in range(1 + RESTARTS if in_full and _may_pass_by_chance(finding) else 1):
        if attempt:
            pair.sandboxes[finding.side].restart()
        replayed = _in_this_server(Replayer(pair, op), finding, _rivals(finding, others), attempt if in_full else None)
        if replayed.result != "gone":
            break
    return replayed


def _may_pass_by_chance(finding: Finding) -> bool:
    """What a stray read meets depends on how the fork server's memory is laid out, and no new child changes that."""
    return finding.kind in ("crash", "unstable") and not finding.case.recipe


def _in_this_server(replayer: Replayer, finding: Finding, rivals: Collection[Finding], seed: int | None) -> Replay:
    """Without a `seed` it draws no other cases."""
    trials = []
    for trial in _trials(replayer, finding):
        still_lost = all(lacks_support(each, finding.kind) for each in (finding.failure.trial, trial))
        if (failure := _failure_like(finding, trial)) or still_lost:
            return Replay("stands", failure=failure)
        trials.append(trial)
    if _is_no_longer_held(replayer.pair, finding, trials[0]):
        return Replay("withdrawn", NO_LONGER_HELD)
    if obstacle := _obstacle(replayer.pair, finding.failure, trials[0]):
        return Replay("unknown", obstacle)
    found = None if seed is None or finding.case.recipe else survivor(replayer, finding, rivals, seed)
    if found:
        return Replay("stands", survivor=found)
    if seed is not None and (obstacle := _obstacle_in_a_variant(replayer, finding)):
        return Replay("unknown", f"its minimal case passes, but not all of its other cases: {obstacle}")
    is_steady = finding.kind not in ("crash", "unstable", "hang")
    return Replay("gone", respelled=is_steady and finding.spelling != finding.spelled_today(replayer.op))


def _obstacle_in_a_variant(replayer: Replayer, finding: Finding) -> str:
    """A case that had the bug and now fails in another way shows no fix."""
    for variant in runnable_variants(replayer, finding):
        [trial] = replayer.pair.try_batch(replayer.op, [variant.case], PATIENT, finding.side)
        is_changed = trial.outcome(finding.side) != variant.at_fault and not _failure_like(finding, trial)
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


def _with_variants(replayer: Replayer, finding: Finding) -> Finding | None:
    """None if it needs none, or has them."""
    case = finding.case
    if finding.variants is not None or case.steps or case.recipe or finding.kind in ("hang", "precision"):
        return None
    trials = replayer.try_all(finding.failure, list(filter(replayer.can_run, neighbours(replayer.op, case))))
    return replace(finding, variants=variants_among(replayer.op, finding, trials))


def _trials(replayer: Replayer, finding: Finding) -> Iterator[Trial]:
    """An error of memory can hide in one run. It gets other garbage to read, and many calls to do its damage."""
    runs = [(finding.case, PATIENT), (finding.case, dataclasses.replace(PATIENT, poison=OTHER_POISON))]
    if finding.case.recipe:
        del runs[1:]
    elif finding.kind in ("crash", "unstable"):
        runs.append((replace(finding.case, repeat=max(finding.case.repeat, HEAP_REPEATS)), PATIENT))
    for case, conditions in runs:
        yield from replayer.pair.try_batch(replayer.op, [case], conditions, finding.side)


def _failure_like(finding: Finding, trial: Trial) -> Failure | None:
    """By its symptom alone: a release may reword an error, or crash in another frame."""
    return next((Failure(trial, v) for v in trial.verdicts if v.symptom == finding.failure.verdict.symptom), None)


def _obstacle(pair: Pair, stored: Failure, trial: Trial) -> str:
    """Why a trial without the symptom does not show that the bug is gone."""
    kind, side = stored.verdict.symptom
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
