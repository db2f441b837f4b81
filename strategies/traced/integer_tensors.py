"""A traced call may give an axis, a shape or a count as a tensor. Where the line has no values, they are chosen."""

import math
from typing import Any

import numpy as np

from strategies.model.case import Shape
from strategies.model.dtypes import INTEGERS
from strategies.model.modes import AS_TENSOR, MEMBER_AS_TENSOR, Mode
from strategies.model.operator import Operator
from strategies.model.parameter_types import AXIS_TYPES, INTEGER_TYPES, Type
from strategies.traced.tensors import TensorSpec

MOST_MEMBERS = 32


def with_integers_for_tensors(op: Operator, args: dict[str, Any]) -> tuple[dict[str, Any], tuple[Mode, ...]]:
    """The arguments with plain integers in their place, and the modes that make tensors of those again."""
    first = next(iter(args.values()), None)
    x = first.shape if op.arguments.has_operands and isinstance(first, TensorSpec) else None
    plain, modes = dict(args), []
    for name, value in args.items():
        wanted = op.parameters.types[name]
        if wanted.name not in INTEGER_TYPES or wanted.roles:
            continue
        if _holds_integers(value):
            count = math.prod(value.shape)
            chosen = value.values.ravel().tolist() if value.has_values else _likely_valid(wanted, count, x)
            plain[name] = chosen if count > 1 or (wanted.starred and value.shape) else chosen[0]
            modes.append(Mode(AS_TENSOR, name))
        elif isinstance(value, list | tuple) and any(map(_holds_integers, value)):
            chosen = _likely_valid(wanted, len(value), x)
            if wanted.name == "shape" and x is not None:  # the other lengths stay, so one is left to be inferred
                chosen = [1] * len(value)
                chosen[next(place for place, each in enumerate(value) if _holds_integers(each))] = (
                    1 if -1 in value else -1
                )
            plain[name] = list(map(_as_a_member, value, chosen))
            modes.append(Mode(MEMBER_AS_TENSOR, name))
    return plain, tuple(modes)


def with_their_values(given: dict[str, Any], plain: dict[str, Any], modes: tuple[Mode, ...]) -> dict[int, TensorSpec]:
    """By the `id` of each tensor that stood for integers and had no values: that tensor with the chosen ones."""
    filled = {}
    for mode in modes:
        value, chosen = given[mode.about], plain[mode.about]
        for spec, numbers in [(value, chosen)] if mode.key == AS_TENSOR else zip(value, chosen, strict=True):
            if isinstance(spec, TensorSpec) and not spec.has_values:
                filled[id(spec)] = TensorSpec.of(np.resize(numbers, spec.shape), spec.dtype)
    return filled


def _as_a_member(given: Any, chosen: int) -> Any:
    if not _holds_integers(given):
        return given
    return given.values.flat[0].item() if given.has_values else chosen


def _holds_integers(value: Any) -> bool:
    is_short = isinstance(value, TensorSpec) and len(value.shape) < 2 and 0 < math.prod(value.shape) <= MOST_MEMBERS
    return is_short and value.dtype in INTEGERS


def _likely_valid(wanted: Type, count: int, x: Shape | None) -> list[int]:
    if wanted.name in AXIS_TYPES:
        return list(range(count))
    if wanted.name == "shape" and x is not None:  # that of x, with axes merged or added in front
        merged = max(len(x) - count + 1, 0)
        return [*[1] * (count - len(x) - 1), math.prod(x[:merged]), *x[merged:]]
    return [{"position": 0, "shape": 2}.get(wanted.name, 1)] * count
