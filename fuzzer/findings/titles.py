"""A finding's title: what goes wrong, and what that needs."""

import textwrap
from collections.abc import Sequence

from fuzzer.codegen.layouts import BASE
from fuzzer.oracle.kinds import Kind
from fuzzer.oracle.verdict import Failure
from fuzzer.targets.outcome import Outcome
from fuzzer.triggers.fact import BROKEN
from fuzzer.triggers.trigger import Need


def title(kind: Kind, failure: Failure, needs: Sequence[Need], reference: str) -> str:
    """`reference` is that side's framework, which the title names if it is at fault."""
    blame = f"{reference} " if failure.verdict.side == "reference" else ""
    what = "result varies from run to run" if kind == "unstable" else summary(failure)
    without_saying = {"default"}
    if kind == "gradient":
        without_saying.add("backward")
    if kind == "dtype":  # the summary has the minimal case's dtype
        without_saying.add("dtype")
    said = [need.text for need in needs if need.topic not in without_saying and need.text not in what]
    return f"{failure.case.op}: {blame}{what}" + (f", with {', '.join(said)}" if said else "")


def summary(failure: Failure) -> str:
    verdict, actual, other = failure.verdict, failure.at_fault, failure.other
    match verdict.kind:
        case "crash" | "hang":
            return actual.error
        case "rejects" if actual.reading.misinferred:
            return actual.headline.partition(": ")[2]
        case "rejects":
            return f"raises {_short(actual)}"
        case "accepts":
            return f"accepts {BROKEN[failure.case.broken]}" if failure.case.broken else "accepts invalid input"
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
            return f"backward raises {_short(actual)}"
        case "gradient":
            return f"gradient {_first_difference(failure)}"
    receiver = failure.case.receiver[0]
    if failure.case.form == "inplace" and receiver in actual.changed:
        return f"does not leave its result in {receiver}"
    if BASE.format(receiver) in actual.changed:
        return f"leaves wrong values in the base of {receiver}"
    return f"changes its input {', '.join(actual.changed)}"


def _short(outcome: Outcome) -> str:
    plain = (
        outcome.headline.replace(f": ({outcome.reading.code})", ":", 1) if outcome.reading.code else outcome.headline
    )
    return textwrap.shorten(plain.rstrip(". "), 90, placeholder=" ...")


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
