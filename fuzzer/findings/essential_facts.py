"""What is left of a minimal case's facts without the accidents of that case.

One bug often has several minimal cases. A window leaves its input through padding or through a stride, and digits are
lost of a large number or of a fraction. The essential facts of such cases are equal.
"""

from collections.abc import Collection

from fuzzer.findings.wrong_numbers import is_numerical
from fuzzer.oracle.verdict import Failure
from fuzzer.triggers.fact import Fact, Facts, by_key
from strategies.model.dtypes import CATEGORY
from strategies.model.parameter_types import GEOMETRY_TYPES

ACCIDENTAL_KINDS = {
    *("rank", "several", "ties", "fraction", "lower_rank", "layout"),
    *("int32_index", "equation", "grad", "upstream"),
}
MAGNITUDES = {"large", "tiny", "many", "negative", "negative_zero", "zero"}
LOST_DIGITS, NOT_FINITE, EXTREME = Fact("lost_digits"), Fact("not_finite"), Fact("extreme")
# Each of these members of a subscript takes the path of an index tensor.
INDEX_MEMBERS = by_key(Fact("subscript", value=each) for each in ("list", "tensor", "mask", "True", "False")).keys()
ANY_INDEX, INTEGER_INDEX = Fact("subscript", value="an index tensor"), Fact("subscript", value="integer")


def without_accidents(found: Facts) -> Facts:
    kept = (f for f in found.values() if f.kind not in ACCIDENTAL_KINDS and f.type not in GEOMETRY_TYPES)
    # The name of a data format has a letter for each axis, so which one it is depends on the rank.
    left = by_key(Fact("given", f.about, type=f.type) if f.type == "data_format" else f for f in kept)
    if "inf" in left:
        left = _without(left, {"large", "negative"})
    return _without(left, {"broadcast", "many"}) if "empty" in left or "0-d" in left else left


def essential_facts(failure: Failure, found: Facts) -> Facts:
    """Also puts one fact in the place of those that take one path through a kernel. They come in the keys' order."""
    left = without_accidents(found)
    if "nan" in left or "inf" in left:
        left = _without(left, {"nan", "inf"}, NOT_FINITE)
    if left.keys() & INDEX_MEMBERS:
        left = _without(left, {*INDEX_MEMBERS, "negative_index", INTEGER_INDEX.key}, ANY_INDEX)
    if is_numerical(failure):
        left = _without(left, MAGNITUDES, LOST_DIGITS)
    elif failure.verdict.kind == "crash" and left.keys() & {NOT_FINITE.key, "large"}:  # each throws an index off
        left = _without(left, {*MAGNITUDES, NOT_FINITE.key}, EXTREME)
    return dict(sorted(left.items()))


def _without(found: Facts, keys: Collection[str], *in_their_place: Fact) -> Facts:
    return {key: fact for key, fact in found.items() if key not in keys} | by_key(in_their_place)


def _circumstances(found: Facts) -> str:
    """Facts in words, without the operands' names, to end a sentence with."""
    return f", with {', '.join(found[key].in_general for key in sorted(found))}" if found else ""


def promotion_rule(failure: Failure, found: Facts) -> str:
    """For a trial with a wrong dtype: how the side at fault picks its dtype, in words that name no operator."""
    position = next(verdict.position for verdict in failure.trial.verdicts if verdict.kind == "dtype")
    given, wanted = (outcome.outputs[position].dtype for outcome in (failure.trial.subject, failure.trial.reference))
    dtype, left = failure.case.dtype, without_accidents(found)
    if "mixed" in left and "0-d" in left:
        return "promotion with a 0-d tensor"
    result = "keeps its dtype" if given == dtype else f"gives {CATEGORY[given]}"
    instead = "widening" if CATEGORY[wanted] == CATEGORY[given] and given == dtype else f"giving {CATEGORY[wanted]}"
    when = {key: fact for key, fact in left.items() if key in ("mixed", "scalar", "empty") or fact.type == "dtype"}
    return f"{CATEGORY[dtype]} input {result} instead of {instead}{_circumstances(when)}"
