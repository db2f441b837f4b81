"""Paddle's static graph: plain, in primitives, or from the bytecode tracer. Scripts carry a copy of their compiler."""

from __future__ import annotations

from typing import Any

import paddle
from graphs import Graph
from paddle_adapter import build, fetch, gradients, use_device, watch
from tracing import PaddleGraphs, static_graph

__all__ = ["build", "fetch", "gradients", "use_device", "watch"]


def greet(needs_cinn: bool) -> None:
    if needs_cinn and not paddle.is_compiled_with_cinn():
        raise RuntimeError("this Paddle is built without CINN")


def primitive_graph(forward: Any, inputs: list[Any], shapes: list[Any]) -> Graph:
    """Paddle decomposes a graph, and builds its backward pass, when it is first called."""

    def in_primitives(function: Any, *arguments: Any) -> Any:
        paddle.base.core._set_prim_all_enabled(True)
        try:
            return function(*arguments)
        finally:
            paddle.base.core._set_prim_all_enabled(False)

    graph = in_primitives(static_graph, forward, inputs, shapes)
    return lambda *arguments: in_primitives(graph, *arguments)


def bytecode_graph(forward: Any, inputs: list[Any], shapes: list[Any]) -> Graph:
    """The tracer takes no shapes. A dimension becomes unknown once it has had two sizes."""
    from paddle.jit.sot.utils import ENV_MIN_GRAPH_SIZE

    paddle.base.core.clear_executor_cache()  # each keeps ten threads
    ENV_MIN_GRAPH_SIZE.set(0)  # or it leaves a function of few calls to eager mode
    graph: Graph = paddle.jit.to_static(forward, full_graph=False, backend=None)
    return graph


GRAPHS = PaddleGraphs(primitive_graph, bytecode_graph)
SCOPE, before_call = GRAPHS.scope, GRAPHS.before_call
