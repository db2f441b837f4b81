"""The values that an operand may hold. Each function moves values into its domain, and leaves those inside alone."""

from collections.abc import Callable

import numpy as np

from strategies.model.dtypes import Values
from strategies.model.parameter_types import Args
from strategies.model.parameters import Domain

SHARES = 16  # a distribution is made of sixteenths, which add up to exactly 1 in every float dtype
WORST_CONDITION = 100  # of a matrix that counts as positive definite


def when(condition: Callable[[Args], object], domain: Domain) -> Domain:
    return lambda values, args: domain(values, args) if condition(args) else values


def non_negative(values: Values, _: Args) -> Values:
    return np.where(values.real < 0, -values, values)


def positive(values: Values, args: Args) -> Values:
    return np.where(values.real > 0, values, np.where(values.real < 0, non_negative(values, args), 1))


def probability(values: Values, _: Args) -> Values:
    size = np.nan_to_num(np.abs(values.astype(complex)), nan=0.5)
    return np.asarray(np.where(size > 1, 1 / np.maximum(size, 1), size))


def negative(values: Values, args: Args) -> Values:
    return -positive(values, args)


def between_0_and_1(values: Values, args: Args) -> Values:
    """Without the ends."""
    shares = probability(values, args)
    return np.where((shares > 0) & (shares < 1), shares, 0.5)


def count(values: Values, _: Args) -> Values:
    return np.asarray(np.floor(np.abs(np.nan_to_num(values.real, posinf=1, neginf=1))))


def sign(values: Values, _: Args) -> Values:
    return np.where(values.real < 0, -1, 1)


def zero_or_one(values: Values, _: Args) -> Values:
    return np.where(values.real > 0, 1, 0)


def distribution(values: Values, args: Args) -> Values:
    """Probabilities that add up to 1 along the argument `axis`, or else the last one."""
    axis = getattr(args, "axis", -1)
    if not -values.ndim <= axis < values.ndim:
        return values
    weights = probability(values, args)
    totals = np.cumsum(np.where(weights.any(axis, keepdims=True), weights, 1), axis)
    return np.asarray(np.diff(np.round(totals / totals.take([-1], axis) * SHARES) / SHARES, axis=axis, prepend=0))


def hermitian(values: Values, _: Args) -> Values:
    if not _is_square(values):
        return values
    below = np.tril(values, -1)
    return np.where(np.eye(values.shape[-1], dtype=bool), values.real, below + below.conj().mT)


def hermitian_part(values: Values, _: Args) -> Values:
    """For a gradient: on a Hermitian matrix, an element and its mirror image can only change together."""
    return (values + values.conj().mT) / 2 if _is_square(values) else values


def positive_definite(values: Values, args: Args) -> Values:
    values = hermitian(values, args)
    if not _is_square(values) or not np.isfinite(wide := values.astype(complex)).all():
        return values
    spectrum = np.linalg.eigvalsh(wide / max(np.abs(wide).max(), 1e-300))
    if (spectrum[..., 0] * WORST_CONDITION > spectrum[..., -1]).all():
        return values
    return np.where(np.eye(values.shape[-1], dtype=bool), 2 * np.abs(wide).sum(-1).max() + 1, values)


def _is_square(values: Values) -> bool:
    return values.ndim > 1 and values.shape[-1] == values.shape[-2]
