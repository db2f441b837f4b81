"""Two bugs of one kind to plant in each of 30 of Paddle's operators: a common one and a rare one.

A common bug shows in roughly 6 to 40% of an operator's cases, and a rare one in 0.5 to 3%. `install` wraps the
function and the method, so the in-place form goes round a bug, and `out=` round one that only changes the result.
"""

import math
import operator
import os
from collections.abc import Callable, Collection
from functools import update_wrapper
from typing import Any, NamedTuple

from benchmarks.faults.regressions import (
    COMPLEX,
    EMPTY,
    FLOAT,
    INFINITY,
    INTEGER,
    INVALID,
    NAN,
    RANK_0,
    VIEW,
    Condition,
    F,
    Fault,
    both,
    dtype_is,
    given,
    holding,
    on,
    segfault,
    then,
    with_option,
)


class Bug(NamedTuple):
    when: Condition
    fault: Fault


class BugPair(NamedTuple):
    op: str
    kind: str
    common: Bug
    rare: Bug

    @property
    def has_one_symptom(self) -> bool:
        return self.common.fault is self.rare.fault


def alike(op: str, kind: str, fault: Fault, common: Condition, rare: Condition) -> BugPair:
    return BugPair(op, kind, Bug(common, fault), Bug(rare, fault))


def unlike(op: str, kind: str, common: tuple[Condition, Fault], rare: tuple[Condition, Fault]) -> BugPair:
    return BugPair(op, kind, Bug(*common), Bug(*rare))


def rank_from(least: int) -> Condition:
    return on(lambda x: x.ndim >= least)


def negative(option: str) -> Condition:
    return given(option, lambda value: isinstance(value, int | float) and value < 0)


def above(option: str, limit: int) -> Condition:
    return given(option, lambda value: value > limit)


def cast_to(dtype: str) -> Fault:
    return then(lambda out: out.astype(dtype))


def gradient_times(factor: float) -> Fault:
    """By a hook, since arithmetic on the result would also spoil its infinities."""

    def hooked(out: Any) -> Any:
        if not out.stop_gradient:
            out.register_hook(lambda gradient: gradient * factor)
        return out.clone()

    return then(hooked)


def raising(error: type[Exception], text: str) -> Fault:
    def refuse(*_: Any, **__: Any) -> None:
        raise error(text)

    return refuse


def abort(*_: Any, **__: Any) -> None:
    os.abort()


def unchanged(_real: Callable[..., Any], x: Any, *_: Any, **__: Any) -> Any:
    return x.clone()


def exclusive_sum(real: Callable[..., Any], x: Any, *args: Any, **options: Any) -> Any:
    out = real(x, *args, **options)
    return out - x.detach().astype(out.dtype).reshape(out.shape)


FLOAT16, FLOAT32, FLOAT64 = dtype_is("float16"), dtype_is("float32"), dtype_is("float64")
INT16, INT32, INT64 = dtype_is("int16"), dtype_is("int32"), dtype_is("int64")
LARGE, ZERO = on(lambda x: math.prod(x.shape) > 256), holding(lambda x: x == 0)
SEVERAL_AXES = given("axis", lambda axis: isinstance(axis, list | tuple))

ALL_NAN, ONE_MORE = then(lambda out: out + math.nan), then(lambda out: out + 1)
ZERO_GRADIENT, NAN_GRADIENT, STEEPER = gradient_times(0), gradient_times(math.nan), gradient_times(1.25)
BAD_DIMS = raising(ValueError, "(InvalidArgument) The dims of Input(X) do not match.")
NO_MEMORY = raising(RuntimeError, "(PreconditionNotMet) Tensor holds no memory. Call Tensor::mutable_data firstly.")
OUT_OF_RANGE = raising(IndexError, "(OutOfRange) The axis is out of range.")
DEFAULT_SLOPE = with_option("negative_slope", lambda _: 0.01)
NEXT_DIAGONAL = with_option("diagonal", lambda offset: offset + 1, 0)
NO_KEEPDIM, ASCENDING = with_option("keepdim", lambda _: False), with_option("descending", lambda _: False)

