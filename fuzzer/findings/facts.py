"""The ways in which a case departs from a plain one: one contiguous element, a small whole number, default arguments.

The minimizer only ever removes facts. So the facts that a minimal case still has are what its failure needs, and any
later case that has them all is taken for the same bug. Keys are stored in databases, so they keep their meaning. A key
does not name its operand, because NaN in x and NaN in y are one bug; its phrase does.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from strategies.draw.tiling import INDEX_LIMIT
from strategies.model.case import VIEWS, Argument, Case, Member, Tensor
from strategies.model.dtypes import CARRIER, CATEGORY
from strategies.model.operator import AXIS_NAMES, Operator
from strategies.model.subscripts import ELLIPSIS, SUBSCRIPT, is_slice, parse_slice

Facts = dict[str, str]  # key and phrase

LARGE, TINY = 16, 1e-3  # ordinary values lie between
CACHED_BYTES = 1 << 16
MANY_ELEMENTS = 16  # the widest vector register holds this many floats

BACKWARD = "the backward pass"
FORMS = {"method": "the method form", "operator": "the Python operator", "inplace": "the in-place form", "out": "out="}
RULES = {
    "axis": "an axis out of range",
    "index": "an index out of bounds",
    "shape": "mismatched shapes",
    "mode": "an unknown mode",
}
VALUE_PHRASES = {
    "nan": "NaN in {}",
    "inf": "an infinity in {}",
    "large": "a large value in {}",
    "tiny": "a tiny value in {}",
    "fraction": "a fraction in {}",
    "zero": "a 0 in {}",
    "negative_zero": "-0.0 in {}",
    "negative": "a negative value in {}",
    "ties": "equal values in {}",
}
# Read beside the fact that implies it, a phrase says nothing more.
IMPLIED_BY = {
    "large": ("inf",),
    "fraction": ("tiny",),
    "zero": ("negative_zero",),
    "several": ("many", "empty", "expanded", "ties", "broadcast"),
    "broadcast": ("lower_rank", "0-d"),
    "lower_rank": ("0-d",),
    "scalar": ("reflected",),
    "operator": ("reflected",),
    "view": VIEWS,
    "ties": ("expanded", "many"),
    **{f"rank>={rank}": (f"rank>={rank + 1}", "transposed" * (rank == 2)) for rank in range(2, 6)},
}


def facts(op: Operator, case: Case) -> Facts:
    found: Facts = {}
    if case.broken:
        found[f"broken:{case.broken}"] = RULES[case.broken]
    for name, tensor in case.tensors:
        for key, phrase in (_tensor_facts if len(tensor.data) > CACHED_BYTES else _cached_tensor_facts)(tensor):
            found.setdefault(key, phrase.format(name))
    for rank in range(2, op.arguments.rank + 1):
        found.pop(f"rank>={rank}", None)
    found |= _relations(op, case)
    for name, value in case.args.items():
        if name not in op.defaults or value != op.defaults[name]:
            found |= _argument_facts(op, case, name, value)
    if case.form != op.forms[0]:
        found[case.form] = FORMS[case.form]
    if case.recipe:
        found["big"] = f"about {case.largest:,} elements or more"
        found |= {"big_index": "more elements than an int32 counts"} if case.largest >= INDEX_LIMIT else {}
    for mode in case.modes:
        found.setdefault(mode.key, mode.key + f" of {mode.about}" * bool(mode.about))
    if case.alias:
        found[f"paddle.{case.alias}"] = f"the name {case.alias}"
    if case.grad:
        found["grad"] = BACKWARD
        found |= {"second_order": "the second order"} if case.order > 1 else {}
        found |= {"frozen": f"no gradient for {' and '.join(sorted(case.frozen))}"} if case.frozen else {}
        found |= {"upstream": "an upstream gradient of either sign"} if case.seed else {}
    return found


def _tensor_facts(tensor: Tensor) -> list[tuple[str, str]]:
    found = []
    if tensor.layout == "scalar":
        found.append(("scalar", "a Python number as {}"))
    elif tensor.layout != "contiguous":
        found += [("view", "{} as a view"), (tensor.layout, f"{tensor.layout} {{}}")]
    elif tensor.rank == 0:
        found.append(("0-d", "0-d {}"))
    if tensor.size == 0:
        found.append(("empty", "empty {}"))
    found += [(f"rank>={rank}", f"{{}} of rank {rank} or more") for rank in range(2, tensor.rank + 1)]
    if tensor.size != 1:
        found.append(("several", "several elements in {}"))
    if tensor.size > MANY_ELEMENTS:
        found.append(("many", f"{tensor.size:,} elements or more in {{}}"))
    if tensor.role == "data":
        found += [(key, VALUE_PHRASES[key]) for key in _value_keys(tensor)]
    elif tensor.role == "index":
        found += [("int32_index", "int32 {}")] * (tensor.dtype == "int32")
        found += [("negative_index", "a negative value in {}")] * bool((tensor.values < 0).any())
    return found


_cached_tensor_facts = lru_cache(maxsize=1024)(_tensor_facts)


def _value_keys(tensor: Tensor) -> list[str]:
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
    keys = [key for key, where in holds.items() if where.any()]
    # Where the plain values run out, ties cannot be avoided, so they are granted.
    plain_values = 1 if tensor.dtype == "bool" else LARGE
    return keys + ["ties"] * (len(values) > plain_values or len(set(values.tolist())) < len(values))


def _relations(op: Operator, case: Case) -> Facts:
    found = {}
    named = [(name, tensor) for name, tensor in case.tensors if tensor.role != "index"]
    tensors = [(name, tensor) for name, tensor in named if tensor.layout != "scalar"]
    if op.arguments.broadcasts and len({tensor.shape for _, tensor in tensors}) > 1:
        found["broadcast"] = "shapes that differ"
        if tensors[0][1].rank < tensors[1][1].rank:
            found["lower_rank"] = f"{tensors[0][0]} of lower rank than {tensors[1][0]}"
    if named and named[0][1].layout == "scalar":
        found["reflected"] = "a Python number on the left"
    dtype = case.dtype
    for name, tensor in named:
        if tensor.role == "data" and tensor.dtype != dtype:
            if tensor.layout != "scalar":
                found["mixed"] = f"{name} of another dtype"
            elif CATEGORY[tensor.dtype] != CATEGORY[dtype]:
                found["mixed"] = f"{name} of another kind than the tensor"
    return found


def _subscript_facts(item: tuple[Member, ...]) -> Iterator[tuple[str, str]]:
    for member in item:
        if isinstance(member, Tensor):
            yield ("item:mask", "a mask") if member.dtype == "bool" else ("item:tensor", "an index tensor")
        elif isinstance(member, tuple):
            yield "item:list", "a list of indices"
        elif member is None or member == ELLIPSIS or isinstance(member, bool):
            yield f"item:{member}", f"{member} in the subscript"
        elif isinstance(member, int):
            yield "item:integer", "an integer index"
        elif isinstance(member, str) and is_slice(member) and (step := parse_slice(member).step or 1) != 1:
            yield ("item:step", "a slice with a step") if step > 0 else ("item:backward", "a negative step")


def _equation_facts(equation: str) -> Facts:
    terms = equation.partition("->")[0].replace("...", "").split(",")
    holds = {
        "an ellipsis": "..." in equation,
        "an implicit output": "->" not in equation,
        "a letter twice in one operand": any(len(set(term)) < len(term) for term in terms),
        "several operands": len(terms) > 1,
    }
    return {f"equation:{phrase}": phrase for phrase, held in holds.items() if held}


def _argument_facts(op: Operator, case: Case, name: str, value: Argument) -> Facts:
    if name == SUBSCRIPT and isinstance(value, tuple):
        return dict(_subscript_facts(value))
    if name == "equation":
        return _equation_facts(str(value))
    if isinstance(value, Tensor) or (isinstance(value, tuple) and value and isinstance(value[0], Tensor)):
        return {name: f"{name} given"} if name in op.options else {}
    if isinstance(value, bool | str) and name != "dtype":
        return {} if case.broken == "mode" and isinstance(value, str) else {f"{name}={value}": f"{name}={value!r}"}
    numbers = [n for n in (value if isinstance(value, tuple) else [value]) if isinstance(n, int | float)]
    if name in AXIS_NAMES and case.broken == "axis":
        return {"past_int32": f"{name} past int32"} if any(abs(n) >= 2**31 for n in numbers) else {}
    found = {name: f"{name} given"} if name in op.options else {}
    if not op.arguments.has_operands and isinstance(value, tuple) and 0 in numbers:
        found["empty"] = f"a 0 in {name}"
    if any(n < 0 for n in numbers):
        found[f"{name}<0"] = f"negative {name}"
    if value == ():
        found[f"{name}=[]"] = f"{name}=[]"
    elif value == 0 and name not in AXIS_NAMES and name not in op.options:
        found[f"{name}=0"] = f"{name}=0"
    return found


def phrases(found: Facts) -> Facts:
    """The facts that are worth saying."""
    return {
        key: phrase
        for key, phrase in found.items()
        if not any(other in found for other in (*IMPLIED_BY.get(key, ()), f"{key}<0", f"{key}=[]"))
    }
