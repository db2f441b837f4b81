"""Further runs of a finding's case, and what they add to it."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from fuzzer.execution.pair import Pair
from fuzzer.explanation.evidence import shows
from fuzzer.explanation.observing import observe
from fuzzer.explanation.passes import needed_passes
from fuzzer.explanation.titles import title
from fuzzer.findings.essential_facts import without_accidents
from fuzzer.findings.finding import Finding
from fuzzer.oracle.verdict import Failure, Trial
from fuzzer.triggers.fact import VALUE_KINDS
from fuzzer.triggers.kindred import Experiment
from strategies.model.case import Case
from strategies.model.operator import Operator

TryAll = Callable[[Failure, Sequence[Case]], Iterator[Trial]]

MOST_EFFORT = 6000  # for the experiments on one finding, which is about two seconds
TENSORS_AT_ONCE = 120


def experiment_on(pair: Pair, op: Operator, failure: Failure, try_all: TryAll) -> Experiment:
    """Once its effort is spent, no further case shows anything."""
    can_afford_more, at_once = pair.allowance(MOST_EFFORT), max(TENSORS_AT_ONCE // (len(failure.case.tensors) + 1), 1)

    def experiment(cases: Sequence[Case]) -> list[bool | None]:
        places = [place for place, case in enumerate(cases) if pair.can_run(op, case)]
        results: list[bool | None] = [None] * len(cases)
        while places and can_afford_more():
            chunk, places = places[:at_once], places[at_once:]
            for place, trial in zip(chunk, try_all(failure, [cases[place] for place in chunk]), strict=True):
                results[place] = shows(op, failure, (), trial)
        return results

    return experiment


def with_its_facts(finding: Finding) -> Finding:
    """In place of needs that twins show, where cases pass by chance. Which values round apart is chance, for one."""
    by_chance = VALUE_KINDS if finding.kind == "precision" else ()
    kept = (fact for key, fact in without_accidents(finding.facts_by_key).items() if key not in by_chance)
    needs = tuple(dict.fromkeys(fact.phrase for fact in kept))
    trigger = replace(finding.trigger, needs=(*needs, *finding.observed.passes))
    return replace(finding, trigger=trigger, title=title(finding, needs))


@np.errstate(all="ignore")
def with_observations(pair: Pair, op: Operator, finding: Finding) -> Finding:
    seen = replace(observe(pair, op, finding.failure), passes=needed_passes(pair, op, finding.failure))
    needs = tuple(dict.fromkeys((*finding.trigger.needs, *seen.passes)))
    return replace(
        finding,
        trigger=replace(finding.trigger, needs=needs),
        observations=seen,
        kernels=tuple(each.name for each in seen.locations if each.kind == "kernel"),
        call="\n".join(finding.source(op, "subject")),
        spelling=finding.spelled_today(op),
        family=op.family,
    )
