"""Makes a literal in a call a parameter of its function, so that two calls of one graph can differ in it."""

import ast
from typing import NamedTuple, TypeGuard

from strategies.model.source import Source, source

PARAMETER = "argument"


class Lifted(NamedTuple):
    call: Source  # with the variable `PARAMETER`
    value: bool | int | float
    other: bool | int | float


def with_a_parameter(call: Source) -> Lifted | None:
    """For the last number or truth value in it. None if it has none."""
    trees = [ast.parse(part) for part in (*call.steps, call.result)]
    for place, tree in reversed(list(enumerate(trees))):
        if literals := [node for node in ast.walk(tree) if _is_a_number(node)]:
            last = max(literals, key=lambda node: (node.lineno, node.col_offset))
            parts = [*call.steps, call.result]
            parts[place] = ast.unparse(_Replacing(last).visit(tree))
            value = ast.literal_eval(last)
            return Lifted(source(*parts), value, not value if isinstance(value, bool) else value + 1)
    return None


def _is_a_number(node: ast.AST) -> TypeGuard[ast.Constant]:
    return isinstance(node, ast.Constant) and isinstance(node.value, int | float)


class _Replacing(ast.NodeTransformer):
    def __init__(self, literal: ast.Constant) -> None:
        self._literal = literal

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return ast.Name(PARAMETER) if node is self._literal else node
