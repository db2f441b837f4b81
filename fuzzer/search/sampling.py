"""The cases of a sketch that suit a pair. Eager targets take them all, and others a sample, in their own modes."""

import dataclasses
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import cycle, islice
from random import Random

from fuzzer.execution.pair import Pair
from fuzzer.targets.graphs.modes import is_constant, is_weight
from strategies.choices import Choices
from strategies.draw.fanout import Filler, Variant, fan_out, scatter
from strategies.draw.float8 import float8_cases
from strategies.draw.lengthening import LONG_SIZES, lengthened
from strategies.draw.sketch import Sketch
from strategies.draw.values import VALUE_CLASSES
from strategies.model.case import Case, Tensor
from strategies.model.edits import without_gradients
from strategies.model.operator import Operator
from strategies.programs.links import signature

LONG_SHARE = 0.5  # of the sketches, where they have an axis that can grow
FEWER_VALUES = 3  # times, for an operator that only moves them
TRIAL_SIZE = 19  # a length that no other axis has


def with_long_axes(
    pair: Pair, op: Operator, drawn: Iterable[tuple[Sketch, Choices | None]]
) -> Iterator[tuple[Sketch, Choices | None]]:
    """Some of the sketches get an axis of thousands. The reference first tries a shorter one. That shows whether the
    call stays valid, and whether its result would grow with the square of that axis, as an outer product's does.
    """
    for sketch, choices in drawn:
        random = Random(sketch.seed + 1)
        if random.random() < LONG_SHARE and (short := lengthened(sketch, TRIAL_SIZE)):
            case = Filler(op, short).case(Variant("float32", "positive", "float32", op.forms[0]))
            outputs = pair.run_all(op, [case], "reference")[0].outputs if pair.can_run(op, case) else ()
            if outputs and sum(each.size for each in outputs) <= 4 * case.elements:
                sketch = lengthened(sketch, random.choice(LONG_SIZES)) or sketch
        yield sketch, choices


def with_axes_of(
    sizes: Sequence[int], drawn: Iterable[tuple[Sketch, Choices | None]]
) -> Iterator[tuple[Sketch, Choices | None]]:
    """Some of the sketches get an axis of one of these sizes. The reference will refuse those that it spoils."""
    for sketch, choices in drawn:
        random = Random(sketch.seed + 1)
        yield (random.random() < LONG_SHARE and lengthened(sketch, random.choice(sizes))) or sketch, choices


def cases_for(
    pair: Pair,
    op: Operator,
    sketch: Sketch,
    unsupported: Collection[str],
    *,
    gradients: bool = True,
    scattered: int = 0,
) -> list[tuple[Variant, Case]]:
    subject, reference = pair.backends
    if (most := subject.budget.cases_per_sketch or reference.budget.cases_per_sketch) is None:
        drawn = scatter(op, sketch, scattered, unsupported) if scattered else fan_out(op, sketch, unsupported)
        return [*drawn, *float8_cases(op, sketch, unsupported)]
    if subject.budget.usual_dtype:
        sketch = dataclasses.replace(sketch, dtypes=(subject.budget.usual_dtype, *sketch.dtypes[:1]))
    random = Random(sketch.seed)
    drawn = fan_out(op, sketch, unsupported)
    random.shuffle(drawn)
    narrowed = [(variant, pair.narrowed(op, case if gradients else without_gradients(case))) for variant, case in drawn]
    drawn = [(variant, case) for variant, case in narrowed if pair.can_run(op, case)][:most]
    if not subject.eager:
        return [(variant, each) for variant, case in drawn for each in subject.modes.of_call(op, case, random, 0)]
    # The reference costs a hundredth of such a subject, so it goes first and spares it what cannot be judged.
    outcomes = pair.run_all(op, [case for _, case in drawn], "reference")
    return [
        (variant, each)
        for (variant, case), outcome in zip(drawn, outcomes, strict=True)
        if outcome.status == ("raised" if case.broken else "returned")
        for each in subject.modes.of_call(op, case, random, len(outcome.outputs))
    ]


def on_other_values(pair: Pair, op: Operator, sketch: Sketch, variant: Variant, case: Case) -> list[Case]:
    """Cases that can share its graph: they have its shapes, strides, weights and Python numbers."""
    filler, random = Filler(op, dataclasses.replace(sketch, seed=sketch.seed + 1)), Random(sketch.seed)
    count = (pair.backends[0].budget.values_per_graph - 1) // (FEWER_VALUES if op.results.only_moves else 1)
    classes = islice(cycle(random.sample(VALUE_CLASSES, len(VALUE_CLASSES))), count)

    def refilled(value_class: str) -> Case:
        fresh = dict(filler.case(variant._replace(value_class=value_class, layout="contiguous")).tensors)

        def tensor(name: str, old: Tensor) -> Tensor:
            new = fresh.get(name)
            is_fixed = old.layout == "scalar" or is_weight(case, name) or is_constant(case, name)
            return new.laid_out(old.layout) if new and not is_fixed and signature(new) == signature(old) else old

        return pair.narrowed(op, op.conform(case.map_tensors(tensor)))

    drawn = {tuple(each.tensors): each for each in map(refilled, classes) if each != case}
    outcomes = pair.run_all(op, list(drawn.values()), "reference")
    return [each for each, outcome in zip(drawn.values(), outcomes, strict=True) if outcome.status == "returned"]
