"""Gives a finding what people read: the conditions of its trigger, its title, and what further runs show."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from fuzzer.execution.pair import Pair
from fuzzer.explanation.evidence import shows
from fuzzer.explanation.observing import observe
from fuzzer.explanation.passes import needed_passes
from fuzzer.explanation.titles import title
from fuzzer.findings.essential_facts import without_accidents
from fuzzer.findings.finding import Finding
from fuzzer.findings.variants import variants_among
from fuzzer.oracle.verdict import Failure, Trial
from fuzzer.triggers.conditions import Condition, phrases
from fuzzer.triggers.experiments import Experiment, Experiments
from fuzzer.triggers.fact import VALUE_KINDS
from strategies.model.case import Case
from strategies.model.operator import Operator

TryAll = Callable[[Failure, Sequence[Case]], Iterator[Trial]]

ROUNDS, SLOW_ROUNDS = 8, 1  # of experiments; the second where a case takes as long as a hundred eager ones
FAILURES = {"crash": 60, "hang": 10}  # each of these costs a process
FAILURES_ON_A_DEVICE = 6  # where a process takes seconds to start
MOST_EFFORT = 6000  # for the experiments on one finding, which is about two seconds
TENSORS_AT_ONCE = 120
FAILURES_KEPT = 60  # from which to pick a finding's variants. The first experiments change one thing each.


def experiment_on(
    pair: Pair, op: Operator, failure: Failure, try_all: TryAll, rivals: Collection[Finding] = ()
) -> Experiment:
    """Once its effort is spent, no further case shows anything."""
    can_afford_more, at_once = pair.allowance(MOST_EFFORT), max(TENSORS_AT_ONCE // (len(failure.case.tensors) + 1), 1)

    def experiment(cases: Sequence[Case]) -> list[bool | None]:
        places = [place for place, case in enumerate(cases) if pair.can_run(op, case)]
        results: list[bool | None] = [None] * len(cases)
        while places and can_afford_more():
            chunk, places = places[:at_once], places[at_once:]
            for place, trial in zip(chunk, try_all(failure, [cases[place] for place in chunk]), strict=True):
                results[place] = shows(op, failure, rivals, trial)
        return results

    return experiment


@np.errstate(all="ignore")
def with_conditions(
    pair: Pair,
    op: Operator,
    finding: Finding,
    try_all: TryAll,
    rivals: Collection[Finding],
    tried: Iterable[Trial],
    *,
    in_haste: bool = False,
) -> Finding:
    """`rivals` are the operator's other findings, and `tried` the variants that have run already."""
    failure, failing = finding.failure, list[Trial]()

    def keeping_failures(failure: Failure, cases: Sequence[Case]) -> Iterator[Trial]:
        for trial in try_all(failure, cases):
            failing.extend([trial] if trial.verdicts and len(failing) < FAILURES_KEPT else [])
            yield trial

    experiment = experiment_on(pair, op, failure, keeping_failures, rivals)
    failures = FAILURES.get(failure.verdict.kind, math.inf)
    if (failure.at_fault.died or failure.at_fault.sticky) and not finding.target(finding.side).on_cpu:
        failures = FAILURES_ON_A_DEVICE
    experiments = Experiments(op, finding.case, experiment, failures)
    can_afford_more = pair.allowance(MOST_EFFORT)
    for trial in list(tried):
        experiments.note(trial.case, shows(op, failure, rivals, trial))
    conditions = experiments.conditions(0 if in_haste else _rounds(pair), can_afford_more)
    trigger = replace(
        finding.trigger,
        needs=(*phrases(conditions), *finding.observed.passes),
        any_of=tuple(experiments.unneeded(conditions)),
        alternatives=(),
        conditions=(tuple(conditions),),
    )
    finding = replace(finding, trigger=trigger, title=title(finding, _for_a_title(finding, conditions)))
    return replace(finding, variants=variants_among(op, finding, failing))


def with_its_facts(finding: Finding) -> Finding:
    """In place of conditions, where experiments cannot tell. Which values round apart is chance, for one."""
    by_chance = VALUE_KINDS if finding.kind == "precision" else ()
    kept = (fact for key, fact in without_accidents(finding.facts_by_key).items() if key not in by_chance)
    needs = tuple(dict.fromkeys(fact.phrase for fact in kept))
    trigger = replace(finding.trigger, needs=(*needs, *finding.observed.passes))
    return replace(finding, trigger=trigger, title=title(finding, needs))


def _rounds(pair: Pair) -> int:
    """A round of graphs would take as long as it does to search several operators."""
    if pair.backends[0].budget.values_per_graph > 1:
        return 0
    return SLOW_ROUNDS if any(each.budget.cases_per_sketch for each in pair.backends) else ROUNDS


def _for_a_title(finding: Finding, conditions: Sequence[Condition]) -> list[str]:
    """The plainest first, since not all may fit, and without those that its summary says anyway."""
    plainest_first = sorted(conditions, key=lambda each: (each.is_an_exception, round(each.price)))
    implied = {"gradient": [("fact", "grad")], "dtype": [("dtype", ""), ("left out", "dtype")]}.get(finding.kind, [])
    return phrases([each for each in plainest_first if each.measure[:2] not in implied])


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
