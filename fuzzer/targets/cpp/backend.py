"""What the two C++ targets share. They differ in the flags that find their headers and libraries."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from fuzzer.codegen.inlining import function_source
from fuzzer.targets.backend import ExportFormat, Framework
from fuzzer.targets.cpp.arguments import memory_of
from fuzzer.targets.cpp.source import OVERLOAD, bridge_source, call_for, calls_taking, through_the_bridge, written_out
from fuzzer.targets.outcome import Outcome
from strategies.model.case import Case, Layout, Mode, Shape, Tensor
from strategies.model.operator import Operator

if TYPE_CHECKING:
    from fuzzer.findings.finding import Finding

BRIDGE = "runner/bridge.py"
IN_A_SCRIPT = ("compile_bridge", "load_bridge", "Handle", "cpp_dtypes", "cpp_tensor", "cpp_view")
UNDEFINED = re.compile(r"symbol lookup error: .*undefined symbol: (\w+)")


def _gtest(op: Operator, finding: "Finding", finding_id: int, found_on: str) -> str:
    from fuzzer.export.gtest import gtest  # it needs findings, which need their frameworks

    return gtest(op, finding, finding_id, found_on)


@dataclass(frozen=True)
class Cpp(Framework):
    flags: tuple[str, ...] = ()  # `{root}` is the library's folder
    headers: str = ""  # the folder, under that, whose change calls for a new compilation

    devices: tuple[str, ...] = ("cpu",)
    default_reference: str = "torch-cpp"
    language: str = "cpp"
    has_in_place_forms: bool = True
    takes_big_tensors: bool = False
    formats: Mapping[str, ExportFormat] = field(default_factory=lambda: {"gtest": ExportFormat(".cpp", _gtest)})
    install: str = "It needs a C++20 compiler and Python's headers, such as from `apt-get install g++ python3-dev`."
    start_seconds: float = 600  # the first start compiles
    cases_per_sketch: int | None = 16  # the fan-out's forms and gradients are all one call here
    modules: tuple[str, ...] = ("ctypes", "fcntl", "hashlib", "pathlib", "re", "sysconfig")

    @property
    def fetch(self) -> tuple[str, str]:
        return BRIDGE, "fetch"

    def greeting(self) -> dict[str, Any]:
        from strategies.catalogue import select

        source = bridge_source([(op, call) for op in select(None) for call in op.cpp])
        return {"flags": self.flags, "headers": self.headers, "source": source}

    def has(self, op: Operator) -> bool:
        return bool(op.cpp)

    def takes(self, op: Operator, case: Case) -> bool:
        return not case.grad and case == _in_plain_form(op, case) and call_for(op, case) is not None

    def narrowed(self, op: Operator, case: Case) -> Case:
        plain = _in_plain_form(op, replace(case, grad=False, frozen=(), order=1, seed=0))
        return next((each for each in _ever_plainer(op, plain) if call_for(op, each)), plain)

    def in_modes(self, op: Operator, case: Case, random: Random, outputs: int) -> list[Case]:
        _, *others = dict.fromkeys(call.api for call in calls_taking(op, case))
        return [
            case,
            *(replace(case, modes=(Mode(OVERLOAD + api),)) for api in random.sample(others, min(len(others), 2))),
        ]

    def construct(self, device: str, name: str, dtype: str, layout: Layout, shape: Shape, grad: bool) -> str:
        if layout == "contiguous":
            return f'{name} = cpp_tensor({name}_data, "{dtype}")'
        memory, _, strides = memory_of(layout, shape)
        return f'{name} = cpp_view(cpp_tensor({memory.format(f"{name}_data")}, "{dtype}"), {list(shape)}, {strides})'

    def call(self, op: Operator, case: Case) -> str:
        if (call := call_for(op, case)) is None or case.grad:
            return 'raise NotImplementedError("limit: no C++ call takes these arguments")\nNone'
        return through_the_bridge(op, case, call)

    def interpret(self, outcome: Outcome, log: str) -> Outcome:
        """Symbols are bound at their first call, so that one missing from a wheel costs only its own cases."""
        if undefined := UNDEFINED.search(log):
            return Outcome("raised", error=f"LinkError: declared, but not in the library: {undefined[1]}", sticky=True)
        return outcome

    def shown(self, op: Operator, case: Case) -> list[str] | None:
        call = call_for(op, case)
        return written_out(op, case, call) if call else None

    def wrapper(self, op: Operator, case: Case) -> str:
        call = call_for(op, case)
        return call.api.partition(" ")[0] if call else ""

    def preparation(self) -> list[str]:
        return [f'load_bridge({self.library}, FLAGS, "{self.headers}", SOURCE)']

    def helpers(self, op: Operator, case: Case) -> list[str]:
        call = call_for(op, case)
        comment = "\n".join(f"# {line}" for line in ("The call in C++:", *(self.shown(op, case) or ())))
        source = bridge_source([(op, call)] if call else [])
        constants = f"{comment}\nFLAGS = {list(self.flags)}\nSOURCE = r'''\n{source}'''"
        return [constants, *(function_source(BRIDGE, name) for name in IN_A_SCRIPT)]


def _in_plain_form(op: Operator, case: Case) -> Case:
    """A 0-d tensor stands for a `Scalar`, in place of a Python number."""
    case = case.map_tensors(lambda _, t: replace(t, layout="contiguous") if t.layout == "scalar" else t)
    return case.in_form(op.forms[0])


def _ever_plainer(op: Operator, case: Case) -> Iterator[Case]:
    yield case
    known = {name for call in op.cpp for name in call.parameters}
    yield (case := replace(case, args={name: value for name, value in case.args.items() if name in known}))
    if not case.broken:
        single = {name for call in op.cpp for name, kind in call.parameters.items() if kind == "int"}
        yield case.with_args({n: v[:1] for n, v in case.args.items() if n in single and isinstance(v, tuple)})
        scalars = {name for call in op.cpp for name, kind in call.parameters.items() if kind == "scalar"}
        firsts = {
            n: v.holding(v.values.flat[0])
            for n, v in case.args.items()
            if n in scalars and isinstance(v, Tensor) and v.size
        }
        yield case.with_args(firsts)
