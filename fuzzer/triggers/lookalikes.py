"""Fresh cases that resemble a minimal one. Their other shapes and values test what its neighbours cannot."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count, islice
from random import Random

import msgspec
import numpy as np

from fuzzer.triggers.facts import facts
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import Filler, Variant, variants
from strategies.draw.sketch import Sketch
from strategies.draw.values import NO_GRADIENTS, VALUE_CLASSES
from strategies.model.case import VIEWS, Case, Precondition, Tensor
from strategies.model.operator import Operator
from strategies.model.placeholders import Operand, placeholders

ALIKE = 0.8  # how often each choice is the minimal case's
ALIKE_IN_SHAPE = 0.5  # less, since empty and 0-d tensors so often take a path of their own
SKETCHES = 192  # a draw takes a millisecond, and an operator's findings share them
# The classes of values that have a fact.
CLASSES_WITH = {
    "nan": ("nan",),
    "inf": ("inf",),
    "large": ("large", "extreme"),
    "tiny": ("subnormal", "extreme"),
    "negative_zero": ("negative_zero",),
    "zero": ("zero", "negative_zero"),
}


def lookalikes(
    op: Operator, minimal: Case, dtypes: Sequence[str], seed: int = 0, sketches: int = SKETCHES, same: float = 0.5
) -> Iterator[Case]:
    """Without end. Most are in one of the `dtypes`. `same` is how often an option is the minimal case's."""
    random, own = Random(f"{op.name} {seed}"), facts(op, minimal).keys()
    classes = [each for each in VALUE_CLASSES if not (minimal.grad and each in NO_GRADIENTS)]
    likely = next((CLASSES_WITH[key] for key in CLASSES_WITH if key in own), classes)
    oddity = _oddity([tensor.shape for _, tensor in minimal.tensors if tensor.layout != "scalar"])
    every = sketches_like(op, minimal.broken, seed, sketches)
    similar = [each for each in every if _oddity([drawn.shape for drawn in placeholders(each.args)]) == oddity]

    def alike() -> bool:
        return random.random() < ALIKE

    for number in count(seed << 20) if every else ():
        sketch = random.choice(similar if similar and random.random() < ALIKE_IN_SHAPE else every)
        value_class = random.choice(likely if alike() else classes)
        options = {name: value for name, value in _plain_options(op, minimal, sketch).items() if random.random() < same}
        sketch = replace(sketch, args=sketch.args | options, value_classes=(value_class,), seed=number)
        dtype = random.choice((minimal.dtype, random.choice(dtypes)))
        drawn = random.choice(list(variants(op, sketch, [dtype])))
        copied = {name: value for name, value in _choices_of(op, minimal, sketch, drawn).items() if alike()}
        case = Filler(op, sketch).case(drawn._replace(**copied))  # type: ignore[arg-type]
        case = msgspec.structs.replace(case, repeat=minimal.repeat)
        yield op.conform(_with_values_of(minimal, case, random)) if random.random() < 0.25 else case


@lru_cache(maxsize=4)
def sketches_like(op: Operator, broken: Precondition | None, seed: int, count: int) -> list[Sketch]:
    drawn = islice(draw_sketches(op, seed, breaking=(broken,) if broken else ()), count)
    return [sketch for sketch, _ in drawn if sketch.broken == broken]


def _oddity(shapes: Sequence[tuple[int, ...]]) -> str:
    return "empty" if any(0 in shape for shape in shapes) else "0-d" if () in shapes else ""


def _plain_options(op: Operator, minimal: Case, sketch: Sketch) -> dict[str, object]:
    """Those that do not depend on a shape, so that they suit any sketch."""
    args, drawn = vars(op.bind(minimal)), op.arguments.types
    free = (name for name, choices in op.parameters.options.items() if name not in drawn and args[name] in choices)
    return {name: args[name] for name in free if sketch.broken != "mode"}


def _choices_of(op: Operator, minimal: Case, sketch: Sketch, drawn: Variant) -> dict[str, object]:
    layouts = {tensor.layout: name for name, tensor in minimal.tensors}
    scalar = sketch.args.get(layouts.get("scalar", ""))
    operands = {name for name, value in sketch.args.items() if isinstance(value, Operand)}
    return {
        "form": minimal.form,
        "alias": minimal.alias,
        "grad": minimal.grad and (op.has_gradient_in(drawn.dtype) or op.has_integer_gradient(minimal)),
        "order": minimal.order,
        "upstream": minimal.upstream,
        "frozen": tuple(name for name in minimal.frozen if name in operands),
        "modes": tuple(mode for mode in minimal.modes if not mode.about or _is_alike(minimal, sketch, mode.about)),
        "layout": next((layout for layout in layouts if layout in VIEWS), "contiguous"),
        "scalar": layouts["scalar"] if isinstance(scalar, Operand) and scalar.scalar else None,
        "other_dtype": next((each.dtype for each in minimal.operands if each.dtype != minimal.dtype), drawn.dtype),
    }


def _is_alike(minimal: Case, sketch: Sketch, name: str) -> bool:
    own, drawn = minimal.args.get(name), sketch.args.get(name)
    return isinstance(own, Tensor) or (type(own) is type(drawn) and drawn != ())


def _with_values_of(minimal: Case, case: Case, random: Random) -> Case:
    """Some values are so special that no class has them."""
    own, rng = dict(minimal.tensors), np.random.default_rng(random.getrandbits(32))

    def sprinkled(name: str, tensor: Tensor) -> Tensor:
        if tensor.role != "data" or name not in own or not own[name].size:
            return tensor
        picks = rng.choice(own[name].values.ravel(), tensor.shape)
        return tensor.holding(np.where(rng.random(tensor.shape) < 0.5, picks, tensor.values))

    return case.map_tensors(sprinkled)
