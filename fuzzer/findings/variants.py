"""Other cases of a finding's bug. A fix that is right for the minimal case alone still fails on these."""

from collections.abc import Iterable

from fuzzer.findings.finding import Finding
from fuzzer.findings.symptoms import same_failure, stable_detail
from fuzzer.oracle.verdict import Failure, Trial
from fuzzer.triggers.facts import facts
from strategies.model.case import Case
from strategies.model.operator import Operator

MOST_VARIANTS, MORE_ELEMENTS = 4, 48  # each is stored, and a person reads it in a unit test
# A case has these by chance. With any other fact that the minimal case lacks, it may fail of another bug.
ORDINARY_KINDS = ("rank", "several", "many", "fraction", "negative", "view", "layout", "form", "alias", "upstream")


def needs_nothing_more(op: Operator, finding: Finding, case: Case) -> bool:
    """Than the finding does, apart from ordinary shapes and values, and options that were seen not to matter."""
    own, varied = finding.facts_by_key, finding.trigger.any_of
    added = (fact for key, fact in facts(op, case).items() if key not in own)
    return all(fact.kind in ORDINARY_KINDS or (fact.type and fact.about in varied) for fact in added)


def variants_among(op: Operator, finding: Finding, trials: Iterable[Trial]) -> tuple[Failure, ...]:
    """Those failures of the finding's bug that differ most from its minimal case, and from each other."""
    minimal = finding.failure
    if minimal.verdict.kind == "hang":  # no other case is confirmed under the long cap
        return ()
    candidates = [
        failure
        for trial in trials
        if trial.case.elements <= minimal.case.elements + MORE_ELEMENTS
        and (failure := same_failure(minimal, trial))
        and (failure.other.status, failure.case.broken) == (minimal.other.status, minimal.case.broken)
        and (minimal.at_fault.died or stable_detail(failure) == finding.detail)
        and needs_nothing_more(op, finding, trial.case)
    ]
    seen, picked = _traits(minimal.case), list[Failure]()
    while len(picked) < MOST_VARIANTS and (new := [each for each in candidates if _traits(each.case) - seen]):
        picked.append(max(new, key=lambda each: (_novelty(_traits(each.case) - seen), -each.case.elements)))
        seen |= _traits(picked[-1].case)
    return tuple(picked)


def _traits(case: Case) -> set[tuple[str, object]]:
    first = case.tensors[0][1] if case.tensors else None
    of_tensors = {"layout": first.layout, "values": first.data, "size": first.size > 1} if first else {}
    return {("rank", case.rank), ("dtype", case.dtype), ("call", case.outline), *of_tensors.items()}


def _novelty(traits: set[tuple[str, object]]) -> int:
    """A fix most often misses another rank."""
    return sum(3 if name == "rank" else 1 for name, _ in traits)
