"""Value classes: the kinds of numbers that fill a tensor."""

from functools import cache

import numpy as np

from strategies.model.case import Case, Tensor
from strategies.model.dtypes import CARRIER, COMPLEX, FINFO, INEXACT, INTEGERS, RANGE, Values, convert
from strategies.model.operator import Operator
from strategies.model.placeholders import members

VALUE_CLASSES = (
    *("ordinary", "positive", "unit", "halves", "tied", "zero", "negative"),
    *("large", "extreme", "subnormal", "nan", "inf", "negative_zero"),
)
SPECIAL_CLASSES = ("extreme", "subnormal", "nan", "inf", "negative_zero")
NO_GRADIENTS = ("extreme", "subnormal", "nan", "inf")  # the oracle would not judge them

# Special values stand among ordinary ones: often enough that a tiny tensor has one, yet also has a neighbour.
SPECIAL_SHARE = 0.45


def generate(rng: np.random.Generator, dtype: str, value_class: str, count: int) -> Values:
    """`count` values of the class. Integers stand in for the classes that only floats have."""
    if dtype == "bool":
        return rng.random(count) < {"zero": 0.1, "positive": 0.9}.get(value_class, 0.5)
    if dtype in INTEGERS:
        return _integers(rng, dtype, value_class, count)
    if dtype in COMPLEX:
        parts = _floats(rng, "float32" if dtype == "complex64" else "float64", value_class, 2 * count)
        if value_class in ("zero", "tied"):
            parts[1::2] = parts[::2]
        return parts.view(CARRIER[dtype])
    return _floats(rng, dtype, value_class, count)


def is_special(values: Values, dtype: str) -> Values:
    """Which are among the values that the special classes stand for. A complex number has two of them."""
    if dtype == "bool" or dtype in INTEGERS:
        return np.isin(
            values, [] if dtype == "bool" else [each for each in _extreme_integers(dtype) if abs(int(each)) > 1]
        )
    parts = np.ravel(values).view(values.real.dtype)
    real = parts.dtype.name if dtype in COMPLEX else dtype
    limits = convert(np.concatenate([_special_floats(real)[name] for name in ("extreme", "subnormal")]), real)
    return np.asarray(~np.isfinite(parts) | ((parts == 0) & np.signbit(parts)) | np.isin(parts, limits))


def _floats(rng: np.random.Generator, dtype: str, value_class: str, count: int) -> Values:
    values = rng.uniform(-4, 4, count)
    match value_class:
        case "positive":
            values = np.abs(values)
        case "negative":
            values = -np.abs(values)
        case "unit":
            values /= 4
        case "halves":
            values = np.round(values * 2) / 2 + 0.0
        case "tied":
            values = np.round(values[:2] * 2)[rng.integers(0, 2, count)] / 2 + 0.0
        case "large":
            values = np.sign(values) * 10 ** np.abs(values)
        case "ordinary":
            pass
        case _:
            values = _sprinkle(rng, values, _special_floats(dtype)[value_class])
    return convert(values, dtype)


@cache
def _special_floats(dtype: str) -> dict[str, Values]:
    info = FINFO[dtype]
    high, normal, least = info.max, info.smallest_normal, info.smallest_subnormal
    extreme = np.array([high, high / 2, high**0.5 * 2, 2 / info.eps, normal, normal**0.5 / 2])
    subnormal = np.array([least, normal / 2, normal - least])
    return {
        "zero": np.array([0.0]),
        "negative_zero": np.array([-0.0, -0.0, 0.0]),
        "nan": np.array([np.nan]),
        "inf": np.array([np.inf, -np.inf]),
        "extreme": np.concatenate([extreme, -extreme]),
        "subnormal": np.concatenate([subnormal, -subnormal]),
    }


def _integers(rng: np.random.Generator, dtype: str, value_class: str, count: int) -> Values:
    low, high = RANGE[dtype]
    values = rng.integers(1, 10, count)
    match value_class:
        case "unit":
            values = values % 3 - 1
        case "tied":
            values = values[:2][rng.integers(0, 2, count)]
        case "negative":
            values = -values
        case "zero" | "negative_zero":
            values = _sprinkle(rng, values, np.array([0]))
        case "large" | "nan":
            values = rng.integers(max(int(low), -999), min(int(high), 999), count)
        case "extreme" | "inf":
            values = _sprinkle(rng, values, _extreme_integers(dtype))
        case "positive":
            pass
        case _:
            values = np.where(rng.random(count) < 0.4, -values, values)
    return (np.abs(values) if low == 0 else values).astype(dtype)


@cache
def _extreme_integers(dtype: str) -> Values:
    """The limits, and the first integers that a float16, a float32, an int32 and a float64 cannot hold."""
    low, high = RANGE[dtype]
    unrepresentable = [sign * (2**bits + 1) for bits in (11, 24, 31, 53) for sign in (1, -1)]
    return np.array([value for value in (low, low + 1, -1, high - 1, high, *unrepresentable) if low <= value <= high])


def _sprinkle(rng: np.random.Generator, values: Values, specials: Values) -> Values:
    picks = specials[rng.integers(0, len(specials), len(values))]
    return np.where(rng.random(len(values)) < SPECIAL_SHARE, picks, values)


def holding_its_arguments(op: Operator, case: Case, rng: np.random.Generator) -> Case:
    """A kernel compares operands with arguments, so some elements become a number that is given, or a default."""
    args, skipping = vars(op.bind(case)), op.parameters.skipping
    given = [(name, each) for name in op.parameters.of_type("number") for each in members(args[name])]
    numbers = [(name, each) for name, each in given if type(each) in (int, float)]
    by_role = {
        "data": [sign * each for name, each in numbers if name not in skipping for sign in (1, 1, -1)],
        "index": [each for name, each in numbers if name in skipping],
    }

    def holding(_: str, tensor: Tensor) -> Tensor:
        low, high = RANGE[tensor.dtype]
        fitting = (each for each in by_role.get(tensor.role, ()) if low <= each <= high)
        if not (wanted := [each for each in fitting if tensor.dtype in INEXACT or each % 1 == 0]):
            return tensor
        values = _sprinkle(rng, tensor.values.ravel(), np.array(wanted).astype(tensor.values.dtype))
        return tensor.holding(values.reshape(tensor.shape))

    return case.map_tensors(holding)
