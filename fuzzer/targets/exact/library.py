"""The spelling of `exact`: NumPy holds the tensors, and mpmath computes each element."""

from fuzzer.codegen.calls import NO_CALL, Notation, spelled
from fuzzer.targets.error_texts import NEVER, ErrorTexts
from fuzzer.targets.exact.formulas import OF_ONE, OF_TWO
from fuzzer.targets.library import Library
from strategies.model.case import Case
from strategies.model.operator import Operator
from strategies.model.parameter_types import Args
from strategies.model.source import Source

NOTATION = Notation("mp")


class Exact(Library):
    def has(self, op: Operator) -> bool:
        return op.name in OF_ONE or op.name in OF_TWO

    def from_array(self, array: str, dtype: str = "", device: str = "cpu") -> str:
        return f'{array}.astype("bfloat16")' if dtype == "bfloat16" else array  # NumPy refuses, so those are skipped

    def as_array(self, tensor: str, dtype: str = "") -> str:
        return f"np.asarray({tensor})"

    def permuted(self, tensor: str, order: list[int]) -> str:
        return f"{tensor}.transpose({order})"

    def call(self, op: Operator, case: Case) -> Source:
        if not (formula := OF_ONE.get(op.name) or OF_TWO.get(op.name)):
            return NO_CALL

        def spelling(args: Args) -> str:
            names, operands = ("x", "{x}") if op.name in OF_ONE else ("x, y", "{x}, {y}")
            return f"exactly(lambda {names}: {formula if isinstance(formula, str) else formula(args)}, {operands})"

        return spelled(op, case, spelling, NOTATION)

    def seeding(self, seed: int) -> str:
        return ""

    def differentiable(self, name: str, tensor: str) -> str:
        return f"{name} = {tensor}"

    def grad(self, arguments: str) -> str:
        return f"slopes({arguments})"


EXACT = Exact(
    "exact",
    ErrorTexts(module="mpmath", no_kernel=(NEVER,)),
    other_names=("mpmath",),
    authority=3,
    stands_in_for="torch",
    is_exact=True,
)
