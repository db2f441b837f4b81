"""What an API leaves open, and the invariants that hold instead. Operators name these in their declarations."""

import numpy as np

from strategies.model.case import Tensor
from strategies.model.dtypes import (
    CATEGORY,
    COMPLEX,
    FINFO,
    FLOAT8,
    INEXACT,
    INTEGERS,
    RANGE,
    Values,
    convert,
    within_range,
)
from strategies.model.operator import Operator
from strategies.model.parameter_types import Args
from strategies.model.placeholders import members
from strategies.model.results import Equivalence

SHORTEST_VECTOR = 0.1  # beside the square of this, a constant of 1e-11 is lost even in float64's tolerance
MODERATE = 100  # times as large as 1, or as small
ANY_VALUE = (-np.inf, np.inf)  # the range of a random result about which nothing is known


def seeded(_: Args) -> None:
    """As `random`, for a call that draws on the way to a result that is fixed. Its case then sets the seed."""


def operands_of(args: Args) -> list[Tensor]:
    given = (member for value in vars(args).values() for member in members(value))
    return [member for member in given if isinstance(member, Tensor) and member.role == "data"]


def converts_badly(op: Operator, args: Args) -> bool:
    """A value does not fit the dtype it is converted to, which C leaves undefined for NaN or 1e30 as an integer."""
    operands, parameters = operands_of(args), op.parameters
    wanted = parameters.converts and parameters.converts_input and getattr(args, parameters.dtype)
    if wanted and operands and overflows_in(operands[0], wanted):
        return True
    # A Python number or a 0-d tensor takes the other operand's dtype, by rules that a dtype finding is about.
    return any(
        not _survives(single, other.dtype)
        for single in operands
        for other in operands
        if single.rank == 0 and other.layout != "scalar" and other.dtype != single.dtype
    )


def _survives(single: Tensor, dtype: str) -> bool:
    if dtype not in INEXACT:
        return not (dtype in INTEGERS and single.dtype in INTEGERS) or bool(within_range(single.values, dtype))
    vanishes = single.values != 0 and convert(single.values, dtype) == 0
    return not (vanishes or overflows_in(single, dtype))


def overflows_in(tensor: Tensor, dtype: str) -> bool:
    if dtype == "bool" or tensor.dtype == "bool" or CATEGORY[dtype] == CATEGORY[tensor.dtype] == "integer":
        return False
    values = tensor.values.real
    # In 8 bits some libraries saturate, and others keep an infinity or make NaN of it.
    kept = np.isnan(values) if dtype in FLOAT8 else ~np.isfinite(values) & (dtype not in INTEGERS)
    return not (within_range(values, dtype) | kept).all()


def _magnitudes(args: Args) -> tuple[Values, str]:
    """The finite, non-zero magnitudes of all operands, and the dtype in which they accumulate."""
    operands = operands_of(args)
    numbers = np.concatenate([[], *(operand.values.astype(np.complex128).ravel() for operand in operands)])
    values = np.minimum(np.abs(numbers[np.isfinite(numbers)]), RANGE["float64"][1])
    dtype = getattr(args, "dtype", None) or next((operand.dtype for operand in operands), "int64")
    return values[values > 0], dtype


def sum_can_overflow(args: Args) -> bool:
    """Whether a partial sum overflows depends on the order of summation."""
    values, dtype = _magnitudes(args)
    return dtype in INEXACT and float(values.sum()) > RANGE[dtype][1]


def squares_can_overflow(args: Args) -> bool:
    values, dtype = _magnitudes(args)
    return dtype in INEXACT and float((4 * values**2).sum()) > RANGE[dtype][1]


def powers_leave_range(args: Args, power: float) -> bool:
    """Whether a power of some element, or the sum of them all, overflows or underflows."""
    values, dtype = _magnitudes(args)
    if dtype not in INEXACT or not values.size:
        return False
    return bool((4 * values**power).sum() > RANGE[dtype][1] or values.min() ** power < FINFO[dtype].smallest_normal)


