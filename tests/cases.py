"""Short ways to write cases, and operators with a fault planted in their Paddle call."""

from copy import copy
from itertools import islice

import numpy as np
from msgspec.structs import replace

from strategies.catalogue import lookup
from strategies.catalogue.math.elementwise import one_tensor
from strategies.catalogue.math.sorting import lanes
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import fan_out
from strategies.model.case import Case, Tensor
from strategies.model.operator import Operator


def t(values, dtype="float32", layout="contiguous"):
    return Tensor.of(values, dtype).laid_out(layout)


def z(*shape, dtype="float32"):
    return t(np.zeros(shape), dtype)


def number(value, dtype="int64"):
    return t(value, dtype, "scalar")


def index(values):
    return replace(t(values, "int64"), role="index")


def case(op, *, form="function", grad=False, broken=None, **args):
    return Case(op, args, form, grad, broken)


def backward(call, **choices):
    return replace(call, grad=True, **choices)


def drawn(name, sketches=150):
    op = lookup(name)
    return [each for sketch, _ in islice(draw_sketches(op, 0), sketches) for _, each in fan_out(op, sketch)]


def respelled(op, **spellings):
    """The operator, or the one of that name, with other source for some libraries."""
    changed = copy(lookup(op) if isinstance(op, str) else op)
    changed.spellings = changed.spellings | spellings
    return changed


def planted(fault, when="True", name="planted", **traits):
    """A copy of x, except that Paddle's side gives `fault` where `when` holds. `v` has x's values."""
    source = (
        "import ctypes, os, sys, time\n"
        "v = (x.astype('float32') if x.dtype == paddle.bfloat16 else x).numpy().real\n"
        f"({fault}) if {when} else x.clone()"
    )
    return Operator(name, "test", one_tensor, torch="x.clone()", paddle=source, method=False, **traits)


SEGFAULT = "ctypes.string_at(0)"
NEGATIVE, FINITE = "(v < 0).any()", "x.isfinite().all()"

# For each kind: the operator, and the facts that the fault needs.
FAULTS = {
    "crash": (planted(SEGFAULT, "x.size == 0"), {"empty"}),
    "hang": (planted("any(iter(int, 1))", "np.isnan(v).any()"), {"nan"}),
    "rejects": (planted("x.reshape([7, 11, 13])[9]", "x.ndim == 0"), {"0-d"}),
    "shape": (planted("x.flatten()", "x.ndim > 2"), {"rank>=2", "rank>=3"}),
    "dtype": (planted("x.astype('int64')", "x.dtype == paddle.int16"), set()),
    "value": (planted("paddle.zeros(x.shape, x.dtype)", "not x.is_contiguous() and v.any()"), {"view"}),
    "gradient": (
        planted("x.detach() - (x - x.detach())", f"not x.stop_gradient and {NEGATIVE} and {FINITE}"),
        {"grad", "negative"},
    ),
    "mutation": (planted("[x.clone(), x.zero_()][0]", f"x.stop_gradient and {NEGATIVE}"), {"negative"}),
    "unstable": (planted("paddle.empty_like(x)", "x.size > 16"), {"several", "many"}),
}
HEALTHY = planted("None", "False")
LENIENT = Operator(
    "planted", "test", lanes, "x.flip({axis}).flip({axis})", "x.clone()", options={"axis": (-1,)}, method=False
)
