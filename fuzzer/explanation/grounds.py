"""Why a finding is wrong, and whether its input is one that the library claims to take."""

from typing import NamedTuple

import numpy as np

from fuzzer.findings.finding import Finding
from fuzzer.findings.wrong_numbers import is_numerical
from fuzzer.oracle.judge import is_excused
from fuzzer.oracle.kinds import Basis
from fuzzer.oracle.verdict import EXACTLY, OTHER, OWN_RESULTS
from strategies.draw.integer_tensors import documented_as_tensors
from strategies.text import counted

# One formula defines each result of these families, so no library has a convention to choose.
FORMULA_FAMILIES = (
    *("elementwise", "binary", "bitwise", "comparison", "activation"),
    *("reduction", "scan", "product", "convolution", "fft"),
    *("recurrent", "attention", "optimizer", "schedule", "distribution", "sparse", "geometric", "conversion"),
)


class Grounds(NamedTuple):
    basis: Basis
    reason: str  # to follow the name of the library at fault
    valid_input: bool
    documented_dtype: bool | None  # None if the docstring names no dtype

    def sentences(self, at_fault: str) -> str:
        dtype = {True: " Its docstring names the dtype.", False: " Its docstring does not name the dtype.", None: ""}
        validity = "valid" if self.valid_input else "not valid"
        return f"{at_fault} {self.reason}. The input is {validity}.{dtype[self.documented_dtype]}"


def grounds(finding: Finding) -> Grounds:
    named = set(finding.observed.documented_dtypes)
    documented = not named.isdisjoint({finding.case.dtype, *finding.trigger.dtypes}) if named else None
    return Grounds(*_basis(finding), _has_valid_input(finding), documented)


def _has_valid_input(finding: Finding) -> bool:
    """A tensor may stand for integers only where Paddle documents that."""
    case, other = finding.case, finding.failure.other
    if case.broken or not set(case.integers_as_tensors) <= set(documented_as_tensors(case.op)):
        return False
    return other.status != "raised" or is_excused(case, other) or not finding.failure.at_fault.died


def _basis(finding: Finding) -> tuple[Basis, str]:
    failure, seen = finding.failure, finding.observed
    other = finding.credit_for(OTHER[finding.side])
    if failure.at_fault.died:
        return "crash", "crashes" if finding.kind == "crash" else "hangs"
    if finding.kind == "precision":
        return "reference", f"is right, but more than {counted(failure.verdict.ulps or 0, 'ulp')} from {other}"
    if finding.kind == "unstable":
        return "self-contradiction", "gives other results for the same input"
    if finding.kind == "mutation":
        return "self-contradiction", "leaves other values in a tensor than the call promises"
    if failure.at_fault.reading.misinferred:
        return "self-contradiction", "returns another result than its graph announces"
    if seen.no_derivative:
        return "reference", f"only differs from {other}, at a point with no derivative"
    if contradiction := seen.contradiction or _contradiction_at_hand(finding):
        return "self-contradiction", f"contradicts {contradiction}"
    if _contradicts_arithmetic(finding):
        return "arithmetic", "contradicts exact arithmetic"
    return "reference", f"only differs from {other}"


def _contradiction_at_hand(finding: Finding) -> str:
    """One that needs no further run."""
    failure, verdict = finding.failure, finding.failure.verdict
    if finding.target("subject").backend.eager == finding.target("reference").framework:
        return "its eager mode" if finding.side == "subject" else ""
    if verdict.kind == "gradient" and not failure.wrong_places.size:  # it raises, is missing, or is misshapen
        return "its own forward pass"
    if verdict.random:
        return "the range that it documents"
    return {"layout": "another layout, form or dtype of the call", **OWN_RESULTS}.get(verdict.basis, "")


def _contradicts_arithmetic(finding: Finding) -> bool:
    """What NaN and the infinities give is convention, as is a definition outside the families with one formula."""
    got, wanted = finding.failure.wrong_values
    if not got.size or not all(
        np.isfinite(each).all() for each in (wanted, *(t.values for t in finding.case.operands))
    ):
        return False
    if finding.observed.right_in_float64 or is_numerical(finding.failure) or not np.isfinite(got).all():
        return True
    return finding.family in FORMULA_FAMILIES or finding.failure.verdict.basis in ("slope", EXACTLY)
