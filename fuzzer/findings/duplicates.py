"""Whether two minimal cases of one operator show the same bug, though neither meets the other's trigger."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from fuzzer.findings.essential_facts import EXTREME, MAGNITUDES, NOT_FINITE, NUMERICAL, WORDS, gist, promotion_rule
from fuzzer.findings.symptoms import stable_detail, wrong_values
from fuzzer.oracle.verdict import Failure
from strategies.model.dtypes import CATEGORY

# Each of these sends a call down a path of its own, so a case that needs one more of them has another bug.
PATHS = WORDS.keys() - MAGNITUDES | {NUMERICAL, NOT_FINITE, EXTREME}
COMMON_RESULTS = (0, 1, 2, -1)


class Minimal(NamedTuple):
    failure: Failure
    facts: Collection[str]


def same_bug(one: Minimal, other: Minimal) -> bool:
    first, second = one.failure, other.failure
    if first.verdict.symptom != second.verdict.symptom:
        # A formula that loses digits loses them in both passes.
        in_both = first.verdict.side == second.verdict.side and NUMERICAL in gist(*one) and NUMERICAL in gist(*other)
        return in_both and _need_the_same(one, other)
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
    return stable_detail(failure).removeprefix("imprecise")


def _give_the_same_numbers(first: Failure, second: Failure) -> bool:
    """Minimal cases have the same plain values, so one bug tends to give the same wrong result."""
    (got, wanted), (got_too, wanted_too) = wrong_values(first), wrong_values(second)
    telling = (np.isfinite(got) & ~np.isin(got, COMMON_RESULTS)).any()
    return bool(telling) and np.array_equal(got, got_too) and np.array_equal(wanted, wanted_too)


def _need_the_same(one: Minimal, other: Minimal) -> bool:
    """One may need an option or a size of value where the other has an accident of its own in that place."""
    less, more = sorted((set(gist(*each)) for each in (one, other)), key=len)
    if not less <= more or any(key in PATHS or key.startswith("item:") for key in more - less):
        return False
    return bool({"mixed", "dtype"} & less) or CATEGORY[one.failure.case.dtype] == CATEGORY[other.failure.case.dtype]
