"""Interpreters whose frameworks are altered."""

import os
import shutil
import stat
import sys
from importlib.util import find_spec
from pathlib import Path

# PyTorch's CPU build, made to pass for one with two GPUs, and without Paddle. `fault` sets an error that comes late
# and stays, as a real device's does. This exercises opfuzz's side of a GPU, and says nothing of CUDA's.
SIMULATED_GPU = """
import sys, torch
sys.modules["paddle"] = None
state = {"error": None, "device": None}
def synchronize():
    if state["error"]:
        raise RuntimeError(state["error"] + "\\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1")
torch.cuda.is_available = lambda: True
torch.cuda.device_count = lambda: 2
torch.cuda.set_device = lambda number: state.update(device=number)
torch.set_default_device = lambda device: None
torch.cuda.synchronize = synchronize
torch.Tensor.cuda = lambda tensor: synchronize() or tensor
torch.fault = lambda error: state.update(error=error)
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
