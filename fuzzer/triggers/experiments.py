"""Learns what a failure needs: it guesses conditions, tries cases that could refute them, and guesses again."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from random import Random

import numpy as np

from fuzzer.triggers.conditions import Condition
from fuzzer.triggers.facts import LARGE, TINY
from fuzzer.triggers.learning import Example, learn
from fuzzer.triggers.lookalikes import lookalikes
from fuzzer.triggers.measures import Measure, Measured, measures
from fuzzer.triggers.neighbours import neighbours, towards_plain
from fuzzer.triggers.wordings import WORDINGS
from strategies.model.case import Case
from strategies.model.dtypes import dtypes_beside
from strategies.model.edits import in_dtype
from strategies.model.operator import Operator

# For each case: True if it fails in the same way, False if it shows that it does not, and None if it shows neither.
Experiment = Callable[[Sequence[Case]], list[bool | None]]

BISECTIONS = 10  # a thousandth of the orders of magnitude between a plain value and the minimal case's
OFFERED = 70  # new cases in each round, of which the telling ones run
MEETING, MISSING = 18, 4  # in a round: cases that meet every condition, and that miss each one alone
CONFIRMING = 24  # cases that did as the conditions said, since those last changed
MOST_ELEMENTS = 1024  # of a lookalike
ASPECTS = ("dtype", "layout", "call form", "rank", "size", "values")


class Experiments:
    """`failures` is how many more failing cases it may run. A crash costs as much as a hundred other cases."""

    def __init__(self, op: Operator, minimal: Case, experiment: Experiment, failures: float) -> None:
        self._op, self._minimal, self._experiment, self._failures = op, minimal, experiment, failures
        self._examples = [Example(measures(op, minimal), True)]
        self._tried, self._failing = [minimal], [minimal]

    def note(self, case: Case, fails: bool | None, measured: Measured | None = None) -> None:
        self._tried.append(case)
        if fails is not None:
            self._examples.append(Example(measured or measures(self._op, case), fails))
        if fails:
            self._failing.append(case)

    @np.errstate(all="ignore")
    def conditions(self, rounds: int, can_afford_more: Callable[[], bool] = lambda: True) -> list[Condition]:
        self._bisect()
        retyped = (in_dtype(self._op, self._minimal, dtype) for dtype in dtypes_beside(self._minimal.dtype))
        self._run([*filter(self._op.can_spell, retyped), *neighbours(self._op, self._minimal)])
        conditions, offers, confirmed = learn(self._examples), self._offers(), 0
        waiting: list[tuple[Case, Measured]] = []
        for _ in range(rounds):
            if confirmed >= CONFIRMING or self._failures <= 0 or not can_afford_more():
                break
            small = (
                case for case in islice(offers, OFFERED) if case.elements <= MOST_ELEMENTS + 4 * self._minimal.elements
            )
            waiting += ((case, measures(self._op, case)) for case in small)
            known = len(self._examples)
            self._run(*zip(*_take_telling(waiting, conditions, self._failures), strict=True))
            new, tested, conditions = self._examples[known:], conditions, learn(self._examples)
            # Cheaper conditions may fit the same cases. Those have stood no test yet.
            stands = {each.measure for each in tested} == {each.measure for each in conditions}
            if stands and all(each.fails == _meets(each.measured, tested) for each in new):
                confirmed += sum(each.fails for each in new)
            else:
                confirmed = 0
        return _in_reading_order(self._minimal, self._examples[0].measured, conditions)

    def unneeded(self, conditions: Sequence[Condition]) -> list[str]:
        """The aspects in which failing cases have differed, and that no condition is about."""
        minimal, varied = self._examples[0].measured, set()
        for measured in (each.measured for each in self._examples if each.fails and _meets(each.measured, conditions)):
            varied |= {
                _aspect(each) for each in minimal.keys() | measured.keys() if minimal.get(each) != measured.get(each)
            }
        varied -= {_aspect(each.measure) for each in conditions} | {each.measure.other for each in conditions}
        if "rank" not in varied and any(each.measure.kind == "0-d" for each in conditions):
            varied.discard("size")
        return [aspect for aspect in dict.fromkeys((*ASPECTS, *self._op.parameters.options)) if aspect in varied]

    def _run(self, cases: Sequence[Case] = (), measured: Sequence[Measured] = ()) -> list[bool | None]:
        new = [place for place, case in enumerate(cases) if measured or case not in self._tried]
        results = self._experiment([cases[place] for place in new])
        for place, fails in zip(new, results, strict=True):
            self.note(cases[place], fails, measured[place] if measured else None)
        self._failures -= results.count(True)
        return results

    def _bisect(self) -> None:
        """Closes in on the size at which a large or a tiny value begins to fail."""
        for name, tensor in self._minimal.tensors:
            own = self._examples[0].measured
            largest, smallest = own.get(Measure("largest", name), 1), own.get(Measure("smallest", name), 1)
            if tensor.role != "data" or (largest <= LARGE and smallest >= TINY):
                continue
            passes, fails = 0.0, 1.0
            for _ in range(BISECTIONS):
                middle = (passes + fails) / 2
                case = self._op.conform(towards_plain(self._minimal, name, tensor, middle))
                if self._run([case]) == [True] or case in self._failing:
                    fails = middle
                else:
                    passes = middle

    def _offers(self) -> Iterator[Case]:
        """Lookalikes, and now and then a neighbour of a case that has failed."""
        random, dtypes = Random(0), list(dict.fromkeys(case.dtype for case in self._failing))
        fresh = lookalikes(self._op, self._minimal, dtypes)
        while batch := list(islice(fresh, 8)):
            yield from batch
            near = [each for each in neighbours(self._op, random.choice(self._failing)) if each not in self._tried]
            yield from random.sample(near, min(len(near), 3))


def _meets(measured: Measured, conditions: Sequence[Condition]) -> bool:
    return all(each.met_by(measured) for each in conditions)


def _take_telling(
    waiting: list[tuple[Case, Measured]], conditions: Sequence[Condition], failures: float
) -> list[tuple[Case, Measured]]:
    """Removes and gives the cases that could show a condition to be missing, or needless."""
    wanted: dict[tuple[Condition, ...], float] = {(): min(MEETING, failures / 2 + 1)} | {
        (each,): MISSING for each in conditions
    }
    taken: list[tuple[Case, Measured]] = []
    left: list[tuple[Case, Measured]] = []
    for case, measured in waiting:
        missed = tuple(each for each in conditions if not each.met_by(measured))
        wanted[missed] = wanted.get(missed, 0) - 1
        (taken if wanted[missed] >= 0 else left).append((case, measured))
    waiting[:] = left
    return taken


def _aspect(measure: Measure) -> str:
    return WORDINGS[measure.kind].aspect.format(about=measure.about)


def _in_reading_order(minimal: Case, measured: Measured, conditions: list[Condition]) -> list[Condition]:
    """A broken precondition is always needed, though no valid case may have shown that."""
    broken = [Condition(each) for each in measured if each.about == f"broken:{minimal.broken}"]
    order = list(WORDINGS)
    return list(
        dict.fromkeys(
            sorted([*broken, *conditions], key=lambda each: (each.is_an_exception, order.index(each.measure.kind)))
        )
    )