def is_out_of_scale(args: Args, power: float = 2) -> bool:
    """In a formula of many steps, which one meets an infinity or leaves the dtype's range is the kernel's choice."""
    return is_not_finite(args) or powers_leave_range(args, power)


def is_immoderate(args: Args) -> bool:
    """For a formula of exponentials and logarithms, whose equivalent forms part at large and at tiny values."""
    sizes = np.abs(np.concatenate([[], *(operand.values.ravel() for operand in operands_of(args))]))
    return not ((sizes == 0) | ((sizes >= 1 / MODERATE) & (sizes <= MODERATE))).all()


def has_no_direction(args: Args) -> bool:
    """Each framework keeps a cosine's divisor from 0 with a small constant, and each puts it in another place."""
    vectors = (operand.values.astype(complex) for operand in operands_of(args)[:2])
    lengths = (np.linalg.norm(each, axis=getattr(args, "axis", -1)) for each in map(np.atleast_1d, vectors))
    return is_out_of_scale(args, power=4) or any((length < SHORTEST_VECTOR).any() for length in lengths)


def product_can_overflow(args: Args) -> bool:
    """Whether a partial product overflows or underflows depends on the order, and on the accumulator's width."""
    values, dtype = _magnitudes(args)
    if dtype not in INEXACT:
        return False
    logs = np.log(values)
    lowest = np.log(FINFO[dtype].smallest_normal)
    return bool(logs[logs > 0].sum() > np.log(RANGE[dtype][1]) or logs[logs < 0].sum() < lowest)


def has_repeats(values: Values, axis: int | None = None) -> bool:
    ordered = np.sort(np.atleast_1d(values), axis)
    lanes = ordered if axis is None else np.moveaxis(ordered, axis, 0)
    return bool((lanes[1:] == lanes[:-1]).any())


def has_nan(tensor: Tensor) -> bool:
    return tensor.dtype in INEXACT and bool(np.isnan(tensor.values).any())


def has_unsigned_nan(args: Args) -> bool:
    """Converting a NaN to bfloat16 gives it a sign bit in some libraries and not in others."""
    return any(operand.dtype == "bfloat16" and has_nan(operand) for operand in operands_of(args))


def is_not_finite(args: Args) -> bool:
    """For a formula whose equivalent forms differ in whether they subtract two infinities."""
    return not all(np.isfinite(operand.values).all() for operand in operands_of(args))


def is_complex(args: Args) -> bool:
    """Complex numbers have no order."""
    return any(operand.dtype in COMPLEX for operand in operands_of(args))


def any_index_among_ties(position: int, *, distinct: bool = False, skips_nan: bool = False) -> Equivalence:
    """Output `position` holds indices into `x`: one is right if it points at the same value as the reference's.

    With `distinct`, no index may stand twice in a lane. `stable=True` leaves no choice. With `skips_nan`, a lane
    of nothing but NaN has no right index.
    """

    def equivalent(args: Args, output: int, actual: Values, expected: Values) -> Values:
        wrong = np.zeros(actual.shape, bool)
        if output != position or getattr(args, "stable", False) or not actual.size:
            return wrong
        x, axis = args.x.values, getattr(args, "axis", getattr(args, "dim", None))
        if axis is None or x.ndim == 0:
            x, axis = x.ravel(), 0
        lanes = list(x.shape)
        lanes[axis] = -1
        picked, wanted = actual.reshape(lanes), expected.reshape(lanes)
        if distinct and has_repeats(picked, axis):
            return wrong
        got, want = (np.take_along_axis(x, index.clip(0, x.shape[axis] - 1), axis) for index in (picked, wanted))
        same = ((got == want) | ((got != got) & (want != want))) & (picked >= 0) & (picked < x.shape[axis])
        return np.asarray(same | (skips_nan & (want != want))).reshape(actual.shape)

    return equivalent
