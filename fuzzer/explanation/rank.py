"""How much harm a finding does, and so how soon a maintainer should read it."""

from enum import IntEnum

import numpy as np

from fuzzer.explanation.grounds import grounds
from fuzzer.explanation.model_operators import is_called_by_models
from fuzzer.findings.essential_facts import without_accidents
from fuzzer.findings.finding import Finding
from fuzzer.findings.wrong_numbers import is_numerical
from fuzzer.oracle.tolerance import magnitude
from strategies.model.dtypes import COMPLEX
from strategies.model.modes import AS_IN_TORCH


class Rank(IntEnum):
    """The order of listings. The first two are wrong results and crashes on valid, ordinary input."""

    IN_MODELS = 1
    ORDINARY_INPUT = 2
    REFUSAL_OR_DTYPE = 3
    EMPTY_INPUT = 4
    EXTREME_VALUES = 5
    UNDEFINED_RESULT = 6
    CRASH_ON_INVALID_INPUT = 7
    INVALID_INPUT = 8
    FAULT_OF_THE_REFERENCE = 9
    LAST_BITS = 10


# Models hold numbers of these sizes every day.
SMALLEST_ORDINARY, LARGEST_ORDINARY = 1e-6, 1e6
USUAL_DTYPES = ("float32", "int64", "bool")


def rank(finding: Finding) -> Rank:
    found, why, outcome = without_accidents(finding.facts_by_key), grounds(finding), finding.failure.at_fault
    if finding.kind == "precision":
        return Rank.LAST_BITS
    if finding.side == "reference":
        return Rank.FAULT_OF_THE_REFERENCE
    if not why.valid_input or why.documented_dtype is False:
        return Rank.CRASH_ON_INVALID_INPUT if outcome.died or finding.kind == "unstable" else Rank.INVALID_INPUT
    if "empty" in found:
        return Rank.EMPTY_INPUT
    # A library may well draw its line at k=0 or at mixed dtypes, but not at a plain call or a view.
    if finding.kind == "rejects" and any(fact.type or fact.key == "mixed" for fact in found.values()):
        return Rank.INVALID_INPUT
    is_undefined = found.keys() & {"nan", "inf"} or finding.observed.no_derivative or _should_be_nan(finding)
    if is_undefined and not outcome.died:
        return Rank.UNDEFINED_RESULT
    if is_undefined or is_numerical(finding.failure) or not _has_ordinary_input(finding):
        return Rank.EXTREME_VALUES
    if AS_IN_TORCH in finding.case.modes and not outcome.error:  # code that was ported goes on, and is wrong
        return Rank.ORDINARY_INPUT if set(finding.trigger.dtypes).isdisjoint(USUAL_DTYPES) else Rank.IN_MODELS
    if finding.kind == "dtype" or (outcome.error and not outcome.died):
        return Rank.REFUSAL_OR_DTYPE
    is_real = not set(finding.trigger.dtypes) <= set(COMPLEX)
    return Rank.IN_MODELS if is_real and is_called_by_models(finding.op, finding.family) else Rank.ORDINARY_INPUT


def _has_ordinary_input(finding: Finding) -> bool:
    sizes = (magnitude(operand.values) for operand in finding.case.operands)
    return all(((each == 0) | ((each >= SMALLEST_ORDINARY) & (each <= LARGEST_ORDINARY))).all() for each in sizes)


def _should_be_nan(finding: Finding) -> bool:
    """Outside a function's domain no value is right, and the sides only differ in how they say so."""
    wanted = finding.failure.wrong_values[1]
    return bool(wanted.size and np.isnan(wanted).all())
