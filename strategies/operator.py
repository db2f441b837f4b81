"""An operator is a declaration: its arguments, each framework's spelling, and how its outputs compare."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from strategies.case import Case, Form, Rule, Shape
from strategies.dtypes import COMPLEX, Values
from strategies.shapes import Draw

Args = SimpleNamespace  # a case's arguments by name, with the defaults filled in
Drawn = dict[str, Any]  # arguments as a strategy draws them: a `Slot` for each tensor, and plain values
# Source with `{name}` for each argument, or a function that picks such source. The last line is the result.
Spelling = str | Callable[[Args], str]

FLAG = (False, True)
INDEX_DTYPES = ("int64", "int32")
AXIS_NAMES = (
    *("axis", "axes", "axis1", "axis2", "start_axis", "stop_axis"),
    *("dim", "dim1", "dim2", "perm", "source", "destination"),
)


@dataclass(frozen=True)
class Slot:
    """An operand whose dtype and values the fan-out fills in."""

    shape: Shape
    mixes: bool = False  # may differ in dtype from the first operand
    scalar: bool = False  # may be a Python number
    ascending: bool = False  # sorted along the last axis


@dataclass(frozen=True)
class IndexSlot:
    """Integers from `low` up to `high`, which is excluded. A tuple gives one bound for each place of the last axis."""

    shape: Shape
    high: int | Shape
    low: int = 0
    distinct_along: int | None = None


@dataclass(frozen=True)
class MaskSlot:
    shape: Shape


@dataclass(frozen=True)
class Arguments:
    """A family's strategy. It draws valid arguments by construction."""

    draw: Callable[[Draw], Drawn]
    positional: tuple[str, ...]
    rules: tuple[Rule, ...]  # those that a case may break on purpose
    new_axes: int  # how many axes the result has beyond the input's, which an axis argument may name too
    broadcasts: bool  # operands may differ in shape, and usually do not


def arguments(
    *positional: str, rules: tuple[Rule, ...] = (), new_axes: int = 0, broadcasts: bool = False
) -> Callable[[Callable[[Draw], Drawn]], Arguments]:
    return lambda draw: Arguments(draw, positional, rules, new_axes, broadcasts)


@dataclass(frozen=True, eq=False)
class Operator:
    name: str
    family: str
    arguments: Arguments
    torch: Spelling = ""  # by default `torch.<name>` on the positional arguments
    paddle: Spelling = ""  # by default built from the name, the form and the arguments that the case gives
    # Keyword arguments: the default, then the other choices. The strategy draws those that depend on a shape.
    options: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    required: tuple[str, ...] = ()  # options without a default

    method: bool = True
    inplace: bool = False  # as a method `x.name_(...)`
    inplace_function: bool = False  # only as a function `paddle.name_(...)`
    symbol: str = ""  # the Python operator, as source: "{x} / {y}"
    dunders: tuple[str, ...] = ()  # the methods behind `symbol`
    scalar_in_calls: bool = True  # False where only the Python operator takes a number in place of a tensor
    reshapes: bool = False  # the in-place form may change the shape
    retypes: bool = False  # the in-place form may change the dtype

    exact: bool = False  # no rounding is involved, so floats compare as strictly as integers
    only_moves: bool = False  # never looks at a value, so its cases vary more in shape and less in values
    accumulates: bool = False  # rounding errors add up over the input's elements
    selects: bool = False  # picks among elements, so that ties leave the gradient open
    integer_gradients: bool = False  # Paddle differentiates it on integers
    unspecified: Callable[[Args], bool] | None = None  # whether the API leaves this call's values open
    # Given the arguments, an output's position, and both sides' values: the elements that are right though they differ.
    equivalent: Callable[[Args, int, Values, Values], Values] | None = None

    @cached_property
    def forms(self) -> tuple[Form, ...]:
        offered: dict[Form, object] = {
            "function": True,
            "method": self.method,
            "operator": self.symbol,
            "inplace": self.inplace or self.inplace_function,
        }
        return tuple(form for form, has in offered.items() if has)

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {name: choices[0] for name, choices in self.options.items()}

    @cached_property
    def converts(self) -> bool:
        """Whether it has a `dtype` argument that converts the input, as opposed to one for the indices it returns."""
        return self.options.get("dtype", INDEX_DTYPES) != INDEX_DTYPES

    @cached_property
    def apis(self) -> tuple[str, ...]:
        """The public Paddle names that its cases call."""
        methods = [self.name] * self.method + [f"{self.name}_"] * self.inplace + [f"__{d}__" for d in self.dunders]
        functions = [self.name] + [f"{self.name}_"] * self.inplace_function
        return (*(f"paddle.{name}" for name in functions), *(f"paddle.Tensor.{name}" for name in methods))

    def bind(self, case: Case) -> Args:
        return Args(**{**self.defaults, **case.args})

    def can_spell(self, case: Case) -> bool:
        """Whether Paddle has this form of call for these arguments."""
        if case.form not in self.forms or (case.grad and case.form == "inplace"):
            return False
        first = case.tensors[0][1]
        scalars = [tensor for _, tensor in case.tensors if tensor.layout == "scalar"]
        if case.form == "operator":
            return len(scalars) < len(case.tensors) and len(case.args) == len(self.arguments.positional)
        # Where Paddle's functions take a number, they document `int` and `float`, and never as the first argument.
        if scalars and (not self.scalar_in_calls or first.layout == "scalar" or scalars[0].dtype in COMPLEX):
            return False
        # Writing into overlapping memory has no defined result.
        return not (case.form == "inplace" and case.receiver[1].layout in ("expanded", "scalar"))
