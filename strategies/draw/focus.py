"""A focus narrows what is drawn to the cases that a user asks for. It adds none that a full campaign could not draw."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from strategies.choices import Choices
from strategies.draw.sketch import Sketch
from strategies.draw.values import SPECIAL_CLASSES, is_special
from strategies.model.case import VIEWS, Case
from strategies.model.dtypes import ALL_DTYPES
from strategies.model.operator import Operator
from strategies.model.placeholders import placeholders

TRAITS: dict[str, Callable[[Case], bool]] = {
    "empty": lambda case: any(not tensor.size for _, tensor in case.tensors),
    "0-d": lambda case: any(not tensor.rank and tensor.layout != "scalar" for _, tensor in case.tensors),
    "strided": lambda case: any(tensor.layout in VIEWS for _, tensor in case.tensors),
    "gradient": lambda case: case.grad,
    "inplace": lambda case: case.form == "inplace",
    "invalid": lambda case: case.broken is not None,
    "special": lambda case: any(np.any(is_special(each.values, each.dtype)) for each in case.operands),
}
NEVER_TOGETHER = (("gradient", "inplace"), ("gradient", "invalid"))
# The traits that a sketch already decides. A sketch without one is dropped before it is filled with values.
_OF_A_SKETCH: dict[str, Callable[[Sketch], bool]] = {
    "empty": lambda sketch: any(0 in each.shape for each in placeholders(sketch.args)),
    "0-d": lambda sketch: any(not each.shape for each in placeholders(sketch.args)),
    "invalid": lambda sketch: sketch.broken is not None,
}
PATIENCE = 400  # sketches in a row that are dropped, after which the operator is taken to have no such case


@dataclass(frozen=True)
class Focus:
    """A case must have each of the traits among the `words`, and one of the dtypes if there are any."""

    words: tuple[str, ...] = ()

    @property
    def other_dtypes(self) -> set[str]:
        return set() if set(ALL_DTYPES).isdisjoint(self.words) else set(ALL_DTYPES) - set(self.words)

    def suits(self, op: Operator) -> bool:
        """False where its declaration already shows that the operator has no such case."""
        return ("inplace" not in self.words or "inplace" in op.forms) and (
            op.arguments.has_operands or {"gradient", "special"}.isdisjoint(self.words)
        )

    def sketches(self, drawn: Iterable[tuple[Sketch, Choices | None]]) -> Iterator[tuple[Sketch, Choices | None]]:
        dropped, tests = 0, [test for trait, test in _OF_A_SKETCH.items() if trait in self.words]
        for sketch, choices in drawn:
            if all(test(sketch) for test in tests):
                dropped = 0
                yield self._with_suitable_values(sketch), choices
            elif (dropped := dropped + 1) >= PATIENCE:
                return

    def _with_suitable_values(self, sketch: Sketch) -> Sketch:
        if "special" in self.words:
            classes = Random(sketch.seed).sample(SPECIAL_CLASSES, len(sketch.value_classes))
            sketch = replace(sketch, value_classes=tuple(classes))
        # Beside an empty tensor values seldom matter, so the time goes to more shapes and arguments.
        return replace(sketch, value_classes=sketch.value_classes[:1]) if "empty" in self.words else sketch

    def admits(self, case: Case) -> bool:
        has_traits = all(TRAITS[word](case) for word in self.words if word in TRAITS)
        return has_traits and (case.dtype in self.words or all(word in TRAITS for word in self.words))


EVERYTHING = Focus()
