"""Which C++ call serves a case, and the source of the calls: for the bridge, and with the values written in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from fuzzer.codegen.inlining import template
from fuzzer.targets.cpp.arguments import KINDS, TYPES, tensor_declaration
from strategies.model.case import Case
from strategies.model.cpp_call import CppCall
from strategies.model.modes import Mode
from strategies.model.operator import Operator


def overload(call: CppCall) -> Mode:
    """The mode of a case that runs through this call in place of the plain one."""
    return Mode("overload", which=f"{call.api} {call.variant}".rstrip())


def values_for(call: CppCall, op: Operator, case: Case) -> dict[str, Any] | None:
    """None unless the call takes the case."""
    args = op.bind(case)
    given = {
        name
        for name, value in case.args.items()
        if name not in op.parameters.defaults or value != op.parameters.defaults[name]
    }
    values = {name: KINDS[kind].convert(getattr(args, name)) for name, kind in call.parameters.items()}
    return values if given <= values.keys() and None not in values.values() and call.when(args) else None


def calls_taking(op: Operator, case: Case) -> Iterator[CppCall]:
    return (call for call in op.cpp if values_for(call, op, case) is not None)


def call_for(op: Operator, case: Case) -> CppCall | None:
    wanted = [call for call in op.cpp if overload(call) in case.modes] if case.modes else []
    return next((call for call in wanted or op.cpp if values_for(call, op, case) is not None), None)


def symbol(op: Operator, call: CppCall) -> str:
    name = re.sub(r"\W", "_", op.name)
    return f"call_{name}_{op.cpp.index(call)}"


def headers_of(calls: Iterable[CppCall]) -> list[str]:
    """Paddle's `ATen.h` leaves out some of its operators' headers."""
    names = (re.match(r"at::([a-z_]+?)(_out|_symint)?$", call.api) for call in calls)
    return sorted({f"ATen/ops/{name[1]}.h" for name in names if name})


def bridge_source(calls: Sequence[tuple[Operator, CppCall]]) -> str:
    functions = []
    for op, call in calls:
        steps, result = call.source
        reads = [f"{KINDS[kind].type} {name} = in.read_{kind}();" for name, kind in call.parameters.items()]
        functions.append((symbol(op, call), [*reads, *steps, f"return {result};"]))
    headers = headers_of(call for _, call in calls)
    return template("bridge.cpp.jinja").render(
        functions=functions, headers=headers, dtypes=[name for name, _ in TYPES.values()]
    )


def written_out(op: Operator, case: Case, call: CppCall) -> list[str]:
    """Statements that leave the result in `out`."""
    lines, values = [], values_for(call, op, case)
    assert values is not None
    for name, kind in call.parameters.items():
        if kind == "tensor":
            lines += tensor_declaration(name, values[name])
        elif kind == "tensors":
            members = {f"{name}{place}": tensor for place, tensor in enumerate(values[name])}
            lines += [line for member in members.items() for line in tensor_declaration(*member)]
            lines.append(f"{KINDS[kind].type} {name} = {{{', '.join(members)}}};")
        else:
            lines.append(f"{KINDS[kind].type} {name} = {KINDS[kind].literal(values[name])};")
    steps, result = call.source
    return [*lines, *steps, f"at::Tensor out = {result};"]


def through_the_bridge(op: Operator, case: Case, call: CppCall) -> str:
    tensors, integers, values = [], [], values_for(call, op, case)
    assert values is not None
    for name, kind in call.parameters.items():
        if kind == "tensor":
            tensors.append(name)
        elif kind == "tensors":
            tensors += [f"{name}{place}" for place in range(len(values[name]))]
        integers += KINDS[kind].integers(values[name])
    return f'Handle("{symbol(op, call)}", [{", ".join(tensors)}], {integers})'
