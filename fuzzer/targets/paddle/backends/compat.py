"""Eager Paddle under `enable_compat()`, running PyTorch's source."""

from dataclasses import replace

from fuzzer.targets.backend import Backend
from fuzzer.targets.compat.cells import WANTS_A_TENSOR
from fuzzer.targets.compat.drawing import LIMITS, Spellings
from fuzzer.targets.compat.single_calls import as_in_torch
from fuzzer.targets.paddle.errors import ERRORS
from fuzzer.targets.paddle.library import PADDLE, Paddle
from fuzzer.targets.parts import Budget, Exports, Process
from fuzzer.targets.registry import backend_named
from strategies.model.case import Case
from strategies.model.operator import Operator
from strategies.model.source import Source

TORCH = backend_named("torch").library
# How Python and Paddle's bindings refuse arguments that a function has no place for.
NO_PLACE = (
    r"^TypeError: .*(unexpected keyword argument|multiple values for|takes .*(positional|no keyword) argument)",
    r"^ValueError: \(InvalidArgument\) [Hh]as too many arguments",
    WANTS_A_TENSOR,
)


class Compatible(Paddle):
    def has(self, op: Operator) -> bool:
        return True

    def from_array(self, array: str, dtype: str = "", device: str = "cpu") -> str:
        return TORCH.from_array(array, dtype)

    def from_values(self, values: str, dtype: str, device: str, *, grad: bool) -> str:
        return TORCH.from_values(values, dtype, "cpu", grad=grad)

    def permuted(self, tensor: str, order: list[int]) -> str:
        return TORCH.permuted(tensor, order)

    def differentiable(self, name: str, tensor: str) -> str:
        return TORCH.differentiable(name, tensor)

    def seeding(self, seed: int) -> str:
        return TORCH.seeding(seed)

    def call(self, op: Operator, case: Case) -> Source:
        return as_in_torch(op, case)

    def writing_call(self, op: Operator, case: Case) -> None:  # type: ignore[override]
        return None


def _importing(backend: Backend, module: str) -> Backend:
    """`torch.nn.functional` has the functions of `paddle.compat` only once something under `torch.nn` is imported."""
    return replace(
        backend,
        process=replace(backend.process, greeting=lambda: {"imported": module}),
        exports=replace(backend.exports, opening=("paddle.enable_compat()", f"import {module}")),
    )


_PLAIN = Backend(
    "paddle-compat",
    Compatible(
        PADDLE.name,
        replace(ERRORS, no_call=NO_PLACE),
        settings=PADDLE.settings,
        repository=PADDLE.repository,
        native_code=PADDLE.native_code,
    ),
    limits=LIMITS,
    budget=Budget(cases_per_sketch=16),
    process=Process(
        can_be_watched=True, has_footprints=True, install="It needs a Paddle that has enable_compat(), such as 3.3."
    ),
    exports=Exports(test_formats=("unittest",)),
    modes=Spellings(),
    variants={"bare": lambda backend, _: _importing(backend, "torch")},
    runs_torch=True,
)
BACKEND = _importing(_PLAIN, "torch.nn.functional")
