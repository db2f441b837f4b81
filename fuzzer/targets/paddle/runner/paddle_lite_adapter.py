"""Paddle-Lite's predictor, on a model that Paddle 2 exports. Exported scripts carry a copy of `lite_graph`."""

from __future__ import annotations

import importlib.metadata
import tempfile
from typing import Any

import numpy as np
import paddle
import paddlelite.lite
from paddle_adapter import fetch, flag_types, use_device

__all__ = ["fetch", "use_device"]

if not paddle.__version__.startswith("2."):
    raise ImportError(f"Lite reads the models of Paddle 2, and this is Paddle {paddle.__version__}")


def build() -> dict[str, Any]:
    return {
        "version": importlib.metadata.version("paddlelite"),
        "commit": f"with paddle {paddle.__version__}",
        "folder": paddlelite.__path__[0],
        "flags": flag_types(),
    }


def export_model(forward: Any, inputs: list[Any], used: list[int]) -> bytes:
    """Without the `scale` that `save_inference_model` puts after each output, so that the operator is alone."""
    paddle.enable_static()
    try:
        with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
            feeds = [paddle.static.data(f"input{i}", x.shape, x.dtype) for i, x in enumerate(inputs)]
            outputs = paddle.utils.flatten(forward(*feeds))
        fetches = [outputs[place] for place in used]
        program = program._prune_with_input([each.name for each in feeds], fetches)._inference_optimize()
        for feed in feeds:  # pruning drops an input that nothing reads
            program.global_block()._clone_variable(feed, force_persistable=False)
        paddle.static.io.prepend_feed_ops(program, [each.name for each in feeds])
        paddle.static.io.append_fetch_ops(program, [each.name for each in fetches])
        return bytes(program.desc.serialize_to_string())
    except Exception as error:
        raise NotImplementedError(f"limit: Paddle does not export it: {error}") from None
    finally:
        paddle.disable_static()


def run_lite(forward: Any, inputs: list[Any], unused: list[int]) -> list[Any]:
    """Lite's results. The model does not fetch the `unused` ones, and Paddle's own stand in their places."""
    lite, results = paddlelite.lite, paddle.utils.flatten(forward(*inputs))
    used = [place for place in range(len(results)) if place not in unused]
    if not used:
        raise NotImplementedError("limit: a model needs an output")
    for each in (*inputs, *results):  # it would read any other as one of these
        if each.dtype not in (paddle.float32, paddle.int64, paddle.int32, paddle.bool):
            raise NotImplementedError(f"no kernel: Lite does not compute in {each.dtype} here")
    config, model = lite.CxxConfig(), export_model(forward, inputs, used)
    precisions = (lite.PrecisionType.FP32, lite.PrecisionType.INT64, lite.PrecisionType.INT32)
    config.set_valid_places([lite.Place(t, p) for t in (lite.TargetType.X86, lite.TargetType.Host) for p in precisions])
    with tempfile.TemporaryDirectory() as folder:
        for name, content in (("pdmodel", model), ("pdiparams", b"")):
            with open(f"{folder}/one.{name}", "wb") as file:  # noqa: PTH123
                file.write(content)
        config.set_model_file(f"{folder}/one.pdmodel")
        config.set_param_file(f"{folder}/one.pdiparams")
        predictor = lite.create_paddle_predictor(config)
        predictor.save_optimized_pb_model(f"{folder}/optimized")
        with open(f"{folder}/optimized/model", "rb") as file:  # noqa: PTH123
            if b"calib" in file.read():
                raise NotImplementedError("no kernel: Lite converts the input for a kernel of another dtype")
    for place, each in enumerate(inputs):
        predictor.get_input(place).from_numpy(each.numpy())
    predictor.run()
    for number, place in enumerate(used):
        values = predictor.get_output(number).numpy()
        if values.dtype == bool:  # the binding gives these strides of 0, over the right memory
            values = np.lib.stride_tricks.as_strided(values, strides=np.empty(values.shape, bool).strides)
        results[place] = paddle.to_tensor(values.copy())
    return list(results)


def lite_graph(forward: Any, inputs: list[Any], shapes: list[Any], unused: list[int]) -> Any:
    return lambda *arguments: run_lite(forward, list(arguments), unused)


SCOPE = {"paddle": paddle, "lite_graph": lite_graph}
