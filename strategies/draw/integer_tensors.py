"""The axes, shapes and counts of a sketch that Paddle may be given as tensors."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from strategies.model.modes import AS_TENSOR, MEMBER_AS_TENSOR, Mode
from strategies.model.operator import Operator
from strategies.model.placeholders import is_list_of_integers

if TYPE_CHECKING:  # a query reads the list, and should not wait for Hypothesis
    from strategies.draw.sketch import Sketch


@cache
def _documented() -> dict[str, list[str]]:
    """By operator."""
    lines = (line.split() for line in files(__package__).joinpath("integer_tensors.txt").read_text().splitlines())
    return {op: names for op, *names in lines if op != "#"}


def documented_as_tensors(op: str) -> list[str]:
    return _documented().get(op, [])


def integers_as_tensors(op: Operator, sketch: "Sketch") -> Iterator[Mode]:
    """Most kernels take a tensor as an axis, documented or not. In `compat.max(x, dim)` it would mean another call."""
    axes = () if op.name.startswith("compat.") or op.calls.builds else op.parameters.axes
    for name in () if sketch.broken else dict.fromkeys((*axes, *documented_as_tensors(op.name))):
        if is_list_of_integers(value := sketch.args.get(name)):
            yield from (Mode(AS_TENSOR, name), Mode(MEMBER_AS_TENSOR, name))
        elif type(value) is int:
            yield Mode(AS_TENSOR, name)
