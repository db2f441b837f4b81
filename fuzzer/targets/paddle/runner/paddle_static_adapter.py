"""Paddle's static graph. Exported scripts carry a copy of `run_static`."""

from __future__ import annotations

import re
from typing import Any

import paddle
from paddle_adapter import build, fetch, gradients, use_device, watch
from tracing import before_call

__all__ = ["before_call", "build", "fetch", "gradients", "use_device", "watch"]

# How Paddle says that an API is for eager mode alone.
EAGER_ONLY = (
    "Value' object has no attribute",
    "Variable' object has no attribute",
    "only support dygraph",
    "in dynamic graph mode",
)
# An error of the executor starts with the Python stack at which the graph was built.
PYTHON_STACK = re.compile(r"In user code:.*\n +(\w+)Error: ", re.DOTALL)


def run_static(forward: Any, inputs: list[Any], shapes: list[list[Any]]) -> Any:
    """Runs `forward` as a graph. What that infers of each result must hold."""
    paddle.base.core.clear_executor_cache()  # each keeps ten threads, whose stacks would fill the cap on memory
    specs = [
        paddle.static.InputSpec(shape, each.dtype, stop_gradient=each.stop_gradient)
        for shape, each in zip(shapes, inputs)
    ]
    graph = paddle.jit.to_static(forward, input_spec=specs, full_graph=True)
    out = graph(*inputs)
    announced = graph.get_concrete_program(*inputs)[0].outputs
    for inferred, result in zip(paddle.utils.flatten(announced), paddle.utils.flatten(out)):
        if paddle.is_tensor(result):
            wanted, given = list(inferred.shape), list(result.shape)
            fits = len(wanted) == len(given) and all(a in (-1, b) for a, b in zip(wanted, given))
            assert fits, f"infers shape {wanted} and returns {given}"
            wanted, given = (paddle.base.data_feeder.convert_dtype(each.dtype) for each in (inferred, result))
            assert wanted == given, f"infers dtype {wanted} and returns {given}"
    return out


def run_or_decline(*arguments: Any) -> Any:
    try:
        return run_static(*arguments)
    except Exception as error:
        if any(words in str(error) for words in EAGER_ONLY):
            raise NotImplementedError(f"absent: {error}") from None
        error.args = (PYTHON_STACK.sub(r"(\1) ", str(error)),)
        raise


SCOPE = {"paddle": paddle, "run_static": run_or_decline}
