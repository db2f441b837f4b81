"""Failures in words: a finding's title, and what each target did."""

import re
import textwrap
from collections.abc import Collection

from fuzzer.findings.facts import BACKWARD, RULES
from fuzzer.findings.trigger import DTYPE_GROUPS, Trigger
from fuzzer.oracle.kinds import Kind
from fuzzer.oracle.verdict import Failure
from fuzzer.targets.outcome import Outcome, headline, misinferred
from fuzzer.targets.render import values_literal
from strategies.model.case import Array
from strategies.model.dtypes import DTYPES

SHOWN_ELEMENTS = 12


def title(
    kind: Kind, failure: Failure, trigger: Trigger, frameworks: tuple[str, str], defaults: Collection[str]
) -> str:
    """`frameworks` are the subject's and the reference's. Needs that are among `defaults` go without saying."""
    blame = f"{frameworks[1]} " if failure.verdict.side == "reference" else ""
    what = "result varies from run to run" if kind == "unstable" else summary(failure)
    needs = [need for need in trigger.needs if need not in what and (kind, need) != ("gradient", BACKWARD)]
    needs = [need for need in needs if need not in defaults]
    if kind == "dtype" and "dtype" not in trigger.any_of:  # the summary has the minimal case's dtype
        needs = [need for need in needs if not any(word in need for word in (*DTYPES, *DTYPE_GROUPS.values()))]
    return f"{failure.case.op}: {blame}{what}" + (f", with {', '.join(needs)}" if needs else "")


def summary(failure: Failure) -> str:
    verdict, actual, other = failure.verdict, failure.at_fault, failure.other
    match verdict.kind:
        case "crash" | "hang":
            return actual.error
        case "rejects" if misinferred(actual.error):
            return headline(actual.error).partition(": ")[2]
        case "rejects":
            return f"raises {_short(actual.error)}"
        case "accepts":
            return f"accepts {RULES[failure.case.broken]}" if failure.case.broken else "accepts invalid input"
        case "shape" if len(actual.outputs) != len(other.outputs):
            return f"{len(actual.outputs)} outputs instead of {len(other.outputs)}"
        case "shape":
            got, wanted = (list(outcome.outputs[verdict.position].shape) for outcome in (actual, other))
            return f"shape {got} instead of {wanted}"
        case "dtype":
            given, expected = (outcome.outputs[verdict.position].dtype for outcome in (actual, other))
            if not failure.case.operands:
                return f"gives {given} instead of {expected}"
            verb = "stays" if given == failure.case.dtype else "gives"
            return f"{failure.case.dtype} {verb} {given} instead of {expected}"
        case "value":
            return _first_difference(failure)
        case "gradient" if actual.error:
            return f"backward raises {_short(actual.error)}"
        case "gradient":
            return f"gradient {_first_difference(failure)}"
    receiver = failure.case.receiver[0]
    if failure.case.form == "inplace" and receiver in actual.changed:
        return f"does not leave its result in {receiver}"
    return f"changes its input {', '.join(actual.changed)}"


def _short(error: str) -> str:
    return textwrap.shorten(re.sub(r": \(\w+\)", ":", headline(error), count=1).rstrip(". "), 90, placeholder=" ...")


def _first_difference(failure: Failure) -> str:
    actual, expected, wrong = failure.actual, failure.verdict.expected, failure.wrong_places
    assert expected
    if actual is None:
        return "is missing"
    if actual.shape != expected.shape:
        return f"has shape {list(actual.shape)} instead of {list(expected.shape)}"
    if not wrong.size:
        return f"has dtype {actual.dtype}, unlike its input"
    got, wanted = (array.values.ravel()[wrong[0]].item() for array in (actual, expected))
    if failure.verdict.random and failure.verdict.tolerance:
        reach = failure.verdict.tolerance.values.ravel()[wrong[0]]
        return f"draws {got:.5g}, outside {round(wanted - reach, 3) + 0:.3g} to {round(wanted + reach, 3) + 0:.3g}"
    if isinstance(got, int) and isinstance(wanted, int):
        return f"{got} instead of {wanted}"
    digits = next((digits for digits in (5, 9) if f"{got:.{digits}g}" != f"{wanted:.{digits}g}"), 17)
    return f"{got:.{digits}g} instead of {wanted:.{digits}g}"


def describe_array(array: Array | None) -> str:
    if array is None:
        return "None"
    shown = Array.of(array.values.ravel()[:SHOWN_ELEMENTS], array.dtype)
    values = values_literal(shown).replace("np.", "")
    values = values[:-1] + ", ...]" if array.size > SHOWN_ELEMENTS else values
    return f"{array.dtype}{list(array.shape)}" + (f" {values}" if array.size else "")


def describe_outcome(outcome: Outcome) -> str:
    if outcome.status == "crashed":
        return f"dies of {outcome.error}"
    if outcome.status == "hung":
        return outcome.error
    if outcome.status != "returned":
        return f"raises {headline(outcome.error)}"
    parts = [", ".join(map(describe_array, outcome.outputs)) or "no outputs"]
    if outcome.gradients is not None:
        parts.append(f"gradient {', '.join(map(describe_array, outcome.gradients))}")
    if outcome.error:
        parts.append(f"backward raises {headline(outcome.error)}")
    if outcome.changed:
        parts.append(f"unexpected values in {', '.join(outcome.changed)} afterwards")
    return "; ".join(parts)
