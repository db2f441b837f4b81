"""What a target did, in words."""

from fuzzer.codegen.literals import values_literal
from fuzzer.oracle.second_looks.spelled import GRADIENTS, KIND, NAMES
from fuzzer.targets.outcome import Outcome
from strategies.model.case import Array

SHOWN_ELEMENTS = 12


def describe_array(array: Array | None) -> str:
    if array is None:
        return "None"
    shown = Array.of(array.values.ravel()[:SHOWN_ELEMENTS], array.dtype)
    values = values_literal(shown).replace("np.", "")
    values = values[:-1] + ", ...]" if array.size > SHOWN_ELEMENTS else values
    return f"{array.dtype}{list(array.shape)}" + (f" {values}" if array.size else "")


def describe_outcome(outcome: Outcome) -> str:
    if outcome.status == "crashed":
        return f"ends the process with {outcome.error}" if outcome.exited else f"dies of {outcome.error}"
    if outcome.status == "hung":
        return outcome.error
    if outcome.status != "returned":
        return f"raises {_with_its_cause(outcome)}"
    parts = [", ".join(map(describe_array, outcome.outputs)) or "no outputs"]
    if outcome.structure and outcome.structure[KIND] != "a tensor":
        names = outcome.structure[NAMES]
        parts = [f"{outcome.structure[KIND]}{f' ({names})' if names else ''}: {parts[0]}"]
    if outcome.structure and "True" in outcome.structure[GRADIENTS]:
        parts.append(f"requires_grad {outcome.structure[GRADIENTS]}")
    if outcome.gradients is not None:
        parts.append(f"gradient {', '.join(map(describe_array, outcome.gradients))}")
    if outcome.error:
        parts.append(f"backward raises {_with_its_cause(outcome)}")
    parts += (
        f"{name} afterwards {describe_array(array)}"
        for name, array in zip(outcome.changed, outcome.afterwards, strict=False)
    )
    if outcome.changed and not outcome.afterwards:  # schema 0005 did not keep the values
        parts.append(f"unexpected values in {', '.join(outcome.changed)} afterwards")
    return "; ".join(parts)


def _with_its_cause(outcome: Outcome) -> str:
    return f"{outcome.headline}, caused by {outcome.reading.cause}" if outcome.reading.cause else outcome.headline
