"""Keeps a line's own words in its case, so that Paddle runs that name, with those arguments, in that order."""

import keyword
import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from strategies.errors import InputError
from strategies.model.call_forms import WRITING_FORMS
from strategies.model.case import Case, Tensor, Written
from strategies.model.operator import Operator
from strategies.model.parameter_types import Args
from strategies.model.source import Source, as_source, source
from strategies.traced.binding import OLD_NAMES
from strategies.traced.call import Traced
from strategies.traced.integer_tensors import MOST_MEMBERS
from strategies.traced.kernels.public_calls import is_a_known_kernel
from strategies.traced.syntax import Call, Input, parse_call
from strategies.traced.tensors import TensorSpec
from strategies.traced.writing import write_call

# These say in opfuzz's words how a call is made, so the catalogue's source is what such a line means.
OWN_KEYWORDS = ("given", "given_as")
OWN_NOTATION = ("Tensor.T", "Tensor.mT", "from_numpy", "from_dlpack")


class Around(NamedTuple):
    """How the result of a written call comes to be what the mapping gives."""

    template: str | Source = "{call}"
    stand_ins: Mapping[str, str] = {}  # by tensor: a copy of one that the call overwrites by design


def _on_a_copy(name: str, option: str) -> Callable[[Args], Around]:
    return lambda args: Around(stand_ins={name: f"{name}.clone()"} if getattr(args, option) else {})


# For the operators whose source in Paddle has no place for the usual call.
_AROUND: dict[str, Around | Callable[[Args], Around]] = {
    **dict.fromkeys(("einsum", "meshgrid", "to_tensor", "as_tensor", "asarray"), Around()),
    **dict.fromkeys(("Tensor.to", "Tensor.__getitem__"), Around()),
    **dict.fromkeys(
        (f"Tensor.{name}" for name in ("item", "__bool__", "__int__", "__float__", "__complex__", "__len__")),
        Around("paddle.to_tensor(np.array({call}))"),
    ),
    **dict.fromkeys((f"nn.functional.{name}" for name in ("dropout", "dropout1d", "silu")), _on_a_copy("x", "inplace")),
    "nn.functional.embedding": _on_a_copy("weight", "max_norm"),
    "increment": Around(stand_ins={"x": "x.clone()"}),
    "Tensor.__setitem__": Around(source("result = x.clone()", "{call}", "result"), {"x": "result"}),
    "nn.functional.batch_norm": Around(
        source("mean, variance = running_mean.clone(), running_var.clone()", "{call}, mean, variance"),
        {"running_mean": "mean", "running_var": "variance"},
    ),
}


def around(op: Operator, case: Case) -> Around | None:
    """None where the catalogue gives Paddle other arguments than the line has: sparse tensors for dense ones, say."""
    if case.form == "inplace" and op.calls.inplace_source:
        return Around(source("{call}", "{x}"))
    if found := _AROUND.get(op.name):
        return found if isinstance(found, Around) else found(op.bind(case))
    spelling = op.spellings["paddle"] or ("paddle.to_tensor({call})" if op.results.answers_in_python else "{call}")
    try:
        template = as_source(spelling(op.bind(case)) if callable(spelling) else spelling)
    except ValueError:
        return None
    return Around(template) if any("{call}" in part for part in (*template.steps, template.result)) else None


def as_written(traced: Traced, case: Case) -> tuple[Case, str]:
    """The case of a traced call with its line. If it can hold only something like that, also the reason."""
    op, line = traced.op, traced.line
    if line is None or case.written or op.name in OWN_NOTATION or not line.named.keys().isdisjoint(OWN_KEYWORDS):
        return case, traced.unlike
    if (surroundings := around(op, case)) is None:
        return case, f"the catalogue has only a call of {op.name} on other arguments that it makes from these"
    inputs = {id(spec): Input(name) for (name, _), spec in zip(case.inputs, traced.specs, strict=True)}
    out, unknown, others = line.named.get("out"), [], []

    def stand_in(spec: TensorSpec) -> Input | TensorSpec:
        if id(spec) in inputs:
            return inputs[id(spec)]
        others.append(spec)
        if spec.has_values and math.prod(spec.shape) <= MOST_MEMBERS:
            return spec
        unknown.append(spec)
        return spec.without_values()

    text = write_call(line.map_tensors(stand_in))
    if any(spec is not out and spec not in (out if isinstance(out, list | tuple) else ()) for spec in unknown):
        return case, f"the catalogue's call of {op.name} lacks one of its tensors"
    written = Written(text, case.outline, traced.is_certain)
    copied = [tensor for name, tensor in case.inputs if name in surroundings.stand_ins]
    return replace(case, written=written), traced.unlike or _what_is_lost(traced, others, copied)


def _what_is_lost(traced: Traced, others: list[TensorSpec], copied: list[Tensor]) -> str:
    """`others` are the line's tensors that the case does not hold, such as `out` or one that stands for integers."""
    if any(tensor.layout != "contiguous" for tensor in copied):
        return "it writes to a view, and it ran on a copy of that"
    if traced.form in WRITING_FORMS and any(spec.tracked for spec in (*traced.specs, *others)):
        return "it writes where a gradient is needed, and it ran without one"
    if any(spec.is_array for spec in others):
        return "it has a NumPy array in place of integers, and it ran with a tensor there"
    if any(spec.layout != "contiguous" for spec in others):
        return "one of its tensors, such as out, is a view, and it ran with a contiguous one"
    return ""


@lru_cache(maxsize=256)
def read_written(op: Operator, written: Written) -> Call:
    """It may come from a database, so it can name nothing but a function of the catalogue."""
    call = parse_call(written.line)
    if OLD_NAMES.get(call.api, call.api) not in op.apis and not is_a_known_kernel(call.api):
        raise InputError(f"{call.api[:100]} is no name of {op.name}.")
    if strange := [name for name in call.named if keyword.iskeyword(name) or not name.isascii()]:
        raise InputError(f"{strange[0][:40]} cannot be the name of an argument.")
    return call
