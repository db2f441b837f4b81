"""An operator is a declaration: its arguments, each framework's spelling, and how its outputs compare."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import SimpleNamespace
from typing import Any, get_args

import numpy as np

from strategies.draw.shapes import Draw
from strategies.model.case import Case, Form, Rule, Shape, Tensor
from strategies.model.cpp_call import CppCall
from strategies.model.dtypes import COMPLEX, Values

Args = SimpleNamespace  # a case's arguments by name, with the defaults filled in
Drawn = dict[str, Any]  # arguments as a strategy draws them: a `Slot` for each tensor, and plain values
# Source with `{name}` for each argument, or a function that picks such source. The last line is the result.
# In PyTorch's, `{same}` is its function of the same name. In Paddle's, `{call}` is the call that it has by default.
Spelling = str | Callable[[Args], str]
# Moves an operand's values to ones that the operator takes, and leaves them alone if they already are.
Domain = Callable[[Values, Args], Values]
Bounds = tuple[Any, Any]  # the lowest and the highest value: numbers, or arrays with one for each element

LEFT_OUT = object()  # drawn for an option that this call must not give, even at its default
FLAG = (False, True)
UNKNOWN_MODE = "unknown"
INDEX_DTYPES = ("int64", "int32")
AXIS_NAMES = (
    *("axis", "axes", "axis0", "axis1", "axis2", "start_axis", "stop_axis"),
    *("dim", "dim1", "dim2", "perm", "source", "destination"),
)


@dataclass(frozen=True)
class Slot:
    """An operand whose dtype and values the fan-out fills in."""

    shape: Shape
    mixes: bool = False  # may differ in dtype from the first operand
    scalar: bool = False  # may be a Python number
    real: bool = False  # stays real beside complex operands
    structure: Callable[[Values], Values] | None = None  # makes the values sorted, say, or a singular matrix


@dataclass(frozen=True)
class IndexSlot:
    """Integers from `low` up to `high`, which is excluded. A tuple gives one bound for each place of the last axis."""

    shape: Shape
    high: int | Shape
    low: int = 0
    distinct_along: int | None = None
    distinct_axes: int = 1  # how many axes, from that one on, hold no index twice between them
    dtype: str | None = None  # where the API documents only one
    bounded: bool = True  # False where a larger index is valid too, and only makes the result larger


@dataclass(frozen=True)
class MaskSlot:
    shape: Shape
    true_count: int | None = None


def slots(args: Drawn) -> list[Slot | IndexSlot | MaskSlot]:
    members = [member for value in args.values() for member in (value if isinstance(value, tuple) else [value])]
    return [member for member in members if isinstance(member, Slot | IndexSlot | MaskSlot)]


@dataclass(frozen=True)
class Arguments:
    """A family's strategy. It draws valid arguments by construction."""

    draw: Callable[[Draw], Drawn]
    positional: tuple[str, ...]
    rules: tuple[Rule, ...] = ()  # those that a case may break on purpose
    new_axes: int = 0  # how many axes the result has beyond the input's, which an axis argument may name too
    broadcasts: bool = False  # operands may differ in shape, and usually do not
    rank: int = 1  # up to this, a tensor's rank is only what the operator asks for
    has_operands: bool = True  # False where there are only indices, or no tensors at all


def arguments(*positional: str, **traits: Any) -> Callable[[Callable[[Draw], Drawn]], Arguments]:
    return lambda draw: Arguments(draw, positional, **traits)


