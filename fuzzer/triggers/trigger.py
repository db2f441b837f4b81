"""A trigger says what a failure needs, in two ways.

Its clauses hold the symptoms and facts of minimal cases. A later failure that meets one is a hit, and is not minimized.
Its needs are what people read. Twins show them.
"""

from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from fuzzer.oracle.symptom import Symptom
from fuzzer.triggers.fact import Facts, has_several_dtypes
from strategies.model.case import Case
from strategies.model.dtypes import ALL_DTYPES, CATEGORY, DTYPES, FLOAT8

MOST_ALTERNATIVES = 3
# With an empty tensor or a view, these only serve to put the empty axis, or the stride, where it matters.
SHAPE_KINDS = ("several", "broadcast", "lower_rank", "ties", "layout", "rank")


class Clause(Struct, frozen=True, omit_defaults=True):
    """Met by a case that has all of these facts, in one of these dtypes."""

    facts: tuple[str, ...]  # their keys
    dtypes: tuple[str, ...]
    one_of: tuple[tuple[str, ...], ...] = ()  # and one fact of each of these: the operators that can fill a role
    symptom: Symptom | None = None  # that such a case has shown. None while it is being worked out.
    elements: int = 0  # that a failure has at least, where minimizing could not do with fewer

    def met_by(self, found: Collection[str], dtype: str) -> bool:
        has_facts = dtype in self.dtypes and all(key in found for key in self.facts)
        return has_facts and all(any(key in found for key in keys) for keys in self.one_of)


def clause(found: Facts, dtypes: Collection[str]) -> Clause:
    """What a minimal case with these facts says about other cases, without what is an accident of this one."""
    keys = set(found)
    if keys & {"empty", "view"}:
        keys = {key for key, fact in found.items() if fact.kind not in SHAPE_KINDS}
    elif "broadcast" in keys:
        keys.discard("several")
    if "many" in keys:
        keys.discard("ties")
    usual = DTYPES if set(FLOAT8).isdisjoint(dtypes) else ALL_DTYPES
    if has_several_dtypes(found):
        dtypes = usual
    elif "tiny" in keys or ("large" in keys and "inf" not in keys):  # each dtype has its limit at another value
        dtypes = [dtype for dtype in usual if CATEGORY[dtype] in {CATEGORY[each] for each in dtypes}]
    return Clause(tuple(sorted(keys)), tuple(dtypes))


class Trigger(Struct, frozen=True):
    clauses: tuple[Clause, ...]  # alternatives; the first is the minimal case's own
    needs: tuple[str, ...] = ()  # for people
    any_of: tuple[str, ...] = ()  # what was varied and made no difference
    dtypes: tuple[str, ...] = ()  # those in which the failure has been seen; a clause may reach further
    alternatives: tuple[tuple[str, ...], ...] = ()  # the needs of other minimal cases of the same bug
    needs_more: bool = False  # a twin meets all the needs, and passes
    untried: tuple[str, ...] = ()  # what the minimal case has, and no case without it has failed or passed
    undecided: tuple[str, ...] = ()  # the dtypes in which the minimal case neither failed nor was shown to pass

    def met_by(self, found: Collection[str], dtype: str) -> bool:
        return any(clause.met_by(found, dtype) for clause in self.clauses)

    def is_hit(self, symptom: Symptom, found: Collection[str], case: Case) -> bool:
        met = (each for each in self.clauses if case.elements >= each.elements and each.met_by(found, case.dtype))
        return any(each.symptom and each.symptom.fits(symptom) for each in met)

    def showing(self, *symptoms: Symptom) -> "Trigger":
        clauses = (replace(each, symptom=symptom) for symptom in dict.fromkeys(symptoms) for each in self.clauses)
        return replace(self, clauses=tuple(clauses))

    def including(self, other: "Trigger") -> "Trigger":
        merged: dict[Clause, set[str]] = {}
        for each in (*self.clauses, *other.clauses):
            merged.setdefault(replace(each, dtypes=()), set()).update(each.dtypes)
        clauses = tuple(replace(each, dtypes=tuple(sorted(dtypes))) for each, dtypes in merged.items())
        return replace(self, clauses=clauses, dtypes=tuple(sorted({*self.dtypes, *other.dtypes})))

    def beside(self, other: "Trigger") -> "Trigger":
        """Includes the trigger of another minimal case of the same bug, and keeps its words."""
        is_new = all(not set(needs) <= set(other.needs) for needs in (self.needs, *self.alternatives))
        is_whole = other.needs and not (other.needs_more or other.untried)  # only the first way can say that it is not
        if not (is_new and is_whole) or len(self.alternatives) >= MOST_ALTERNATIVES:
            return self.including(other)
        return replace(self.including(other), alternatives=(*self.alternatives, other.needs))
