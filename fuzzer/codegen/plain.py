"""Rewrites a filled template as a person would have written it for this one case. No rule changes what it does."""

import ast
import copy
import re
from collections.abc import Mapping, Sequence

MAY_BE_PLAINER = re.compile(r"\b(if|for|or|and|not|is)\b|\*\[|, \)")  # most lines only hold numbers


def plainly(lines: Sequence[str], known: Mapping[str, bool]) -> list[str]:
    """`known` has the values of some conditions. A statement to which no rule applies keeps its text."""
    plain = list(lines)
    for statement in reversed(ast.parse("\n".join(lines)).body):
        if not MAY_BE_PLAINER.search(text := "\n".join(lines[statement.lineno - 1 : statement.end_lineno])):
            continue
        own = {} if isinstance(statement, ast.FunctionDef) else known  # a function has variables of its own
        simple = ast.unparse(_Simplifier(own).simplified(copy.deepcopy(statement)))
        if simple != ast.unparse(statement) or ", )" in text:
            plain[statement.lineno - 1 : statement.end_lineno] = simple.splitlines()
    return plain


class _Simplifier(ast.NodeTransformer):
    def __init__(self, known: Mapping[str, bool]) -> None:
        self._known = known

    def simplified(self, statement: ast.stmt) -> ast.AST:
        return self.generic_visit(ast.Module([statement], []))

    def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
        node = self.generic_visit(node)
        match node:
            case ast.Call() if self._known and (text := ast.unparse(node)) in self._known:
                return ast.Constant(self._known[text])
            case ast.IfExp(ast.Constant(truth), body, other) | ast.If(ast.Constant(truth), body, other):
                return body if truth else other
            case ast.UnaryOp(ast.Not(), ast.Constant(value)):
                return ast.Constant(not value)
            case ast.BoolOp(operator, [ast.Constant(value) as first, *rest]):
                if bool(value) == isinstance(operator, ast.Or):
                    return first
                return self.visit(ast.BoolOp(operator, rest)) if rest[1:] else rest[0]
            case ast.Compare(ast.Constant(left), [ast.Is() | ast.IsNot() as operator], [ast.Constant(None)]):
                return ast.Constant((left is None) == isinstance(operator, ast.Is))
            case ast.Subscript(ast.List(members), ast.Slice(None, ast.Constant(int(end)), None)):
                return ast.List(members[:end], ast.Load())
            case ast.Call():
                node.args = _spliced(node.args)
            case ast.List() | ast.Tuple():
                node.elts = _spliced(node.elts)
            case ast.For(target, members, body, []) if (values := _only_member(target, members)) and _is_straight(body):
                return [_Substituting(values).visit(each) for each in body]
            case ast.ListComp(member, [ast.comprehension(target, members, [])]):
                if values := _only_member(target, members):
                    return ast.List([_Substituting(values).visit(member)], ast.Load())
        return node


class _Substituting(ast.NodeTransformer):
    def __init__(self, values: Mapping[str, ast.expr]) -> None:
        self._values = values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._values.get(node.id, node)


def _spliced(members: list[ast.expr]) -> list[ast.expr]:
    """`*[a, b]` is `a, b`."""
    return [
        each
        for member in members
        for each in (
            member.value.elts if isinstance(member, ast.Starred) and isinstance(member.value, ast.List) else [member]
        )
    ]


def _only_member(target: ast.expr, members: ast.expr) -> dict[str, ast.expr]:
    """What a loop's variables are in its only round. Empty if it may have another number of rounds."""
    match target, members:
        case ast.Name(name), ast.List([ast.Name() as only]):
            return {name: only}
        case ast.Name(name), ast.Call(ast.Name("range"), [ast.Constant(1)]):
            return {name: ast.Constant(0)}
        case ast.Tuple([ast.Name(one), ast.Name(other)]), ast.Call(ast.Name("zip"), [listed, ast.List([only])]):
            return {one: ast.Subscript(listed, ast.Constant(0), ast.Load()), other: only}
    return {}


def _is_straight(body: list[ast.stmt]) -> bool:
    """Whether it neither leaves its loop nor assigns to a variable."""
    nodes = [node for statement in body for node in ast.walk(statement)]
    assigns = any(isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store) for each in nodes)
    return not (assigns or any(isinstance(each, ast.Break | ast.Continue) for each in nodes))
