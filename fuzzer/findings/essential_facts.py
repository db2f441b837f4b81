"""What is left of a minimal case's facts without the accidents of that case.

One bug often has several minimal cases. A window leaves its input through padding or through a stride, and digits are
lost of a large number or of a fraction. The gists of such cases are equal.
"""

from collections.abc import Collection, Iterable

from fuzzer.findings.facts import FORMS, RULES, VALUE_PHRASES
from fuzzer.findings.symptoms import is_numerical
from fuzzer.oracle.verdict import Failure
from strategies.model.case import VIEWS
from strategies.model.dtypes import CATEGORY
from strategies.model.operator import AXIS_NAMES

# Arguments that only say where in a tensor to work.
GEOMETRY = {
    *AXIS_NAMES,
    *("kernel_size", "stride", "padding", "dilation", "output_padding", "output_size", "size", "scale_factor"),
    *("offset", "shape", "starts", "ends", "start", "keepdim"),
}
ACCIDENTS = {"rank>", "several", "ties", "fraction", "lower_rank", "int32_index", "grad", "upstream", *VIEWS}
MAGNITUDES = {"large", "tiny", "many", "negative", "negative_zero", "zero"}
INDEX_ITEMS = {"item:list", "item:tensor", "item:mask", "item:True", "item:False"}
NUMERICAL, NOT_FINITE, EXTREME = "lost digits", "NaN or an infinity", "extreme values"
WORDS = {
    **{key: phrase.removesuffix(" in {}") for key, phrase in VALUE_PHRASES.items()},
    **{f"broken:{rule}": phrase for rule, phrase in RULES.items()},
    **FORMS,
    **{"empty": "empty input", "0-d": "0-d input", "view": "a view", "many": "many elements"},
    **{"broadcast": "shapes that differ", "mixed": "mixed dtypes", "scalar": "a Python number"},
    **{"reflected": "the number on the left", "negative_index": "a negative index", "past_int32": "an axis past int32"},
    **{"frozen": "an input without gradient", "second_order": "the second order"},
}


def essential(found: Collection[str]) -> set[str]:
    def is_accident(key: str) -> bool:
        return key.partition("=")[0].removesuffix("<0") in ACCIDENTS | GEOMETRY or key.startswith("equation:")

    keys = {key for key in found if not is_accident(key)}
    if "inf" in keys:
        keys -= {"large", "negative"}
    if keys & {"empty", "0-d"}:
        keys -= {"broadcast", "many"}
    # The name of a layout has a letter for each axis.
    return {"data_format" if key.startswith("data_format=") else key for key in keys}


def gist(failure: Failure, found: Collection[str]) -> tuple[str, ...]:
    keys = essential(found)
    if keys & {"nan", "inf"}:
        keys = keys - {"nan", "inf"} | {NOT_FINITE}
    if keys & INDEX_ITEMS:  # all of them take the path of index tensors
        keys = keys - INDEX_ITEMS - {"negative_index", "item:integer"} | {"item:an index tensor"}
    if is_numerical(failure):
        keys = keys - MAGNITUDES | {NUMERICAL}
    elif failure.verdict.kind == "crash" and keys & {NOT_FINITE, "large"}:  # any of them throws an index off
        keys = keys - MAGNITUDES - {NOT_FINITE} | {EXTREME}
    return tuple(sorted(keys))


def circumstances(keys: Iterable[str]) -> str:
    """Facts in words, without the operands' names, to end a sentence with."""
    words = [WORDS.get(key, key.removeprefix("item:")) for key in keys]
    return f", with {', '.join(words)}" if words else ""


def promotion_rule(failure: Failure, found: Collection[str]) -> str:
    """For a trial with a wrong dtype: the rule that the side at fault follows, without the operator."""
    position = next(verdict.position for verdict in failure.trial.verdicts if verdict.kind == "dtype")
    given, wanted = (outcome.outputs[position].dtype for outcome in (failure.trial.subject, failure.trial.reference))
    dtype, keys = failure.case.dtype, essential(found)
    if {"mixed", "0-d"} <= keys:
        return "promotion with a 0-d tensor"
    result = "keeps its dtype" if given == dtype else f"gives {CATEGORY[given]}"
    instead = "widening" if CATEGORY[wanted] == CATEGORY[given] and given == dtype else f"giving {CATEGORY[wanted]}"
    when = circumstances(sorted(keys & {"mixed", "scalar", "dtype", "empty"}))
    return f"{CATEGORY[dtype]} input {result} instead of {instead}{when}"
