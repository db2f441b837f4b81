"""A finding's title: what goes wrong, and what that needs."""

import math
import textwrap
from collections.abc import Sequence

from fuzzer.codegen.layouts import BASE
from fuzzer.findings.finding import Finding
from fuzzer.oracle.bits.precision import distance_of
from fuzzer.oracle.second_looks.spelled import structure_in_words
from fuzzer.oracle.verdict import Failure
from fuzzer.targets.compat.single_calls import api_of
from fuzzer.targets.outcome import MEMORY_CAP_PASSED, Outcome
from fuzzer.triggers.fact import BROKEN
from strategies.model.modes import AS_IN_TORCH
from strategies.text import counted

MOST_CHARACTERS = 100
BRIEFLY = {"value": "wrong result", "gradient": "wrong gradient", "shape": "wrong shape", "dtype": "wrong dtype"}
IMPLIED = {"gradient": "the backward pass"}


def title(finding: Finding, needs: Sequence[str] = ()) -> str:
    """It has the first `needs` that fit. They count for more than its numbers, or the words of its error."""
    failure = finding.failure
    name = api_of(finding.case) if AS_IN_TORCH in finding.case.modes else finding.op
    start = f"{name}: {finding.name_of('reference') + ' ' if finding.side == 'reference' else ''}"
    full = "result varies from run to run" if finding.kind == "unstable" else summary(failure)
    brief = "result varies" if finding.kind == "unstable" else _briefly(failure) or full
    said: list[str] = []

    def worded(what: str, said: Sequence[str]) -> str:
        return start + what + (f", with {', '.join(said)}" if said else "")

    for need in dict.fromkeys(needs):
        is_news = need not in brief and not need.endswith(f" {name}") and need != IMPLIED.get(finding.kind)
        if is_news and len(worded(brief, [*said, need])) <= MOST_CHARACTERS:
            said.append(need)
    whole = worded(full, [need for need in said if need not in full.split()])
    return whole if len(whole) <= MOST_CHARACTERS and not full.endswith("...") else worded(brief, said)


def _briefly(failure: Failure) -> str:
    outcome, kind = failure.at_fault, failure.verdict.kind
    if failure.verdict.is_of_precision:
        return ""
    if outcome.reading.misinferred:
        return f"infers a wrong {outcome.reading.misinferred}"
    if outcome.error and not outcome.died:
        return f"{'backward ' if kind == 'gradient' else ''}raises {outcome.headline.partition(':')[0]}"
    return BRIEFLY.get(kind, "")


def summary(failure: Failure) -> str:
    verdict, actual, other = failure.verdict, failure.at_fault, failure.other
    match verdict.kind:
        case "crash" if actual.exited:
            return "ends the process"
        case "crash":
            return "corrupts memory" if actual.damages_the_heap else f"crashes ({actual.error})"
        case "hang":
            return "runs out of memory" if actual.error == MEMORY_CAP_PASSED else "hangs"
        case "rejects" if actual.reading.misinferred:
            return actual.headline.partition(": ")[2]
        case "rejects":
            return f"raises {_short(actual)}"
        case "accepts":
            return f"accepts {BROKEN[failure.case.broken]}" if failure.case.broken else "accepts invalid input"
        case "shape" if len(actual.outputs) != len(other.outputs):
            return f"{counted(len(actual.outputs), 'output')} instead of {len(other.outputs)}"
        case "shape":
            got, wanted = (list(outcome.outputs[verdict.position].shape) for outcome in (actual, other))
            return f"shape {got} instead of {wanted}"
        case "structure":
            return structure_in_words(failure)
        case "dtype":
            given, expected = (outcome.outputs[verdict.position].dtype for outcome in (actual, other))
            if not failure.case.operands:
                return f"gives {given} instead of {expected}"
            verb = "stays" if given == failure.case.dtype else "gives"
            return f"{failure.case.dtype} {verb} {given} instead of {expected}"
        case "value" | "gradient" if verdict.is_of_precision:
            return _distance(failure)
        case "value":
            return _first_difference(failure)
        case "gradient" if actual.error:
            return f"backward raises {_short(actual)}"
        case "gradient":
            return f"gradient {_first_difference(failure)}"
    receiver = failure.case.receiver[0] if failure.case.operands else ""
    if failure.case.form == "inplace" and receiver in actual.changed:
        return f"does not leave its result in {receiver}"
    if BASE.format(receiver) in actual.changed:
        return f"leaves wrong values in the base of {receiver}"
    return f"changes its input {', '.join(actual.changed)}"


def _distance(failure: Failure) -> str:
    what = f"{(failure.actual or failure.case).dtype} {'gradient' if failure.verdict.kind == 'gradient' else 'result'}"
    steps = distance_of(failure)
    return f"{what} is {counted(int(steps), 'ulp')} off" if math.isfinite(steps) else f"{what} is NaN on one side"


def _short(outcome: Outcome) -> str:
    plain = (
        outcome.headline.replace(f": ({outcome.reading.code})", ":", 1) if outcome.reading.code else outcome.headline
    )
    return textwrap.shorten(plain.rstrip(". "), MOST_CHARACTERS, placeholder=" ...")


def _first_difference(failure: Failure) -> str:
    actual, expected, wrong = failure.actual, failure.right, failure.wrong_places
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
