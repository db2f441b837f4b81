"""A call in a user's own words as source. It is made from the parsed line, and never from its text."""

from fuzzer.codegen.calls import Notation, spelled
from fuzzer.codegen.written import arguments_source
from strategies.errors import InputError
from strategies.model.case import Case, Written
from strategies.model.operator import Operator
from strategies.model.source import Source, source
from strategies.traced.as_written import around, read_written
from strategies.traced.syntax import Input

METHOD = "paddle.Tensor."


def written_call(op: Operator, case: Case, written: Written, notation: Notation) -> Source:
    call, surroundings = read_written(op, written), around(op, case)
    if surroundings is None:
        raise InputError(f"a call of {op.name} cannot run as it is written.")
    variables = {name: surroundings.stand_ins.get(name, name) for name, _ in case.inputs}
    positional, named = arguments_source(call, variables, "paddle")
    function, buffer = call.api, named.get("out") if case.form == "out" else None
    if call.api.startswith(METHOD) and call.positional and isinstance(call.positional[0], Input):
        function = f"{positional.pop(0)}.{call.api.removeprefix(METHOD)}"
    named |= {"out": "buffer"} if buffer else {}
    made = f"{function}({', '.join([*positional, *(f'{name}={value}' for name, value in named.items())])})"
    plain = source(f"buffer = {buffer}", made, "buffer") if buffer else source(made)
    return spelled(op, case, surroundings.template, notation, call=plain.result).after(*plain.steps)
