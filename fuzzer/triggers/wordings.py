"""Each kind of measure: its scale, its words, and how much evidence a condition on it needs.

Findings store the kinds, so each keeps its meaning.
"""

from typing import Literal, NamedTuple

# A condition must rule out more passing cases than its price. Among hundreds of odd ones, some do so by chance.
PLAIN, LIKELY, ODD = 0.9, 1.9, 3.4


class Wording(NamedTuple):
    """Templates on `about`, `inside` (the same, after "in"), `other`, and a `bound` or the `choices`."""

    scale: Literal["flag", "count", "amount", "choice"]
    aspect: str  # what `Any:` calls it. An argument goes by its own name.
    yes: str  # a flag that is set, a lower bound, or the choices that fail
    no: str = ""  # the opposite. Empty where that makes no condition.
    prices: tuple[float, float] = (LIKELY, ODD)


def _holding(what: str, none: str = "", price: float = PLAIN) -> Wording:
    """That an odd value is absent explains no failure."""
    none = none or what.removeprefix("an ").removeprefix("a ")
    return Wording(
        "flag", "values", f"{what} in {{inside}}", "" if price == LIKELY else f"no {none} in {{inside}}", (price, ODD)
    )


def _length(what: str) -> Wording:
    return Wording("count", "size", f"{what} of {{bound}} or more", f"{what} of {{at_most}}", (LIKELY, LIKELY))


