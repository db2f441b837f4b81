"""The facts of a case: how it departs from one contiguous element with a small whole value and default arguments.

The minimizer only ever removes facts. So the facts that a minimal case still has are what its failure needs, and a
later case that has them all is taken for the same bug.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from fuzzer.triggers.fact import Fact, Facts, by_key
from fuzzer.triggers.roles import program_facts
from strategies.draw.tiling import INDEX_LIMIT
from strategies.model.case import Argument, BigCall, Case, Member, Program, Tensor
from strategies.model.dtypes import CARRIER, CATEGORY
from strategies.model.modes import AS_IN_TORCH
from strategies.model.operator import Operator
from strategies.model.parameter_types import AXIS_TYPES
from strategies.model.placeholders import members
from strategies.model.subscripts import ELLIPSIS, is_slice, parse_slice

LARGE, TINY = 16, 1e-3  # ordinary values lie between
CACHED_BYTES = 1 << 16
MANY_ELEMENTS = 16  # the widest vector register holds this many floats


def facts(op: Operator, case: Case) -> Facts:
    """Where two tensors have one fact, it is about the first."""
    return _OF_SORT[type(case)](op, case)


def _of_a_big_call(op: Operator, case: BigCall) -> Facts:
    past_int32 = [Fact("big_index")] if case.largest >= INDEX_LIMIT else []
    return _of_a_call(op, case) | by_key([Fact("big", value=case.largest), *past_int32])


def _of_a_call(op: Operator, case: Case) -> Facts:
    found = by_key([Fact("broken", value=case.broken)]) if case.broken else {}
    for name, tensor in case.tensors:
        of_tensor = _tensor_facts if len(tensor.data) > CACHED_BYTES else _cached_tensor_facts
        for key, fact in of_tensor(name, tensor).items():
            if not (fact.kind == "rank" and fact.value in range(op.arguments.rank + 1)):
                found.setdefault(key, fact)
    found |= by_key(_relations(op, case))
    for fact, is_below_zero in _skipped_indices(op, case):
        found = {key: each for key, each in found.items() if not (is_below_zero and key == "negative_index")}
        found[fact.key] = fact
    defaults = op.parameters.defaults
    for name, value in case.args.items():
        if name not in defaults or value != defaults[name]:
            found |= by_key(_argument_facts(op, case, name, value))
    for fact in _call_facts(op, case):
        found.setdefault(fact.key, fact)
    return found


_OF_SORT: dict[type[Case], Callable[[Operator, Any], Facts]] = {
    Case: _of_a_call,
    Program: lambda _, program: program_facts(program),
    BigCall: _of_a_big_call,
}


def _call_facts(op: Operator, case: Case) -> Iterator[Fact]:
    if case.form != op.forms[0] and AS_IN_TORCH not in case.modes:
        yield Fact("form", value=case.form)
    for mode in (each for each in case.modes if each != AS_IN_TORCH):
        yield Fact("tensor_mode" if mode.about else "mode", mode.about or mode.which, mode.key)
    if case.written and case.as_written and AS_IN_TORCH not in case.modes:
        yield Fact("mode", value="as_written")
    if case.alias:
        yield Fact("alias", value=case.alias)
    if case.grad:
        yield Fact("grad")
        if case.order > 1:
            yield Fact("second_order")
        if case.order > 2:
            yield Fact("third_order")
        if case.frozen:
            yield Fact("frozen", " and ".join(sorted(case.frozen)))
        if case.seed:
            yield Fact("upstream")
        if case.upstream != "contiguous":
            yield Fact("upstream_view", value=case.upstream)


def _tensor_facts(name: str, tensor: Tensor) -> Facts:
    found = []
    if tensor.layout == "scalar":
        found.append(Fact("scalar", name))
    elif tensor.layout != "contiguous":
        found += [Fact("view", name), Fact("layout", name, tensor.layout)]
    elif tensor.rank == 0:
        found.append(Fact("0-d", name))
    if tensor.size == 0:
        found.append(Fact("empty", name))
    found += [Fact("rank", name, rank) for rank in range(2, tensor.rank + 1)]
    if tensor.size != 1:
        found.append(Fact("several", name))
    if tensor.size > MANY_ELEMENTS:
        found.append(Fact("many", name, tensor.size))
    if tensor.role == "data":
        found += [Fact(kind, name) for kind in _value_kinds(tensor)]
    elif tensor.role == "index":
        if tensor.dtype == "int32":
            found.append(Fact("int32_index", name))
        if (tensor.values < 0).any():
            found.append(Fact("negative_index", name))
    return by_key(found)


_cached_tensor_facts = lru_cache(maxsize=1024)(_tensor_facts)


@np.errstate(invalid="ignore")  # a signalling NaN
def _value_kinds(tensor: Tensor) -> list[str]:
    values = np.frombuffer(tensor.data, CARRIER[tensor.dtype])
    parts = (values.view(values.real.dtype) if values.dtype.kind == "c" else values).astype(np.float64)
    sizes = np.abs(parts)
    holds = {
        "nan": np.isnan(parts),
        "inf": np.isinf(parts),
        "large": sizes > LARGE,
        "tiny": (sizes > 0) & (sizes < TINY),
        "fraction": np.floor(sizes) < sizes,
        "zero": values == 0,
        "negative_zero": (parts == 0) & np.signbit(parts),
        "negative": parts < 0,
    }
    kinds = [kind for kind, where in holds.items() if where.any()]
    # A tensor with more elements than there are plain values will have ties once it is minimal, so it counts as tied.
    plain_values = 1 if tensor.dtype == "bool" else LARGE
    has_ties = len(values) > plain_values or len(set(values.tolist())) < len(values)
    return [*kinds, "ties"] if has_ties else kinds


def _relations(op: Operator, case: Case) -> Iterator[Fact]:
    named = [(name, tensor) for name, tensor in case.tensors if tensor.role != "index"]
    tensors = [(name, tensor) for name, tensor in named if tensor.layout != "scalar"]
    if op.arguments.broadcasts and len({tensor.shape for _, tensor in tensors}) > 1:
        yield Fact("broadcast")
        if tensors[0][1].rank < tensors[1][1].rank:
            yield Fact("lower_rank", tensors[0][0], tensors[1][0])
    if named and named[0][1].layout == "scalar":
        yield Fact("reflected")
    dtype = case.dtype
    for name, tensor in named:
        if tensor.role == "data" and tensor.dtype != dtype:
            if tensor.layout != "scalar":
                yield Fact("mixed", name)
            elif CATEGORY[tensor.dtype] != CATEGORY[dtype]:
                yield Fact("mixed_scalar", name)


def _skipped_indices(op: Operator, case: Case) -> Iterator[tuple[Fact, bool]]:
    for name in op.parameters.skipping:
        mark = case.args.get(name, op.parameters.defaults[name])
        for about, tensor in case.tensors:
            if tensor.role == "index" and type(mark) is int and (tensor.values == mark).any():
                yield Fact("skipped", about, name), mark < 0


def subscript_members(item: tuple[Member, ...]) -> Iterator[str]:
    for member in item:
        if isinstance(member, Tensor):
            yield "mask" if member.dtype == "bool" else "tensor"
        elif isinstance(member, tuple):
            yield "list"
        elif member is None or member == ELLIPSIS or isinstance(member, bool):
            yield str(member)
        elif isinstance(member, int):
            yield "integer"
        elif isinstance(member, str) and is_slice(member) and (step := parse_slice(member).step or 1) != 1:
            yield "step" if step > 0 else "backward"


def _equation_features(equation: str) -> list[str]:
    terms = equation.partition("->")[0].replace("...", "").split(",")
    holds = {
        "an ellipsis": "..." in equation,
        "an implicit output": "->" not in equation,
        "a letter twice in one operand": any(len(set(term)) < len(term) for term in terms),
        "several operands": len(terms) > 1,
    }
    return [feature for feature, held in holds.items() if held]


def _argument_facts(op: Operator, case: Case, name: str, value: Argument) -> Iterator[Fact]:
    type_name, is_option = op.parameters.types[name].name, name in op.parameters.options
    if type_name == "subscript" and isinstance(value, tuple):
        yield from (Fact("subscript", name, member) for member in subscript_members(value))
    elif type_name == "equation":
        yield from (Fact("equation", name, feature) for feature in _equation_features(str(value)))
    elif isinstance(value, Tensor) or (isinstance(value, tuple) and value and isinstance(value[0], Tensor)):
        if is_option:
            yield Fact("given", name, type=type_name)
    elif isinstance(value, bool | str) and type_name != "dtype":
        if not (case.broken == "mode" and isinstance(value, str)):
            yield Fact("equals", name, value, type_name)
    else:
        yield from _number_facts(op, case, name, value)


def _number_facts(op: Operator, case: Case, name: str, value: Argument) -> Iterator[Fact]:
    type_name, is_option = op.parameters.types[name].name, name in op.parameters.options
    numbers = [number for number in members(value) if isinstance(number, int | float)]
    if type_name in AXIS_TYPES and case.broken == "axis":
        if any(abs(number) >= 2**31 for number in numbers):
            yield Fact("past_int32", name)
        return
    if is_option:
        yield Fact("given", name, type=type_name)
    if not op.arguments.has_operands and isinstance(value, tuple) and 0 in numbers:
        yield Fact("empty_shape", name)
    if any(number < 0 for number in numbers):
        yield Fact("below_zero", name, type=type_name)
    if value == ():
        yield Fact("empty_list", name, type=type_name)
    elif value == 0 and type_name not in AXIS_TYPES and not is_option:
        yield Fact("equals", name, 0, type_name)
