"""The bounds of an index, for its parameter's type. Each is an `Index` whose shape is yet to be given."""

from typing import Protocol

from strategies.model.case import Shape
from strategies.model.parameter_types import Args
from strategies.model.placeholders import Index


class Shaped(Protocol):
    @property
    def shape(self) -> Shape: ...


def below(high: int, low: int = 0, distinct_along: int | None = None, distinct_axes: int = 1) -> Index:
    """At least `low` itself is allowed, since an index must hold some value."""
    return Index((), max(high, low + 1), low, distinct_along, distinct_axes)


def into(tensor: Shaped, axis: int | None, distinct_along: int | None = None) -> Index:
    return below(tensor.shape[axis or 0] if tensor.shape else 1, distinct_along=distinct_along)


def coordinates_in(sizes: Shape, index: Shaped) -> Index:
    bounds = tuple(max(size, 1) for size in sizes[: index.shape[-1]])
    return Index((), bounds if len(bounds) == index.shape[-1] else 1)


def pivots_of(factors: Shaped) -> Index:
    return below(factors.shape[-2] + 1, low=1)


def rows_of_value(args: Args, mask: Shape) -> int | None:
    """Where `value` has a row for each place that a mask picks in `x`, their numbers must agree."""
    value: Shape = args.value.shape
    return value[0] if len(value) == len(args.x.shape) - len(mask) + 1 and value[:1] > (1,) else None
