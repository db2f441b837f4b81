"""Other cases of a finding's bug. A fix that is right for the minimal case alone still fails on these."""

from collections.abc import Iterable

from fuzzer.findings.finding import Finding
from fuzzer.findings.wrong_numbers import are_off_alike, stable_detail
from fuzzer.oracle.kinds import BESIDE_THE_VALUES
from fuzzer.oracle.symptom import same_failure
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
    """For each aspect, the failure that differs from the minimal case in it, and in as little else as there is."""
    minimal, own = finding.failure, _aspects(finding.case)
    if minimal.verdict.kind == "hang":  # no other case is confirmed under the long cap
        return ()
    failures = filter(None, (same_failure(minimal, trial) for trial in trials))
    candidates = [
        (failure, {name for name, value in _aspects(failure.case).items() if value != own[name]})
        for failure in failures
        if _has_no_second_bug(op, finding, failure)
    ]
    candidates.sort(key=lambda each: (len(each[1]), each[0].case.elements))
    picked = []
    for aspect in own:
        if found := next((each for each in candidates if aspect in each[1]), None):
            picked.append(found[0])
            candidates.remove(found)
    return tuple(picked[:MOST_VARIANTS])


def _has_no_second_bug(op: Operator, finding: Finding, failure: Failure) -> bool:
    """As far as can be told. A test of it must pass once the finding's own bug is fixed."""
    minimal, case = finding.failure, failure.case
    if case.elements > minimal.case.elements + MORE_ELEMENTS or not needs_nothing_more(op, finding, case):
        return False
    calls = {(each.case.form, each.case.alias, each.case.broken, each.other.status) for each in (minimal, failure)}
    if len(calls) > 1 or not (minimal.at_fault.died or stable_detail(failure) == finding.detail):
        return False
    if failure.at_fault.status != "returned" and case.dtype != minimal.case.dtype:  # it may have no kernel behind that
        return False
    takes_its_path = (case.rank, case.dtype) == (minimal.case.rank, minimal.case.dtype)
    return (
        takes_its_path or minimal.verdict.kind in BESIDE_THE_VALUES or are_off_alike(failure, minimal, throughout=True)
    )


def _aspects(case: Case) -> dict[str, object]:
    """Those that a fix most often misses come first."""
    tensors = [tensor for _, tensor in case.tensors]
    return {
        "rank": case.rank,
        "size": case.elements,
        "values": {value for each in tensors for value in each.values.ravel().tolist() if value == value},
        "dtype": case.dtype,
        "layout": [each.layout for each in tensors],
        "arguments": case.outline,
    }
