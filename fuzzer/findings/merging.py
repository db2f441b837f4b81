"""The one merge: whether a failure that has been minimized is a known bug, though it was no hit."""

from collections.abc import Collection

from msgspec.structs import replace

from fuzzer.findings.essential_facts import EXTREME, LOST_DIGITS, promotion_rule
from fuzzer.findings.finding import Finding
from fuzzer.findings.wrong_numbers import AT_THE_LIMIT, is_numerical
from fuzzer.oracle.precision import distance_of
from fuzzer.triggers.fact import VALUE_KINDS, has_several_dtypes
from strategies.model.dtypes import CATEGORY

# Each kind of fact here sends a call down a path of its own, so a case that needs one more of them has another bug.
PATH_KINDS = {
    *("broken", "form", "subscript", "empty", "empty_shape", "0-d", "view", "broadcast", "scalar", "reflected"),
    *("mixed", "mixed_scalar", "negative_index", "past_int32", "frozen", "second_order", "upstream_view"),
    *("lost_digits", "not_finite", "extreme", "role", "relation", "calls", "equals", "alias", "mode", "tensor_mode"),
}
# Kernels also branch on a high rank, on a long loop, and on the sign of an axis or an offset.
HIGH_RANK, LONG_LOOP = "rank>=3", "many"
# Inside a trigger, facts of these kinds change how its bug looks: the wording of an error, or the wrong numbers.
REWORDING_KINDS = {"form", "alias"}
RENUMBERING_KINDS = {*VALUE_KINDS, "several", "upstream"}


def merge(known: Collection[Finding], new: Finding, taken: Collection[str] = ()) -> Finding:
    """The known finding of the same bug, with its trigger grown to include the new one. Or else `new`, under a
    signature that no known finding has, and that is not `taken`.

    `known` holds findings of the same operator, or of programs, on the same targets. A signature never changes, though
    a simpler case may replace the first one. A regression is none of the bugs that were known while it still passed.
    """
    candidates = [old for old in known if new.passed_in in (0, old.passed_in) and same_bug(old, new)]
    if not candidates:
        while new.signature in taken or any(old.signature == new.signature for old in known):
            new = new.signed_anew()
        return new
    old = max(candidates, key=lambda old: (old.signature == new.signature, old.includes(new), old.passed_in))
    if new.includes(old) and not old.includes(new):
        return replace(
            new, signature=old.signature, passed_in=old.passed_in, trigger=new.trigger.including(old.trigger)
        )
    return replace(old, trigger=old.trigger.beside(new.trigger))


def same_bug(old: Finding, new: Finding) -> bool:
    if old.includes(new):
        return True
    before, now = old.symptom, new.symptom
    if (before.side, before.big, old.intended) != (now.side, now.big, new.intended):
        return False
    if before.fault != now.fault:  # a formula that loses digits loses them in both passes
        is_numerical_in_both = all(each.kind != "precision" and is_numerical(each.failure) for each in (old, new))
        return is_numerical_in_both and _need_the_same(old, new)
    if new.kind == "precision":
        return distance_of(old.failure) > (new.failure.verdict.ulps or 0)
    # Which inputs make uninitialised memory look wrong is chance.
    if new.includes(old) or new.intended or old.kind == new.kind == "unstable" or "" != _place(old) == _place(new):
        return True
    if not before.fits(now):
        return _only_looks_different(old, new) or _only_looks_different(new, old)
    if new.kind == "accepts":  # one check is missing, whatever slips through
        return old.case.broken == new.case.broken
    if new.kind == "dtype":
        rules = {promotion_rule(each.failure, each.facts_by_key) for each in (old, new)}
        found = old.facts_by_key | new.facts_by_key
        differing = _paths(old) ^ _paths(new)  # one rule picks the dtype, whichever option leads to it
        return len(rules) == 1 and all(key in found and found[key].type for key in differing)
    return _need_the_same(old, new)


def _place(finding: Finding) -> str:
    """What points to one piece of the library's code: a frame, a failed check, or a constant that it starts from."""
    outcome = finding.failure.at_fault
    if finding.failure.is_about_an_error:
        return "" if outcome.reading.check_is_shared else outcome.reading.check
    return finding.detail if outcome.exited or finding.detail == AT_THE_LIMIT else finding.symptom.frame


def _only_looks_different(plain: Finding, other: Finding) -> bool:
    """Of two findings with other symptoms. Two crashes with other signals or frames are never one bug."""
    raise_errors = {each.failure.is_about_an_error for each in (plain, other)}
    if plain.failure.at_fault.died or len(raise_errors) > 1 or "missing" in (plain.symptom.how, other.symptom.how):
        return False
    added = {fact.kind for key, fact in other.facts_by_key.items() if key not in plain.facts_by_key}
    is_inside = plain.trigger.met_by(other.facts_by_key, other.case.dtype)
    return is_inside and added <= (REWORDING_KINDS if True in raise_errors else RENUMBERING_KINDS)


def _need_the_same(one: Finding, other: Finding) -> bool:
    """The case with more essential facts may add options and sizes of values, which can be accidents, but no path."""
    less, more = sorted((one.essential_facts, other.essential_facts), key=len)
    if not less.keys() <= more.keys() or _paths(one) != _paths(other):
        return False
    if less.keys() & {LOST_DIGITS.key, EXTREME.key}:  # each dtype has its limit at another value
        return has_several_dtypes(less) or CATEGORY[one.case.dtype] == CATEGORY[other.case.dtype]
    return has_several_dtypes(less) or (
        one.case.dtype in other.trigger.dtypes and other.case.dtype in one.trigger.dtypes
    )


def _paths(finding: Finding) -> set[str]:
    essential, found = finding.essential_facts, finding.facts_by_key
    paths = {key for key, fact in essential.items() if fact.kind in PATH_KINDS}
    if paths & {"empty", LOST_DIGITS.key}:  # the shape only serves to place the empty axis, or to let errors add up
        return paths
    return paths | {key for key, fact in found.items() if key in (HIGH_RANK, LONG_LOOP) or fact.kind == "below_zero"}
