"""Interpreters whose frameworks are altered."""

import os
import shutil
import stat
import sys
from importlib.util import find_spec
from pathlib import Path

# PyTorch's CPU build, made to pass for one with two GPUs, and without Paddle. `fault` sets an error that comes late
# and stays, as a real device's does, and a child cannot use a device that its parent has touched. This exercises
# opfuzz's side of a GPU, and says nothing of CUDA's.
SIMULATED_GPU = """
import os, sys, torch
sys.modules["paddle"] = None
state = {"error": None, "device": None}
def synchronize():
    if state.setdefault("owner", os.getpid()) != os.getpid():
        raise RuntimeError("CUDA error: initialization error")
    if state["error"]:
        raise RuntimeError(state["error"] + "\\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1")
torch.cuda.is_available = lambda: synchronize() or True
torch.cuda.empty_cache = lambda: state.update(fills=state.get("fills", 0) + 1)
torch.cuda.device_count = lambda: 2
torch.cuda.set_device = lambda number: state.update(device=number)
torch.set_default_device = lambda device: None
torch.cuda.synchronize = synchronize
torch.Tensor.cuda = lambda tensor: synchronize() or tensor
torch.fault = lambda error: state.update(error=error)
torch.state = state
"""
# Paddle's CPU build, made to pass for one with two GPUs. As in a real one, the import itself starts CUDA.
SIMULATED_PADDLE_GPU = """
import importlib.machinery, os, sys
def simulate(paddle):
    owner, state = os.getpid(), {"device": "cpu"}
    def synchronize():
        if os.getpid() != owner:
            raise OSError("(External) CUDA error(3), initialization error.")
    paddle.is_compiled_with_cuda = lambda: True
    paddle.device.get_available_device = lambda: ["gpu:0", "gpu:1"]
    paddle.set_device = lambda device: synchronize() or state.update(device=device)
    paddle.get_device = lambda: state["device"]
    paddle.device.synchronize = synchronize
    paddle.state = state
class Finder:
    def find_spec(self, name, *_):
        if name == "paddle":
            spec = importlib.machinery.PathFinder.find_spec(name)
            run = spec.loader.exec_module
            spec.loader.exec_module = lambda module: run(module) or simulate(module)
            return spec
sys.meta_path.insert(0, Finder())
"""


def python_with(folder, code):
    """An interpreter that runs `code` first."""
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text(code)
    python = folder / "python"
    python.write_text(f'#!/bin/sh\nPYTHONPATH="{folder}" exec "{sys.executable}" "$@"\n')
    python.chmod(stat.S_IRWXU)
    return str(python)


def python_with_own_paddle(folder, patches):
    """An interpreter whose Paddle is made of links in `folder/paddle`. Each patch is added to the end of its file."""
    shutil.copytree(Path(find_spec("paddle").origin).parent, folder / "paddle", copy_function=os.symlink)
    for name, patch in patches.items():
        module = folder / "paddle" / name
        source = module.read_text() if module.exists() else ""
        module.unlink(missing_ok=True)
        module.write_text(source + patch)
    return python_with(folder, "")
