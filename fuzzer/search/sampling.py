"""The cases of a sketch that suit a pair. Eager targets take them all, and others a sample, in their own modes."""

import dataclasses
from collections.abc import Collection
from random import Random

from fuzzer.execution.pair import Pair
from fuzzer.execution.trio import Trio
from strategies.draw.fanout import Variant, fan_out, scatter
from strategies.draw.sketch import Sketch
from strategies.model.case import Case
from strategies.model.operator import Operator


def cases_for(pair: Pair, op: Operator, sketch: Sketch, unsupported: Collection[str]) -> list[tuple[Variant, Case]]:
    subject, reference = pair.backends
    if (most := subject.cases_per_sketch or reference.cases_per_sketch) is None:
        return (scatter if isinstance(pair, Trio) else fan_out)(op, sketch, unsupported)
    if subject.usual_dtype:
        sketch = dataclasses.replace(sketch, dtypes=(subject.usual_dtype, *sketch.dtypes[:1]))
    random = Random(sketch.seed)
    drawn = fan_out(op, sketch, unsupported)
    random.shuffle(drawn)
    narrowed = [(variant, pair.narrowed(op, case)) for variant, case in drawn]
    drawn = [(variant, case) for variant, case in narrowed if pair.can_run(op, case)][:most]
    if not subject.eager:
        return [(variant, each) for variant, case in drawn for each in subject.in_modes(op, case, random, 0)]
    # The reference costs a hundredth of such a subject, so it goes first and spares it what cannot be judged.
    outcomes = pair.run_all(op, [case for _, case in drawn], "reference")
    return [
        (variant, each)
        for (variant, case), outcome in zip(drawn, outcomes, strict=True)
        if outcome.status == ("raised" if case.broken else "returned")
        for each in subject.in_modes(op, case, random, len(outcome.outputs))
    ]
