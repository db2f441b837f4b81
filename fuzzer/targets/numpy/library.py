"""NumPy's spelling. An operator's own `numpy=` comes first, and `mappings.py` has those of the catalogue."""

from fuzzer.codegen.calls import NO_CALL, Notation, spelled
from fuzzer.targets.error_texts import ErrorTexts
from fuzzer.targets.library import Library
from fuzzer.targets.numpy.mappings import MAPPINGS
from strategies.model.case import Case, Shape
from strategies.model.operator import Operator
from strategies.model.source import Source

NOTATION = Notation("np")
ERRORS = ErrorTexts(
    module="numpy",
    no_kernel=(
        r"ufunc '\w+' not supported for the input types|did not contain a loop with signature matching",
        r"numpy boolean \w+, the `.` operator, is not supported|data type .* not inexact",
    ),
    out_of_memory=("Unable to allocate",),
)


class NumPy(Library):
    def has(self, op: Operator) -> bool:
        return bool(op.spellings.get(self.name)) or op.name in MAPPINGS

    def from_array(self, array: str, dtype: str = "", device: str = "cpu") -> str:
        # NumPy has no bfloat16, and says so when asked. A target skips the cases whose tensors it cannot make.
        return f'{array}.astype("bfloat16")' if dtype == "bfloat16" else array

    def as_array(self, tensor: str, dtype: str = "") -> str:
        return f"np.asarray({tensor})"

    def permuted(self, tensor: str, order: list[int]) -> str:
        return f"{tensor}.transpose({order})"

    def strided(self, tensor: str, shape: Shape, strides: list[int]) -> str:
        return f"np.broadcast_to({tensor}, {list(shape)})"

    def call(self, op: Operator, case: Case) -> Source:
        """Python's operators get the mapping too, since NumPy promotes their operands in a way of its own."""
        spelling = op.spellings.get(self.name) or MAPPINGS.get(op.name)
        return spelled(op, case, spelling, NOTATION) if spelling else NO_CALL

    def seeding(self, seed: int) -> str:
        return f"np.random.seed({seed})"


NUMPY = NumPy(
    "numpy",
    ERRORS,
    other_names=("np",),
    authority=2,
    has_gradients=False,
    stands_in_for="torch",
    repository="numpy/numpy",
)
