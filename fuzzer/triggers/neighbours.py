"""Experiments on what a minimal case has by chance. It is small, so its axis is both the first and the last, and its
options are at their defaults. Each probe varies one such thing, and learns whether the failure needs it.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from fuzzer.triggers.fact import VALUE_KINDS
from fuzzer.triggers.facts import facts
from fuzzer.triggers.trigger import Need
from strategies.model.case import VIEWS, Case, Tensor
from strategies.model.dtypes import INEXACT, Values
from strategies.model.edits import relaid
from strategies.model.operator import Operator

# For each case: True if it fails in the same way, False if the targets agree, None if it shows neither.
Experiment = Callable[[Sequence[Case]], list[bool | None]]
Results = tuple[bool | None, ...]

# By whether it fails along the first, a middle and the last axis.
AXIS_NEEDS = {
    (True, False, False): "the first axis",
    (False, True, False): "an inner axis",
    (False, False, True): "the last axis",
    (True, True, False): "an axis other than the last",
    (False, True, True): "an axis other than the first",
}
LONGER = 5  # times the last axis
MOST_PROBED_ELEMENTS = 2048


class Probe(NamedTuple):
    aspect: str
    variants: list[Case]
    need: Callable[[Results], Need | None] = lambda _: None  # given that some variant passes


def probe(op: Operator, case: Case, experiment: Experiment) -> tuple[list[Need], list[str]]:
    """What else the failure needs, and the aspects that make no difference."""
    needs, any_of = [], []
    for aspect, variants, need in _probes(op, case):
        results = tuple(experiment([op.conform(variant) for variant in variants if op.can_spell(variant)]))
        if False in results:
            needs.append(need(results))
        elif True in results:
            any_of.append(aspect)
    return list(filter(None, needs)), any_of


def _probes(op: Operator, case: Case) -> Iterator[Probe]:
    own = facts(op, case).keys()
    contiguous = all(tensor.layout in ("contiguous", "scalar") for _, tensor in case.tensors)
    if contiguous:
        yield Probe("layout", [variant for layout in VIEWS if (variant := relaid(case, layout)) != case])
    if case.form == op.forms[0]:
        yield Probe("call form", [case.in_form(form) for form in op.forms[1:]])
    if case.broken:
        return
    if (
        case.tensors
        and contiguous
        and not own & {"empty", "0-d", "broadcast"}
        and case.elements <= MOST_PROBED_ELEMENTS
    ):
        yield from _shape_probes(op, case)
    if case.operands and not own & {"empty", *VALUE_KINDS}:
        yield Probe("values", [case.map_tensors(partial(_revalued, factor)) for factor in (3, -2, 0.375)])
    for name, (default, *others) in op.parameters.options.items():
        is_a_choice = isinstance(default, bool | str) and name != op.parameters.dtype
        if is_a_choice and case.args.get(name, default) == default:
            variants = [case.with_args({name: other}) for other in dict.fromkeys(others) if other != default]
            yield Probe(name, variants, partial(_default_needed, f"{name}={default!r}"))


def _shape_probes(op: Operator, case: Case) -> Iterator[Probe]:
    args, rank = vars(op.bind(case)), case.rank
    named = op.parameters.axes
    axes = [name for name in named if args[name] is not None] or list(named)
    axis = args[axes[0]] if len(axes) == 1 else ()
    axis = -1 if axis is None else axis  # without an axis it takes all elements as one
    alike = all(tensor.rank == rank for _, tensor in case.tensors if tensor.layout != "scalar")
    if alike and type(axis) is int and -rank <= axis < rank:
        high = max(rank, 3)

        def along(place: int) -> Case:
            moved = _reshaped(case, lambda values: np.moveaxis(_lifted(values, high), axis % rank - rank, place))
            return moved.with_args({axes[0]: place})

        yield Probe("axis", [along(0), along(1), along(high - 1)], _axis_needed)
    elif alike and not axes:
        yield Probe("higher rank", [_reshaped(case, partial(_lifted, rank=rank + more)) for more in (1, 2)])
    yield Probe("larger size", [_reshaped(case, partial(np.tile, reps=LONGER))])


def _lifted(values: Values, rank: int) -> Values:
    return np.broadcast_to(values, (2,) * (rank - values.ndim) + values.shape)


def _reshaped(case: Case, change: Callable[[Values], Values]) -> Case:
    return case.map_tensors(lambda _, t: t if t.layout == "scalar" else t.holding(change(t.values)))


def _revalued(factor: float, _: str, tensor: Tensor) -> Tensor:
    fits = tensor.dtype in INEXACT or (factor > 1 and tensor.dtype != "bool")
    return tensor.holding(tensor.values * factor) if tensor.role == "data" and fits else tensor


def _axis_needed(results: Results) -> Need | None:
    return next((Need(text) for pattern, text in AXIS_NEEDS.items() if pattern == results), None)


def _default_needed(phrase: str, results: Results) -> Need | None:
    return None if True in results else Need(phrase, "default")
