"""Paddle's predictor, on a saved model. Exported scripts carry a copy of `predictor_graph`."""

from __future__ import annotations

import tempfile
from typing import Any

import paddle
from graphs import Graph, Request
from paddle_adapter import build, device_count, fetch, fill_fresh_memory, synchronize, use_device, watch
from tracing import PaddleGraphs, save_model

__all__ = ["build", "device_count", "fetch", "fill_fresh_memory", "synchronize", "use_device", "watch"]


def greet(onednn: bool) -> None:
    """Paddle sets much up for its first predictor. One that never runs spares each child that, and starts no thread."""
    if paddle.__version__.startswith("2."):
        raise ImportError(f"the predictor of Paddle {paddle.__version__} reads another format. Install Paddle 3")
    if onednn and not hasattr(paddle.inference.Config, "enable_mkldnn"):
        raise RuntimeError("this Paddle is built without oneDNN")

    def forward(x: Any) -> Any:
        return x * x

    GRAPHS.compile(Request(predictor_graph, forward, [paddle.ones([1])], [[1]], {"onednn": onednn}))


def predictor_graph(
    forward: Any, inputs: list[Any], shapes: list[Any], onednn: bool = False, without: Any = ()
) -> Graph:
    """`without` has the passes to switch off."""
    with tempfile.TemporaryDirectory() as folder:
        results = save_model(forward, inputs, shapes, f"{folder}/model")
        config = paddle.inference.Config(f"{folder}/model.json", f"{folder}/model.pdiparams")
        kind, _, number = paddle.get_device().partition(":")
        if kind == "gpu":
            config.enable_use_gpu(100, int(number))
        if onednn:
            config.enable_mkldnn()
        else:
            config.disable_mkldnn()
        for name in without:
            config.delete_pass(name)
        predictor = paddle.inference.create_predictor(config)
    fed = [int(name.removeprefix("input")) for name in predictor.get_input_names()]

    def run(*arguments: Any) -> Any:
        outputs = [each.clone() for each in predictor.run([arguments[place] for place in fed])]
        return outputs if isinstance(results, (tuple, list)) else outputs[0]

    return run


GRAPHS = PaddleGraphs(predictor_graph)
SCOPE, before_call = GRAPHS.scope, GRAPHS.before_call
