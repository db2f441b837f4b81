"""What autocast permits. Each library has its own lists of the calls that it runs in a narrower dtype, or a wider one.

So among the dtypes that it takes, any may come out, and any step may be rounded to the narrow one.
"""

import math
from collections.abc import Sequence

import numpy as np

from fuzzer.oracle.tolerance import coarsest, magnitude
from strategies.model.case import Array, Case
from strategies.model.dtypes import FINFO, Values
from strategies.model.operator import Operator

TAKEN = {"float32", "float16", "bfloat16"}


def may_retype(autocast: str | None, one: Array, other: Array) -> bool:
    return autocast is not None and one.dtype != other.dtype and {one.dtype, other.dtype} <= TAKEN


def precision_of(dtypes: Sequence[str], autocast: str | None) -> str | None:
    """That in which a call on these dtypes may round."""
    return coarsest(*dtypes, autocast) if autocast and not TAKEN.isdisjoint(dtypes) else coarsest(*dtypes)


def allowing_overflow(
    op: Operator, case: Case, autocast: str | None, results: tuple[Array, Array], tolerance: Values
) -> Values:
    """A sum of products may leave the narrow dtype's range on the way. What is then not finite is no fault."""
    if not (autocast and op.results.accumulates and _products_can_leave_the_range(case, autocast)):
        return tolerance
    return np.where(np.isfinite(results[0].values) & np.isfinite(results[1].values), tolerance, np.inf)


def _products_can_leave_the_range(case: Case, dtype: str) -> bool:
    sizes = [size[size > 0] for size in (magnitude(each.values) for each in case.operands) if size.any()]
    largest, smallest = [max(float(each.max()), 1) for each in sizes], [float(each.min()) for each in sizes]
    # The operands may be multiplied with each other, or one with itself.
    highest = max(math.prod(largest), max(largest, default=1) * max(largest, default=1)) * case.elements
    return highest > FINFO[dtype].max or min(smallest, default=1) < math.sqrt(FINFO[dtype].smallest_normal)
