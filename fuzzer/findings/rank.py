"""How soon a maintainer should read a finding."""

from enum import IntEnum

import numpy as np

from fuzzer.findings.essential_facts import without_accidents
from fuzzer.findings.finding import Finding
from fuzzer.findings.symptoms import is_numerical, wrong_values
from fuzzer.oracle.tolerance import magnitude


class Rank(IntEnum):
    """The order of listings."""

    CRASH = 1
    WRONG_VALUE = 2
    GRADIENT = 3
    SHAPE = 4
    REFUSAL = 5
    DTYPE = 6
    PRECISION = 7
    NAN_HANDLING = 8
    STRICTNESS = 9


# Models hold numbers of these sizes every day.
SMALLEST_ORDINARY, LARGEST_ORDINARY = 1e-6, 1e6


def rank(finding: Finding) -> Rank:
    kind, keys = finding.kind, without_accidents(finding.facts_by_key).keys()
    if kind in ("crash", "hang", "unstable"):
        return Rank.CRASH
    if kind == "accepts":
        return Rank.STRICTNESS
    if keys & {"nan", "inf"}:
        return Rank.NAN_HANDLING
    if kind == "rejects":  # a framework may well draw its line at k=0, but not at an empty batch or a plain call
        return Rank.REFUSAL if "empty" in keys or not finding.facts else Rank.STRICTNESS
    if kind in ("shape", "dtype"):
        return Rank.SHAPE if kind == "shape" else Rank.DTYPE
    if is_numerical(finding.failure) or not _has_ordinary_input(finding):
        return Rank.PRECISION
    if kind == "gradient":
        return Rank.GRADIENT
    return Rank.NAN_HANDLING if _should_be_nan(finding) else Rank.WRONG_VALUE


def _has_ordinary_input(finding: Finding) -> bool:
    sizes = (magnitude(operand.values) for operand in finding.case.operands)
    return all(((each == 0) | ((each >= SMALLEST_ORDINARY) & (each <= LARGEST_ORDINARY))).all() for each in sizes)


def _should_be_nan(finding: Finding) -> bool:
    """Outside a function's domain no value is right, and the sides only differ in how they say so."""
    wanted = wrong_values(finding.failure)[1]
    return bool(wanted.size and np.isnan(wanted).all())
