"""A finding's call and backward pass as lines that a person can read, for a test or a bug report."""

from typing import NamedTuple

from fuzzer.codegen.inlining import function_source
from fuzzer.findings.finding import Finding
from fuzzer.runner.upstream import upstream_values
from fuzzer.targets.render import array_literal, listing
from strategies.model.case import Array
from strategies.model.dtypes import COMPLEX, INEXACT
from strategies.model.operator import Operator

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
    forward_helpers: list[str]


def snippet(op: Operator, finding: Finding) -> Snippet:
    """For the side at fault."""
    case, failure, framework = finding.case, finding.failure, finding.target(finding.side).kind.library
    program = finding.program(op, finding.side)
    forward, inputs = [*listing(program), AS_LIST[framework]], f"[{', '.join(program.differentiate)}]"
    own = finding.target(finding.side).kind.helpers(op, case)
    if not program.differentiate:
        return Snippet(forward, [], [], own)
    outputs = failure.at_fault.outputs or failure.other.outputs
    if case.order > 1 or len(outputs) != 1 or outputs[0].dtype not in INEXACT:
        line = f"grads = gradients(outputs, {inputs}, seed={case.seed}, order={case.order})"
        return Snippet(forward, [line], gradient_helpers(framework), own)
    weights = Array.of(upstream_values(outputs[0].shape, outputs[0].dtype in COMPLEX, case.seed), outputs[0].dtype)
    template = PADDLE_BACKWARD if framework == "paddle" else TORCH_BACKWARD
    return Snippet(forward, template.format(values=array_literal(weights), inputs=inputs).splitlines(), [], own)


def gradient_helpers(framework: str) -> list[str]:
    adapter = f"runner/{framework}_adapter.py"
    places = (("runner/upstream.py", "upstream_values"), (adapter, "upstream"), (adapter, "gradients"))
    return [function_source(*place) for place in places]


def heading(finding: Finding, found_on: str) -> list[str]:
    return [f"{finding.kind}: {finding.title}", str(finding.trigger), f"Found on {found_on}."]
