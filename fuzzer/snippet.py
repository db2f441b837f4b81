"""A finding's call and backward pass as lines that a person can read, for a test or a bug report."""

import ast
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import jinja2

from fuzzer.finding import Finding
from fuzzer.render import array_literal, listing
from fuzzer.runner.upstream import upstream_values
from strategies.case import Array
from strategies.dtypes import COMPLEX, INEXACT
from strategies.operator import Operator
from strategies.text import printable

AS_LIST = {
    "paddle": "outputs = paddle.utils.flatten(out)",
    "torch": "outputs = list(out) if isinstance(out, (tuple, list)) else [out]",
}
PADDLE_BACKWARD = """\
out_grad = paddle.to_tensor({values}).astype(outputs[0].dtype)
grads = paddle.grad(outputs, {inputs}, [out_grad], allow_unused=True)"""
TORCH_BACKWARD = """\
out_grad = torch.from_numpy({values}).to(outputs[0])
grads = torch.autograd.grad(outputs, {inputs}, [out_grad], allow_unused=True)"""


class Snippet(NamedTuple):
    forward: list[str]  # leaves `outputs`
    backward: list[str]  # leaves `grads`, if the case takes any
    helpers: list[str]  # functions that `backward` calls


def snippet(op: Operator, finding: Finding) -> Snippet:
    """For the side at fault."""
    case, failure, framework = finding.case, finding.failure, finding.target(finding.side).framework
    program = finding.program(op, finding.side)
    forward, inputs = [*listing(program), AS_LIST[framework]], f"[{', '.join(program.differentiate)}]"
    if not program.differentiate:
        return Snippet(forward, [], [])
    outputs = failure.at_fault.outputs or failure.other.outputs
    if case.order > 1 or len(outputs) != 1 or outputs[0].dtype not in INEXACT:
        line = f"grads = gradients(outputs, {inputs}, seed={case.seed}, order={case.order})"
        return Snippet(forward, [line], gradient_helpers(framework))
    weights = Array.of(upstream_values(outputs[0].shape, outputs[0].dtype in COMPLEX, case.seed), outputs[0].dtype)
    template = PADDLE_BACKWARD if framework == "paddle" else TORCH_BACKWARD
    return Snippet(forward, template.format(values=array_literal(weights), inputs=inputs).splitlines(), [])


def gradient_helpers(framework: str) -> list[str]:
    adapter = f"runner/{framework}_adapter.py"
    places = (("runner/upstream.py", "upstream_values"), (adapter, "upstream"), (adapter, "gradients"))
    return [function_source(*place) for place in places]


def heading(finding: Finding, found_on: str) -> list[str]:
    return [f"{finding.kind}: {finding.title}", str(finding.trigger), f"Found on {found_on}."]


@cache
def function_source(path: str, name: str) -> str:
    """One of the engine's own functions, without annotations. The module itself may import a framework."""
    module = ast.parse(files("fuzzer").joinpath(path).read_text())
    function = next(node for node in module.body if isinstance(node, ast.FunctionDef) and node.name == name)
    function.returns, function.decorator_list = None, []
    for argument in function.args.args:
        argument.annotation = None
    return ast.unparse(function)


@cache
def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fuzzer"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["comment"] = lambda lines: "\n".join(f"# {printable(line)}" for line in lines)
    return environment.get_template(name)
