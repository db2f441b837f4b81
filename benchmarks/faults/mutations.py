"""Subtle faults to plant in PyTorch, one to an operator, each with the trigger that its finding should have.

`install` runs in the subject's interpreter. A fault gets the real function and the call's arguments.
"""

import ctypes
import operator
from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any, NamedTuple

Condition = Callable[..., Any]
Fault = Callable[..., Any]


class Mutation(NamedTuple):
    op: str
    about: str
    when: Condition
    fault: Fault
    kind: str
    needs: tuple[str, ...] = ()  # patterns, each of which one need must match
    implied: str = ""  # a pattern for needs that follow from those, or from the fault's own limits


def always(x: Any, *_: Any, **__: Any) -> bool:
    return True


def given(holds: Callable[[Any], Any]) -> Condition:
    """A condition on the first argument alone."""
    return lambda x, *_, **__: holds(x)


def along(is_chosen: Callable[[int, int], bool]) -> Condition:
    return lambda x, dim, *_, **__: x.ndim and -x.ndim <= dim < x.ndim and is_chosen(dim % x.ndim, x.ndim)


def holding(test: Callable[[Any], Any]) -> Condition:
    return given(lambda x: x.is_floating_point() and test(x.detach()).any())


EMPTY = given(lambda x: not x.numel())
TRANSPOSED = given(lambda x: not x.is_contiguous() and x.permute(*reversed(range(x.ndim))).is_contiguous())
PAST_256 = given(lambda x: x.numel() > 256)
LAST_AXIS, FIRST_AXIS = along(lambda dim, rank: dim == rank - 1), along(lambda dim, _: dim == 0)
FLOAT32, FLOAT64 = (given(lambda x, name=name: str(x.dtype) == name) for name in ("torch.float32", "torch.float64"))


def one_element_off(real: Any, *args: Any, **options: Any) -> Any:
    out = real(*args, **options)
    if not (out.is_floating_point() and out.numel()):
        return out
    nudge = out.new_zeros(out.numel())
    nudge[-1] = 1e-3
    return out + nudge.reshape(out.shape)


def gradient_off(real: Any, *args: Any, **options: Any) -> Any:
    out = real(*args, **options).clone()
    if out.requires_grad:
        out.register_hook(lambda gradient: gradient if gradient is None else gradient * 1.001)
    return out


def in_half_precision(real: Any, x: Any, *args: Any, **options: Any) -> Any:
    right = real(x, *args, **options)
    return real(x.half(), *args, **options).to(right.dtype) if right.dtype == x.dtype else right


def with_an_extra_axis(real: Any, *args: Any, **options: Any) -> Any:
    return real(*args, **options)[None]


def refusing(*_: Any, **__: Any) -> Any:
    raise RuntimeError("the input has no elements")


def crashing(*_: Any, **__: Any) -> Any:
    return ctypes.string_at(0)


def nan_as_zero(real: Any, x: Any, *args: Any, **options: Any) -> Any:
    return real(x.where(x == x, 0), *args, **options)


def scribbling(real: Any, x: Any, *args: Any, **options: Any) -> Any:
    out = real(x, *args, **options)
    if not x.requires_grad and x.is_contiguous():
        x.abs_()
    return out


off = partial(Mutation, fault=one_element_off, kind="value")
F, SEVERAL = "nn.functional.", "several elements|elements or more|axis of length 2"
DIGITS = r"a fraction in|float32 rounds|\|x\| above"
HAS_AN_AXIS = "not 0-d"  # `along` spares a 0-d tensor
MUTATIONS = [
    *(off(op, "one element off by 1e-3", always) for op in ("sin", "atan", "erf", "mean", f"{F}softsign")),
    *(
        off(op, "only on the last axis", LAST_AXIS, needs=("the last axis",), implied=HAS_AN_AXIS)
        for op in ("cumsum", "logcumsumexp", f"{F}softmax", f"{F}log_softmax")
    ),
    off("cumprod", "only on the first axis", FIRST_AXIS, needs=("the first axis",), implied=HAS_AN_AXIS),
    *(Mutation(op, "only when empty", EMPTY, with_an_extra_axis, "shape", ("empty x",)) for op in ("exp", "roll")),
    Mutation("floor", "refuses when empty", EMPTY, refusing, "rejects", ("empty x",)),
    Mutation("sqrt", "crashes when empty", EMPTY, crashing, "crash", ("empty x",)),
    *(
        off(op, "only when transposed", TRANSPOSED, needs=("^transposed x$",), implied=SEVERAL)
        for op in ("cos", "tanh", "clone", f"{F}relu6")
    ),
    *(
        off(op, "only past 256 elements", PAST_256, needs=("257 (elements )?or more",))
        for op in ("asinh", "frac", "log1p", f"{F}sigmoid")
    ),
    *(
        Mutation(op, "only in the gradient", always, gradient_off, "gradient")
        for op in ("log", "reciprocal", "rad2deg", f"{F}silu")
    ),
    *(
        Mutation(op, "an accumulator in float16", FLOAT32, in_half_precision, "value", ("float32", DIGITS), "several")
        for op in ("sum", "nanmean", "cumulative_trapezoid")
    ),
    Mutation("trapezoid", "only in the gradient", always, gradient_off, "gradient", (SEVERAL,)),
    off("expm1", "only in float64", FLOAT64, needs=("^float64$",)),
    off("sinh", "only on 0-d input", given(lambda x: x.ndim == 0), needs=("0-d x",)),
    off("cosh", "only from rank 4 on", given(lambda x: x.ndim >= 4), needs=("rank 4 or more",)),
    off("deg2rad", "only with a negative value", holding(lambda x: x < 0), needs=("a negative value in x",)),
    off("i0", "only with a zero", holding(lambda x: x == 0), needs=("a 0 in x",)),
    off(
        "atan2", "only when broadcasting", lambda x, y: x.shape != y.shape, needs=("differ|lower rank",), implied="0-d"
    ),
    Mutation("ceil", "NaN becomes 0", holding(lambda x: x != x), nan_as_zero, "value", ("^NaN in x$",)),
    Mutation("trunc", "changes its input", holding(lambda x: x < 0), scribbling, "mutation", ("a negative value",)),
]


def install() -> None:
    import torch

    def mutated(mutation: Mutation, real: Any, *args: Any, **options: Any) -> Any:
        if mutation.when(*args, **options):
            return mutation.fault(real, *args, **options)
        return real(*args, **options)

    for mutation in MUTATIONS:
        path, _, name = mutation.op.rpartition(".")
        owner = operator.attrgetter(path)(torch) if path else torch
        real = getattr(owner, name)
        setattr(owner, name, update_wrapper(partial(mutated, mutation, real), real))
