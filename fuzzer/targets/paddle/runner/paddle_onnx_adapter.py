"""ONNX Runtime, on a model that Paddle2ONNX exports. Exported scripts carry a copy of `onnx_graph`."""

from __future__ import annotations

import importlib.metadata
import re
import tempfile
from typing import Any

import onnxruntime
import paddle
import paddle2onnx
from graphs import Graph, Request
from paddle_adapter import fetch, flag_types, use_device
from tracing import PaddleGraphs, save_model

__all__ = ["fetch", "use_device"]

NO_KERNEL = re.compile("Could not find an implementation for|MLDataType for: |No corresponding Numpy type")
# ONNX does not define an operator for it. That is the exporter's fault only if it has chosen the dtype itself.
UNDEFINED_DTYPE = re.compile(r"Type 'tensor\((\w+)\)' of input parameter")
ONNX_DTYPES = {"float32": "float", "float64": "double"}


def build() -> dict[str, Any]:
    return {
        "version": importlib.metadata.version("paddle2onnx"),
        "commit": f"with paddle {paddle.__version__} and onnxruntime {onnxruntime.__version__}",
        "folder": paddle2onnx.__path__[0],
        "flags": flag_types(),
    }


def onnx_graph(forward: Any, inputs: list[Any], shapes: list[Any], opset: int = 7, without: Any = ()) -> Graph:
    """The exporter raises the `opset` where an operator needs that. Only if verbose does it say what it lacks."""
    with tempfile.TemporaryDirectory() as folder:
        results = save_model(forward, inputs, shapes, f"{folder}/model")
        try:
            model = paddle2onnx.export(f"{folder}/model.json", f"{folder}/model.pdiparams", None, opset, verbose=True)
        except SystemExit as end:  # its answer to any exception
            raise RuntimeError(f"the export fails: {end.__context__}") from None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    if without:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    fed = {each.name: int(each.name.removeprefix("input")) for each in session.get_inputs()}

    def run(*arguments: Any) -> Any:
        arrays = session.run(None, {name: arguments[place].numpy() for name, place in fed.items()})
        outputs = [paddle.to_tensor(each) for each in arrays]
        return outputs if isinstance(results, (tuple, list)) else outputs[0]

    return run


class OnnxGraphs(PaddleGraphs):  # type: ignore[misc]
    def compile(self, request: Request) -> Graph:
        names = (str(each.dtype).removeprefix("paddle.") for each in request.inputs)
        self._given = {ONNX_DTYPES.get(name, name) for name in names}
        return super().compile(request)

    def explained(self, error: Exception) -> Any:
        undefined = UNDEFINED_DTYPE.search(str(error))
        if NO_KERNEL.search(str(error)) or (undefined and undefined[1] in self._given):
            return NotImplementedError(f"no kernel: {error}")
        return super().explained(error)


GRAPHS = OnnxGraphs(onnx_graph)
SCOPE, before_call = GRAPHS.scope, GRAPHS.before_call
