"""Pieces of the engine as text, for exports that must stand alone."""

from functools import cache
from pathlib import Path

import jinja2

from strategies.model.source import definition
from strategies.text import printable


@cache
def function_source(path: str, name: str) -> str:
    """One of the engine's own functions or classes. `path` starts inside the package `fuzzer`."""
    return definition(Path(__file__).parents[1] / path, name)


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
