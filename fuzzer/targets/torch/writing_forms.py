"""PyTorch's in-place and `out=` forms, made from the syntax tree of the plain call.

No list says which of them exist. A form that the installed PyTorch lacks raises as an absent API does.
"""

import ast
from functools import lru_cache

from fuzzer.codegen.calls import into_a_buffer
from strategies.model.operator import Operator
from strategies.model.source import Source, source


@lru_cache(maxsize=4096)
def with_out(plain: Source) -> Source | None:
    """None where the mapping does more than call one of PyTorch's functions."""
    if (call := _function_call(plain)) is None:
        return None
    call.keywords.append(ast.keyword("out", ast.Name("buffer")))
    return into_a_buffer(plain, ast.unparse(call), "torch")


@lru_cache(maxsize=4096)
def in_place(plain: Source, receiver: str, op: Operator, alias: str) -> Source | None:
    """The call that leaves the plain call's result in `receiver`. `alias` is the case's."""
    if written := without_the_copy(plain, receiver):
        return written
    call = _function_call(plain)
    if call is None or op.forms[0] == "inplace":  # PyTorch has no function of which this is the in-place form
        return None
    assert isinstance(call.func, ast.Attribute)
    others = [argument for argument in call.args if ast.unparse(argument) != receiver]
    if len(others) != len(call.args) - 1:
        return None
    call.func.attr += "_"
    if not (alias or op.calls.names["inplace"][0]).startswith("nn.functional."):
        call.func.value, call.args = ast.Name(receiver), others
    if op.calls.retypes:  # PyTorch keeps the receiver's dtype, and holds the same numbers in that
        return Source(plain.assigned_to("result"), f"{ast.unparse(call)}.to(result.dtype)")
    return plain.giving(ast.unparse(call))


def _function_call(plain: Source) -> ast.Call | None:
    """The result, if it is a call such as `torch.linalg.inv(...)`."""
    call = ast.parse(plain.result, mode="eval").body
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)):
        return None
    owner = call.func.value
    while isinstance(owner, ast.Attribute):
        owner = owner.value
    return call if isinstance(owner, ast.Name) and owner.id == "torch" else None


@lru_cache(maxsize=4096)
def without_the_copy(plain: Source, receiver: str) -> Source | None:
    """A mapping that writes into a clone of the receiver can write into the receiver itself."""
    clone = f"{receiver}.clone()"
    if plain.steps[:1] == (f"result = {clone}",) and plain.result == "result":
        return source(f"result = {receiver}", *plain.steps[1:], "result")
    match ast.parse(plain.result, mode="eval").body:
        case ast.Call(func=ast.Attribute(value=owner, attr=method) as function) as call if ast.unparse(
            owner
        ) == clone and method.endswith("_"):
            function.value = ast.Name(receiver)
            return plain.giving(ast.unparse(call))
    return None
