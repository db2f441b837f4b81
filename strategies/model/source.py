"""Python source with its structure: some statements, and an expression for the result."""

import ast
import inspect
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

Reference = Callable[..., object]  # a function of `strategies.catalogue.references`


class Source(NamedTuple):
    """In the catalogue it is a template, with `{name}` for each argument."""

    steps: tuple[str, ...]
    result: str

    def giving(self, result: str) -> "Source":
        """The same steps, with another result."""
        return Source(self.steps, result)

    def after(self, *steps: str) -> "Source":
        return Source((*steps, *self.steps), self.result)

    def filled(self, fields: Mapping[str, str]) -> "Source":
        steps = self.steps and tuple(step.format_map(fields) for step in self.steps)
        return Source(steps, self.result.format_map(fields))

    def passing(self, name: str, expression: str) -> "Source":
        """The template with `expression` wherever the argument `name` stood."""
        return source(*(part.replace(f"{{{name}}}", expression) for part in (*self.steps, self.result)))

    def assigned_to(self, variable: str) -> tuple[str, ...]:
        return *self.steps, f"{variable} = {self.result}"

    def as_function(self, name: str, parameters: list[str]) -> str:
        lines = (line for step in (*self.steps, f"return {self.result}") for line in step.splitlines())
        return f"def {name}({', '.join(parameters)}):" + "".join(f"\n    {line}" for line in lines)

    def over(self, variables: Mapping[str, str], suffix: str) -> "Source":
        """The same call on the caller's `variables`, which are keyed by the names of the case's tensors.

        Every variable that the steps assign gets `suffix`. Calls with different suffixes can share a function.
        A step that defines a function stays as it is, so it must take what it needs as parameters.
        """
        trees = [ast.parse(part) for part in (*self.steps, self.result)]
        nodes = [node for tree in trees if not _is_a_definition(tree) for node in ast.walk(tree)]
        assigned = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        renamed = {**variables, **{name: name + suffix for name in assigned}}
        for node in nodes:
            if isinstance(node, ast.Name):
                node.id = renamed.get(node.id, node.id)
            elif isinstance(node, ast.arg):
                node.arg = renamed.get(node.arg, node.arg)
        # A step may reuse the name of an input, and must then leave the caller's variable alone.
        copies = [f"{renamed[name]} = {variable}" for name, variable in variables.items() if name in assigned]
        return source(*copies, *map(ast.unparse, trees))


def source(*parts: str) -> Source:
    """The last part is the result."""
    return Source(parts[:-1], parts[-1])


@lru_cache(maxsize=4096)
def as_source(written: str | Source) -> Source:
    """A declaration may give plain text, whose last line is the result."""
    return written if isinstance(written, Source) else source(*written.split("\n"))


def inlined(function: Reference, /, **given: object) -> Source:
    """A template that defines the function and those that it calls, and then calls it.

    A parameter gets the case's argument of the same name, unless it is `given`: as a template, or as a plain value.
    """
    steps, parameters = _definitions(function)
    passed = []
    for name, value in ({name: f"{{{name}}}" for name in parameters} | given).items():
        if isinstance(value, Source):
            steps, value = (*value.steps, *steps), value.result
        passed.append(f"{name}={value}")
    return Source(steps, f"{function.__name__}({', '.join(passed)})")


@cache
def definition(file: Path, name: str) -> str:
    """A function or a class of that file, without annotations. The file is only read, so it may import a framework."""
    module = ast.parse(file.read_text())
    found = next(node for node in module.body if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name)
    for function in (node for node in ast.walk(found) if isinstance(node, ast.FunctionDef)):
        function.returns, function.decorator_list = None, []
    for argument in (node for node in ast.walk(found) if isinstance(node, ast.arg)):
        argument.annotation = None
    return ast.unparse(found)


@cache
def _definitions(function: Reference) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The templates that define its helpers and itself, and its parameters."""
    text = definition(Path(inspect.getfile(function)), function.__name__)
    used = (function.__globals__.get(node.id) for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name))
    helpers = (each for each in used if inspect.isfunction(each) and each is not function)
    steps = dict.fromkeys(step for helper in helpers for step in _definitions(helper)[0])
    return (*steps, text.replace("{", "{{").replace("}", "}}")), tuple(inspect.signature(function).parameters)


def _is_a_definition(step: ast.Module) -> bool:
    return all(isinstance(statement, ast.FunctionDef) for statement in step.body)
