"""Python source with its structure: some statements, and an expression for the result."""

import ast
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple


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
        """
        trees = [ast.parse(part) for part in (*self.steps, self.result)]
        nodes = [node for tree in trees for node in ast.walk(tree)]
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
