"""The one merge: whether a failure that has been minimized is a known bug, though it was no hit."""

import math
from collections.abc import Collection

from msgspec.structs import replace

from fuzzer.findings.essential_facts import promotion_rule
from fuzzer.findings.finding import Finding
from fuzzer.findings.wrong_numbers import FEW_DIGITS, is_numerical
from fuzzer.oracle.bits.precision import distance_of
from fuzzer.oracle.symptom import AT_THE_LIMIT, has_no_answer
from fuzzer.triggers.fact import VALUE_KINDS, Fact, has_several_dtypes
from fuzzer.triggers.trigger import MOST_ALTERNATIVES
from strategies.model.case import Case
from strategies.model.dtypes import CATEGORY
from strategies.model.modes import AS_IN_TORCH

# Each kind of fact here sends a call down a path of its own, so a case that needs one more of them has another bug.
PATH_KINDS = {
    *("broken", "form", "subscript", "empty", "empty_shape", "0-d", "view", "broadcast", "scalar", "reflected"),
    *("mixed", "mixed_scalar", "negative_index", "past_int32", "frozen", "second_order", "upstream_view"),
    *("third_order", "skipped", "lost_digits", "not_finite", "extreme", "role", "relation", "calls"),
}
# These are often accidents of a minimal case. But kernels branch on them too: on a flag, a sign, a rank or a length.
BRANCH_KINDS, BRANCH_KEYS = {"equals", "below_zero", "alias", "mode", "tensor_mode"}, {"rank>=3", "many"}
# Inside a trigger, facts of these kinds change how its bug looks: the wording of an error, or the wrong numbers.
REWORDING_KINDS = {"form", "alias"}
RENUMBERING_KINDS = {*VALUE_KINDS, "several", "upstream", "given"}
SAME_SIZE = 0.05  # two big calls that begin to fail this close together have met one limit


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
        trigger = new.trigger.including(old.trigger)
        return replace(
            new, signature=old.signature, passed_in=old.passed_in, trigger=trigger, to_explain=_due(new, old)
        )
    return replace(old, trigger=old.trigger.beside(new.trigger), to_explain=_due(old, new))


def _due(kept: Finding, merged: Finding) -> tuple[Case, ...]:
    """The merged one may be an earlier state of the kept one, whose own case has been explained since."""
    added = (case for case in merged.to_explain if case not in (kept.case, *kept.to_explain))
    return (*kept.to_explain, *added)[: 1 + MOST_ALTERNATIVES]


def same_bug(old: Finding, new: Finding) -> bool:
    if old.includes(new):
        return True
    before, now = old.symptom, new.symptom
    if (before.side, before.big, old.intended) != (now.side, now.big, new.intended):
        return False
    if before.fault != now.fault:  # a formula that loses digits loses them in both passes
        is_numerical_in_both = all(each.kind != "precision" and is_numerical(each.failure) for each in (old, new))
        return is_numerical_in_both and _paths(old) == _paths(new) and _need_the_same(old, new)
    if new.kind == "precision":
        return distance_of(old.failure) > (new.failure.verdict.ulps or 0)
    if new.includes(old) or new.intended or any("" != mark(old) == mark(new) for mark in (_place, _comes_by_chance)):
        return True
    if has_no_answer(old.failure) != has_no_answer(new.failure):
        return False
    if _only_looks_different(old, new) or _only_looks_different(new, old):
        return True
    if not before.fits(now):
        return False
    if _runs_only_so(old, new) or _runs_only_so(new, old):
        return True
    # Most refusals of PyTorch's calls come from a signature that differs, whatever the tensors are.
    if new.kind == "structure" or (new.kind == "rejects" and AS_IN_TORCH in new.case.modes):
        return True
    if "" != _why_invalid(old) == _why_invalid(new):
        return True
    if new.kind == "accepts":  # one check is missing, whatever slips through
        return old.case.broken == new.case.broken
    if _paths(old) != _paths(new):
        return False
    if now.big and math.isclose(old.case.elements, new.case.elements, rel_tol=SAME_SIZE):
        return True
    if new.kind == "dtype":
        return promotion_rule(old.failure, old.facts_by_key) == promotion_rule(new.failure, new.facts_by_key)
    return _need_the_same(old, new)


