"""Explains a finding that was stored without its explanation."""

from collections.abc import Collection

from msgspec.structs import replace

from fuzzer.codegen.validate import is_valid
from fuzzer.explanation.explaining import with_its_facts, with_observations
from fuzzer.findings.finding import Finding
from fuzzer.minimize.investigate import explained, has_twins
from fuzzer.minimize.replay import Replayer
from fuzzer.oracle.verdict import Failure
from fuzzer.triggers.facts import facts
from fuzzer.triggers.trigger import MOST_ALTERNATIVES, Trigger
from strategies.model.case import Case


def explain_stored(replayer: Replayer, finding: Finding, rivals: Collection[Finding]) -> Finding:
    """Its own case goes first. Each case that was merged into it may then add another way to fail."""
    op = replayer.op
    if not finding.observations:
        finding = with_observations(replayer.pair, op, finding)
    if finding.case in finding.to_explain or finding.twins is None:
        comes_by_chance = has_twins(finding) and not _failure_of(replayer, finding, finding.case)
        finding = with_its_facts(finding) if comes_by_chance else explained(replayer, finding, rivals)
    for case in (each for each in finding.to_explain if each != finding.case and is_valid(op, each)):
        own = Replayer(replayer.pair, op)
        if len(finding.trigger.alternatives) < MOST_ALTERNATIVES and (failure := _failure_of(own, finding, case)):
            found = tuple(facts(op, case).values())
            other = replace(finding, failure=failure, facts=found, trigger=Trigger(finding.trigger.clauses))
            finding = replace(finding, trigger=finding.trigger.beside(explained(own, other, rivals).trigger))
    return replace(finding, to_explain=())


def _failure_of(replayer: Replayer, finding: Finding, case: Case) -> Failure | None:
    if not replayer.can_run(case):
        return None
    [trial] = replayer.try_all(finding.failure, [case])
    return trial.failure_like(finding.failure.verdict) or replayer.alone(finding.failure, case)


def with_explanation(stored: Finding, before: Finding, after: Finding) -> Finding:
    """`stored` is what others have made of the finding while it went from `before` to `after`."""
    if stored.case != before.case:
        return stored
    trigger = replace(after.trigger, clauses=stored.trigger.clauses, dtypes=stored.trigger.dtypes)
    left = tuple(case for case in stored.to_explain if case not in before.to_explain)
    return replace(after, trigger=trigger, intended=stored.intended, to_explain=left)
