"""Which side is off, by how much, and against what."""

import re

import numpy as np
from msgspec import Struct

from fuzzer.oracle.verdict import EXACTLY, IN_ULPS, OTHER, OWN_RESULTS, SECOND_OPINION, SIDES, Failure, Side

BASES = {
    "float64": "the reference's result in float64",
    "exact": "the reference's result, which involves no rounding",
    "layout": "the subject's result, which the reference also gives in another layout, form or dtype",
    SECOND_OPINION: "another library's result, which the subject also gives",
    EXACTLY: "the true result, in arbitrary precision",
    "slope": "finite differences in float64",
    IN_ULPS: "the reference's result, bit for bit",
    "range": "the middle of the documented range",
    **OWN_RESULTS,
    "": "the reference's result",
}


class Error(Struct, frozen=True):
    """At the element where the side at fault is furthest off. Infinite where only one of the two is a finite number."""

    absolute: float
    relative: float


class Blame(Struct, frozen=True):
    at_fault: Side
    against: str
    wrong_elements: int
    elements: int
    subject: Error | None  # None for a side without such a result
    reference: Error | None

    def sentence(self, names: dict[Side, str]) -> str:
        def off(side: Side) -> str:
            error = self.subject if side == "subject" else self.reference
            if error is None or not np.isfinite(error.absolute):
                return f"{names[side]} " + (
                    "is wrong where a value is NaN or infinite" if error else "has no such result"
                )
            relative = f" (relative {error.relative:.2g})" if 0 < error.relative < np.inf else ""
            return f"{names[side]} is off by {error.absolute:.3g}{relative}"

        where = f"in {self.wrong_elements:,} of {self.elements:,} elements"
        other = self.reference if self.at_fault == "subject" else self.subject
        also = f"; {off(OTHER[self.at_fault])}" if other and other.absolute else ""
        return f"{off(self.at_fault)}, {where}{also}. Against {self.against}."


def blame(failure: Failure) -> Blame | None:
    """None unless the finding is about values or gradients, and there are some to compare."""
    verdict = failure.verdict
    if verdict.expected is None:
        return None
    expected = verdict.expected.values.ravel().tolist()
    # A gradient that is missing or misshapen is wrong everywhere.
    places = failure.wrong_places.tolist() or range(len(expected))

    def error(side: Side, place: int) -> Error | None:
        result = failure.result(side)
        if result is None or not verdict.expected or result.shape != verdict.expected.shape:
            return None
        got, wanted = result.values.ravel()[place].item(), expected[place]
        if got == wanted or (got != got and wanted != wanted):
            return Error(0.0, 0.0)
        # Python's integers keep the last digits that a float would lose.
        distance = float(np.nan_to_num(np.abs(got - wanted), nan=np.inf, posinf=np.inf))
        return Error(distance, distance / float(np.abs(wanted)) if wanted and np.isfinite(wanted) else np.inf)

    with np.errstate(all="ignore"):
        worst = max(places, key=lambda place: (error(verdict.side, place) or Error(0, 0)).absolute, default=None)
        subject, reference = (None if worst is None else error(side, worst) for side in SIDES)
    against = BASES.get("range" if verdict.random else verdict.basis, BASES[""])
    if verdict.mirrored:
        against = re.sub("subject|reference", lambda side: OTHER[side[0]], against)  # type: ignore[index]
    return Blame(verdict.side, against, len(places), len(expected), subject, reference)
