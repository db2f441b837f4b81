"""The support table: which dtypes each side has kernels for. It is learned by asking, never kept by hand."""

from collections import Counter
from dataclasses import dataclass, field

from fuzzer.oracle.judge import is_excused
from fuzzer.oracle.verdict import Trial
from strategies.model.case import Case
from strategies.model.modes import TORCH_NAME
from strategies.model.operator import Operator

# More than one sketch has plain calls for, so that one odd argument cannot condemn a dtype.
REFUSALS_TO_GIVE_UP = 8
ABSENT = "absent"  # the label of calls that found no such function


def dtype_label(op: Operator, case: Case) -> str:
    """`float32`, a mix such as `int32+float32`, or `int8>int64` with a `dtype` argument.

    In a mix, `[]` marks a 0-d tensor and `()` a Python number, since each promotes by rules of its own.
    """
    operands = case.operands
    if not operands or case.steps:
        return case.dtype
    label = operands[0].dtype
    if len(operands) > 1 and any(operand.dtype != label for operand in operands):
        label = "+".join(o.dtype + ("()" if o.layout == "scalar" else "" if o.rank else "[]") for o in operands)
    converted = op.parameters.converts and case.args.get(op.parameters.dtype)
    return f"{label}>{converted}" if converted else label


def _is_plain(op: Operator, case: Case) -> bool:
    has_another_name = case.alias or any(mode.key == TORCH_NAME for mode in case.modes)
    return case.form == op.forms[0] and not (has_another_name or case.integers_as_tensors)


def is_meant_valid(trial: Trial) -> bool:
    """Whether both sides should return: no precondition is broken, and both have this call for these dtypes."""
    refusals = (outcome for outcome in (trial.subject, trial.reference) if outcome.status == "raised")
    if trial.case.broken or (trial.subject.status == "raised" and trial.case.integers_as_tensors):
        return False
    return not any(is_excused(trial.case, outcome) and not outcome.lacks_mapping for outcome in refusals)


@dataclass
class Support:
    """Counts by dtype label, for one operator: how often a side returned, and how often it had no kernel."""

    returned: Counter[str] = field(default_factory=Counter)
    refused: Counter[str] = field(default_factory=Counter)
    reference_returned: Counter[str] = field(default_factory=Counter)
    reference_refused: Counter[str] = field(default_factory=Counter)

    def note(self, op: Operator, trial: Trial) -> None:
        case = trial.case
        label, plain = dtype_label(op, case), _is_plain(op, case)
        has_values = all(operand.size for operand in case.operands)  # an empty tensor often bypasses the kernel
        for outcome, returned, refused in (
            (trial.subject, self.returned, self.refused),
            (trial.reference, self.reference_returned, self.reference_refused),
        ):
            if outcome.status == "returned":
                if has_values:
                    returned[label] += 1
            elif plain and outcome.reading.excuse == "no function":
                refused[ABSENT] += 1
            elif plain and outcome.refuses_dtype:
                refused[label] += 1

    def unsupported(self) -> set[str]:
        refused = (label for label, count in self.refused.items() if count >= REFUSALS_TO_GIVE_UP)
        return {label for label in refused if not self.returned[label]}

    def lacks_operator(self) -> bool:
        sides = ((self.refused, self.returned), (self.reference_refused, self.reference_returned))
        return any(refused[ABSENT] and not returned.total() for refused, returned in sides)

    def since(self, earlier: "Support") -> "Support":
        return Support(**{name: counts - vars(earlier)[name] for name, counts in vars(self).items()})

    def copy(self) -> "Support":
        return self.since(Support())
