"""Widens the facts of a minimal case into clauses, by trying other dtypes and kindred facts in their place."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from fuzzer.triggers.facts import facts
from fuzzer.triggers.trigger import Trigger, clause
from strategies.model.case import VIEWS, Case
from strategies.model.dtypes import ALL_DTYPES, INEXACT, dtypes_beside
from strategies.model.edits import in_dtype, plain_values, with_element
from strategies.model.operator import Operator

# For each case: True if it fails in the same way, False if it shows that it does not, and None if it shows neither.
Experiment = Callable[[Sequence[Case]], list[bool | None]]

# Special values that tend to take one path through a kernel.
KINDRED_VALUES = ((np.nan, np.inf, -np.inf), (0.0, -0.0))


@np.errstate(all="ignore")
def find_clauses(op: Operator, case: Case, experiment: Experiment) -> Trigger:
    """`case` is minimal, so each of its facts is needed. What is left to learn is what can stand in for one."""
    own = facts(op, case)
    retyped = [
        variant
        for dtype in dtypes_beside(case.dtype)
        if dtype != case.dtype and (variant := in_dtype(op, case, dtype)).dtype == dtype
        if op.can_spell(variant) and facts(op, variant).keys() ^ own.keys() <= {"ties"}
    ]
    shown = {variant.dtype: fails for variant, fails in zip(retyped, experiment(retyped), strict=True)}
    failing = tuple(dtype for dtype in ALL_DTYPES if shown.get(dtype) or dtype == case.dtype)
    stand_ins = [variant for variant in _stand_ins(op, case) if op.can_spell(variant)]
    clauses = [
        clause(facts(op, variant), {*failing, variant.dtype})
        for variant, fails in zip(stand_ins, experiment(stand_ins), strict=True)
        if fails
    ]
    undecided = tuple(dtype for dtype, fails in shown.items() if fails is None)
    return Trigger((), undecided=undecided).including(Trigger((clause(own, failing), *clauses), dtypes=failing))


def _stand_ins(op: Operator, case: Case) -> Iterator[Case]:
    """The case with one of its facts traded for a kindred one."""
    if case.form != op.forms[0]:
        yield from (case.in_form(form) for form in op.forms[1:] if form != case.form)
    if "broadcast" in (own := facts(op, case)) and "several" not in own:  # the shapes differ in rank alone
        first = case.tensors[0][0]
        yield case.map_tensors(lambda name, tensor: plain_values(tensor, (2,) if name == first else (1,)))
        yield case.map_tensors(lambda _, tensor: tensor.holding(tensor.values[None]))
        yield case.map_tensors(lambda _, tensor: tensor.holding(tensor.values.reshape(tensor.shape[1:])))
    for name, tensor in case.tensors:
        if tensor.layout in VIEWS:
            yield from (case.with_tensor(name, tensor.laid_out(view)) for view in VIEWS if view != tensor.layout)
        elif tensor.rank == 0 and tensor.role == "data":
            yield case.with_tensor(
                name, replace(tensor, layout="contiguous" if tensor.layout == "scalar" else "scalar")
            )
        if tensor.role == "data" and tensor.dtype in INEXACT:
            values = tensor.values.ravel()
            for kindred, special in zip(KINDRED_VALUES, (~np.isfinite(values), values == 0), strict=True):
                if special.any():
                    yield from (with_element(case, name, tensor, special, value) for value in kindred)
    converted = case.args.get(dtype := op.parameters.dtype)
    if op.parameters.converts and case.operands and isinstance(converted, str) and dtype not in op.parameters.required:
        yield in_dtype(op, case.without(dtype), converted)
    flags = [name for name, choices in op.parameters.options.items() if isinstance(choices[0], bool)]
    for name, value in case.args.items():
        if name not in op.parameters.options or value == op.parameters.defaults[name] or case.broken:
            continue
        if isinstance(value, str):
            yield from (
                case.with_args({name: other})
                for other in dict.fromkeys(op.parameters.options[name][1:])
                if other != value
            )
        elif name in flags:
            yield from (
                case.without(name).with_args({flag: not op.parameters.defaults[flag]}) for flag in flags if flag != name
            )
