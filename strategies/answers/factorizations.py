"""When rounding decides the result of a matrix function, and the invariants that each factorization obeys."""

from collections.abc import Callable, Sequence

import numpy as np

from strategies.answers.unspecified import is_out_of_scale
from strategies.model.case import Tensor
from strategies.model.dtypes import EPSILON, Values
from strategies.model.parameter_types import Args

# A backward stable factorization reproduces its input to a small multiple of the side times epsilon.
BACKWARD_ERROR = 50


def singular_values(values: Values) -> Values:
    return np.linalg.svd(values.astype(complex), compute_uv=False)


def epsilon(tensor: Tensor) -> float:
    return EPSILON.get(tensor.dtype, EPSILON["float32"])


def straddles(tensor: Tensor, cutoff: float, values: Values | None = None) -> bool:
    """Whether rounding can decide on which side of `cutoff`, relative to the largest, a singular value falls."""
    if not tensor.size:
        return False
    spectrum = singular_values(tensor.values if values is None else values)
    largest = spectrum[..., :1]
    return bool(
        ((np.abs(spectrum - cutoff * largest) <= epsilon(tensor) ** 0.5 * largest) & (cutoff == 0 or largest > 0)).any()
    )


def ill_conditioned(name: str = "x", part: Callable[[Values, Args], Values] = lambda x, _: x) -> Callable[[Args], bool]:
    """The inverse of `part` of the operand has lost half of its digits, or does not exist."""

    def unspecified(args: Args) -> bool:
        tensor = getattr(args, name)
        return is_out_of_scale(args) or straddles(tensor, 0, part(tensor.values, args))

    return unspecified


def reproduces(product: Values, tensor: Tensor, wanted: Values | None = None) -> bool:
    wanted = tensor.values if wanted is None else wanted
    largest = np.abs(wanted).max((-2, -1), keepdims=True, initial=0)
    allowed = BACKWARD_ERROR * max(tensor.shape[-2:]) * epsilon(tensor) * largest
    return bool((np.abs(product - wanted) <= allowed).all())


def is_orthonormal(columns: Values, tensor: Tensor) -> bool:
    return reproduces(columns.conj().mT @ columns, tensor, np.eye(columns.shape[-1]))


def is_svd(args: Args, outputs: Sequence[Values]) -> bool:
    u, s, vh = outputs
    rank = s.shape[-1]
    ordered = bool((s >= 0).all() and (np.diff(s) <= 0).all())
    product = (u[..., :rank] * s[..., None, :]) @ vh[..., :rank, :]
    return ordered and is_orthonormal(u, args.x) and is_orthonormal(vh.mT, args.x) and reproduces(product, args.x)


def is_qr(args: Args, outputs: Sequence[Values]) -> bool:
    r, x = outputs[-1], args.x.values.astype(complex)
    if np.tril(r, -1).any():
        return False
    if len(outputs) == 1:
        return reproduces(r.conj().mT @ r, args.x, x.conj().mT @ x)
    return is_orthonormal(outputs[0], args.x) and reproduces(outputs[0] @ r, args.x)


def is_lu(args: Args, outputs: Sequence[Values]) -> bool:
    """Between two pivots of nearly one size, rounding decides."""
    lu, pivots = outputs[:2]
    rows, rank = lu.shape[-2], pivots.shape[-1]
    if not ((pivots >= 1) & (pivots <= rows)).all():
        return False
    product = (np.tril(lu[..., :rank], -1) + np.eye(rows, rank)) @ np.triu(lu[..., :rank, :])
    for *place, row in reversed(list(np.ndindex(pivots.shape))):
        swap = [row, pivots[*place, row] - 1]
        product[*place, swap] = product[*place, swap[::-1]]
    return reproduces(product, args.x)


def is_eigh(args: Args, outputs: Sequence[Values]) -> bool:
    w, v = outputs
    lower = np.tril(args.x.values if args.UPLO == "L" else args.x.values.conj().mT)
    full = np.where(np.eye(w.shape[-1], dtype=bool), lower.real, lower + lower.conj().mT)
    product = (v * w[..., None, :]) @ v.conj().mT
    return bool((np.diff(w) >= 0).all()) and is_orthonormal(v, args.x) and reproduces(product, args.x, full)


def is_eig(args: Args, outputs: Sequence[Values]) -> bool:
    """The eigenvalues, in any order, have the matrix's power sums. An eigenvector has any phase, and length 1."""
    x = args.x.values.astype(complex)
    scale = np.maximum(np.abs(x).sum(-1).max(-1), 1e-300)[..., None]
    allowed = BACKWARD_ERROR * x.shape[-1] * epsilon(args.x)
    for power in range(1, x.shape[-1] + 1):
        trace = np.linalg.trace(np.linalg.matrix_power(x / scale[..., None], power))
        if not (np.abs(((outputs[0] / scale) ** power).sum(-1) - trace) <= power * allowed).all():
            return False
    if len(outputs) == 1:
        return True
    w, v = outputs
    unit = (np.abs(np.linalg.norm(v, axis=-2) - 1) <= allowed).all()
    return bool(unit) and reproduces(x + x @ v - v * w[..., None, :], args.x)
