"""What the recorder must know of PyTorch."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from typing import Any

import recorder_text

IN_A_LAYER = "a layer of PyTorch's made this call, and Paddle's layer of that name may make another"
AUTOCAST = "it ran under autocast"
DEFAULT_DTYPE = "it ran under another default dtype than float32"


def wrap(torch: Any, apis: list[str], wrapped: Callable[[str, Any], Any]) -> None:
    """Each name on its own, since `torch.conv2d` and `F.conv2d` are one function here, and two in Paddle."""
    methods = (f"torch.Tensor.{name}" for name in dir(torch.Tensor) if not name.startswith("_"))
    for api in dict.fromkeys([*apis, *methods]):  # of the other methods, a trace can still ask whether Paddle has them
        *path, name = api.split(".")[1:]
        owner = functools.reduce(getattr, path, torch)
        if callable(function := getattr(owner, name, None)) and not isinstance(function, type):
            setattr(owner, name, wrapped(api, function))


class GlobalState:
    def __init__(self, has_autocast: bool, is_users: Callable[[str], bool]) -> None:
        self.has_autocast = has_autocast

    def before_the_import(self) -> None:
        """No variable changes what a call means."""

    def watch(self, torch: Any) -> None:
        self.torch, self.home = torch, torch.__path__[0] + os.sep

    def follows(self, api: str, file: str) -> bool:
        """What PyTorch's own code calls is not the user's to port, apart from the function of a layer."""
        return not file.startswith(self.home) or api.startswith("torch.nn.functional.")

    def unlike(self, tensors: list[Any], file: str) -> str:
        if file.startswith(self.home):
            return IN_A_LAYER
        if not self.has_autocast and any(map(self.torch.is_autocast_enabled, ("cpu", "cuda"))):
            return AUTOCAST
        follows_the_default = self.torch.get_default_dtype() != self.torch.float32
        return DEFAULT_DTYPE if follows_the_default and not any("float" in str(t.dtype) for t in tensors) else ""


class Writer(recorder_text.Writer):  # type: ignore[misc]
    def __init__(self, torch: Any) -> None:
        super().__init__(torch)
        self.torch = torch

    def is_dense(self, tensor: Any) -> bool:
        return bool(tensor.layout == self.torch.strided and not tensor.is_nested)

    def has_memory(self, tensor: Any) -> bool:
        return not tensor.is_meta

    def share_memory(self, one: Any, other: Any) -> bool:
        return bool(one.untyped_storage().data_ptr() == other.untyped_storage().data_ptr())

    def strides(self, tensor: Any) -> list[int]:
        return list(tensor.stride())

    def needs_a_gradient(self, tensor: Any) -> bool:
        return bool(tensor.requires_grad and self.has_gradients())

    def from_array(self, array: Any) -> Any:
        return self.torch.from_numpy(array)

    def values(self, tensor: Any) -> Any:
        is_carried = self.dtype_name(tensor.dtype).startswith(("bfloat", "float8"))
        return (tensor.detach().float() if is_carried else tensor).numpy(force=True)

    def own_value(self, value: Any) -> str:
        if isinstance(value, self.torch.dtype):
            return str(value)
        return "Place(cpu)" if isinstance(value, self.torch.device) else ""
