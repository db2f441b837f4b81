"""Regressions to plant in Paddle's Python layer, one to an operator.

The hidden ones lie inside the trigger of a bug that Paddle 3.3.1 already has. `install` runs in the head's
interpreter, and wraps the operator's function. A fault gets the real function and the call's arguments.
"""

import ctypes
import operator
from collections.abc import Callable, Mapping
from functools import update_wrapper
from typing import Any, NamedTuple

import numpy as np

Condition = Callable[..., Any]
Fault = Callable[..., Any]


class Regression(NamedTuple):
    op: str
    about: str
    when: Condition
    fault: Fault


def on(holds: Callable[[Any], Any]) -> Condition:
    """A condition on the first argument alone."""
    return lambda x, *_, **__: hasattr(x, "numpy") and holds(x)


def dtype_is(*names: str) -> Condition:
    return on(lambda x: str(x.dtype).removeprefix("paddle.") in names)


def holding(test: Callable[[Any], Any]) -> Condition:
    return lambda x, *_, **__: FLOAT(x) and np.any(test(x.numpy()))


def given(name: str, test: Callable[[Any], Any] = bool) -> Condition:
    return lambda *_, **options: name in options and test(options[name])


def both(one: Condition, other: Condition) -> Condition:
    return lambda *args, **options: one(*args, **options) and other(*args, **options)


FLOAT, INTEGER = dtype_is("float32", "float64"), dtype_is("int32", "int64")
COMPLEX = dtype_is("complex64", "complex128")
EMPTY, RANK_0 = on(lambda x: 0 in x.shape), on(lambda x: not x.shape)
NAN, INFINITY = holding(np.isnan), holding(np.isinf)


def then(change: Callable[[Any], Any]) -> Fault:
    return lambda real, *args, **options: change(real(*args, **options))


def with_option(name: str, change: Callable[[Any], Any], default: Any = None) -> Fault:
    return lambda real, *args, **options: real(*args, **{**options, name: change(options.get(name, default))})


def through(dtype: str) -> Fault:
    return lambda real, x, *args, **options: real(x.astype(dtype), *args, **options).astype(x.dtype)


def refusing(error: str) -> Fault:
    def refuse(*_: Any, **__: Any) -> None:
        raise RuntimeError(error)

    return refuse


def segfault(*_: Any, **__: Any) -> None:
    ctypes.string_at(0)


NO_KERNEL = refusing(
    "(NotFound) The kernel with key (CPU, Undefined(AnyLayout), float64) of kernel `k` is not registered."
)
INVALID = refusing("(InvalidArgument) The input is not valid.")
STEEPER = then(lambda out: out.detach() + (out - out.detach()) * 1.25)
F = "nn.functional."

