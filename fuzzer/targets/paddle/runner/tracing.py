"""What the back ends share that start from Paddle's tracers. Exported scripts carry copies of the functions."""

from __future__ import annotations

import os
import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from execute import root_cause
from graphs import Graph, Graphs, Request

FOLDER = Path(os.environ["TMPDIR"])
# How Paddle says that an API is for eager mode alone.
EAGER_ONLY = (
    "Value' object has no attribute",
    "Variable' object has no attribute",
    "only support dygraph",
    "in dynamic graph mode",
)
UNUSED_INPUT = "is not involved in the target_vars calculation"
# An error of the executor starts with the Python stack at which the graph was built.
PYTHON_STACK = re.compile(r"In user code:.*\n +(\w+)Error: ", re.DOTALL)


def static_graph(forward: Any, inputs: list[Any], shapes: list[Any], backend: str | None = None) -> Graph:
    """`forward` as a graph. What that infers of each result must hold."""
    paddle.base.core.clear_executor_cache()  # each keeps ten threads, whose stacks would fill the cap on memory
    specs = [
        paddle.static.InputSpec(shape, each.dtype, stop_gradient=each.stop_gradient)
        for shape, each in zip(shapes, inputs)
    ]
    graph = paddle.jit.to_static(forward, input_spec=specs, full_graph=True, backend=backend)
    announced = paddle.utils.flatten(graph.get_concrete_program(*inputs)[0].outputs)

    def run(*arguments: Any) -> Any:
        out = graph(*arguments)
        for inferred, result in zip(announced, paddle.utils.flatten(out)):
            if paddle.is_tensor(result):
                wanted, given = list(inferred.shape), list(result.shape)
                fits = len(wanted) == len(given) and all(a in (-1, b) for a, b in zip(wanted, given))
                assert fits, f"infers shape {wanted} and returns {given}"
                wanted, given = (paddle.base.data_feeder.convert_dtype(each.dtype) for each in (inferred, result))
                assert wanted == given, f"infers dtype {wanted} and returns {given}"
        return out

    vars(run).update(eval=graph.eval, train=graph.train)
    return run


def save_model(forward: Any, inputs: list[Any], shapes: list[Any], path: str) -> Any:
    """Saves `forward` with its weights as parameters. Gives its results in the graph."""

    class Model(paddle.nn.Layer):  # type: ignore[misc]
        def forward(self, fed: list[Any]) -> Any:
            rest = iter(fed)
            given = [getattr(self, f"weight{i}") if s == "weight" else next(rest) for i, s in enumerate(shapes)]
            return paddle.jit.dy2static.program_translator.convert_to_static(forward)(*given)

    paddle.jit.not_to_static(Model.forward)  # it has nothing to convert, and that would take longer than all the rest
    model, parameter = Model(), paddle.base.framework.EagerParamBase.from_tensor
    for place, (each, shape) in enumerate(zip(inputs, shapes)):
        if shape == "weight":
            model.add_parameter(f"weight{place}", parameter(each.clone(), trainable=False))
    specs = [
        paddle.static.InputSpec(shape, each.dtype, f"input{place}", stop_gradient=True)
        for place, (each, shape) in enumerate(zip(inputs, shapes))
        if shape != "weight"
    ]
    traced = paddle.jit.to_static(model, input_spec=[specs], full_graph=True, backend=None)
    paddle.jit.save(traced, path)
    return traced.forward.concrete_program.outputs


def reloaded_graph(forward: Any, inputs: list[Any], shapes: list[Any]) -> Graph:
    """The saved model, without a predictor."""
    paddle.base.core.clear_executor_cache()
    results, model = save_model(forward, inputs, shapes, f"{FOLDER}/model"), paddle.jit.load(f"{FOLDER}/model")

    def run(*arguments: Any) -> Any:
        outputs = paddle.utils.flatten(model(*(each for each, s in zip(arguments, shapes) if s != "weight")))
        return outputs if isinstance(results, (tuple, list)) else outputs[0]

    return run


def earlier_input(tensor: Any, repeats: list[int]) -> Any:
    values = np.tile(np.flip(tensor.numpy()), repeats)
    return paddle.to_tensor(np.array(values), stop_gradient=tensor.stop_gradient)


class PaddleGraphs(Graphs):  # type: ignore[misc]
    def __init__(self, *compilers: Any) -> None:
        super().__init__(static_graph, reloaded_graph, *compilers)
        self.scope |= {"paddle": paddle, "earlier_input": earlier_input}

    def describe(self, tensor: Any, is_weight: bool) -> Hashable:
        return tensor.dtype, tuple(tensor.shape), tensor.stop_gradient, is_weight and tensor.numpy().tobytes()

    def compile(self, request: Request) -> Graph:
        """A tracer leaves a file for each function under the home folder."""
        os.environ["HOME"] = str(FOLDER)
        for path in FOLDER.rglob("*"):
            if path.is_file():
                path.unlink()
        return super().compile(request)

    def explained(self, error: Exception) -> Exception:
        if any(words in str(error) for words in EAGER_ONLY):
            return NotImplementedError(f"absent: {error}")
        if UNUSED_INPUT in str(error):
            return NotImplementedError("limit: a saved model must use each of its inputs")
        if type(error).__name__ == "InnerError":  # the bytecode tracer's wrapper starts with the line of source
            return RuntimeError(f"in the tracer: {type(root_cause(error)).__name__}: {root_cause(error)}")
        error.args = (PYTHON_STACK.sub(r"(\1) ", str(error)),)
        return error