def form_of(name: str) -> Form:
    if name.endswith("_") and not name.endswith("__"):
        return "inplace"
    return "method" if name.startswith("Tensor.") else "function"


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
    excused: Mapping[str, str] = field(default_factory=dict)  # parameters that no case gives, each with the reason
    numpy: Spelling = ""  # in place of `torch`: the reference as source on NumPy arrays. It has no gradients.
    cpp: tuple[CppCall, ...] = ()
    domains: Mapping[str, Domain] = field(default_factory=dict)
    # Where an operand must be symmetric, say: the part of a gradient that points along its domain.
    tangents: Mapping[str, Domain] = field(default_factory=dict)
    constants: tuple[str, ...] = ()  # operands that have no gradient, such as labels

    public: bool = True  # False for a user's own kernel, which has no name in Paddle
    method: bool = True  # only a top-level function has one by default
    aliases: tuple[str, ...] = ()  # more names of the same call, without `paddle.`
    out: bool = False  # the function takes `out=`
    no_out_with: str = ""  # an option under which it has no one result to write there
    inplace: bool = False  # as a method `x.name_(...)`
    inplace_function: bool = False  # as a function `paddle.name_(...)`
    inplace_source: str = ""  # an in-place form that is no call
    symbol: str = ""  # the Python operator, as source: "{x} / {y}"
    dunders: tuple[str, ...] = ()  # the methods behind `symbol`
    scalar_in_calls: bool = True  # False where only the Python operator takes a number in place of a tensor
    reshapes: bool = False  # the in-place form may change the shape
    retypes: bool = False  # the in-place form may change the dtype

    exact: bool = False  # no rounding is involved, so floats compare as strictly as integers
    only_moves: bool = False  # never looks at a value, so its cases vary more in shape and less in values
    accumulates: bool = False  # rounding errors add up over the input's elements
    normwise: bool = False  # rounding errors scale with the largest element of the result, as in an FFT
    selects: bool = False  # picks among elements, so that ties leave the gradient open
    surrogate_gradient: bool = False  # by design its gradient can differ from its slope
    converts_input: bool = True  # False where a `dtype` argument is only that of new values
    integer_gradients: bool = False  # Paddle differentiates it on integers
    unspecified: Callable[[Args], bool] | None = None  # whether the API leaves this call's values open
    no_derivative: Callable[[Args], bool] | None = None  # whether it has none here, though its values are defined
    # Given the arguments, an output's position, and both sides' values: the elements that are right though they differ.
    equivalent: Callable[[Args, int, Values, Values], Values] | None = None
    # Where there are many right results, as for eigenvectors: whether these outputs are one of them.
    # None for a call that has only one.
    invariant: Callable[[Args, Sequence[Values]], bool | None] | None = None
    # The range of a random result. None for a call that these arguments make deterministic.
    random: Callable[[Args], Bounds | None] | None = None

    @cached_property
    def names(self) -> dict[Form, tuple[str, ...]]:
        """The names of each call form, without `paddle.`, the usual one first. Some forms have none."""
        method = f"Tensor.{self.name.rpartition('.')[2]}"
        own = [self.name] + [method] * (self.method and "." not in self.name) + [f"{method}_"] * self.inplace
        every = dict.fromkeys([*own, *[f"{self.name}_"] * self.inplace_function, *self.aliases])
        names = {form: tuple(name for name in every if form_of(name) == form) for form in get_args(Form)}
        return names | {"out": (self.name,) * self.out}

    @cached_property
    def forms(self) -> tuple[Form, ...]:
        """The plainest comes first."""
        nameless = {"operator": self.symbol, "inplace": self.inplace_source}
        return tuple(form for form, names in self.names.items() if names or nameless.get(form))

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
        names = [name for names in self.names.values() for name in names] + [f"Tensor.__{d}__" for d in self.dunders]
        return tuple(f"paddle.{name}" for name in dict.fromkeys(names)) * self.public

    def bind(self, case: Case) -> Args:
        return Args(**{**self.defaults, **case.args})

    def conform(self, case: Case) -> Case:
        """The case with each operand inside its domain."""
        for name, domain in self.domains.items():
            if isinstance(tensor := case.args.get(name), Tensor) and tensor.size and tensor.dtype != "bool":
                with np.errstate(all="ignore"):
                    case = case.with_args({name: tensor.holding(domain(tensor.values, self.bind(case)))})
        return case

    def can_spell(self, case: Case) -> bool:
        """Whether Paddle has this form of call for these arguments."""
        if case.form not in self.forms or (case.grad and case.form in ("inplace", "out")):
            return False
        if case.form == "out" and case.args.get(self.no_out_with):
            return False
        if case.alias and case.alias not in self.names[case.form]:
            return False
        scalars = [tensor for _, tensor in case.tensors if tensor.layout == "scalar"]
        if case.form == "operator":
            return len(scalars) < len(case.tensors) and len(case.args) == len(self.arguments.positional)
        # Where Paddle's functions take a number, they document `int` and `float`, and never as the first argument.
        if scalars and (not self.scalar_in_calls or case.tensors[0][1] is scalars[0] or scalars[0].dtype in COMPLEX):
            return False
        # Writing into overlapping memory has no defined result.
        return not (case.form == "inplace" and case.receiver[1].layout in ("expanded", "scalar"))
