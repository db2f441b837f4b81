"""The support table: which dtypes the subject has kernels for. It is learned by asking, never kept by hand."""

from collections import Counter
from dataclasses import dataclass, field

from fuzzer.outcome import lacks_api, refuses_dtype
from fuzzer.verdict import Trial
from strategies.case import Case
from strategies.operator import Operator

# More than one sketch has plain calls for, so that one odd argument cannot condemn a dtype.
REFUSALS_TO_GIVE_UP = 8
ABSENT = "absent"  # the label of calls that found no such function


def dtype_label(op: Operator, case: Case) -> str:
    """`float32`, a mix such as `int32+float32`, or `int8>int64` with a `dtype` argument.

    In a mix, `[]` marks a 0-d tensor and `()` a Python number, since each promotes by rules of its own.
    """
    operands = case.operands
    if not operands:
        return case.dtype
    label = operands[0].dtype
    if len(operands) > 1 and any(operand.dtype != label for operand in operands):
        label = "+".join(o.dtype + ("()" if o.layout == "scalar" else "" if o.rank else "[]") for o in operands)
    return f"{label}>{case.args['dtype']}" if op.converts and case.args.get("dtype") else label


@dataclass
class Support:
    """Counts by dtype label, for one operator."""

    returned: Counter[str] = field(default_factory=Counter)
    refused: Counter[str] = field(default_factory=Counter)

    def note(self, op: Operator, trial: Trial) -> None:
        outcome, case = trial.subject, trial.case
        if outcome.status == "returned":
            if all(operand.size for operand in case.operands):  # an empty tensor often bypasses the kernel
                self.returned[dtype_label(op, case)] += 1
        elif case.form == op.forms[0] and not case.alias and lacks_api(outcome.error):
            self.refused[ABSENT] += "has no attribute" in outcome.error
        elif case.form == op.forms[0] and not case.alias and refuses_dtype(outcome.error):
            self.refused[dtype_label(op, case)] += 1

    def unsupported(self) -> set[str]:
        refused = (label for label, count in self.refused.items() if count >= REFUSALS_TO_GIVE_UP)
        return {label for label in refused if not self.returned[label]}

    def lacks_operator(self) -> bool:
        return self.refused[ABSENT] > 0 and not self.returned.total()

    def copy(self) -> "Support":
        return Support(self.returned.copy(), self.refused.copy())

    def since(self, earlier: "Support") -> "Support":
        return Support(self.returned - earlier.returned, self.refused - earlier.refused)
