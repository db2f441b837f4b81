"""Looks for a case that still shows a finding's bug on a build where its minimal case passes."""

from collections.abc import Collection, Iterator
from itertools import chain, islice

import numpy as np

from fuzzer.codegen.validate import is_valid
from fuzzer.findings.finding import Finding
from fuzzer.findings.variants import needs_nothing_more
from fuzzer.findings.wrong_numbers import are_off_alike, stable_detail
from fuzzer.minimize.reducer import reduce
from fuzzer.minimize.replay import Replayer
from fuzzer.oracle.symptom import same_failure
from fuzzer.oracle.verdict import Failure
from fuzzer.triggers.facts import facts
from fuzzer.triggers.lookalikes import lookalikes
from fuzzer.triggers.neighbours import neighbours, other_values
from strategies.model.case import Case, Program
from strategies.model.dtypes import ALL_DTYPES
from strategies.model.edits import in_dtype
from strategies.model.operator import Operator

FRESH_CASES, FRESH_GRAPHS = 200, 12  # that meet the trigger; the second where each case takes a graph
DRAWS_FOR_EACH = 8
MOST_ELEMENTS = 1024  # of a fresh case, beyond the minimal one's
MOST_FAILURES, MOST_MINIMIZED = 24, 6  # a build that fails so often of other bugs has shown enough passes between them


@np.errstate(all="ignore")
def survivor(replayer: Replayer, finding: Finding, rivals: Collection[Finding], seed: int = 0) -> Failure | None:
    """Minimized. `rivals` are the operator's other findings."""
    op, cases = replayer.op, list(_across_the_trigger(replayer, finding, seed))
    failures = filter(None, (same_failure(finding.failure, each) for each in replayer.try_all(finding.failure, cases)))
    found = sorted(islice(failures, MOST_FAILURES), key=lambda each: _distance(op, finding, each))
    for failure in found[:MOST_MINIMIZED]:
        own = Replayer(replayer.pair, op)  # each has its own allowance of effort
        if _is_its_bug(op, finding, rivals, minimal := own.with_stack(reduce(op, failure, own.first_failing))):
            return minimal
    return None


def runnable_variants(replayer: Replayer, finding: Finding) -> list[Failure]:
    return [each for each in finding.variants or () if is_valid(replayer.op, each.case) and replayer.can_run(each.case)]


def _across_the_trigger(replayer: Replayer, finding: Finding, seed: int) -> Iterator[Case]:
    """The cases that are known to have failed, then the minimal one with one thing changed, then fresh ones."""
    op, pair, minimal, trigger = replayer.op, replayer.pair, finding.case, finding.trigger
    dtypes = [each for each in ALL_DTYPES if each in trigger.dtypes] or [minimal.dtype]

    def is_inside(case: Case) -> bool:
        can_run = op.can_spell(case) and case.elements <= minimal.elements + MOST_ELEMENTS and replayer.can_run(case)
        return can_run and (finding.kind == "precision" or trigger.met_by(facts(op, case), case.dtype))

    yield from (each.case for each in runnable_variants(replayer, finding))
    retyped = (in_dtype(op, minimal, dtype) for dtype in dtypes if dtype != minimal.dtype)
    yield from (case for case in retyped if op.can_spell(case) and replayer.can_run(case))
    if isinstance(minimal, Program):
        yield from filter(replayer.can_run, other_values(minimal))
        return
    count = FRESH_GRAPHS if pair.backends[0].eager else FRESH_CASES
    drawn = islice(lookalikes(op, minimal, dtypes, seed), count * DRAWS_FOR_EACH)
    fresh = (pair.narrowed(op, case) for case in drawn)
    yield from chain(*(islice(filter(is_inside, each), count) for each in (neighbours(op, minimal), fresh)))


def _is_its_bug(op: Operator, finding: Finding, rivals: Collection[Finding], minimal: Failure) -> bool:
    """Until now the finding has taken every such failure for a hit, so it may have hidden another bug."""
    found, distance = facts(op, minimal.case), _distance(op, finding, minimal)
    is_inside = finding.trigger.met_by(found, minimal.case.dtype) and same_failure(finding.failure, minimal.trial)
    if not (is_inside or finding.covers(minimal, found)):
        return False
    if any(each.covers(minimal, found) and _distance(op, each, minimal) < distance for each in rivals):
        return False
    return needs_nothing_more(op, finding, minimal.case) or are_off_alike(minimal, finding.failure)


def _distance(op: Operator, finding: Finding, failure: Failure) -> tuple[bool, int]:
    return stable_detail(failure) != finding.detail, len(facts(op, failure.case).keys() ^ finding.facts_by_key.keys())
