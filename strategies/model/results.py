"""What the oracle must know of an operator to judge its results and its gradients."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from strategies.model.dtypes import Values
from strategies.model.parameter_types import Args
from strategies.model.parameters import Domain

Bounds = tuple[Any, Any]  # the lowest and the highest value: numbers, or arrays with one for each element
# Given the arguments, an output's position, and both sides' values: the elements that are right though they differ.
Equivalence = Callable[[Args, int, Values, Values], Values]


@dataclass(frozen=True)
class Results:
    exact: bool = False  # no rounding is involved, so floats compare as strictly as integers
    only_moves: bool = False  # never looks at a value, so its cases vary more in shape and less in values
    # Whether the result is a view of the first operand. "either" is for a call that need not copy, and may.
    sharing: Literal["never", "always", "either"] = "never"
    reads_strides: bool = False  # its values, or whether it runs at all, depend on how its operand lies in memory
    accumulates: bool = False  # rounding errors add up over the input's elements
    normwise: bool = False  # rounding errors scale with the largest element of the result, as in an FFT
    answers_in_python: bool = False  # it returns a Python value, so no kernel runs and a graph would hold a constant
    unspecified: Callable[[Args], bool] | None = None  # whether the API leaves this call's values open
    equivalent: Equivalence | None = None
    # Where there are many right results, as for eigenvectors: whether these outputs are one of them.
    # None for a call that has only one.
    invariant: Callable[[Args, Sequence[Values]], bool | None] | None = None
    # The range of a random result. None for a call that these arguments make deterministic.
    random: Callable[[Args], Bounds | None] | None = None


@dataclass(frozen=True)
class Gradients:
    differentiable: bool = True  # False where no case takes a gradient, as none does through an optimizer
    constants: tuple[str, ...] = ()  # operands that have no gradient and are exact, such as labels
    # Where an operand must be symmetric, say: the part of a gradient that points along its domain.
    tangents: Mapping[str, Domain] = field(default_factory=dict)
    selects: bool = False  # picks among elements, so that ties leave the gradient open
    surrogate_gradient: bool = False  # by design its gradient can differ from its slope
    integer_gradients: bool = False  # Paddle differentiates it on integers, and it has no kink and no fraction there
    no_derivative: Callable[[Args], bool] | None = None  # whether it has none here, though its values are defined
