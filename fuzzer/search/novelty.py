"""What a shard has met, as marks: error texts, and combinations of dtype, class of shape and argument.

The planner compares them with those of earlier shards, to tell an operator that still shows new sides from one that
does not.
"""

import zlib
from collections.abc import Sequence

from fuzzer.oracle.verdict import Trial
from fuzzer.targets.outcome import without_particulars
from strategies.draw.fanout import VARIANTS_PER_PAIR
from strategies.draw.shapes import SMALL_ELEMENTS
from strategies.model.case import Argument, Case, Tensor


class Novelty:
    def __init__(self) -> None:
        self._errors: set[str] = set()
        self._combinations: set[tuple[object, ...]] = set()

    def note(self, trials: Sequence[Trial]) -> None:
        refusals = (trial.subject for trial in trials if trial.subject.error)
        self._errors.update(outcome.headline for outcome in refusals if not outcome.refuses_dtype)
        for trial in trials[::VARIANTS_PER_PAIR]:  # the variants between have the same dtype, shapes and arguments
            if trial.compared and trial.case.steps:
                self._combinations.update((step.call.op, step.role, step.within) for step in trial.case.steps)
            elif trial.compared:
                base = trial.case.dtype, _shape_class(trial.case)
                self._combinations.update((*base, name, _class_of(value)) for name, value in trial.case.args.items())

    def errors(self) -> set[int]:
        return {_mark(without_particulars(headline)) for headline in self._errors}

    def combinations(self) -> set[int]:
        return {_mark(repr(each)) for each in self._combinations}


def _mark(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _shape_class(case: Case) -> str:
    size = case.tensors[0][1].size if case.tensors else 1
    return "empty" if not size else "0-d" if not case.rank else "wide" if size > SMALL_ELEMENTS else "small"


def _class_of(value: Argument) -> object:
    if isinstance(value, Tensor | tuple):
        return type(value).__name__
    return value if value is None or isinstance(value, str | bool) else 1 if value > 0 else -1 if value < 0 else 0
