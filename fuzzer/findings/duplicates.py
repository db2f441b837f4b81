"""Whether two minimal cases of one operator show the same bug, though neither meets the other's trigger."""

from typing import NamedTuple

import numpy as np

from fuzzer.findings.essential_facts import essential_facts, promotion_rule
from fuzzer.findings.symptoms import is_numerical, may_be_one_bug, stable_detail, wrong_values
from fuzzer.oracle.precision import distance_of
from fuzzer.oracle.verdict import Failure
from fuzzer.triggers.fact import Facts, has_several_dtypes
from strategies.model.dtypes import CATEGORY

# Each kind of fact here sends a call down a path of its own, so a case that needs one more of them has another bug.
PATH_KINDS = {
    *("broken", "form", "subscript", "empty", "empty_shape", "0-d", "view", "broadcast", "scalar", "reflected"),
    *("mixed", "mixed_scalar", "negative_index", "past_int32", "frozen", "second_order", "upstream_view"),
    *("lost_digits", "not_finite", "extreme"),
}
COMMON_RESULTS = (0, 1, 2, -1)


class Minimal(NamedTuple):
    failure: Failure
    facts: Facts


def same_bug(one: Minimal, other: Minimal) -> bool:
    first, second = one.failure, other.failure
    if first.verdict.is_of_precision or second.verdict.is_of_precision:
        return first.verdict.symptom == second.verdict.symptom and distance_of(first) > (second.case.ulps or 0)
    if first.verdict.symptom != second.verdict.symptom:
        # A formula that loses digits loses them in both passes.
        in_both = first.verdict.side == second.verdict.side and is_numerical(first) and is_numerical(second)
        return in_both and _need_the_same(one, other)
    if not may_be_one_bug(first, second):
        return False
    if first.verdict.kind == "dtype":
        return promotion_rule(*one) == promotion_rule(*other)
    if first.verdict.kind == "accepts":  # one check is missing, whatever slips through
        return first.case.broken == second.case.broken
    if (details := {_detail(first), _detail(second)}) != {""}:
        return len(details) == 1
    gives_nan = {bool(np.isnan(wrong_values(failure)[0]).any()) for failure in (first, second)}
    return _give_the_same_numbers(first, second) or (len(gives_nan) == 1 and _need_the_same(one, other))


def _detail(failure: Failure) -> str:
    if failure.verdict.expected and failure.actual is None:
        return "missing"
    return "" if (detail := stable_detail(failure)) == "imprecise" else detail


def _give_the_same_numbers(first: Failure, second: Failure) -> bool:
    """Minimal cases have the same plain values, so one bug tends to give the same wrong result."""
    (got, wanted), (got_too, wanted_too) = wrong_values(first), wrong_values(second)
    telling = (np.isfinite(got) & ~np.isin(got, COMMON_RESULTS)).any()
    return bool(telling) and np.array_equal(got, got_too) and np.array_equal(wanted, wanted_too)


def _need_the_same(one: Minimal, other: Minimal) -> bool:
    """The case with more essential facts may add options and sizes of values, which can be accidents, but no path."""
    less, more = sorted((essential_facts(*each) for each in (one, other)), key=len)
    if not less.keys() <= more.keys() or any(more[key].kind in PATH_KINDS for key in more.keys() - less.keys()):
        return False
    return has_several_dtypes(less) or CATEGORY[one.failure.case.dtype] == CATEGORY[other.failure.case.dtype]
