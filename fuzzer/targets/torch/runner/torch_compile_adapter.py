"""`torch.compile`. Exported scripts carry copies of `compiled_graph` and `earlier_input`."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Hashable
from pathlib import Path
from typing import Any

# Kernels go to the sandbox's own folder. What Inductor prepares once takes half a minute, and stays in the usual one.
FOLDER = Path(os.environ.pop("TMPDIR"))

import torch
import torch._dynamo
import torch._inductor.config
from graphs import Graph, Graphs, Request
from torch_adapter import build, device_count, fetch, fill_fresh_memory, gradients, synchronize, use_device

__all__ = ["build", "device_count", "fetch", "fill_fresh_memory", "gradients", "synchronize", "use_device"]

KERNELS, MOST_KERNEL_FILES = FOLDER / "kernels", 2000
FAKE_CALL_FAILS = re.compile(r"failed to run FX node with fake tensors: .*: got (.*)")  # after the call's arguments
# With `fullgraph`, how Dynamo says that it would leave a call to eager mode.
DECLINED = (torch._dynamo.exc.Unsupported, torch._dynamo.exc.UserError)


def compiled_graph(forward: Any, inputs: list[Any], shapes: list[Any], backend: str = "inductor") -> Graph:
    """A dimension that is None in `shapes` is dynamic."""
    graph = torch.compile(forward, backend=backend, fullgraph=True)

    def run(*arguments: Any) -> Any:
        for tensor, shape in zip(arguments, shapes):
            if None in shape:
                torch._dynamo.maybe_mark_dynamic(tensor, [axis for axis, size in enumerate(shape) if size is None])
        return graph(*arguments)

    return run


def earlier_input(tensor: Any, repeats: list[int]) -> Any:
    return tensor.detach().flip(list(range(tensor.ndim))).repeat(repeats).requires_grad_(tensor.requires_grad)


class TorchGraphs(Graphs):  # type: ignore[misc]
    most_kept = 500

    def describe(self, tensor: Any, is_weight: bool) -> Hashable:
        return tensor.dtype, tensor.shape, tensor.stride(), tensor.requires_grad

    def compile(self, request: Request) -> Graph:
        if not self.compiled and len(list(KERNELS.rglob("*"))) > MOST_KERNEL_FILES:
            shutil.rmtree(KERNELS)
        return super().compile(request)

    def screen(self, request: Request) -> None:
        self.compile(request._replace(options={"backend": "aot_eager"}))(*request.inputs)

    def exercise(self, outputs: list[Any]) -> None:
        tensors = torch.utils._pytree.tree_leaves(outputs)
        if ends := [each for each in tensors if each.requires_grad]:
            torch.autograd.backward(ends, [torch.ones_like(each) for each in ends])

    def explained(self, error: Exception) -> Exception:
        if fake := FAKE_CALL_FAILS.search(str(error)):
            return RuntimeError(f"on fake tensors: {fake[1]}")
        if isinstance(error, DECLINED):
            return NotImplementedError(f"limit: Dynamo makes no graph of it: {error}")
        return error


GRAPHS = TorchGraphs(compiled_graph)
SCOPE, before_call = {**GRAPHS.scope, "torch": torch, "earlier_input": earlier_input}, GRAPHS.before_call
before_batch = GRAPHS.before_batch


def greet(backend: str, calls_per_graph: int) -> None:
    """The first graph takes seconds, which each child is spared. On a CUDA build it would start the device."""
    GRAPHS.most_joined = calls_per_graph
    torch._inductor.config.fx_graph_cache = torch._functorch.config.enable_autograd_cache = False  # no graph recurs
    # The checks of the heap are on in this process by now, and would only slow the C++ compiler.
    os.environ["LD_PRELOAD"] = os.environ.get("LD_PRELOAD", "").replace("libc_malloc_debug.so.0", "")
    if not torch.version.cuda:
        torch.compile(lambda x: x + 1, backend=backend)(torch.ones(40))
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(KERNELS)
