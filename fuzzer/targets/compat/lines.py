"""A user's own call of PyTorch as source. It is made from the parsed line, and never from its text."""

from fuzzer.codegen.calls import NO_CALL
from fuzzer.codegen.written import arguments_source
from strategies.model.case import Case
from strategies.model.operator import Operator
from strategies.model.source import Source, source
from strategies.torch_calls.apis import METHOD
from strategies.traced.as_written import read_written
from strategies.traced.syntax import Input

# Where a tensor lacks such a method, Python makes a new tensor in silence. So the statement is run, and not the method.
AUGMENTED = {
    **{"__iadd__": "+", "__isub__": "-", "__imul__": "*", "__itruediv__": "/", "__idiv__": "/", "__ifloordiv__": "//"},
    **{"__imod__": "%", "__ipow__": "**", "__iand__": "&", "__ior__": "|", "__ixor__": "^"},
    **{"__ilshift__": "<<", "__irshift__": ">>"},
}


def line_source(op: Operator, case: Case) -> Source:
    if not case.as_written:
        return NO_CALL
    call = read_written(op, case.as_written)
    positional, named = arguments_source(call, {name: name for name, _ in case.inputs}, "torch")
    function, owner = call.api, ""
    if call.api.startswith(METHOD) and call.positional and isinstance(call.positional[0], Input):
        function = f"{(owner := positional.pop(0))}.{call.api.removeprefix(METHOD)}"
    symbol = AUGMENTED.get(call.api.removeprefix(METHOD))
    if symbol and owner and len(positional) == 1:
        return source(f"same = {owner}", f"same {symbol}= {positional[0]}", owner)
    made = f"{function}({', '.join([*positional, *(f'{name}={value}' for name, value in named.items())])})"
    return source(made, owner) if function.endswith(".__setitem__") and owner else source(made)
