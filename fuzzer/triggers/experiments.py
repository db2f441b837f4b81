"""Learns a failure's trigger, by changing one thing at a time in its minimal case."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from fuzzer.triggers.fact import Facts, worth_saying
from fuzzer.triggers.facts import facts
from fuzzer.triggers.neighbours import Experiment, probe
from fuzzer.triggers.trigger import Need, Trigger, clause
from strategies.model.case import VIEWS, Case
from strategies.model.dtypes import CATEGORY, DTYPES, INEXACT
from strategies.model.edits import in_dtype, plain_values, with_element
from strategies.model.operator import Operator

DTYPE_GROUPS = {"integer": "an integer dtype", "float": "a float dtype", "complex": "a complex dtype"}
# Special values that tend to take one path through a kernel.
KINDRED_VALUES = ((np.nan, np.inf, -np.inf), (0.0, -0.0))


def find_trigger(op: Operator, case: Case, experiment: Experiment) -> tuple[Trigger, list[Need]]:
    """`case` is minimal, so each of its facts is needed. What is left to learn is what can stand in for one."""
    own = facts(op, case)
    retyped = {dtype: in_dtype(op, case, dtype) for dtype in DTYPES if dtype != case.dtype}
    retyped = {
        dtype: variant
        for dtype, variant in retyped.items()
        if variant.dtype == dtype and op.can_spell(variant) and facts(op, variant).keys() ^ own.keys() <= {"ties"}
    }
    by_dtype = {case.dtype: True} | dict(zip(retyped, experiment(list(retyped.values())), strict=True))
    failing = tuple(dtype for dtype in DTYPES if by_dtype.get(dtype))
    passing = [dtype for dtype, fails in by_dtype.items() if fails is False]

    clauses = [clause(own, failing)]
    said = {key: [fact.phrase] for key, fact in worth_saying(own).items()}
    stand_ins = [variant for variant in _stand_ins(op, case) if op.can_spell(variant)]
    for variant, fails in zip(stand_ins, experiment(stand_ins), strict=True):
        if fails:
            other = facts(op, variant)
            clauses.append(clause(other, {*failing, variant.dtype}))
            _add_alternative(said, own, other)

    needs, any_of = [], []
    if passing or DTYPES[0] not in failing:
        needs.append(Need(_dtype_phrase(failing, passing), "dtype"))
    elif len(failing) > 1:
        any_of.append("dtype")
    needs += [Need(" or ".join(ways), "backward" if key == "grad" else "other") for key, ways in said.items()]
    probed_needs, unneeded = probe(op, case, experiment)
    needs += probed_needs
    worded = Trigger((), tuple(need.text for need in needs), (*any_of, *unneeded))
    return worded.including(Trigger(tuple(clauses), dtypes=failing)), needs


def _add_alternative(said: dict[str, list[str]], own: Facts, other: Facts) -> None:
    """Rewords `said`, now that a case with the facts `other` is known to fail too."""
    ranks = {"0-d", "rank>=2"}
    if own.keys() ^ other.keys() == ranks and "broadcast" in own:  # only the difference between the ranks counts
        for key in ranks:
            said.pop(key, None)
        said["lower_rank"] = [own["lower_rank"].phrase if "lower_rank" in own else "ranks that differ"]
        return
    theirs = worth_saying(other)
    lost = next((ways for key, ways in said.items() if key not in theirs), None)
    gained = next((fact.phrase for key, fact in theirs.items() if key not in said), None)
    if lost and gained and gained not in lost:
        lost.append(gained)


def _dtype_phrase(failing: Sequence[str], passing: Sequence[str]) -> str:
    names, others = _dtype_names(failing, passing), _dtype_names(passing, failing)
    if 0 < len(others) < len(names) > 2:
        return "a dtype other than " + " or ".join(others)
    return " or ".join(DTYPE_GROUPS.get(name, name) for name in names)


def _dtype_names(named: Sequence[str], rest: Sequence[str]) -> list[str]:
    """A category stands for its dtypes, if it has several of these and none of the rest."""
    counts, split = Counter(CATEGORY[dtype] for dtype in named), {CATEGORY[dtype] for dtype in rest}
    whole = {category for category, count in counts.items() if count > 1} - split
    in_order = sorted(named, key=lambda dtype: list(counts).index(CATEGORY[dtype]))
    return list(dict.fromkeys(CATEGORY[dtype] if CATEGORY[dtype] in whole else dtype for dtype in in_order))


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
