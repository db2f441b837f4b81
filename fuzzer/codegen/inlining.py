"""Pieces of the engine as text, for exports that must stand alone."""

import ast
from functools import cache
from importlib.resources import files

import jinja2

from strategies.text import printable


@cache
def function_source(path: str, name: str) -> str:
    """One of the engine's own functions or classes, without annotations. The module itself may import a framework."""
    module = ast.parse(files("fuzzer").joinpath(path).read_text())
    found = next(node for node in module.body if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name)
    for function in (node for node in ast.walk(found) if isinstance(node, ast.FunctionDef)):
        function.returns, function.decorator_list = None, []
    for argument in (node for node in ast.walk(found) if isinstance(node, ast.arg)):
        argument.annotation = None
    return ast.unparse(found)


def _comment(lines: list[str], mark: str = "#") -> str:
    """In C++ a backslash at the end would draw the next line into the comment."""
    commented = (f"{mark} {printable(line)}" for line in lines)
    return "\n".join(line.rstrip("\\ ") if mark == "//" else line for line in commented)


@cache
def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["comment"] = _comment
    return environment.get_template(name)
