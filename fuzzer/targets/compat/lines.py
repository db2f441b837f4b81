"""A user's own call of PyTorch as source. It is made from the parsed line, and never from its text."""

from fuzzer.codegen.calls import NO_CALL
from fuzzer.codegen.written import arguments_source
from strategies.model.case import Case
from strategies.model.operator import Operator
from strategies.model.source import Source, source
from strategies.torch_calls.apis import METHOD
from strategies.traced.as_written import read_written
from strategies.traced.syntax import Input


def line_source(op: Operator, case: Case) -> Source:
    if not case.as_written:
        return NO_CALL
    call = read_written(op, case.as_written)
    positional, named = arguments_source(call, {name: name for name, _ in case.inputs}, "torch")
    function, owner = call.api, ""
    if call.api.startswith(METHOD) and call.positional and isinstance(call.positional[0], Input):
        function = f"{(owner := positional.pop(0))}.{call.api.removeprefix(METHOD)}"
    made = f"{function}({', '.join([*positional, *(f'{name}={value}' for name, value in named.items())])})"
    return source(made, owner) if function.endswith(".__setitem__") and owner else source(made)