def _place(finding: Finding) -> str:
    """What points to one piece of the library's code: a frame, a failed check, or a constant that it starts from."""
    outcome = finding.failure.at_fault
    if finding.failure.is_about_an_error:
        return "" if outcome.reading.check_is_shared else outcome.reading.check
    return finding.symptom.how if outcome.exited or finding.symptom.how == AT_THE_LIMIT else finding.symptom.frame


def _why_invalid(finding: Finding) -> str:
    """In the reference's words. Breaking one precondition can break another too."""
    other = finding.failure.other
    return other.stable_error if finding.case.broken and other.status == "raised" and not other.lacks_mapping else ""


def _comes_by_chance(finding: Finding) -> str:
    """It is chance which inputs make uninitialised memory look wrong, or push a small error over the tolerance."""
    if finding.kind == "unstable":
        return finding.kind
    return CATEGORY[finding.case.dtype] if finding.detail == FEW_DIGITS else ""


def _only_looks_different(plain: Finding, other: Finding) -> bool:
    """Whether the other meets its trigger, and adds only facts that change how a bug looks."""
    if plain.failure.is_about_an_error and other.failure.is_about_an_error:
        harmless = REWORDING_KINDS
    elif all(each.failure.wrong_places.size for each in (plain, other)):
        harmless = set() if AT_THE_LIMIT in (plain.symptom.how, other.symptom.how) else RENUMBERING_KINDS
    else:
        return False
    # Where it needs nothing but a dtype, a bug that shows in further dtypes is another one.
    found, in_dtypes = other.facts_by_key, all if plain.facts_by_key.keys() <= {"grad"} else any
    met = (each for each in plain.trigger.clauses if in_dtypes(each.met_by(found, d) for d in other.trigger.dtypes))
    added = (found.keys() - {*each.facts, *plain.facts_by_key} for each in met if other.case.elements >= each.elements)
    return any(all(_kind(found[key]) in harmless for key in keys) for keys in added)


def _runs_only_so(plain: Finding, other: Finding) -> bool:
    """In a dtype that the plain case cannot run in, the other's further facts may only get it past a refusal."""
    is_inside = plain.trigger.met_by(other.facts_by_key, plain.case.dtype) and plain.case.dtype in other.trigger.dtypes
    return is_inside and other.case.dtype in plain.trigger.undecided


def _need_the_same(one: Finding, other: Finding) -> bool:
    """Of two with the same paths. If they share a need, one may have more. If not, nothing may speak for two bugs."""
    first, second = one.essential_facts, other.essential_facts
    has_free_dtypes = has_several_dtypes(first | second)
    if not has_free_dtypes and CATEGORY[one.case.dtype] != CATEGORY[other.case.dtype]:
        return False
    less, more = sorted(({key for key in each if each[key].kind != "given"} for each in (first, second)), key=len)
    need_modes = all(any(fact.kind == "tensor_mode" for fact in each.values()) for each in (first, second))
    if first.keys() & second.keys() or need_modes or one.trigger.dtypes == other.trigger.dtypes == (one.case.dtype,):
        return less <= more or one.failure.is_about_an_error  # the words of an error say more than wrong numbers
    in_both = one.case.dtype in other.trigger.dtypes and other.case.dtype in one.trigger.dtypes
    return less <= more and _branches(one) == _branches(other) and (in_both or has_free_dtypes or not one.case.operands)


def _paths(finding: Finding) -> set[str]:
    return {key for key, fact in finding.essential_facts.items() if fact.kind in PATH_KINDS}


def _branches(finding: Finding) -> set[str]:
    return {fact.key for fact in finding.facts if _kind(fact) in BRANCH_KINDS or fact.key in BRANCH_KEYS}


def _kind(fact: Fact) -> str:
    """A number that is 0, or a padding by its name, is only a value that is given."""
    return "given" if fact.kind == "equals" and fact.type in ("number", "window") else fact.kind
