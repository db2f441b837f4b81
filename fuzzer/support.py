"""The support table: which dtypes the subject has kernels for. It is learned by asking, never kept by hand."""

from collections import Counter
from dataclasses import dataclass, field

from fuzzer.outcome import lacks_api, refuses_dtype
from fuzzer.verdict import Trial
from strategies.case import Case

# One refusal may be the call form's or an argument's. This many, and never a result, are the dtype's.
REFUSALS_TO_GIVE_UP = 6


def dtype_label(case: Case) -> str:
    """`float32`, or `int32+float32[]` for a mix. `[]` marks a 0-d tensor and `()` a number, which promote apart."""
    operands = case.operands
    if len(operands) == 1 or all(operand.dtype == operands[0].dtype for operand in operands):
        return operands[0].dtype
    return "+".join(o.dtype + ("()" if o.layout == "scalar" else "" if o.rank else "[]") for o in operands)


@dataclass
class Support:
    """Counts by dtype label, for one operator."""

    returned: Counter[str] = field(default_factory=Counter)
    refused: Counter[str] = field(default_factory=Counter)

    def note(self, trial: Trial) -> None:
        outcome = trial.subject
        if outcome.status == "returned":
            if all(operand.size for operand in trial.case.operands):  # an empty tensor often bypasses the kernel
                self.returned[dtype_label(trial.case)] += 1
        elif trial.case.form != "inplace" and (refuses_dtype(outcome.error) or lacks_api(outcome.error)):
            self.refused[dtype_label(trial.case)] += 1

    def unsupported(self) -> set[str]:
        refused = (label for label, count in self.refused.items() if count >= REFUSALS_TO_GIVE_UP)
        return {label for label in refused if not self.returned[label]}

    def copy(self) -> "Support":
        return Support(self.returned.copy(), self.refused.copy())

    def since(self, earlier: "Support") -> "Support":
        return Support(self.returned - earlier.returned, self.refused - earlier.refused)
