"""The types of an operator's parameters. The engine reads a parameter's type, and never guesses from its name."""

from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Literal

from strategies.model.case import Role
from strategies.model.dtypes import DTYPES
from strategies.model.placeholders import Index


class Args(SimpleNamespace):
    """A call's arguments by name, with the defaults filled in."""

    is_differentiated = False  # whether the case takes a gradient. It is no argument, so `vars` does not list it.


# Findings store these words.
TypeName = Literal[
    "tensor", "axis", "axes", "shape", "length", "position", "window", "keepdim",
    "number", "flag", "mode", "data_format", "dtype", "device", "subscript", "equation",
]  # fmt: skip
AXIS_TYPES = ("axis", "axes")
GEOMETRY_TYPES = (*AXIS_TYPES, "shape", "position", "window", "keepdim")  # they only say where in a tensor to work
INTEGER_TYPES = (*AXIS_TYPES, "shape", "length", "position", "window", "number")  # where a tensor may stand for those


@dataclass(frozen=True)
class Type:
    name: TypeName
    roles: tuple[Role, ...] = ()  # of the tensors that it takes
    listed: bool = False  # it takes a list of them
    starred: bool = False  # as the last positional one, its members may stand as separate arguments: x.reshape(2, 3)
    in_indices: bool = False  # the call's indices may hold its value, even out of their bounds
    # A traced call has only shapes. From those, these tell which indices are valid, and how many places a mask picks.
    bound: Callable[[Args], Index] | None = None
    true_count: Callable[[Args, tuple[int, ...]], int | None] | None = None

    def of(self, *choices: Any) -> "Choices":
        """The choices of an option that has this type."""
        typed = Choices(choices)
        typed.type = self
        return typed


class Choices(tuple[Any, ...]):
    """For an option whose values do not show its type, as an offset's do not."""

    type: Type


TENSOR, TENSORS = Type("tensor", ("data",)), Type("tensor", ("data",), listed=True)
STARRED_TENSORS = Type("tensor", ("data",), listed=True, starred=True)
MASK = Type("tensor", ("mask",))
INDEX = Type("tensor", ("index",))  # counts and lengths, which have no bound. `index_within` gives one that has.
AXIS = Type("axis")  # one axis. Where it also takes a list, one axis stands for a list of one.
AXES = Type("axes", starred=True)  # always a list
SHAPE = Type("shape", starred=True)  # the lengths of the result
LENGTH = Type("length")  # repeats a tensor's lengths, or counts elements along an axis
POSITION = Type("position")  # a place along an axis, or the offset of a diagonal
WINDOW = Type("window")  # a sliding window's size, stride, padding or dilation, or a factor of resizing
NUMBER = Type("number")
NUMBER_OR_TENSOR = Type("number", ("data",))
SKIPPED = Type("number", in_indices=True)  # marks the indices that do not count
COUNTS = Type("number", starred=True)
MODE = Type("mode")  # picks one of several ways to compute, mostly by a word
DATA_FORMAT = Type("data_format")
DTYPE = Type("dtype")
DEVICE = Type("device")
SUBSCRIPT = Type("subscript", ("index", "mask"), listed=True)
EQUATION = Type("equation")

FLAG = (False, True)
KEEPDIM = Type("keepdim").of(*FLAG)
INDEX_DTYPES = ("int64", "int32")


def index_within(bound: Callable[[Args], Index], *, or_data: bool = False) -> Type:
    return Type("tensor", ("data", "index") if or_data else ("index",), bound=bound)


def type_of(choices: tuple[Any, ...]) -> Type:
    """The type that an option's choices show."""
    if isinstance(choices, Choices):
        return choices.type
    given = [choice for choice in choices if choice is not None]
    if words := [choice for choice in given if isinstance(choice, str)]:
        return DTYPE if all(word in DTYPES for word in words) else MODE
    return Type("flag") if given and all(isinstance(choice, bool) for choice in given) else NUMBER