PAIRS = [
    alike("erf", "value", ALL_NAN, FLOAT64, INFINITY),
    alike("cumsum", "value", exclusive_sum, negative("axis"), rank_from(6)),
    alike(F + "leaky_relu", "value", DEFAULT_SLOPE, above("negative_slope", 1), both(FLOAT64, VIEW)),
    alike("tril", "value", NEXT_DIAGONAL, negative("diagonal"), both(COMPLEX, rank_from(4))),
    alike("atan", "gradient", ZERO_GRADIENT, rank_from(2), RANK_0),
    alike(F + "softplus", "gradient", ZERO_GRADIENT, negative("beta"), both(FLOAT64, VIEW)),
    alike(F + "mish", "gradient", NAN_GRADIENT, FLOAT64, LARGE),
    alike(F + "gelu", "gradient", STEEPER, given("approximate"), rank_from(6)),
    alike("moveaxis", "rejects", INVALID, EMPTY, both(INT16, rank_from(4))),
    alike("diag_embed", "rejects", INVALID, negative("offset"), both(INT32, VIEW)),
    alike("outer", "rejects", BAD_DIMS, COMPLEX, both(INT64, RANK_0)),
    alike(F + "pixel_shuffle", "rejects", NO_MEMORY, EMPTY, both(both(FLOAT64, VIEW), LARGE)),
    alike("count_nonzero", "shape", NO_KEEPDIM, negative("axis"), dtype_is("bool")),
    alike("isnan", "dtype", cast_to("uint8"), EMPTY, both(FLOAT16, RANK_0)),
    alike("tile", "crash", segfault, EMPTY, both(FLOAT, rank_from(6))),
    # A common bug that needs only a dtype has a trigger wide enough to swallow the rare one.
    unlike("floor", "value", (FLOAT64, ONE_MORE), (NAN, then(lambda out: out.nan_to_num(0, math.inf, -math.inf)))),
    unlike(F + "tanhshrink", "value", (FLOAT32, ONE_MORE), (both(LARGE, VIEW), ALL_NAN)),
    unlike("argsort", "value", (given("descending"), ASCENDING), (both(FLOAT16, rank_from(4)), ONE_MORE)),
    unlike("roll", "value", (both(FLOAT, SEVERAL_AXES), ONE_MORE), (both(INT64, VIEW), then(operator.neg))),
    unlike(
        F + "mse_loss",
        "value",
        (given("reduction", lambda how: how == "sum"), with_option("reduction", lambda _: "mean")),
        (both(FLOAT64, RANK_0), ONE_MORE),
    ),
    unlike(F + "elu", "gradient", (FLOAT32, ZERO_GRADIENT), (both(ZERO, above("alpha", 1)), NAN_GRADIENT)),
    unlike("kron", "gradient", (rank_from(2), STEEPER), (dtype_is("complex128"), gradient_times(-1))),
    unlike("expm1", "gradient", (FLOAT, STEEPER), (both(COMPLEX, rank_from(4)), ZERO_GRADIENT)),
    unlike("linalg.det", "rejects", (FLOAT64, INVALID), (both(VIEW, rank_from(4)), BAD_DIMS)),
    unlike("rot90", "rejects", (FLOAT32, BAD_DIMS), (both(EMPTY, negative("k")), NO_MEMORY)),
    unlike("amin", "rejects", (SEVERAL_AXES, INVALID), (both(INT64, RANK_0), OUT_OF_RANGE)),
    unlike("diagonal", "dtype", (INTEGER, cast_to("float64")), (both(EMPTY, rank_from(6)), cast_to("float32"))),
    unlike(
        "squeeze",
        "shape",
        (rank_from(3), unchanged),
        (both(FLOAT64, RANK_0), then(lambda out: out.reshape([1]))),
    ),
    unlike("triu", "crash", (COMPLEX, segfault), (both(VIEW, above("diagonal", 2)), abort)),
    unlike("all", "crash", (FLOAT64, segfault), (both(rank_from(6), given("keepdim")), abort)),
]


def install(rarities: Collection[str]) -> None:
    """Plants the "common" bugs, the "rare" ones or both.

    Where a call meets both conditions the rare bug shows, so that it also lies inside the common one's trigger.
    """
    import paddle

    for pair in PAIRS:
        path, _, name = pair.op.rpartition(".")
        bugs = [getattr(pair, rarity) for rarity in ("rare", "common") if rarity in rarities]
        for owner in [operator.attrgetter(path)(paddle)] if path else [paddle, paddle.Tensor]:
            setattr(owner, name, _with_bugs(getattr(owner, name), bugs))


def _with_bugs(real: Callable[..., Any], bugs: list[Bug]) -> Callable[..., Any]:
    def call(*args: Any, **options: Any) -> Any:
        right = real(*args, **options)  # first, so that what Paddle refuses is still refused in its own words
        bug = next((bug for bug in bugs if bug.when(*args, **options)), None)
        return bug.fault(real, *args, **options) if bug else right

    return update_wrapper(call, real)
