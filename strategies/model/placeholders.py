"""What a strategy draws in place of a tensor. The fan-out later gives each one a dtype, values and a layout."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from strategies.model.case import Shape
from strategies.model.dtypes import Values

Drawn = dict[str, Any]  # arguments as a strategy draws them: a placeholder for each tensor, and plain values
LEFT_OUT = object()  # drawn for an option that this call must not give, even at its default


@dataclass(frozen=True)
class Operand:
    """A tensor that holds data, and so follows the case's dtype and class of values."""

    shape: Shape
    mixes: bool = False  # may differ in dtype from the first operand
    scalar: bool = False  # may be a Python number
    real: bool = False  # stays real beside complex operands
    structure: Callable[[Values], Values] | None = None  # makes the values sorted, say, or a singular matrix


@dataclass(frozen=True)
class Index:
    """Integers from `low` up to `high`, which is excluded. A tuple gives one bound for each place of the last axis."""

    shape: Shape
    high: int | Shape
    low: int = 0
    distinct_along: int | None = None
    distinct_axes: int = 1  # how many axes, from that one on, hold no index twice between them
    dtype: str | None = None  # where the API documents only one
    bounded: bool = True  # False where a larger index is valid too, and only makes the result larger


@dataclass(frozen=True)
class Mask:
    shape: Shape
    true_count: int | None = None


Placeholder = Operand | Index | Mask


def members(value: Any) -> tuple[Any, ...]:
    """The members of an argument that is a list, or else the argument alone."""
    return value if isinstance(value, tuple) else (value,)


def is_list_of_integers(value: Any) -> bool:
    return isinstance(value, tuple) and bool(value) and all(type(member) is int for member in value)


def placeholders(args: Drawn) -> list[Placeholder]:
    return [member for value in args.values() for member in members(value) if isinstance(member, Placeholder)]
