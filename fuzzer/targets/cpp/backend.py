"""What the two C++ targets share. They differ in the flags that find their headers and libraries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from msgspec.structs import replace

from fuzzer.codegen.inlining import function_source
from fuzzer.codegen.layouts import memory_source
from fuzzer.targets.backend import Backend
from fuzzer.targets.cpp.source import bridge_source, call_for, calls_taking, overload, through_the_bridge, written_out
from fuzzer.targets.outcome import Outcome
from strategies.model.case import Case, Layout, Shape, Tensor
from strategies.model.edits import without_gradients
from strategies.model.operator import Operator
from strategies.model.source import Source, source
from strategies.model.strides import strides_of

BRIDGE = "runner/bridge.py"
IN_A_SCRIPT = ("compile_bridge", "load_bridge", "Handle", "cpp_dtypes", "cpp_tensor", "cpp_view")
UNDEFINED = re.compile(r"symbol lookup error: .*undefined symbol: (\w+)")


@dataclass(frozen=True, eq=False)
class Cpp(Backend):
    flags: tuple[str, ...] = ()  # `{root}` is the library's folder
    headers: str = ""  # the folder, under that, whose change calls for a new compilation

    cpu_only: bool = True
    default_reference: str = "torch-cpp"
    source_suffixes: tuple[str, ...] = (".py", ".h")
    runs_python: bool = False
    language: str = "cpp"
    takes_big_tensors: bool = False
    test_formats: tuple[str, ...] = ("gtest",)
    install: str = "It needs a C++20 compiler and Python's headers, such as from `apt-get install g++ python3-dev`."
    start_seconds: float = 600  # the first start compiles
    cases_per_sketch: int | None = 16  # the fan-out's forms and gradients are all one call here
    modules: tuple[str, ...] = ("ctypes", "fcntl", "hashlib", "pathlib", "re", "sysconfig")

    @property
    def fetch_file(self) -> str:
        return BRIDGE

    def greeting(self) -> dict[str, Any]:
        from strategies.catalogue import select

        calls = [(op, call) for op in select(None) for call in op.cpp]
        return {"flags": self.flags, "headers": self.headers, "source": bridge_source(calls)}

    def has(self, op: Operator) -> bool:
        return bool(op.cpp)

    def takes(self, op: Operator, case: Case) -> bool:
        return not case.grad and case == _in_plain_form(op, case) and call_for(op, case) is not None

    def narrowed(self, op: Operator, case: Case) -> Case:
        plain = _in_plain_form(op, without_gradients(case))
        return next((each for each in _ever_plainer(op, plain) if call_for(op, each)), plain)

    def in_modes(self, op: Operator, case: Case, random: Random, outputs: int) -> list[Case]:
        _, *others = dict.fromkeys(overload(call) for call in calls_taking(op, case))
        return [
            case,
            *(replace(case, modes=(mode,)) for mode in random.sample(others, min(len(others), 2))),
        ]

    def tensor(self, values: str, dtype: str, layout: Layout, shape: Shape, device: str) -> str:
        whole = f'cpp_tensor({memory_source(values, dtype, layout, shape)}, "{dtype}")'
        return whole if layout == "contiguous" else f"cpp_view({whole}, {list(shape)}, {strides_of(layout, shape)})"

    def call(self, op: Operator, case: Case) -> Source:
        if (call := call_for(op, case)) is None or case.grad:
            return source('raise NotImplementedError("limit: no C++ call takes these arguments")', "None")
        return source(through_the_bridge(op, case, call))

    def writing_call(self, op: Operator, case: Case) -> Source:
        return self.call(op, case)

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
        return call.api if call else ""

    def preparation(self) -> list[str]:
        return [f'load_bridge({self.library.name}, FLAGS, "{self.headers}", SOURCE)']

    def helpers(self, op: Operator, case: Case) -> list[str]:
        call = call_for(op, case)
        comment = "\n".join(f"# {line}" for line in ("The call in C++:", *(self.shown(op, case) or ())))
        bridge = bridge_source([(op, call)] if call else [])
        constants = f"{comment}\nFLAGS = {list(self.flags)}\nSOURCE = r'''\n{bridge}'''"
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