WORDINGS = {
    # The call
    "dtype": Wording("choice", "dtype", "{choices}", "a dtype other than {choices}", (PLAIN, PLAIN)),
    "form": Wording("choice", "call form", "{choices}", "not {choices}", (PLAIN, PLAIN)),
    "name": Wording("choice", "", "{choices}"),
    "fact": Wording("flag", "", "{other}", "not {other}", (PLAIN - 0.1, ODD)),
    "feature": Wording("flag", "size", "{other}", "", (1.4, ODD)),
    "gradient": Wording("flag", "", "the gradient of {about}"),
    "frozen": Wording("flag", "", "no gradient for {about}", "", (PLAIN, ODD)),
    # A tensor's kind and shape
    "dtype of": Wording("choice", "", "{about} in {choices}", "{about} not in {choices}", (LIKELY, ODD)),
    "scalar": Wording("flag", "", "a Python number as {about}", "a tensor as {about}", (PLAIN, LIKELY)),
    "view": Wording("flag", "layout", "{about} as a view", "contiguous {about}", (PLAIN, LIKELY)),
    "layout": Wording("choice", "layout", "{choices} {about}", "{about} not {choices}"),
    "0-d": Wording("flag", "rank", "0-d {about}", "{about} not 0-d", (PLAIN, LIKELY)),
    "empty": Wording("flag", "size", "empty {about}", "non-empty {about}", (PLAIN, 1.2)),
    "several": Wording("flag", "size", "several elements in {inside}", "", (PLAIN, ODD)),
    "single": Wording("flag", "size", "one element in {inside}"),
    "size": Wording("count", "size", "{bound} elements or more in {inside}", "{bound} elements or fewer in {inside}"),
    "rank": Wording("count", "rank", "{about} of rank {bound} or more", "{about} of rank {at_most}", (1.4, LIKELY)),
    "first length": _length("{about} with a first axis"),
    "second length": _length("{about} with a second axis"),
    "last length": _length("{about} with a last axis"),
    "shortest side": Wording("count", "size", "no side below {bound} in {about}", "a side of {at_most} in {about}"),
    "unit axis": Wording(
        "flag", "size", "an axis of length 1 in {inside}", "no axis of length 1 in {inside}", (ODD, ODD)
    ),
    "batch of one": Wording("flag", "size", "a batch of one matrix in {about}", "", (ODD, ODD)),
    "oblong": Wording("flag", "size", "non-square {about}", "square {about}", (LIKELY, ODD)),
    "long axes": Wording("count", "size", "{bound} or more axes longer than 1 in {about}", "", (ODD, ODD)),
    # Its values
    "nan": _holding("NaN"),
    "inf": _holding("an infinity"),
    "+inf": _holding("+inf", price=LIKELY),
    "-inf": _holding("-inf", price=LIKELY),
    "not finite": _holding("NaN or an infinity", "NaN or infinity", PLAIN + 0.05),
    "zero": _holding("a 0"),
    "negative zero": _holding("-0.0"),
    "negative": _holding("a negative value"),
    "positive": _holding("a positive value", price=LIKELY),
    "not positive": _holding("a value of 0 or less", price=LIKELY),
    "nonzero": Wording("flag", "values", "a nonzero value in {inside}", "only zeros in {inside}", (LIKELY, LIKELY)),
    "fraction": _holding("a fraction"),
    "half": _holding("a value that ends in .5", price=LIKELY),
    "one": _holding("a value of size 1", price=LIKELY),
    "minus one": _holding("-1", price=LIKELY),
    "past float32": _holding("a value that float32 rounds", price=LIKELY),
    "past float64": _holding("a value that float64 rounds", price=LIKELY),
    "pole": _holding("a whole number of 0 or less", price=LIKELY),
    "imaginary": _holding("an imaginary part"),
    "near the limit": _holding("a value near the dtype's limit", price=LIKELY),
    "lowest integer": _holding("the dtype's lowest integer", "lowest integer"),
    "subnormal": _holding("a subnormal value", price=LIKELY),
    "square overflows": _holding("a value whose square overflows", price=LIKELY),
    "square underflows": _holding("a value whose square underflows", price=LIKELY),
    "ties": _holding("equal values", price=LIKELY),
    "distinct": Wording("flag", "values", "values that differ in {inside}", "only equal values in {inside}"),
    "largest": Wording("amount", "values", "|{about}| above {bound}", "|{about}| below {bound} throughout"),
    "smallest": Wording("amount", "values", "", "a nonzero |{about}| below {bound}", (ODD, LIKELY)),
    "highest": Wording("amount", "values", "{about} above {bound}", "{about} below {bound} throughout", (2.4, ODD)),
    "lowest": Wording("amount", "values", "{about} above {bound} throughout", "{about} below {bound}", (ODD, 2.4)),
    "a true": Wording("flag", "", "a True in {about}", "only False in {about}", (PLAIN, LIKELY)),
    "a false": Wording("flag", "", "a False in {about}", "only True in {about}", (PLAIN, LIKELY)),
    "a false row": Wording("flag", "", "a row of only False in {about}"),
    # Along the operator's axes
    "length": _length("an axis length"),
    "lanes": Wording(
        "count", "size", "other axes of size {bound} or more", "other axes of size {at_most}", (LIKELY,) * 2
    ),
    "gap": Wording("amount", "values", "a gap above {bound} along the axis"),
    "zeros along": Wording("count", "values", "{bound} or more zeros along the axis"),
    "ties along": Wording("flag", "values", "equal values along the axis", "no equal values along the axis"),
    "distinct along": Wording("flag", "values", "values that differ along the axis"),
    "only nan along": Wording("flag", "values", "only NaN along the axis"),
    "none finite along": Wording("flag", "values", "no finite value along the axis"),
    "not finite first": Wording("flag", "values", "NaN or an infinity first along the axis"),
    "nan first": Wording("flag", "values", "NaN first along the axis"),
    "nan later": Wording("flag", "values", "NaN after a number along the axis"),
    # An argument
    "optional": Wording("flag", "{about}", "an explicit {about}", "", (PLAIN, ODD)),
    "optional tensor": Wording("flag", "{about}", "a tensor as {about}", "", (PLAIN, ODD)),
    "left out": Wording("flag", "{about}", "no {about}", "", (PLAIN, ODD)),
    "argument": Wording("choice", "{about}", "{about}={choices}", "{about} other than {choices}", (1.0, 1.2)),
    "dtype argument": Wording("choice", "{about}", "{choices} as {about}=", "", (LIKELY, ODD)),
    "converts": Wording("flag", "{about}", "{about}= other than the input's", "no conversion by {about}="),
    "list": Wording("flag", "{about}", "a list as {about}", "no list as {about}", (LIKELY, LIKELY)),
    "members": Wording("count", "{about}", "{bound} or more members in {about}", "{about} of length {at_most}"),
    "repeats": Wording("flag", "{about}", "a repeated member in {about}", "", (ODD, ODD)),
    "one for each axis": Wording("flag", "{about}", "a member of {about} for every axis"),
    "below zero": Wording("flag", "{about}", "negative {about}", "non-negative {about}", (PLAIN, LIKELY)),
    "number": Wording("amount", "{about}", "{about} above {bound}", "{about} below {bound}", (1.4, 1.4)),
    "greatest": Wording("amount", "{about}", "{about} above {bound}", "{about} below {bound} throughout", (1.5, 2.4)),
    "least": Wording("amount", "{about}", "{about} above {bound} throughout", "{about} below {bound}", (2.4, 1.5)),
    "uneven": Wording("flag", "{about}", "members that differ in {about}", "equal members in {about}"),
    "fractional": Wording("flag", "{about}", "a fraction as {about}", "a whole number as {about}", (PLAIN, ODD)),
    "odd": Wording("flag", "{about}", "odd {about}", "even {about}", (ODD, ODD)),
    "axes": Wording("count", "{about}", "{bound} or more axes", "{about} of length {at_most}", (1.4, LIKELY)),
    "first axis": Wording("flag", "{about}", "the first axis", "an axis other than the first", (LIKELY, 1.4)),
    "last axis": Wording("flag", "{about}", "the last axis", "an axis other than the last", (1.4, 1.4)),
    "all axes": Wording("flag", "{about}", "all axes in {about}", "not all axes in {about}", (2.4, 2.4)),
    "unsorted": Wording("flag", "{about}", "{about} out of order", "{about} in order"),
    # Relations
    "smaller": Wording("flag", "size", "fewer elements in {about} than in {other}"),
    "above": Wording("flag", "values", "{about} above {other}", "", (ODD, ODD)),
    "equal": Wording("flag", "values", "{about} equal to {other}", "{about} nowhere equal to {other}"),
    "nearest": Wording("amount", "values", "", "{about} and {other} less than {bound} apart", (ODD, LIKELY)),
    "both zero": Wording("flag", "values", "a 0 in both {about} and {other}"),
    "opposite": Wording("flag", "values", "opposite signs in {about} and {other}"),
    "exceeds": Wording("flag", "{about}", "{about} above {other}", "{about} not above {other}"),
    "reaches the length": Wording(
        "flag", "{about}", "|{about}| at least the axis length", "|{about}| below the axis length"
    ),
    "passes the length": Wording(
        "flag", "{about}", "|{about}| above the axis length", "|{about}| within the axis length"
    ),
    "size equals": Wording("flag", "values", "|{about}| equal to {other}", "", (1.4, ODD)),
    "value above": Wording("flag", "values", "{about} above {other}"),
    "value below": Wording("flag", "values", "{about} below {other}"),
}
