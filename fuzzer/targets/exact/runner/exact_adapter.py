"""Computes each element in arbitrary precision, and rounds once. NaN stands where there is no real result."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import mpmath
import numpy as np
from mpmath import mp
from upstream import upstream_values

BITS = 200
MOST_BITS = 2400  # enough to see the least slope that a float64 holds beside the largest value
STEP_BITS = 60  # a step is so much smaller than its number


@dataclass
class Result:
    formula: Callable[..., Any]
    operands: tuple[Any, ...]
    values: Any


def build() -> dict[str, str]:
    return {"version": mpmath.__version__, "commit": "", "folder": mpmath.__path__[0]}


def use_device(device: str) -> None:
    """It has only the CPU."""


def fetch(tensor: Any) -> tuple[str, Any]:
    values = np.asarray(tensor.values if isinstance(tensor, Result) else tensor)
    return values.dtype.name, values


def real_value(formula: Callable[..., Any], numbers: list[Any]) -> Any:
    try:
        result = mp.mpmathify(formula(*numbers))
    except (ZeroDivisionError, ValueError):  # a pole, or outside the domain
        return mp.nan
    return mp.nan if result.imag else result.real


def rounded(number: Any) -> float:
    """`float` would try to build a huge exponent."""
    if mp.isfinite(number) and number and abs(mp.mag(number)) > 1100:
        return float(mp.sign(number)) * (np.inf if mp.mag(number) > 0 else 0.0)
    return float(number)


def each_element(compute: Callable[[list[Any]], Any], operands: tuple[Any, ...]) -> Any:
    together = np.broadcast(*operands)
    values = [rounded(compute([mp.mpf(float(each)) for each in numbers])) for numbers in together]
    return np.array(values, float).reshape(together.shape)


def exactly(formula: Callable[..., Any], *operands: Any) -> Result:
    dtype = next(each.dtype for each in operands if isinstance(each, np.ndarray))
    with mp.workprec(BITS), np.errstate(all="ignore"):
        values = each_element(partial(real_value, formula), operands)
        return Result(formula, operands, values.astype(dtype))


def slope(formula: Callable[..., Any], place: int, numbers: list[Any]) -> Any:
    """NaN unless two steps of other lengths, one to each side, agree. So it is at a kink, a jump and a flat point.

    A slope that is lost beside the value is looked for again with more digits.
    """
    x = numbers[place]
    step = mp.ldexp(min(abs(x), 1) or 1, -STEP_BITS)
    for bits in (BITS, MOST_BITS):
        with mp.workprec(bits + max(mp.mag(x), 0) if x else bits):
            before, at, after = (
                real_value(formula, [*numbers[:place], x + way * step, *numbers[place + 1 :]]) for way in (-2, 0, 1)
            )
            left, right = (at - before) / (2 * step), (after - at) / step
            if not abs(after - at) + abs(at - before) < mp.ldexp(abs(at), STEP_BITS + 20 - bits):
                return right if abs(left - right) <= 1e-10 * abs(right) else mp.nan
    return mp.zero


def slopes(out: Result, inputs: list[Any], upstream: Any) -> list[Any]:
    places = [place for each in inputs for place, operand in enumerate(out.operands) if operand is each]
    found = (each_element(partial(slope, out.formula, place), out.operands) for place in places)
    with np.errstate(all="ignore"):
        return [np.asarray(each * upstream).astype(out.values.dtype) for each in found]


def gradients(outputs: list[Result], inputs: list[Any], seed: int, order: int, layout: str = "contiguous") -> list[Any]:
    return slopes(outputs[0], inputs, upstream_values(outputs[0].values.shape, False, seed, layout))


SCOPE = {"mp": mp, "exactly": exactly, "slopes": slopes}
