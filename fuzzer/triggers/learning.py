"""Finds the few conditions that best tell the cases that fail from those that pass.

Every condition holds for the minimal case. A set of them costs 1 for each passing case that meets it, `LOST_FAILURE`
for each failing case that does not, and each condition's price. A local search looks for the cheapest set.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from fuzzer.triggers.conditions import Choice, Condition, choice_in, dtype_names, roundest
from fuzzer.triggers.measures import Measure, Measured
from fuzzer.triggers.wordings import LIKELY, WORDINGS
from strategies.model.dtypes import CATEGORY, Values

LOST_FAILURE = 1.6
# Among more cases, more pass by accident, and some condition rules those out. So prices grow with each failing case.
GROWTH_IF_PLAIN, GROWTH = 0.004, 0.012
MOST_CONDITIONS = 5
BOUNDS_TRIED = 8  # on each side of a measure
MOST_CHOICES = 3  # of an argument, in one condition


class Example(NamedTuple):
    measured: Measured
    fails: bool


def learn(examples: Sequence[Example]) -> list[Condition]:
    """The first example is the minimal case."""
    fails = np.array([each.fails for each in examples])
    chosen: list[Condition] = []
    # Which choices fail, and where a bound lies, shows only among the cases that meet the other conditions.
    for _ in range(2):
        conditions, rows = zip(*_candidates(examples, fails, chosen), strict=True)
        prices = np.array([each.price for each in conditions])
        prices *= 1 + fails.sum() * np.where(prices < LIKELY - 0.5, GROWTH_IF_PLAIN, GROWTH)
        chosen = [conditions[place] for place in _cheapest(np.array(rows), fails, prices)]
    return [_rounded(each, _meeting(examples, chosen, each.measure)) for each in chosen]


def _meeting(examples: Sequence[Example], conditions: Sequence[Condition], but: Measure) -> list[Example]:
    others = [each for each in conditions if each.measure != but]
    return [example for example in examples if all(each.met_by(example.measured) for each in others)]


def _candidates(
    examples: Sequence[Example], fails: Values, chosen: Sequence[Condition]
) -> Iterator[tuple[Condition, Values]]:
    """Each with the examples that meet it."""
    columns: dict[Measure, dict[int, object]] = {}
    for place, example in enumerate(examples):
        for measure, value in example.measured.items():
            columns.setdefault(measure, {})[place] = value
    inside = _meeting(examples, chosen, Measure(""))
    tensors = {each.about for each in columns if each.kind == "rank"}
    # A parameter that takes a tensor is not absent where it has a number.
    absent = tensors - {each.about for each in examples[0].measured if each.kind in ("rank", "scalar", "least")}
    for measure, column in columns.items():
        wording = WORDINGS[measure.kind]
        if not absent.isdisjoint(measure[1:]) and measure.kind not in ("left out", "members"):
            continue  # all that could be said of such a tensor is that it is left out
        if wording.scale == "choice":
            near = _meeting(examples, chosen, measure) if any(each.measure == measure for each in chosen) else inside
            for condition in _choices(measure, examples[0], near) if 0 in column or measure.kind == "argument" else ():
                yield condition, np.array([condition.met_by(each.measured) for each in examples])
            continue
        values = np.full(len(examples), math.nan)
        values[list(column)] = list(column.values())
        if wording.scale != "flag":
            yield from _bounds(measure, values, fails)
        elif wording.yes if 0 in column else wording.no:
            yield Condition(measure, 0 not in column), (values == 1) == (0 in column)


def _choices(measure: Measure, minimal: Example, examples: Sequence[Example]) -> Iterator[Condition]:
    own = choice_in(minimal.measured, measure)
    seen = Counter(choice_in(each.measured, measure) for each in examples)
    failed = Counter(choice_in(each.measured, measure) for each in examples if each.fails)
    if measure.kind != "argument":
        del seen[False]  # it does not apply
    mostly = {choice for choice, count in failed.items() if LOST_FAILURE * count >= seen[choice] - count}
    options = [{own}, mostly | {own}, set(failed) | {own}]
    if own in CATEGORY:
        options.append({choice for choice in seen if CATEGORY.get(str(choice)) == CATEGORY[own]})
    for chosen in dict.fromkeys(map(frozenset, options)):
        failing, passing = (tuple(each for each in seen if (each in chosen) == side) for side in (True, False))
        if passing and (measure.kind != "argument" or min(len(failing), len(passing)) <= MOST_CHOICES):
            yield Condition(measure, _is_shorter_negated(measure, failing, passing), 0, failing, passing)


def _is_shorter_negated(measure: Measure, failing: Sequence[Choice], passing: Sequence[Choice]) -> bool:
    if measure.kind in ("dtype", "dtype of"):
        return len(dtype_names(passing, failing)) < len(dtype_names(failing, passing)) > 2
    return bool(WORDINGS[measure.kind].no) and len(passing) < len(failing) and (len(failing) > 2 or len(passing) == 1)


def _bounds(measure: Measure, values: Values, fails: Values) -> Iterator[tuple[Condition, Values]]:
    """Each bound is the value of a failing case, for now. The outermost come first, so that they win a tie."""
    wording = WORDINGS[measure.kind]
    for negated, sign, words in ((False, 1, wording.yes), (True, -1, wording.no)):
        signed = sign * values
        if not words or (signed[~fails] >= signed[0]).all():
            continue
        bounds = np.unique(signed[fails & (signed <= signed[0])])
        if wording.scale == "count" and not negated:  # a flag says better that a tensor is there, or not empty
            bounds = bounds[bounds > (0 if measure.kind in ("rank", "zeros along") else 1)]
        for bound in (*bounds[: BOUNDS_TRIED - 2], *bounds[BOUNDS_TRIED - 2 :: max(len(bounds) // 3, 1)], *bounds[-1:]):
            strict = math.nextafter(bound, -math.inf) if wording.scale == "amount" else bound
            yield Condition(measure, negated, sign * float(strict)), signed >= bound


def _cheapest(met: Values, fails: Values, prices: Values) -> list[int]:
    """Adds, drops or replaces one condition at a time, or replaces two by one, for as long as that helps."""
    weights, missed = np.where(fails, -LOST_FAILURE, 1.0), (~met).astype(float)

    def cost(chosen: Sequence[int]) -> float:
        return float(weights @ met[list(chosen)].all(0) + prices[list(chosen)].sum())

    def extended(chosen: list[int]) -> list[int]:
        return [*chosen, int(np.argmax(missed @ (weights * met[chosen].all(0)) - prices))]

    best: list[int] = []
    while True:
        fewer = [[each for each in best if each not in (one, other)] for one in best for other in best if one <= other]
        moves = [*fewer, *map(extended, fewer), *(extended(extended(each)) for each in fewer), extended(best)]
        move = min((each for each in moves if len(each) <= MOST_CONDITIONS), key=cost, default=best)
        if cost(move) > cost(best) - 1e-6:
            return best
        best = move


def _rounded(condition: Condition, examples: Sequence[Example]) -> Condition:
    """Moves the bound on an amount to the plainest number between the cases that pass and those that fail."""
    if condition.wording.scale != "amount":
        return condition
    sign = -1 if condition.negated else 1
    values = [
        (sign * each.measured.get(condition.measure, math.nan), condition.met_by(each.measured)) for each in examples
    ]
    failing = min(value for value, met in values if met)
    passing = max((value for value, _ in values if value < failing), default=-math.inf)
    return replace(condition, bound=sign * roundest(passing, failing))
