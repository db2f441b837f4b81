"""A trigger says what a failure needs. It is found by changing one thing at a time in the minimal case."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from fuzzer.findings.facts import Facts, facts, phrases
from fuzzer.minimize.probes import Experiment, probe
from strategies.model.case import VIEWS, Case
from strategies.model.dtypes import CATEGORY, DTYPES, INEXACT
from strategies.model.edits import in_dtype, plain_values, with_element
from strategies.model.operator import Operator

MOST_ALTERNATIVES = 3
DTYPE_GROUPS = {"integer": "an integer dtype", "float": "a float dtype", "complex": "a complex dtype"}
INCIDENTAL = ("several", "broadcast", "lower_rank", "ties", *VIEWS)
# Special values that tend to take one path through a kernel.
KINDRED_VALUES = ((np.nan, np.inf, -np.inf), (0.0, -0.0))


class Clause(Struct, frozen=True):
    """Met by a case that has all of these facts, in one of these dtypes."""

    facts: tuple[str, ...]
    dtypes: tuple[str, ...]


def clause(found: Collection[str], dtypes: Collection[str]) -> Clause:
    """What a minimal case with these facts says about other cases, without what is an accident of this one."""
    keys = set(found)
    if keys & {"empty", "view"}:
        # The shape then only serves to put the empty axis, or the stride, where it matters.
        keys = {key for key in keys if key not in INCIDENTAL and not key.startswith("rank")}
    elif "broadcast" in keys:
        keys.discard("several")
    if "many" in keys:
        keys.discard("ties")
    if keys & {"mixed", "dtype"}:  # with several dtypes in play, the first operand's says little
        dtypes = DTYPES
    elif "tiny" in keys or ("large" in keys and "inf" not in keys):  # each dtype has its limit at another value
        dtypes = [dtype for dtype in DTYPES if CATEGORY[dtype] in {CATEGORY[each] for each in dtypes}]
    return Clause(tuple(sorted(keys)), tuple(dtypes))


class Trigger(Struct, frozen=True):
    clauses: tuple[Clause, ...]  # alternatives; the first is the minimal case's own
    needs: tuple[str, ...] = ()  # for people
    any_of: tuple[str, ...] = ()  # what was varied and made no difference
    dtypes: tuple[str, ...] = ()  # those in which the failure has been seen; a clause may reach further
    alternatives: tuple[tuple[str, ...], ...] = ()  # the needs of other minimal cases of the same bug

    def met_by(self, found: Collection[str], dtype: str) -> bool:
        return any(dtype in clause.dtypes and all(key in found for key in clause.facts) for clause in self.clauses)

    def in_the_other_pass(self) -> "Trigger":
        """The clauses about the backward pass, of a bug that was first seen in the forward pass, or the reverse."""
        first = "grad" in self.clauses[0].facts
        return Trigger(tuple(each for each in self.clauses if ("grad" in each.facts) != first))

    def including(self, other: "Trigger") -> "Trigger":
        merged: dict[tuple[str, ...], set[str]] = {}
        for each in (*self.clauses, *other.clauses):
            merged.setdefault(each.facts, set()).update(each.dtypes)
        clauses = tuple(Clause(keys, tuple(sorted(dtypes))) for keys, dtypes in merged.items())
        return replace(self, clauses=clauses, dtypes=tuple(sorted({*self.dtypes, *other.dtypes})))

    def beside(self, other: "Trigger") -> "Trigger":
        """Includes the trigger of another minimal case of the same bug, and keeps its words."""
        is_new = all(not set(needs) <= set(other.needs) for needs in (self.needs, *self.alternatives))
        alternatives = (*self.alternatives, *[other.needs] * is_new)[:MOST_ALTERNATIVES]
        return replace(self.including(other), alternatives=alternatives)

    def __str__(self) -> str:
        first, *others = ("; ".join(needs) or "nothing special" for needs in (self.needs, *self.alternatives))
        needs = f"Needs: {first}." + "".join(f"   Or: {other}." for other in others)
        return f"{needs}   Any: {', '.join(self.any_of)}." if self.any_of else needs


def find_trigger(op: Operator, case: Case, experiment: Experiment) -> Trigger:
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
    said = {key: [phrase] for key, phrase in phrases(own).items()}
    stand_ins = [variant for variant in _stand_ins(op, case) if op.can_spell(variant)]
    for variant, fails in zip(stand_ins, experiment(stand_ins), strict=True):
        if fails:
            other = facts(op, variant)
            clauses.append(clause(other, {*failing, variant.dtype}))
            _add_alternative(said, own, other)

    any_of = ["dtype"] * (len(failing) > 1 and not passing and DTYPES[0] in failing)
    needs = [_dtype_phrase(failing, passing)] * bool(passing or DTYPES[0] not in failing)
    probed_needs, unneeded = probe(op, case, experiment)
    worded = Trigger((), (*needs, *map(" or ".join, said.values()), *probed_needs), (*any_of, *unneeded))
    return worded.including(Trigger(tuple(clauses), dtypes=failing))


def _add_alternative(said: dict[str, list[str]], own: Facts, other: Facts) -> None:
    """Rewords `said`, now that a case with the facts `other` is known to fail too."""
    if (
        own.keys() ^ other.keys() == (ranks := {"0-d", "rank>=2"}) and "broadcast" in own
    ):  # only their difference counts
        for key in ranks:
            said.pop(key, None)
        said["lower_rank"] = [own.get("lower_rank", "ranks that differ")]
        return
    lost, gained = (
        [key for key in said if key not in phrases(other)],
        [key for key in phrases(other) if key not in said],
    )
    if lost and gained and other[gained[0]] not in said[lost[0]]:
        said[lost[0]].append(other[gained[0]])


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
    if (
        op.converts
        and case.operands
        and isinstance(converted := case.args.get("dtype"), str)
        and "dtype" not in op.required
    ):
        yield in_dtype(op, case.without("dtype"), converted)
    flags = [name for name, choices in op.options.items() if isinstance(choices[0], bool)]
    for name, value in case.args.items():
        if name not in op.options or value == op.defaults[name] or case.broken:
            continue
        if isinstance(value, str):
            yield from (
                case.with_args({name: other}) for other in dict.fromkeys(op.options[name][1:]) if other != value
            )
        elif name in flags:
            yield from (case.without(name).with_args({flag: not op.defaults[flag]}) for flag in flags if flag != name)
