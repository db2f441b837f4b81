"""The functions of a library's Python. A block is one statement, without the statements inside it.

A digest is that of the function's text, so moving it, or editing its docstring or a line of comment, changes none.
"""

import ast
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from fuzzer.footprints.index.part import Part, as_lines
from fuzzer.runner.footprints import key_of_file

MODULE = "<module>"  # all that lies outside functions. It runs at import, so it has no blocks.
BODIES = ("body", "handlers", "orelse", "finalbody", "cases")
NOT_COUNTED = (ast.Global, ast.Nonlocal, ast.Raise)  # these never run, or only make an error


@dataclass
class Function:
    name: str
    text: range  # its lines
    blocks: list[range] = field(default_factory=list)
    left_out: set[int] = field(default_factory=set)  # the lines of docstrings, and of the functions inside it


def index_python(folder: str, files: Iterable[str], between_steps: Callable[[], None] = lambda: None) -> Part:
    """The `files` are named from the `folder`. One that cannot be parsed counts as a module without functions."""
    names, digests, sizes, places, lines = [], [], [], list[int](), []
    for file in files:
        between_steps()
        source, key = Path(folder, file).read_bytes(), key_of_file(file)
        text = [b"", *source.splitlines()]
        for function in _functions(source, len(text)):
            names.append(f"{file}:{function.name}".encode(errors="replace").replace(b"\n", b" "))
            own = (text[number] for number in function.text if number not in function.left_out)
            code = (line.rstrip() for line in own if line.lstrip()[:1] not in (b"", b"#"))
            digests.append(zlib.crc32(b"\n".join([names[-1], *code])))
            sizes.append(len(function.blocks))
            lines += [(key + line, len(places) + n) for n, block in enumerate(function.blocks) for line in block]
            places += [block.start for block in function.blocks]
    digests_, sizes_, places_ = (np.array(each, np.uint32) for each in (digests, sizes, places))
    no_calls = np.zeros((0, 2), np.uint32)
    return Part(
        as_lines(names),
        digests_,
        sizes_,
        places_,
        no_calls,
        np.zeros(0, np.int64),
        np.array(lines, np.int64).reshape(-1, 2),
    )


def _functions(source: bytes, end: int) -> list[Function]:
    found = [Function(MODULE, range(1, end))]

    def visit(node: ast.AST, owner: Function, prefix: str) -> None:
        for each in _inside(node):
            span = _span(each)
            if isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant):
                owner.left_out.update(span)
                continue
            is_declaration = isinstance(each, ast.AnnAssign) and each.value is None
            if owner is not found[0] and not (is_declaration or isinstance(each, NOT_COUNTED)):
                head_end = next((_span(inner).start for inner in _inside(each)), span.stop)
                if not owner.blocks or span.start >= owner.blocks[-1].stop:  # a line has one block
                    owner.blocks.append(range(span.start, max(head_end, span.start + 1)))
            if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef):
                owner.left_out.update(span)
                found.append(Function(prefix + each.name, span))
                visit(each, found[-1], f"{prefix}{each.name}.")
            else:
                visit(each, owner, f"{prefix}{each.name}." if isinstance(each, ast.ClassDef) else prefix)

    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return found
    visit(tree, found[0], "")
    return found


def _inside(node: ast.AST) -> Iterator[ast.AST]:
    return (each for name in BODIES for each in getattr(node, name, ()))


def _span(node: ast.AST) -> range:
    if isinstance(node, ast.match_case):
        return range(node.pattern.lineno, _span(node.body[-1]).stop)
    assert isinstance(node, ast.stmt | ast.excepthandler)
    first = next(iter(getattr(node, "decorator_list", ())), node)
    return range(first.lineno, (node.end_lineno or node.lineno) + 1)
