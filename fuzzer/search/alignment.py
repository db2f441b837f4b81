"""A search that compares bit for bit: the distance that each case is allowed, and the distances that it measures."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from fuzzer.execution.pair import Pair
from fuzzer.findings.intended import Rule
from fuzzer.oracle.bits.precision import Result, comparable_results
from fuzzer.oracle.bits.ulps import distances
from fuzzer.oracle.tolerance import magnitude
from fuzzer.oracle.verdict import Trial
from fuzzer.search.tally import Distances, Tally
from fuzzer.targets.outcome import Outcome
from strategies.model.case import Array, Case
from strategies.model.edits import widened
from strategies.model.operator import Operator

WIDEST = ("float64", "complex128")


def allowed_ulps(pair: Pair, op: Operator, ulps: int, rules: Iterable[Rule]) -> Callable[[Case], int]:
    """A rule's own distance takes the place of the campaign's."""
    places = [target.place for target in pair.targets.values()]
    own = [(rule.dtypes, rule.ulps) for rule in rules if rule.ulps is not None and rule.is_about(op.name, *places)]
    return lambda case: next((allowed for dtypes, allowed in own if not dtypes or case.dtype in dtypes), ulps)


@np.errstate(all="ignore")
def measure_distances(pair: Pair, op: Operator, trials: Sequence[Trial], tally: Tally) -> None:
    """A result that is plainly wrong has a finding of its own. Here it only counts as one that is not identical."""
    to_weigh: list[tuple[Case, list[tuple[Result, Distances]]]] = []
    for trial in trials:
        is_wrong, apart = any(not verdict.is_of_precision for verdict in trial.verdicts), []
        for result in comparable_results(op, trial):
            counts = tally.distances[result.actual.dtype, result.kind == "gradient"]
            counts.results += 1
            if result.actual == result.expected or not (steps := distances(result.actual, result.expected)).any():
                counts.identical += 1
            elif not is_wrong:
                counts.worst = max(counts.worst, float(steps[np.isfinite(steps)].max(initial=0)))
                apart += [] if result.actual.dtype in WIDEST else [(result, counts)]
        if apart:
            to_weigh.append((trial.case, apart))
    _weigh(pair, op, to_weigh)


def _weigh(pair: Pair, op: Operator, differing: list[tuple[Case, list[tuple[Result, Distances]]]]) -> None:
    """Against the reference's result in float64."""
    wide = [widened(op, case, integers=True) for case, _ in differing]
    outcomes = pair.run_all(op, wide, "reference")
    for (case, results), wide_case, outcome in zip(differing, wide, outcomes, strict=True):
        for result, counts in results:
            truth = _same_result(op, result, case, wide_case, outcome)
            if truth and truth.dtype in WIDEST and truth.shape == result.actual.shape:
                ours, theirs = (magnitude(each.values - truth.values).sum() for each in result[2:])
                counts.subject_nearer += bool(ours < theirs)
                counts.reference_nearer += bool(theirs < ours)


def _same_result(op: Operator, result: Result, case: Case, wide: Case, outcome: Outcome) -> Array | None:
    if result.kind == "value":
        return outcome.outputs[result.position] if result.position < len(outcome.outputs) else None
    name = list(op.differentiated(case))[result.position]
    return dict(zip(op.differentiated(wide), outcome.gradients or (), strict=False)).get(name)