OPEN = [
    Regression("sin", "computes float64 in float32", dtype_is("float64"), through("float32")),
    Regression(
        "tanh",
        "is off by 0.1% on views",
        both(FLOAT, on(lambda x: not x.is_contiguous())),
        then(lambda out: out * 1.001),
    ),
    Regression(
        "cumsum", "ignores a negative axis", given("axis", lambda axis: axis == -1), with_option("axis", lambda _: 0)
    ),
    Regression("amax", "ignores keepdim", given("keepdim"), with_option("keepdim", lambda _: False)),
    Regression("floor", "turns NaN into 0", NAN, then(lambda out: out.nan_to_num(0, np.inf, -np.inf))),
    Regression("roll", "is wrong from rank 4", on(lambda x: x.ndim > 3), then(lambda out: out.flip(0))),
    Regression(
        F + "leaky_relu", "ignores its slope", given("negative_slope"), with_option("negative_slope", lambda _: 0.01)
    ),
    Regression("tril", "is one diagonal off", given("diagonal"), with_option("diagonal", lambda offset: offset + 1)),
    Regression("abs", "widens int32", dtype_is("int32"), then(lambda out: out.astype("int64"))),
    Regression("count_nonzero", "gives int32", FLOAT, then(lambda out: out.astype("int32"))),
    Regression("sqrt", "has a steeper gradient", holding(lambda x: x > 0), STEEPER),
    Regression(F + "softplus", "has no gradient", FLOAT, then(lambda out: out.detach())),
    Regression("linalg.det", "has a steeper gradient in float64", dtype_is("float64"), STEEPER),
    Regression("erf", "loses its float64 kernel", dtype_is("float64"), NO_KERNEL),
    Regression("kron", "loses its complex kernels", COMPLEX, NO_KERNEL),
    Regression("sort", "refuses empty input", EMPTY, INVALID),
    Regression("transpose", "refuses rank 5", on(lambda x: x.ndim == 5), INVALID),
    Regression("neg", "crashes on 0-d input", RANK_0, segfault),
    Regression("tile", "crashes on empty input", EMPTY, segfault),
    Regression(F + "elu", "crashes on an infinity", INFINITY, segfault),
]
HIDDEN = [
    Regression(F + "hardshrink", "halves its threshold", FLOAT, with_option("threshold", lambda limit: limit / 2, 0.5)),
    Regression("logsumexp", "gives 0 beside an infinity", INFINITY, then(lambda out: out * 0)),
    Regression(F + "relu", "halves its result beside NaN", NAN, then(lambda out: out / 2)),
    Regression(
        F + "log_softmax", "is off by 1% on large values", holding(lambda x: abs(x) > 16), then(lambda out: out * 1.01)
    ),
    Regression("argmax", "is one off beside NaN", NAN, then(lambda out: out + 1)),
    Regression(
        "fmax",
        "is one off on large integers",
        both(INTEGER, on(lambda x: np.any(abs(x.numpy()) > 16))),
        then(lambda out: out - 1),
    ),
    Regression("nanmedian", "doubles integers", INTEGER, then(lambda out: out if isinstance(out, tuple) else out * 2)),
    Regression(F + "softshrink", "negates beside an infinity", INFINITY, then(operator.neg)),
    Regression("cumprod", "narrows int64", dtype_is("int64"), then(lambda out: out.astype("int32"))),
    Regression(
        "sum", "ignores dtype on int8", both(dtype_is("int8"), given("dtype")), with_option("dtype", lambda _: None)
    ),
    Regression("deg2rad", "gives float64 for int32", dtype_is("int32"), then(lambda out: out.astype("float64"))),
    Regression("acosh", "has a steeper complex gradient", COMPLEX, STEEPER),
    Regression(F + "group_norm", "has a steeper gradient", FLOAT, STEEPER),
    Regression(F + "celu", "has a steeper gradient on large values", holding(lambda x: abs(x) > 16), STEEPER),
    Regression("masked_fill", "has a steeper gradient", FLOAT, STEEPER),
    Regression("flip", "refuses all 0-d input", RANK_0, INVALID),
    Regression("isclose", "loses its float64 kernel", dtype_is("float64"), NO_KERNEL),
    Regression("mode", "refuses all 0-d input", RANK_0, INVALID),
    Regression("prod", "crashes on any dtype argument", given("dtype"), segfault),
    Regression(
        "remainder", "crashes on a 0 in y", lambda x, y, **_: hasattr(y, "numpy") and not np.all(y.numpy()), segfault
    ),
]
# The second set was written after campaigns and diffs were tuned on the first. Tune on neither it nor its operators.
LARGE, NEGATIVE = holding(lambda x: abs(x) > 16), holding(lambda x: x < 0)
VIEW = on(lambda x: not x.is_contiguous())
SECOND_OPEN = [
    Regression("log1p", "computes float64 in float32", dtype_is("float64"), through("float32")),
    Regression("ceil", "is one off on negative values", NEGATIVE, then(lambda out: out - 1)),
    Regression("amin", "ignores keepdim", given("keepdim"), with_option("keepdim", lambda _: False)),
    Regression("triu", "ignores a negative diagonal", given("diagonal"), with_option("diagonal", lambda k: max(k, 0))),
    Regression("argsort", "ignores descending", given("descending"), with_option("descending", lambda _: False)),
    Regression("square", "is off by 0.1% on views", both(FLOAT, VIEW), then(lambda out: out * 1.001)),
    Regression(F + "gelu", "ignores approximate", given("approximate"), with_option("approximate", lambda _: False)),
    Regression(F + "softmax", "is wrong from rank 4", both(FLOAT, on(lambda x: x.ndim > 3)), then(lambda out: out / 2)),
    Regression("sign", "widens int8", dtype_is("int8"), then(lambda out: out.astype("int32"))),
    Regression("isnan", "gives uint8 on empty input", EMPTY, then(lambda out: out.astype("uint8"))),
    Regression("atan", "has a steeper gradient", NEGATIVE, STEEPER),
    Regression(F + "mish", "has no gradient in float64", dtype_is("float64"), then(lambda out: out.detach())),
    Regression("linalg.inv", "has a steeper complex gradient", COMPLEX, STEEPER),
    Regression("lgamma", "loses its float64 kernel", dtype_is("float64"), NO_KERNEL),
    Regression("outer", "loses its integer kernels", INTEGER, NO_KERNEL),
    Regression("squeeze", "refuses empty input", EMPTY, INVALID),
    Regression("moveaxis", "refuses views", VIEW, INVALID),
    Regression("reciprocal", "crashes on 0-d input", RANK_0, segfault),
    Regression("rot90", "crashes on empty input", EMPTY, segfault),
    Regression(F + "selu", "crashes on NaN", NAN, segfault),
]
SECOND_HIDDEN = [
    Regression("argmin", "is one off beside NaN", NAN, then(lambda out: out + 1)),
    Regression("hypot", "is off by 1% on large values", LARGE, then(lambda out: out * 1.01)),
    Regression("fmin", "is one off on integers", INTEGER, then(lambda out: out + 1)),
    Regression("sgn", "negates beside NaN", NAN, then(operator.neg)),
    Regression("sinc", "doubles beside an infinity", INFINITY, then(lambda out: out * 2)),
    Regression("trunc", "is one off in int64", dtype_is("int64"), then(lambda out: out + 1)),
    Regression("logcumsumexp", "adds 1 beside an infinity", INFINITY, then(lambda out: out + 1)),
    Regression(F + "maxout", "halves its result beside NaN", NAN, then(lambda out: out / 2)),
    Regression("rad2deg", "gives float64 for int16", dtype_is("int16"), then(lambda out: out.astype("float64"))),
    Regression("trace", "narrows int64", dtype_is("int64"), then(lambda out: out.astype("int32"))),
    Regression("lerp", "has a steeper gradient", FLOAT, STEEPER),
    Regression(F + "silu", "has a steeper gradient on large values", LARGE, STEEPER),
    Regression(F + "softsign", "has a steeper complex gradient", COMPLEX, STEEPER),
    Regression(F + "gaussian_nll_loss", "has a steeper gradient", FLOAT, STEEPER),
    Regression("dist", "has a steeper gradient with p", both(FLOAT, given("p")), STEEPER),
    Regression("linalg.svdvals", "has a steeper gradient on batches", both(FLOAT, on(lambda x: x.ndim > 2)), STEEPER),
    Regression("flatten", "refuses all 0-d input", RANK_0, INVALID),
    Regression("allclose", "loses its float64 kernel", dtype_is("float64"), NO_KERNEL),
    Regression("repeat_interleave", "refuses all empty input", EMPTY, INVALID),
    Regression("kthvalue", "crashes on 0-d input", RANK_0, segfault),
]
SETS = {
    "first": {"in the open": OPEN, "inside a known bug's trigger": HIDDEN},
    "second": {"in the open": SECOND_OPEN, "inside a known bug's trigger": SECOND_HIDDEN},
}


def install(name: str, spared: Mapping[str, Mapping[str, Any]] = {}) -> None:
    """`spared` has, by operator, the rank, the shape or the values of a first argument that gets the right result."""
    import paddle

    for regression in (each for group in SETS[name].values() for each in group):
        path, _, function = regression.op.rpartition(".")
        owner = operator.attrgetter(path)(paddle) if path else paddle
        setattr(owner, function, _regressed(regression, getattr(owner, function), spared.get(regression.op)))


def _regressed(regression: Regression, real: Any, spared: Mapping[str, Any] | None) -> Any:
    def call(*args: Any, **options: Any) -> Any:
        is_wrong = regression.when(*args, **options) and not (spared and _is_like(args[0], spared))
        return regression.fault(real, *args, **options) if is_wrong else real(*args, **options)

    return update_wrapper(call, real)


def _is_like(given: Any, traits: Mapping[str, Any]) -> bool:
    x = given[0] if isinstance(given, list) else given
    values = [str(x.dtype).removeprefix("paddle."), list(x.shape), x.numpy().tobytes().hex()]
    own = {"rank": x.ndim, "shape": list(x.shape), "values": values}
    return all(own[name] == value for name, value in traits.items())
