"""Distances in ulps: how many steps from one number of a dtype to the next lie between two results."""

import numpy as np

from fuzzer.oracle.tolerance import magnitude
from strategies.model.case import Array
from strategies.model.dtypes import FINFO, Values


def distances(actual: Array, expected: Array) -> Values:
    """For each element of two arrays of one dtype and shape. A complex one has the larger of its two parts'.

    The two zeros are equal, and so are all NaNs. NaN is infinitely far from any number.
    """
    first, second = _parts(actual), _parts(expected)
    places = [_place(each, actual.dtype) for each in (first, second)]
    steps = (np.maximum(*places).view(np.uint64) - np.minimum(*places).view(np.uint64)).astype(float)
    steps[np.isnan(first) | np.isnan(second)] = np.inf
    steps[np.isnan(first) & np.isnan(second)] = 0
    return np.asarray(steps.max(axis=1, initial=0).reshape(actual.shape))


def _parts(array: Array) -> Values:
    """A row for each element."""
    values = array.values.reshape(-1, 1)
    return values.view(values.real.dtype)


def _place(values: Values, dtype: str) -> Values:
    """Of each value among all that its dtype has, counted from zero."""
    bits = np.abs(values).view(f"u{values.itemsize}").astype(np.int64) >> (16 if dtype == "bfloat16" else 0)
    return np.where(np.signbit(values), -bits, bits)


@np.errstate(all="ignore")
def as_tolerance(actual: Array, expected: Array, allowed: int) -> Values:
    """For each element, the absolute error that `allowed` ulps come to. `actual` passes it just where it is further."""
    info, size = FINFO[expected.dtype], magnitude(expected.values)
    ulp = np.maximum(np.ldexp(info.eps / 2, np.frexp(size)[1]) * (size > 0), info.smallest_subnormal)
    room, error = (allowed + 0.5) * ulp, np.abs(actual.values.astype(complex) - expected.values)
    # Steps grow at each power of two, so `room` can be off. Exports also round a tolerance down by a hundredth.
    too_far = distances(actual, expected) > allowed
    return np.asarray(np.where(too_far, np.fmin(room, np.nextafter(error, 0)), np.fmax(room, 1.02 * error)))
