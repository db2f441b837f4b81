"""What the two C++ targets share. They differ in the flags that find their headers and libraries."""

import re
from collections.abc import Iterator
from functools import partial
from random import Random

from msgspec.structs import replace

from fuzzer.codegen.inlining import function_source
from fuzzer.codegen.layouts import memory_source
from fuzzer.targets.backend import Backend
from fuzzer.targets.cpp.source import bridge_source, call_for, calls_taking, overload, through_the_bridge, written_out
from fuzzer.targets.library import Library
from fuzzer.targets.outcome import Outcome
from fuzzer.targets.parts import Budget, Exports, Limits, Modes, Process
from strategies.draw.strides import strides_of
from strategies.model.case import Case, Layout, Shape, Tensor
from strategies.model.operator import Operator
from strategies.model.source import Source, source

BRIDGE = "runner/bridge.py"
IN_A_SCRIPT = ("compile_bridge", "load_bridge", "Handle", "cpp_dtypes", "cpp_tensor", "cpp_view")
UNDEFINED = re.compile(r"symbol lookup error: .*undefined symbol: (\w+)")


def cpp_backend(name: str, library: Library, needs: str, headers: str, flags: tuple[str, ...]) -> Backend:
    """In `flags`, `{root}` is the library's folder. A change in its folder `headers` calls for a new compilation."""
    return Backend(
        name,
        library,
        limits=Limits(
            devices=("cpu",),
            order=0,
            operators=lambda op: bool(op.cpp),
            calls=lambda op, case: call_for(op, case) is not None,
            adapted=_nearest_call,
        ),
        budget=Budget(cases_per_sketch=16),  # the fan-out's forms and gradients are all one call here
        process=Process(
            source_suffixes=(".py", ".h"),
            install="It needs a C++20 compiler and Python's headers, such as from `apt-get install g++ python3-dev`.",
            start_seconds=600,  # the first start compiles
            greeting=lambda: {"flags": flags, "headers": headers, "source": _whole_bridge()},
            interpret=_interpret,
        ),
        exports=Exports(
            test_formats=("gtest",),
            language="cpp",
            needs=needs,
            modules=("ctypes", "fcntl", "hashlib", "pathlib", "re", "sysconfig"),
            flags=flags,
            fetch_file=BRIDGE,
            preparation=(f'load_bridge({library.name}, FLAGS, "{headers}", SOURCE)',),
            helpers=partial(_helpers, flags),
            shown=_shown,
            wrapper=lambda op, case: call.api if (call := call_for(op, case)) else "",
        ),
        modes=Overloads(),
        own_writer=BridgeWriter(),
        default_reference="torch-cpp",
    )


class Overloads(Modes):
    def of_call(self, op: Operator, case: Case, random: Random, outputs: int) -> list[Case]:
        _, *others = dict.fromkeys(overload(call) for call in calls_taking(op, case))
        return [case, *(replace(case, modes=(mode,)) for mode in random.sample(others, min(len(others), 2)))]


class BridgeWriter:
    def tensor(self, values: str, dtype: str, layout: Layout, shape: Shape, device: str) -> str:
        whole = f'cpp_tensor({memory_source(values, dtype, layout, shape)}, "{dtype}")'
        return whole if layout == "contiguous" else f"cpp_view({whole}, {list(shape)}, {strides_of(layout, shape)})"

    def call(self, op: Operator, case: Case) -> Source:
        if (call := call_for(op, case)) is None or case.grad:
            return source('raise NotImplementedError("limit: no C++ call takes these arguments")', "None")
        return source(through_the_bridge(op, case, call))

    writing_call = call


def _whole_bridge() -> str:
    from strategies.catalogue import select

    return bridge_source([(op, call) for op in select(None) for call in op.cpp])


def _interpret(outcome: Outcome, log: str) -> Outcome:
    """Symbols are bound at their first call, so that one missing from a wheel costs only its own cases."""
    if undefined := UNDEFINED.search(log):
        return Outcome("raised", error=f"LinkError: declared, but not in the library: {undefined[1]}", sticky=True)
    return outcome


def _shown(op: Operator, case: Case) -> list[str]:
    return written_out(op, case, call) if (call := call_for(op, case)) else []


def _helpers(flags: tuple[str, ...], op: Operator, case: Case) -> list[str]:
    call = call_for(op, case)
    comment = "\n".join(f"# {line}" for line in ("The call in C++:", *_shown(op, case)))
    bridge = bridge_source([(op, call)] if call else [])
    constants = f"{comment}\nFLAGS = {list(flags)}\nSOURCE = r'''\n{bridge}'''"
    return [constants, *(function_source(BRIDGE, name) for name in IN_A_SCRIPT)]


def _nearest_call(op: Operator, case: Case) -> Case:
    plain = _in_plain_form(op, case)
    return next((each for each in _ever_plainer(op, plain) if call_for(op, each)), plain)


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
