"""The names of PyTorch that a script's source uses. A trace sees only calls of functions, and these are more."""

import ast
from collections.abc import Iterator
from typing import NamedTuple


class Named(NamedTuple):
    name: str  # from `torch.` on
    line: int
    is_imported: bool


def torch_names(source: str) -> Iterator[Named]:
    nodes, meanings = list(ast.walk(ast.parse(source))), {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for variable, meaning, name in _imports(node):
                if name.partition(".")[0] == "torch":
                    meanings[variable] = meaning
                    yield Named(name, node.lineno, True)
    inner = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    for node in nodes:
        if isinstance(node, ast.Attribute) and node not in inner and isinstance(node.ctx, ast.Load):
            root, *path = ast.unparse(node).split(".")
            if root in meanings and all(map(str.isidentifier, path)):
                yield Named(".".join([meanings[root], *path]), node.lineno, False)


def _imports(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str, str]]:
    """The variable, what it stands for, and what is imported."""
    for each in node.names:
        if isinstance(node, ast.Import):
            root = each.name.partition(".")[0]
            yield each.asname or root, each.name if each.asname else root, each.name
        elif not node.level:
            name = f"{node.module}.{each.name}".removesuffix(".*")
            yield each.asname or each.name, name, name
