"""What stands between the brackets of `x[...]`, as plain data.

A subscript is a tuple. Its members are integers, None, booleans, tensors, tuples of integers for lists, and the text
of an ellipsis or a slice, such as "1::-2".
"""

import re

from strategies.model.case import Argument, Member, Tensor

ELLIPSIS = "..."

_BOUND = r"(?:-?[1-9][0-9]{0,18}|0)?"
_SLICE = re.compile(rf"{_BOUND}:{_BOUND}(?::{_BOUND})?")


def is_slice(member: Member) -> bool:
    return isinstance(member, str) and bool(_SLICE.fullmatch(member))


def is_subscript(value: Argument) -> bool:
    return isinstance(value, tuple) and all(m == ELLIPSIS or is_slice(m) or not isinstance(m, str) for m in value)


def slice_text(start: int | None, stop: int | None, step: int | None = None) -> str:
    bounds = (start, stop) if step is None else (start, stop, step)
    return ":".join("" if bound is None else str(bound) for bound in bounds)


def parse_slice(text: str) -> slice:
    return slice(*(int(bound) if bound else None for bound in text.split(":")))


def subscript_source(name: str, item: Argument) -> str:
    """`name` is the argument's, from which its tensors have theirs."""

    def source(place: int, member: Member) -> str:
        if isinstance(member, Tensor):
            return f"{name}{place}"
        if isinstance(member, str) and (member == ELLIPSIS or is_slice(member)):
            return member
        return repr(list(member) if isinstance(member, tuple) else member)

    return ", ".join(source(*each) for each in enumerate(item if isinstance(item, tuple) else [item])) or "()"


def axes_taken(member: Member) -> int:
    """How many axes of the tensor a member indexes. An ellipsis takes whatever is left."""
    if isinstance(member, Tensor):
        return member.rank if member.dtype == "bool" else 1
    return 0 if member is None or member == ELLIPSIS or isinstance(member, bool) else 1


def first_axes(item: tuple[Member, ...], rank: int) -> list[int]:
    """The axis at which each member starts."""
    starts, axis = [], 0
    for member in item:
        starts.append(axis)
        axis += rank - sum(map(axes_taken, item)) if member == ELLIPSIS else axes_taken(member)
    return starts
