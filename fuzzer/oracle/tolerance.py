"""When two arrays count as equal. Exported scripts carry a copy of `differing`."""

from typing import Any

import numpy as np

from strategies.model.dtypes import EPSILON, RANGE, Values

# Relative and absolute: the defaults of torch.testing.assert_close.
TOLERANCES = {
    "float16": (1e-3, 1e-5),
    "bfloat16": (1.6e-2, 1e-5),
    "float32": (1.3e-6, 1e-5),
    "float64": (1e-7, 1e-7),
    "complex64": (1.3e-6, 1e-5),
    "complex128": (1e-7, 1e-7),
}


def differing(actual: Any, expected: Any, tolerance: Any) -> Any:
    """Which elements are further apart than their tolerance. NaN equals NaN, and an infinite tolerance allows all."""
    if actual.dtype.kind in "biu" and expected.dtype.kind in "biu":
        return (actual != expected) & (tolerance != np.inf)
    wide = complex if "c" in actual.dtype.kind + expected.dtype.kind else float
    actual, expected = actual.astype(wide), expected.astype(wide)
    close = (actual == expected) | (abs(actual - expected) <= tolerance)
    return ~close if close.all() else ~(close | (np.isnan(actual) & np.isnan(expected)) | (tolerance == np.inf))


def magnitude(values: Values) -> Values:
    """Absolute values as float64, with 0 for those that are not finite."""
    sizes = np.abs(values.astype(np.complex128 if values.dtype.kind == "c" else np.float64))
    return np.where(np.isfinite(sizes), sizes, 0.0)


def rounding_tolerance(expected: Values, dtype: str | None) -> Values:
    if dtype is None:
        return np.zeros(expected.shape)
    relative, absolute = TOLERANCES[dtype]
    return np.asarray(absolute + relative * magnitude(expected))


def coarsest(*dtypes: str) -> str | None:
    """The float or complex dtype among these that has the fewest digits."""
    return max((dtype for dtype in dtypes if dtype in EPSILON), key=EPSILON.__getitem__, default=None)


def saturated(values: Values, dtype: str) -> Values:
    """float64 values, with infinity where `dtype` overflows."""
    if values.dtype.kind != "f" or dtype not in EPSILON:
        return values
    return np.where(np.abs(values) > RANGE[dtype][1], values * np.inf, values)
