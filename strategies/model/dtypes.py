"""The dtypes, by the names that both frameworks use."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Values = NDArray[Any]

INTEGERS = ("int64", "int32", "int16", "int8", "uint8")
FLOATS = ("float32", "float64", "float16", "bfloat16")
COMPLEX = ("complex64", "complex128")
INEXACT = FLOATS + COMPLEX

# Plainest first: a minimal case has the first of these on which it fails.
DTYPES: tuple[str, ...] = (
    "float32",
    "int64",
    "int32",
    "float64",
    "int16",
    "int8",
    "uint8",
    "bool",
    "float16",
    "bfloat16",
    *COMPLEX,
)

CATEGORY = {"bool": "bool"} | {
    dtype: category
    for category, members in (("integer", INTEGERS), ("float", FLOATS), ("complex", COMPLEX))
    for dtype in members
}

# NumPy has no bfloat16. A float32 holds each of its values exactly, so it carries them everywhere.
CARRIER = {dtype: np.dtype("float32" if dtype == "bfloat16" else dtype) for dtype in DTYPES}


class FloatInfo(NamedTuple):
    eps: float
    max: float
    smallest_normal: float
    smallest_subnormal: float


# ml_dtypes knows bfloat16 too, but importing it takes a second, which is all the time that a query has.
FINFO = {"bfloat16": FloatInfo(2**-7, (2 - 2**-7) * 2**127, 2**-126, 2**-133)} | {
    dtype: FloatInfo(*(float(getattr(np.finfo(dtype), name)) for name in FloatInfo._fields))
    for dtype in INEXACT
    if dtype != "bfloat16"
}
EPSILON = {dtype: info.eps for dtype, info in FINFO.items()}

RANGE: dict[str, tuple[float, float]] = (
    {"bool": (0, 1)}
    | {dtype: (np.iinfo(dtype).min, np.iinfo(dtype).max) for dtype in INTEGERS}
    | {dtype: (-info.max, info.max) for dtype, info in FINFO.items()}
)


def convert(values: Any, dtype: str) -> Values:
    """`values` rounded to `dtype`, in its carrier."""
    array = np.asarray(values)
    if array.dtype.kind == "c" and dtype not in COMPLEX:
        array = array.real
    with np.errstate(all="ignore"):
        array = array.astype(CARRIER[dtype])
        if dtype != "bfloat16":
            return array
        bits = array.view(np.uint32)  # the upper half of a float32, rounded to the nearest, ties to even
        rounded = np.asarray((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000, np.uint32)
        return np.where(np.isnan(array), array, rounded.view(np.float32))


def within_range(values: Values, dtype: str) -> Values:
    """Which of the real `values` lie between the limits of `dtype`. NaN does not."""
    low, high = RANGE[dtype]
    if values.dtype.kind != "f":
        return np.asarray((values >= low) & (values <= high)) if values.dtype.kind != "b" else np.ones_like(values)
    wide = values.astype(np.float64)
    # As a float, int64's upper limit rounds up to a value past it.
    return np.asarray((wide >= low) & (wide < high if dtype == "int64" else wide <= high))
