"""Both sides' results, element by element."""

from typing import NamedTuple

import numpy as np

from fuzzer.codegen.literals import values_literal
from fuzzer.oracle.programs.values import failing_read
from fuzzer.oracle.verdict import SIDES
from opfuzz.actions.details import Details
from strategies.model.case import Array, Program

SHOWN = 32


class Row(NamedTuple):
    place: str
    values: list[str]  # the subject's, the reference's and the right one; empty where a side has none
    wrong: bool


class Comparison(NamedTuple):
    what: str
    rows: list[Row]
    elements: int
    wrong: int


def compare(details: Details) -> Comparison | None:
    """None unless the finding is about values or gradients. Of a large result, the wrong elements come first."""
    failure, verdict = details.finding.failure, details.finding.failure.verdict
    if not (expected := failure.right) or not expected.size:
        return None
    actual, wrong = failure.actual, failure.wrong_places.tolist()
    if actual is None or actual.shape != expected.shape:
        wrong = list(range(expected.size))
    shown = sorted(list(dict.fromkeys([*wrong[: SHOWN - 8], *range(min(expected.size, SHOWN))]))[:SHOWN])
    arrays = [each if each and each.shape == expected.shape else None for each in map(failure.result, SIDES)]

    def row(place: int) -> Row:
        index = [int(each) for each in np.unravel_index(place, expected.shape)]
        return Row(str(index), [_element(array, place) for array in (*arrays, expected)], place in wrong)

    what = f"Output {verdict.position + 1}" if verdict.position else "Output"
    if isinstance(failure.case, Program):
        read = failing_read(failure)
        what = f"Gradient of {read.variable}" if read.gradient else read.variable
    elif verdict.kind == "gradient":
        inputs = list(details.op.differentiated(failure.case, integers=True)) if details.installed_op else []
        what = f"Gradient of {inputs[verdict.position]}" if 0 <= verdict.position < len(inputs) else "Gradient"
    return Comparison(what, [row(place) for place in shown], expected.size, len(wrong))


def _element(array: Array | None, place: int) -> str:
    return values_literal(Array.of(array.values.ravel()[place], array.dtype)).replace("np.", "") if array else ""
