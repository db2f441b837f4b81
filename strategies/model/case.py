"""A case is a call, a program or a big call, as plain data. It holds its values bit for bit, so it replays without the
strategies.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, Generic, Literal, Self, TypeVar

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict, astuple, replace

from strategies.model.dtypes import CARRIER, FLOAT8, Values, convert
from strategies.model.modes import AS_TENSOR, MEMBER_AS_TENSOR, Mode

# "out" is the function, writing into a tensor given as `out=`.
Form = Literal["function", "method", "operator", "inplace", "out"]
# "scalar" is a Python number that stands where a tensor could.
Layout = Literal["contiguous", "transposed", "sliced", "expanded", "scalar"]
# Only "data" follows the case's dtype and value class, and takes gradients.
Role = Literal["data", "index", "mask"]
# What a call must obey to be valid: axes in range and distinct, indices in bounds, shapes that match, known modes,
# lists of the right length, windows that fit their input, and no axis that is empty in one operand alone.
Precondition = Literal["axis", "repetition", "index", "shape", "mode", "length", "window", "emptiness"]
MAY_BE_VALID: tuple[Precondition, ...] = ("repetition", "shape")  # no type tells whether an operator demands these
# What a step does in a program. `strategies.model.program` has the words for each.
StepRole = Literal[
    "call", "view", "alias", "copy", "write", "detach", "layer",
    "track", "freeze", "hook", "retain", "clear", "backward", "derivative",
]  # fmt: skip
Shape = tuple[int, ...]
T = TypeVar("T")

VIEWS: tuple[Layout, ...] = ("transposed", "sliced", "expanded")
MAX_SEED = 9999


class Array(Struct, frozen=True):
    """Values in row-major order, as the bytes of the dtype's carrier."""

    dtype: str
    shape: Shape
    data: bytes

    @classmethod
    def of(cls, values: Any, dtype: str) -> Self:
        array = convert(values, dtype)
        return cls(dtype, array.shape, array.tobytes())

    @property
    def values(self) -> Values:
        return np.frombuffer(self.data, CARRIER[self.dtype]).reshape(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def rank(self) -> int:
        return len(self.shape)


class Tensor(Array, frozen=True):
    """An argument: an array, and how it lies in the framework's memory."""

    layout: Layout = "contiguous"
    role: Role = "data"

    def holding(self, values: Any, dtype: str | None = None) -> "Tensor":
        """The same argument with other values. It becomes contiguous if they do not suit its layout."""
        dtype = dtype or self.dtype
        array = convert(values, dtype)
        layout = self.layout if suits(self.layout, array) else "contiguous"
        return Tensor(dtype, array.shape, array.tobytes(), layout, self.role)

    def laid_out(self, layout: Layout) -> "Tensor":
        """The same argument in `layout`, where its shape allows. Expanding repeats the first slice."""
        if not _shape_allows(layout, self.shape):
            return self
        data = _first_slice_repeated(self.data, self.shape) if layout == "expanded" else self.data
        return Tensor(self.dtype, self.shape, data, layout, self.role)


NO_TENSOR = Tensor("", (), b"")


def expanded_axis(shape: Shape) -> int:
    """The axis that has stride 0 in the expanded layout."""
    return next(axis for axis, size in enumerate(shape) if size > 1)


def suits(layout: Layout, values: Values) -> bool:
    if not _shape_allows(layout, values.shape):
        return False
    return layout != "expanded" or _first_slice_repeated(values.tobytes(), values.shape) == values.tobytes()


def _shape_allows(layout: Layout, shape: Shape) -> bool:
    if layout in VIEWS:
        size = math.prod(shape)
        least_rank = 2 if layout == "transposed" else 1
        return size > 1 if layout == "expanded" else size > 0 and len(shape) >= least_rank
    return layout == "contiguous" or not shape


def _first_slice_repeated(data: bytes, shape: Shape) -> bytes:
    copies = shape[expanded_axis(shape)]
    return data[: len(data) // copies] * copies


Member = None | bool | int | float | str | Tensor | tuple[int, ...]
Argument = None | bool | int | float | str | Tensor | tuple[Member, ...]
# JSON has no infinity, so an argument such as a norm's order holds one as a word.
INFINITY, MINUS_INFINITY = "inf", "-inf"


class cached_property(Generic[T]):
    """Python 3.11's own takes a lock at each first read, which is most reads of a case."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, owner: Any, _: type | None = None) -> T:
        if owner is None:
            return self  # type: ignore[return-value]
        value = owner.__dict__[self._compute.__name__] = self._compute(owner)
        return value


class Recipe(Struct, frozen=True):
    """Along which axes the tensors of a big call repeat, and how often."""

    axes: tuple[tuple[str, int], ...]  # each a tensor's name and one of its axes
    copies: int
    memory: int  # bytes that the process may hold


class Step(Struct, frozen=True, omit_defaults=True):
    """One call of a program. Its tensors are stand-ins, with the dtypes and shapes of the variables it is given."""

    call: "Case"
    role: StepRole
    operands: dict[str, str]  # the variable for each of those tensors, in their order
    results: tuple[str, ...] = ()
    within: str = ""  # the name of a block around the call, such as a loop


class Read(Struct, frozen=True):
    variable: str
    gradient: bool = False  # what has accumulated for the variable, in place of its values


class Written(Struct, frozen=True):
    """A call in a user's own words, which Paddle runs in place of the catalogue's."""

    line: str  # in the notation of traced calls, with `Input("x")` for the case's tensor x
    outline: str  # of the case that it was read as
    is_certain: bool  # Paddle's signature says which argument is which. Otherwise opfuzz has guessed.


class Case(Struct, frozen=True, dict=True, omit_defaults=True, tag_field="sort", tag="call"):
    """One call. `args` has Paddle's parameter names, and one that is left out takes its default."""

    op: str
    args: dict[str, Argument]
    form: Form = "function"
    grad: bool = False
    broken: Precondition | None = None  # the one that the arguments break on purpose
    repeat: int = 1  # above 1 where one call damages the heap and a later one dies of it
    alias: str = ""  # the name that is called, without `paddle.`, where it is not the form's usual one
    frozen: tuple[str, ...] = ()  # operands that require no gradient
    order: int = 1  # of the gradients
    seed: int = 0  # of the upstream gradient, where 0 gives 2, 5, 8 and so on, and of a random operator
    modes: tuple[Mode, ...] = ()
    upstream: Layout = "contiguous"  # how the upstream gradient lies in memory
    written: Written | None = None

    @property
    def steps(self) -> tuple[Step, ...]:
        """The calls inside it."""
        return ()

    @property
    def outline(self) -> str:
        """All that a line says of the call, apart from its tensors."""
        plain = self.map_tensors(lambda _, t: t if t.layout == "scalar" else NO_TENSOR).args
        return repr((self.op, self.form, self.alias, plain, self.integers_as_tensors))

    @cached_property
    def as_written(self) -> Written | None:
        """None once an edit has made another call of it."""
        return self.written if self.written and self.written.outline == self.outline else None

    @cached_property
    def tensors(self) -> list[tuple[str, Tensor]]:
        """Each tensor with its variable name. The members of a list `x` are `x0`, `x1` and so on."""
        found = []
        for name, value in self.args.items():
            if isinstance(value, Tensor):
                found.append((name, value))
            elif isinstance(value, tuple):
                found += [(f"{name}{i}", item) for i, item in enumerate(value) if isinstance(item, Tensor)]
        return found

    @property
    def inputs(self) -> list[tuple[str, Tensor]]:
        """The `tensors` that get a variable. A Python number is written into the call instead."""
        return [(name, tensor) for name, tensor in self.tensors if tensor.layout != "scalar"]

    @cached_property
    def operands(self) -> list[Tensor]:
        """The tensors and scalars that hold data, as opposed to indices and masks."""
        return [tensor for _, tensor in self.tensors if tensor.role == "data"]

    @cached_property
    def templates(self) -> dict[object, Any]:
        """Where the call's source is kept, if it takes long to make."""
        return {}

    @property
    def receiver(self) -> tuple[str, Tensor]:
        """The operand that an in-place call writes to."""
        return next((name, tensor) for name, tensor in self.tensors if tensor.role == "data")

    @property
    def dtype(self) -> str:
        """The dtype of the first operand that is a real tensor. Without operands, the result's or an index's."""
        if operands := self.operands:
            return next((tensor for tensor in operands if tensor.layout != "scalar"), operands[0]).dtype
        asked_for = (value for value in self.args.values() if isinstance(value, str) and value in CARRIER)
        return next(asked_for, None) or next((tensor.dtype for _, tensor in self.tensors), "float32")

    @cached_property
    def float8(self) -> list[str]:
        """The 8-bit floats among its operands' dtypes and its arguments."""
        named = [value for value in self.args.values() if isinstance(value, str)]
        return [dtype for dtype in (*(operand.dtype for operand in self.operands), *named) if dtype in FLOAT8]

    @property
    def integers_as_tensors(self) -> dict[str, str]:
        """The key of the mode, by argument."""
        return {mode.about: mode.key for mode in self.modes if mode.key in (AS_TENSOR, MEMBER_AS_TENSOR)}

    @property
    def rank(self) -> int:
        """Of the first tensor."""
        return self.tensors[0][1].rank if self.tensors else 0

    @cached_property
    def elements(self) -> int:
        return sum(tensor.size for _, tensor in self.tensors)

    def with_args(self, changes: Mapping[str, Argument]) -> Self:
        return replace(self, args={**self.args, **changes})

    def in_form(self, form: Form) -> Self:
        return replace(self, form=form, alias="")

    def without(self, name: str) -> Self:
        return replace(self, args={key: value for key, value in self.args.items() if key != name})

    def map_tensors(self, change: Callable[[str, Tensor], Tensor]) -> Self:
        args = dict(self.args)
        for name, value in args.items():
            if isinstance(value, Tensor):
                args[name] = change(name, value)
            elif isinstance(value, tuple):
                args[name] = tuple(
                    change(f"{name}{i}", item) if isinstance(item, Tensor) else item for i, item in enumerate(value)
                )
        return replace(self, args=args)

    def with_tensor(self, name: str, tensor: Tensor) -> Self:
        return self.map_tensors(lambda other, old: tensor if other == name else old)


class Program(Case, frozen=True, tag="program"):
    """Several calls. Its `op` is a kind of program, and its `args` are its inputs."""

    steps: tuple[Step, ...] = ()
    only: Read | None = None  # all that it reads, at its end. Otherwise it reads whatever a step may change.


class BigCall(Case, frozen=True, kw_only=True, tag="big"):
    """A small call whose tensors the sandbox repeats. Only a sample of each result comes back."""

    recipe: Recipe

    @classmethod
    def of(cls, small: Case, recipe: Recipe) -> Self:
        return cls(**asdict(small), recipe=recipe)

    @property
    def small(self) -> Case:
        return Case(*astuple(self)[:-1])

    @cached_property
    def elements(self) -> int:
        return sum(math.prod(self.tiled_shape(name, tensor)) for name, tensor in self.tensors)

    @property
    def largest(self) -> int:
        """The elements of its largest tensor."""
        return max(math.prod(self.tiled_shape(name, tensor)) for name, tensor in self.tensors)

    def repeats(self, name: str, tensor: Tensor) -> Shape:
        """How often the recipe repeats each axis."""
        return tuple(self.recipe.copies if (name, axis) in self.recipe.axes else 1 for axis in range(tensor.rank))

    def tiled_shape(self, name: str, tensor: Tensor) -> Shape:
        return tuple(size * times for size, times in zip(tensor.shape, self.repeats(name, tensor), strict=True))


AnyCase = Case | Program | BigCall  # for a field that is decoded
