"""PyTorch's spelling. Each operator's declaration has its mapping, unless the two calls are alike."""

from fuzzer.codegen.calls import Notation, called_by_name, spelled, with_symbol
from fuzzer.targets.compat.single_calls import NOTATION, as_in_torch
from fuzzer.targets.library import DTYPES_OF_NUMBERS, Library
from fuzzer.targets.settings import DETERMINISTIC, Settings
from fuzzer.targets.torch.errors import ERRORS
from fuzzer.targets.torch.kernels import NATIVE_CODE
from fuzzer.targets.torch.writing_forms import in_place, with_out, without_the_copy
from strategies.model.case import Case
from strategies.model.dtypes import CARRIED
from strategies.model.modes import AS_IN_TORCH
from strategies.model.operator import Operator
from strategies.model.source import Source

THROUGH_NUMPY = Notation("np", tensor="{}.numpy(force=True)")
FROM_NUMPY = "[torch.from_numpy(np.array(each)) for each in (result if isinstance(result, tuple) else [result])]"


class Torch(Library):
    def from_array(self, array: str, dtype: str = "", device: str = "cpu") -> str:
        tensor = f"torch.from_numpy({array})"
        tensor = f"{tensor}.to(torch.{dtype})" if dtype in CARRIED else tensor
        return tensor if device == "cpu" else f"{tensor}.cuda()"

    def from_values(self, values: str, dtype: str, device: str, *, grad: bool) -> str:
        options = [f"dtype=torch.{dtype}"] * (dtype not in DTYPES_OF_NUMBERS) + ['device="cuda"'] * (device != "cpu")
        return f"torch.tensor({', '.join([values, *options, *['requires_grad=True'] * grad])})"

    def as_array(self, tensor: str, dtype: str = "") -> str:
        return f"{tensor}.float().numpy(force=True)" if dtype in CARRIED else f"{tensor}.numpy(force=True)"

    def permuted(self, tensor: str, order: list[int]) -> str:
        return f"{tensor}.permute({order})"

    def call(self, op: Operator, case: Case) -> Source:
        if AS_IN_TORCH in case.modes:
            return as_in_torch(op, case)
        if case.form == "operator":
            return with_symbol(op, case, NOTATION)
        if spelling := op.spellings.get(self.name):
            return spelled(op, case, spelling, NOTATION)
        if spelling := op.spellings.get("numpy"):  # so that the default reference serves every operator
            return Source(spelled(op, case, spelling, THROUGH_NUMPY).assigned_to("result"), FROM_NUMPY)
        if op.inner:
            return self.call(op.inner.op, op.inner_calls(case)[0])
        return Source((), called_by_name(op, case, op.name, NOTATION))

    def writing_call(self, op: Operator, case: Case) -> Source | None:
        if AS_IN_TORCH in case.modes:
            return None
        plain = self.call(op, case)
        return with_out(plain) if case.form == "out" else in_place(plain, case.receiver[0], op, case.alias)

    def write(self, op: Operator, case: Case, as_subject: bool) -> Source:
        """The reference copies the plain call's result in, so it needs no in-place form, nor that form's derivative."""
        plain, (name, _) = self.call(op, case), case.receiver
        if own := self.writing_call(op, case) if as_subject else without_the_copy(plain, name):
            return own
        of_a_copy = plain.over({name: f"{name}.clone()"}, "_")
        return of_a_copy.giving(f"{name}.copy_({of_a_copy.result})")

    def strides_of(self, tensor: str) -> str:
        return f"{tensor}.stride()"

    def copying_saved_tensors(self) -> str:
        return "torch.autograd.graph.saved_tensors_hooks(torch.clone, lambda saved: saved)"

    def seeding(self, seed: int) -> str:
        return f"torch.manual_seed({seed})"

    def autocasting(self, dtype: str, device_kind: str) -> str:
        return f'torch.autocast("{device_kind}", dtype=torch.{dtype})'

    def differentiable(self, name: str, tensor: str) -> str:
        return f"{name} = {tensor}.requires_grad_()"

    def from_ends(self, ends: list[str], weights: list[str], are_complex: list[bool], inputs: str) -> str:
        """It refuses an end without a gradient, but not a sum that has one among its terms."""
        if len(ends) == 1:
            return super().from_ends(ends, weights, are_complex, inputs)
        terms = (
            f"({end} * {weight}.conj()).real.sum()" if is_complex else f"({end} * {weight}).sum()"
            for end, weight, is_complex in zip(ends, weights, are_complex, strict=True)
        )
        return f"{' + '.join(terms)}, {inputs}"

    def grad(self, arguments: str) -> str:
        return f"torch.autograd.grad({arguments}, allow_unused=True)"

    def choosing_device(self, kind: str, settings: Settings) -> list[str]:
        steady = ["torch.use_deterministic_algorithms(True, warn_only=True)"] * (DETERMINISTIC in dict(settings))
        return [] if kind == "cpu" else [f'torch.set_default_device("{kind}")', *steady]


TORCH = Torch(
    "torch",
    ERRORS,
    devices=("cpu", "cuda"),
    settings=("threads",),
    other_names=("pytorch",),
    authority=1,
    native_code=NATIVE_CODE,
    recorder="torch_recorded",
    repository="pytorch/pytorch",
)
