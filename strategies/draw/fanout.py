"""One draw, many cases: a sketch fans out over dtypes, value classes, layouts, call forms and gradients."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any, NamedTuple

import numpy as np
from hypothesis.strategies import DrawFn, composite

from strategies.draw.integer_tensors import integers_as_tensors
from strategies.draw.shapes import SMALL_ELEMENTS, choice
from strategies.draw.sketch import Sketch, sketches
from strategies.draw.values import NO_GRADIENTS, VALUE_CLASSES, generate, holding_its_arguments
from strategies.model.call_forms import WRITING_FORMS, keyword_aliases
from strategies.model.case import MAX_SEED, VIEWS, Case, Form, Layout, Tensor
from strategies.model.dtypes import CATEGORY, COMPLEX, DTYPES, INEXACT, Values, convert
from strategies.model.modes import KEYWORD_ALIAS, Mode
from strategies.model.operator import Operator
from strategies.model.placeholders import Index, Mask, Operand, placeholders

VARIANTS_PER_PAIR = 4  # of each dtype with each value class: the plain call, and three with other choices
USUAL_DTYPES = ("float32", "float32", "float32", "float64", "float64", "int64")  # scattered more often than the others
SPARE_VALUES = 48  # operands are windows into one pool of values; this is how far a window can slide
SCALAR_DTYPES = ("int32", "float32")  # the values of a Python number that differs in kind from the tensor
# Shares of the variants beside the plain call, which has all its gradients where the oracle would judge them.
GRADIENT_SHARE = 0.25  # on any values, since a backward pass can crash on those that have no derivative
INTEGER_AS_TENSOR_SHARE, ALIAS_SHARE, ARGUMENT_AS_VALUE_SHARE = 0.2, 0.15, 0.3
SUBSET_SHARE, UPSTREAM_VIEW_SHARE = 0.6, 0.5  # of those with gradients
HIGHER_ORDER_SHARE, THIRD_ORDER_SHARE = 0.3, 0.08  # of those too


class Variant(NamedTuple):
    """The choices that narrow a sketch to one case."""

    dtype: str
    value_class: str
    other_dtype: str  # of the operands that mix
    form: Form = "function"
    grad: bool = False
    layout: Layout = "contiguous"
    scalar: str | None = None  # the argument that is a Python number
    index_dtype: str = "int64"
    alias: str = ""
    frozen: tuple[str, ...] = ()
    order: int = 1
    seed: int = 0
    upstream: Layout = "contiguous"
    modes: tuple[Mode, ...] = ()
    holds_arguments: bool = False


def fan_out(op: Operator, sketch: Sketch, unsupported: Collection[str] = ()) -> list[tuple[Variant, Case]]:
    """Other dtypes take the place of the `unsupported` ones, while there are any."""
    spare = [dtype for dtype in DTYPES if dtype not in sketch.dtypes]
    Random(sketch.seed).shuffle(spare)
    dtypes = _usable(op, (*sketch.dtypes, *spare), unsupported)[: len(sketch.dtypes)]
    filler = Filler(op, sketch)
    cases = [(variant, filler.case(variant)) for variant in variants(op, sketch, dtypes)]
    if op.arguments.has_operands:
        return cases
    return list(
        {(*case.args.items(), case.form, case.alias, case.modes): (variant, case) for variant, case in cases}.values()
    )


def scatter(op: Operator, sketch: Sketch, count: int, unsupported: Collection[str] = ()) -> list[tuple[Variant, Case]]:
    """A few cases, each with its own dtype and class of values. For a search that has only some hundred cases for an
    operator, and must meet each pair of those in them.
    """
    random, filler = Random(sketch.seed), Filler(op, sketch)
    dtypes = _usable(op, (*DTYPES, *USUAL_DTYPES), unsupported)
    chosen = []
    for value_class in random.sample(VALUE_CLASSES, 2 if sketch.broken else count) if dtypes else ():
        own = replace(sketch, value_classes=(value_class,), seed=random.getrandbits(32))
        offered = variants(op, own, [random.choice(dtypes)])
        chosen.append(next(islice(offered, random.randrange(2), None)))  # the plain call, or the one after it
    return [(variant, filler.case(variant)) for variant in chosen]


def _usable(op: Operator, dtypes: Sequence[str], unsupported: Collection[str] = ()) -> list[str]:
    return [dtype for dtype in dtypes if dtype in op.parameters.dtypes and dtype not in unsupported]


@composite
def single_cases(draw: DrawFn, op: Operator, dtypes: Sequence[str] = DTYPES) -> Case:
    """A sketch narrowed to one case."""
    sketch, dtype = draw(sketches(op)), choice(draw, _usable(op, dtypes) or op.parameters.dtypes)
    return Filler(op, sketch).case(choice(draw, list(variants(op, sketch, [dtype]))))


def variants(op: Operator, sketch: Sketch, dtypes: Sequence[str]) -> Iterator[Variant]:
    random = Random(sketch.seed)
    scalars = [name for name, drawn in sketch.args.items() if isinstance(drawn, Operand) and drawn.scalar]
    # Broken input is refused before values matter, and a wide tensor holds many values in one case.
    wide = any(math.prod(drawn.shape) > SMALL_ELEMENTS for drawn in placeholders(sketch.args)[:1])
    few = op.results.only_moves or sketch.broken or wide or not op.arguments.has_operands
    value_classes = random.sample(sketch.value_classes, 1) if few else sketch.value_classes
    operands, seed = _differentiable_operands(op, sketch), sketch.seed % MAX_SEED + 1
    modes = list(integers_as_tensors(op, sketch))
    aliases = [
        Mode(KEYWORD_ALIAS, which=each) for each, name in keyword_aliases(op.name).items() if name in sketch.args
    ]
    has_numbers = bool(op.parameters.of_type("number")) and not sketch.broken
    for dtype in dtypes:
        differentiable = op.gradients.differentiable and bool(operands) and not sketch.broken
        # Integers get the seed 0, whose upstream gradient is positive, since an unsigned one holds no other.
        own_seed = seed if dtype in INEXACT or op.results.random else 0
        for value_class in value_classes:
            grad = differentiable and op.has_gradient_in(dtype) and value_class not in NO_GRADIENTS
            plain = Variant(dtype, value_class, dtype, op.forms[0], seed=own_seed)
            yield plain._replace(grad=grad and plain.form != "inplace")
            for _ in range(VARIANTS_PER_PAIR - 1):
                scalar = random.choice(scalars) if scalars and random.random() < 0.35 else None
                mixes = random.random() < (0.4 if scalar else 0.25)
                form = random.choice(op.forms)
                grad = differentiable and form not in WRITING_FORMS and random.random() < GRADIENT_SHARE
                subset = grad and len(operands) > 1 and random.random() < SUBSET_SHARE
                yield Variant(
                    dtype,
                    value_class,
                    random.choice(SCALAR_DTYPES if scalar else DTYPES) if mixes else dtype,
                    form,
                    grad,
                    random.choice(VIEWS) if random.random() < 0.5 else "contiguous",
                    scalar,
                    "int32" if random.random() < 0.3 else "int64",
                    random.choice(("", *op.calls.names[form][1:])),
                    tuple(random.sample(operands, random.randrange(1, len(operands)))) if subset else (),
                    _order(random.random()) if grad and dtype in INEXACT else 1,
                    plain.seed,
                    random.choice(VIEWS) if grad and random.random() < UPSTREAM_VIEW_SHARE else "contiguous",
                    _one_of(random, modes, INTEGER_AS_TENSOR_SHARE)
                    + _one_of(random, aliases if form != "operator" else [], ALIAS_SHARE),
                    has_numbers and random.random() < ARGUMENT_AS_VALUE_SHARE,
                )


def _one_of(random: Random, modes: list[Mode], share: float) -> tuple[Mode, ...]:
    return (random.choice(modes),) if modes and random.random() < share else ()


def _order(chance: float) -> int:
    return 1 + (chance < HIGHER_ORDER_SHARE) + (chance < THIRD_ORDER_SHARE)


def _differentiable_operands(op: Operator, sketch: Sketch) -> list[str]:
    found = [
        name for name, value in sketch.args.items() if isinstance(value, Operand) and name not in op.gradients.constants
    ]
    for name, value in sketch.args.items():
        if isinstance(value, tuple):
            found += [f"{name}{i}" for i, member in enumerate(value) if isinstance(member, Operand)]
    return found


class Filler:
    """Turns a sketch's placeholders into tensors. Each call of `case` gives other values."""

    def __init__(self, op: Operator, sketch: Sketch) -> None:
        self._op = op
        self._sketch = sketch
        self._random = Random(sketch.seed)
        self._rng = np.random.default_rng(sketch.seed)
        self._pools: dict[tuple[str, str], Values] = {}

    def case(self, variant: Variant) -> Case:
        args = {name: self._fill(value, variant, name == variant.scalar) for name, value in self._sketch.args.items()}
        op = self._op
        if not op.arguments.has_operands and variant.dtype in op.parameters.dtype_choices:
            args[op.parameters.dtype] = variant.dtype
        case = Case(
            op.name,
            args,
            variant.form,
            variant.grad,
            self._sketch.broken,
            alias=variant.alias,
            frozen=variant.frozen,
            order=variant.order,
            seed=variant.seed if variant.grad or op.results.random else 0,
            modes=variant.modes,
            upstream=variant.upstream,
        )
        if variant.holds_arguments:
            case = holding_its_arguments(op, case, self._rng)
        case = op.conform(case)
        if op.can_spell(case):
            return case
        for form in op.forms:
            if op.can_spell(respelled := case.in_form(form)):
                return respelled
        return self.case(variant._replace(scalar=None, form=op.forms[0], alias="", layout="contiguous"))

    def _fill(self, value: Any, variant: Variant, scalar: bool = False) -> Any:
        if isinstance(value, tuple):
            return tuple(self._fill(member, variant) for member in value)
        if isinstance(value, Operand):
            if scalar:
                return self._scalar(variant)
            tensor = self._operand(value, variant)
        elif isinstance(value, Index):
            dtype = value.dtype or variant.index_dtype
            tensor = Tensor(dtype, value.shape, index_values(self._rng, value).astype(dtype).tobytes(), role="index")
        elif isinstance(value, Mask):
            tensor = Tensor("bool", value.shape, self._mask(value).tobytes(), role="mask")
        else:
            return value
        if variant.layout == "contiguous" or self._random.random() < 0.2:
            return tensor
        # Expanding repeats values, which would make distinct indices collide, or change a mask's count.
        counted = tensor.role == "index" or (isinstance(value, Mask) and value.true_count is not None)
        return tensor if variant.layout == "expanded" and counted else tensor.laid_out(variant.layout)

    def _operand(self, drawn: Operand, variant: Variant) -> Tensor:
        dtype = variant.other_dtype if drawn.mixes and not variant.scalar else variant.dtype
        dtype = np.finfo(dtype).dtype.name if drawn.real and dtype in COMPLEX else dtype
        values = self._window(dtype, variant.value_class, math.prod(drawn.shape))
        if drawn.structure and values.size:
            with np.errstate(all="ignore"):
                values = convert(drawn.structure(values.reshape(drawn.shape)), dtype)
        return Tensor(dtype, drawn.shape, values.tobytes())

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

    def _mask(self, drawn: Mask) -> Values:
        count = math.prod(drawn.shape)
        if drawn.true_count is not None:
            return self._rng.permutation(count) < drawn.true_count
        return self._window("bool", self._random.choice(("ordinary", "zero", "positive")), count)


def index_values(rng: np.random.Generator, drawn: Index) -> Values:
    if not all(drawn.shape):
        return np.zeros(drawn.shape, np.int64)
    axis = drawn.distinct_along
    if axis is not None and isinstance(drawn.high, int):
        start = axis % len(drawn.shape)
        before, after = drawn.shape[:start], drawn.shape[start + drawn.distinct_axes :]
        if (count := math.prod(drawn.shape[start : start + drawn.distinct_axes])) <= drawn.high:
            if drawn.high > 16 * count:  # shuffling all candidates would cost far more than the index itself
                starts = rng.integers(0, drawn.high, (*before, 1, *after))
                steps = rng.permutation(count).reshape(count, *[1] * len(after)) * (drawn.high // count)
                return np.asarray((starts + steps) % drawn.high).reshape(drawn.shape)
            shuffled = rng.random((*before, drawn.high, *after)).argsort(start)
            return shuffled.take(range(count), start).reshape(drawn.shape)
    # A broken precondition can give elements to an index into an empty axis.
    return np.asarray(rng.integers(drawn.low, np.maximum(drawn.high, drawn.low + 1), drawn.shape))
