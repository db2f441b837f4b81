"""All that the engine knows of a kind of target. The defaults are those of a library that is called eagerly."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

from fuzzer.codegen.calls import call_source
from fuzzer.targets.outcome import Outcome
from strategies.model.case import Case, Layout, Shape, expanded_axis
from strategies.model.operator import Operator

if TYPE_CHECKING:
    from fuzzer.findings.finding import Finding


class ExportFormat(NamedTuple):
    suffix: str
    write: Callable[[Operator, "Finding", int, str], str]  # given also the finding's id, and the build at fault


@dataclass(frozen=True)
class Framework:
    name: str
    library: str  # "paddle" or "torch": the package that it comes in
    devices: tuple[str, ...] = ("cpu", "cuda")
    # The framework that runs the same source eagerly. It is the default reference, and its faults are its own.
    eager: str | None = None
    default_reference: str = "torch"  # without `eager`
    language: str = "python"  # of what `shown` gives
    has_in_place_forms: bool = False  # or else the plain call stands for a case that writes into a tensor
    takes_big_tensors: bool = True
    pads_rank_0: bool = False  # gives shape [1] for [] throughout, so those findings form a group
    has_unittest: bool = False
    formats: Mapping[str, ExportFormat] = field(default_factory=dict)  # beside those that every finding has

    # Its sandbox
    environment: Mapping[str, str] = field(default_factory=dict)
    writes_files: bool = False  # so it gets a folder of its own as TMPDIR
    install: str = ""  # what to do if it does not start
    start_seconds: float = 120  # importing takes two seconds, and far longer from a cold network disk
    extra_seconds: float = 0  # of CPU time for a case, before it counts as a hang
    cases_per_child: float = math.inf  # where each case leaks memory

    # Its campaigns
    cases_per_sketch: int | None = None  # where a case costs far more than its draw; None takes the whole fan-out
    cases_per_batch: float = math.inf  # between batches a campaign looks at the clock and the support table
    usual_dtype: str | None = None  # gets half of those

    # Its scripts
    needs: str = ""  # in words, where that is more than the library
    modules: tuple[str, ...] = ()  # that `helpers` need, beside the library

    @property
    def adapter(self) -> str:
        """Its module in `fuzzer/runner`."""
        return f"{self.name.replace('-', '_')}_adapter"

    @property
    def fetch(self) -> tuple[str, str]:
        """The file and the name of the function that gives a tensor's dtype and values, for a script to copy."""
        return f"runner/{self.library}_adapter.py", "fetch"

    def greeting(self) -> dict[str, Any]:
        """The arguments of its adapter's `greet`, which runs once, before any case."""
        return {}

    def has(self, op: Operator) -> bool:
        """False where no release could run the operator. What one release lacks is learned by asking."""
        return True

    def takes(self, op: Operator, case: Case) -> bool:
        """It ignores the modes of another framework."""
        return True

    def narrowed(self, op: Operator, case: Case) -> Case:
        """The nearest case that it takes, if there is one."""
        return case

    def in_modes(self, op: Operator, case: Case, random: Random, outputs: int) -> list[Case]:
        """The ways to run a case. With `eager`, `outputs` is how many the reference returns."""
        return [case]

    def construct(self, device: str, name: str, dtype: str, layout: Layout, shape: Shape, grad: bool) -> str:
        """Source that makes the tensor `name` from the array `<name>_data`. `shape` is given for views."""
        return _construct(self.library, device, name, dtype, layout, shape, grad)

    def call(self, op: Operator, case: Case) -> str:
        """Source whose last line is the result."""
        return call_source(op, case, self.library)

    def interpret(self, outcome: Outcome, log: str) -> Outcome:
        """For an outcome that ended the child. Some frameworks refuse a call that way."""
        return outcome

    def shown(self, op: Operator, case: Case) -> list[str] | None:
        """The call for people to read, where that is not the program itself."""
        return None

    def wrapper(self, op: Operator, case: Case) -> str:
        """The few lines of its own that the call passes through, if it has such. Their findings form a group."""
        return ""

    def preparation(self) -> list[str]:
        """What a script runs before its limits on time and memory apply. An `ImportError` there means a skip."""
        return []

    def helpers(self, op: Operator, case: Case) -> list[str]:
        """Top-level source that the program needs in a script."""
        return []


@lru_cache(maxsize=4096)
def _construct(library: str, device: str, name: str, dtype: str, layout: Layout, shape: Shape, grad: bool) -> str:
    """Views are taken inside the framework, because making a tensor from an array can copy it."""
    values, view = f"{name}_data", ""
    if layout == "transposed":
        order = list(reversed(range(len(shape))))
        values, view = f"{values}.T.copy()", f".{'transpose' if library == 'paddle' else 'permute'}({order})"
    elif layout == "sliced":
        values, view = f"{values}.repeat(3, -1)", "[..., 1::3]"
    elif layout == "expanded":
        axis = expanded_axis(shape)
        strides = [0 if i <= axis else math.prod(shape[i + 1 :]) for i in range(len(shape))]
        values, view = f"{values}.take([0], {axis})", f".as_strided({list(shape)}, {strides})"
    if library == "paddle":
        tensor = f"paddle.to_tensor({values})" + '.astype("bfloat16")' * (dtype == "bfloat16")
        return f"{name} = {tensor}{view}" + f"\n{name}.stop_gradient = False" * grad
    tensor = f"torch.from_numpy({values})" + ".bfloat16()" * (dtype == "bfloat16") + ".cuda()" * (device != "cpu")
    return f"{name} = {tensor}{view}" + ".requires_grad_()" * grad
