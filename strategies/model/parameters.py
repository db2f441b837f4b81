"""An operator's parameters: their types, the strategy that draws them, and the values that they may take."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from strategies.model.case import Precondition
from strategies.model.dtypes import DTYPES, Values
from strategies.model.parameter_types import AXIS_TYPES, INDEX_DTYPES, TENSOR, Args, Type, type_of
from strategies.model.placeholders import Drawn

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Draw = Callable[["SearchStrategy[Any]"], Any]  # the `draw` of a composite strategy
# Moves an operand's values to ones that the operator takes, and leaves them alone if they already are.
Domain = Callable[[Values, Args], Values]
# What is true of a call's arguments together, in a trigger's words. It raises ValueError if they make no sense.
Features = Callable[[Args], Iterable[str]]

UNKNOWN_MODE = "unknown"  # what a case gives as its mode to break that precondition


@dataclass(frozen=True)
class Arguments:
    """A strategy that operators share. It draws valid arguments by construction."""

    draw: Callable[[Draw], Drawn]
    positional: tuple[str, ...]
    types: Mapping[str, Type]  # of what it draws. A positional parameter that is not here is a tensor.
    breaks: tuple[Precondition, ...]  # those that a case may break on purpose
    new_axes: int  # how many axes the result has beyond the input's, which an axis argument may name too
    broadcasts: bool  # operands may differ in shape, and usually do not
    rank: int  # up to this, a tensor's rank is only what the operator asks for
    has_operands: bool  # False where there are only indices, or no tensors at all
    features: Features | None


def arguments(
    *positional: str,
    breaks: tuple[Precondition, ...] = (),
    new_axes: int = 0,
    broadcasts: bool = False,
    rank: int = 1,
    has_operands: bool = True,
    features: Features | None = None,
    **types: Any,
) -> Callable[[Callable[[Draw], Drawn]], Arguments]:
    """Declares a strategy. Each further keyword gives the `Type` of a parameter, as in `axis=AXIS`."""
    if untyped := [name for name, given in types.items() if not isinstance(given, Type)]:
        raise TypeError(f"{untyped[0]}= is neither a trait of a strategy, such as breaks=, nor the type of a parameter")
    return lambda draw: Arguments(draw, positional, types, breaks, new_axes, broadcasts, rank, has_operands, features)


@dataclass(frozen=True)
class Parameters:
    arguments: Arguments
    # Keyword arguments: the default, then the other choices. The strategy draws those that depend on a shape.
    options: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    required: tuple[str, ...] = ()  # options without a default
    excused: Mapping[str, str] = field(default_factory=dict)  # parameters that no case gives, each with the reason
    # Whether this value of an excused parameter changes nothing, so that a traced call that gives it can still run.
    is_idle: Callable[[Any], bool] = lambda value: value in (None, False)
    domains: Mapping[str, Domain] = field(default_factory=dict)
    # Those that its operands may have. Only for Python code, such as a layer's, which has no one kernel to ask.
    dtypes: tuple[str, ...] = DTYPES
    float8: bool = False  # it takes or makes 8-bit floats too. An exact operator that only moves values always does.
    converts_input: bool = True  # False where the dtype parameter is only that of new values

    @cached_property
    def types(self) -> dict[str, Type]:
        shown = dict.fromkeys(self.arguments.positional, TENSOR)
        shown |= {name: type_of(choices) for name, choices in self.options.items()}
        return {name: self.arguments.types.get(name, otherwise) for name, otherwise in shown.items()}

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {name: choices[0] for name, choices in self.options.items()}

    @cached_property
    def axes(self) -> tuple[str, ...]:
        return self.of_type(*AXIS_TYPES)

    @cached_property
    def skipping(self) -> tuple[str, ...]:
        """The parameters whose value marks an index that does not count."""
        return tuple(name for name, each in self.types.items() if each.in_indices)

    @cached_property
    def dtype(self) -> str:
        """The name of the parameter that takes a dtype. Empty if there is none."""
        return next(iter(self.of_type("dtype")), "")

    @cached_property
    def dtype_choices(self) -> tuple[str | None, ...]:
        return self.options.get(self.dtype, ())

    @cached_property
    def converts(self) -> bool:
        """Whether the dtype parameter is the result's, as opposed to that of the indices it returns."""
        return self.dtype_choices not in ((), INDEX_DTYPES)

    def of_type(self, *names: str) -> tuple[str, ...]:
        return tuple(name for name, each in self.types.items() if each.name in names)
