"""The reducer's passes over the values inside the tensors."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from strategies.model.case import Case, Tensor
from strategies.model.dtypes import RANGE, convert
from strategies.model.edits import plain_values, with_element
from strategies.model.operator import Operator

# Simplest first. Any other number comes after these, by the length of its digits.
LADDER = (1, 2, 3, 4, 7, 0, -1, -2, 0.5, 1.5, 2.5, -0.5, 0.1, 100, -100, 1000, -1000, 1e4, 1e10, 1e20, 1e-4, 1e-10)
COMPLEX_LADDER = (1j, 1 + 1j, 2j, 3j, 2 + 3j)
SINGLY_UP_TO = 8  # larger tensors have their values simplified in runs


def plainer_fills(op: Operator, case: Case) -> Iterator[Case]:
    yield case.map_tensors(lambda _, t: plain_values(t, t.shape) if t.role == "data" and t.layout != "scalar" else t)
    for name, tensor in case.tensors:
        if tensor.role == "index" and case.broken == "index":
            continue
        plain = plain_values(tensor, tensor.shape)
        if plain.data == tensor.data:
            continue
        yield case.with_tensor(name, plain)
        if tensor.size > SINGLY_UP_TO:
            for run in (*np.array_split(range(tensor.size), 2), *np.array_split(range(tensor.size), 8)):
                yield with_element(case, name, tensor, run, plain.values.ravel()[run])


def plainer_elements(op: Operator, case: Case) -> Iterator[Case]:
    """A number outside its domain is skipped, since moving it inside would give no simpler one."""
    return (candidate for candidate in _with_plainer_elements(case) if op.conform(candidate) == candidate)


def _with_plainer_elements(case: Case) -> Iterator[Case]:
    for name, tensor in case.tensors:
        values, plain = tensor.values.ravel(), plain_values(tensor, tensor.shape).values.ravel()
        places = np.flatnonzero(values != plain)
        if tensor.role != "data" or len(places) > SINGLY_UP_TO:
            continue
        for place in places:
            yield with_element(case, name, tensor, place, plain[place])
            for simpler in _simpler_numbers(values[place], tensor.dtype):
                yield with_element(case, name, tensor, place, simpler)
                # Equal values may be what the failure needs, within a tensor or across two.
                yield case.map_tensors(partial(_substituted, values[place], simpler))


def _substituted(old: Any, new: Any, _: str, tensor: Tensor) -> Tensor:
    return tensor.holding(np.where(tensor.values == old, new, tensor.values)) if tensor.role == "data" else tensor


def _simpler_numbers(value: Any, dtype: str) -> list[Any]:
    low, high = RANGE[dtype]
    ladder = list(convert([step for step in LADDER if low <= step <= high], dtype))
    others = [abs(value), value.real]
    if value.dtype.kind == "c":
        ladder += list(convert(COMPLEX_LADDER, dtype))
        others += [complex(1, value.imag), complex(value.real, 1)]
    if value.dtype.kind in "fc":
        others += [complex(f"{value:.{digits}g}") for digits in (1, 2, 4)]

    def cost(number: Any) -> tuple[int, int, bool]:
        if number in ladder and str(number) != "-0.0":
            return ladder.index(number), 0, False
        return len(ladder), len(f"{complex(number):.7g}".replace("-", "").replace("+", "")), bool(number.real < 0)

    return [number for number in (*ladder, *convert(others, dtype)) if cost(number) < cost(value)]
