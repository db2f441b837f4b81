"""One draw, many cases: a sketch fans out over dtypes, value classes, layouts, call forms and gradients."""

import math
from collections.abc import Collection, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
from hypothesis.strategies import DrawFn, composite
from msgspec.structs import replace

from strategies.case import VIEWS, Case, Form, Layout, Tensor
from strategies.dtypes import CATEGORY, DTYPES, INEXACT, INTEGERS, Values
from strategies.operator import IndexSlot, MaskSlot, Operator, Slot
from strategies.shapes import SMALL_ELEMENTS, choice
from strategies.sketch import Sketch, sketches
from strategies.values import NO_GRADIENTS, generate

VARIANTS_PER_PAIR = 4  # of each dtype with each value class: the plain call, and three with other choices
SPARE_VALUES = 48  # operands are windows into one pool of values; this is how far a window can slide
SCALAR_DTYPES = ("int32", "float32")  # the values of a Python number that differs in kind from the tensor


class Variant(NamedTuple):
    """The choices that narrow a sketch to one case."""

    dtype: str
    value_class: str
    other_dtype: str  # of the slots that mix
    form: Form = "function"
    grad: bool = False
    layout: Layout = "contiguous"
    scalar: str | None = None  # the argument that is a Python number
    index_dtype: str = "int64"


def fan_out(op: Operator, sketch: Sketch, unsupported: Collection[str] = ()) -> list[tuple[Variant, Case]]:
    """Other dtypes take the place of the `unsupported` ones, while there are any."""
    spare = [dtype for dtype in DTYPES if dtype not in sketch.dtypes]
    Random(sketch.seed).shuffle(spare)
    dtypes = [dtype for dtype in (*sketch.dtypes, *spare) if dtype not in unsupported][: len(sketch.dtypes)]
    filler = Filler(op, sketch)
    return [(variant, filler.case(variant)) for variant in _variants(op, sketch, dtypes)]


@composite
def single_cases(draw: DrawFn, op: Operator, dtypes: Sequence[str] = DTYPES) -> Case:
    """A sketch narrowed to one case."""
    sketch = draw(sketches(op))
    return Filler(op, sketch).case(choice(draw, list(_variants(op, sketch, [choice(draw, dtypes)]))))


def _variants(op: Operator, sketch: Sketch, dtypes: Sequence[str]) -> Iterator[Variant]:
    random = Random(sketch.seed)
    scalars = [name for name, slot in sketch.args.items() if isinstance(slot, Slot) and slot.scalar]
    # Broken input is refused before values matter, and a wide tensor holds many values in one case.
    first = next(iter(sketch.args.values()))
    few = (
        op.only_moves
        or sketch.broken
        or math.prod((first[0] if isinstance(first, tuple) else first).shape) > SMALL_ELEMENTS
    )
    value_classes = random.sample(sketch.value_classes, 2) if few else sketch.value_classes
    for dtype in dtypes:
        differentiable = dtype in INEXACT or (op.integer_gradients and dtype in INTEGERS)
        for value_class in value_classes:
            grad = differentiable and value_class not in NO_GRADIENTS and not sketch.broken
            yield Variant(dtype, value_class, dtype, grad=grad)
            for _ in range(VARIANTS_PER_PAIR - 1):
                scalar = random.choice(scalars) if scalars and random.random() < 0.35 else None
                mixes = random.random() < (0.4 if scalar else 0.25)
                form = random.choice(op.forms)
                yield Variant(
                    dtype,
                    value_class,
                    random.choice(SCALAR_DTYPES if scalar else DTYPES) if mixes else dtype,
                    form,
                    grad and form != "inplace" and random.random() < 0.15,
                    random.choice(VIEWS) if random.random() < 0.5 else "contiguous",
                    scalar,
                    "int32" if random.random() < 0.3 else "int64",
                )


class Filler:
    """Turns a sketch's slots into tensors. Each call of `case` gives other values."""

    def __init__(self, op: Operator, sketch: Sketch) -> None:
        self._op = op
        self._sketch = sketch
        self._random = Random(sketch.seed)
        self._rng = np.random.default_rng(sketch.seed)
        self._pools: dict[tuple[str, str], Values] = {}

    def case(self, variant: Variant) -> Case:
        args = {name: self._fill(value, variant, name == variant.scalar) for name, value in self._sketch.args.items()}
        case = Case(self._op.name, args, variant.form, variant.grad, self._sketch.broken)
        if self._op.can_spell(case):
            return case
        for form in self._op.forms:
            if self._op.can_spell(respelled := replace(case, form=form)):
                return respelled
        return self.case(variant._replace(scalar=None, form="function"))

    def _fill(self, value: Any, variant: Variant, scalar: bool = False) -> Any:
        if isinstance(value, tuple):
            return tuple(self._fill(member, variant) for member in value)
        if isinstance(value, Slot):
            if scalar:
                return self._scalar(variant)
            tensor = self._operand(value, variant)
        elif isinstance(value, IndexSlot):
            indices = self._indices(value).astype(variant.index_dtype)
            tensor = Tensor(variant.index_dtype, value.shape, indices.tobytes(), role="index")
        elif isinstance(value, MaskSlot):
            mask = self._window("bool", self._random.choice(("ordinary", "zero", "positive")), math.prod(value.shape))
            tensor = Tensor("bool", value.shape, mask.tobytes(), role="mask")
        else:
            return value
        if variant.layout == "contiguous" or self._random.random() < 0.2:
            return tensor
        # Expanding repeats values, which would make distinct indices collide.
        return tensor if variant.layout == "expanded" and tensor.role == "index" else tensor.laid_out(variant.layout)

    def _operand(self, slot: Slot, variant: Variant) -> Tensor:
        dtype = variant.other_dtype if slot.mixes and not variant.scalar else variant.dtype
        values = self._window(dtype, variant.value_class, math.prod(slot.shape))
        if slot.ascending:
            values = np.sort(values.reshape(slot.shape))
        return Tensor(dtype, slot.shape, values.tobytes())

    def _scalar(self, variant: Variant) -> Tensor:
        # A number of the tensor's own kind takes its dtype's values, so that converting it cannot overflow.
        same_kind = CATEGORY[variant.other_dtype] == CATEGORY[variant.dtype]
        dtype = variant.dtype if same_kind else variant.other_dtype
        return Tensor(dtype, (), self._window(dtype, variant.value_class, 1).tobytes(), "scalar")

    def _window(self, dtype: str, value_class: str, count: int) -> Values:
        pool = self._pools.get((dtype, value_class))
        if pool is None or len(pool) < count + SPARE_VALUES // 2:
            pool = self._pools[dtype, value_class] = generate(self._rng, dtype, value_class, count + SPARE_VALUES)
        start = self._random.randrange(len(pool) - count + 1)
        return pool[start : start + count]

    def _indices(self, slot: IndexSlot) -> Values:
        if not all(slot.shape):
            return np.zeros(slot.shape, np.int64)
        axis = slot.distinct_along
        if axis is None or isinstance(slot.high, tuple) or slot.shape[axis] > slot.high:
            return np.asarray(self._rng.integers(slot.low, slot.high, slot.shape))
        lanes = list(slot.shape)
        lanes[axis] = slot.high
        return self._rng.random(lanes).argsort(axis).take(range(slot.shape[axis]), axis)
