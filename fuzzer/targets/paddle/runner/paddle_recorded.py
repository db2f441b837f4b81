"""What the recorder must know of Paddle."""

from __future__ import annotations

from typing import Any

import recorder_text
from paddle_state import GlobalState
from wrapping import wrap_all

__all__ = ["GlobalState", "Writer", "wrap"]

FROM_DATA = ("paddle.to_tensor", "paddle.as_tensor", "paddle.asarray")


def wrap(paddle: Any, apis: list[str], wrapped: Any) -> None:
    kernels = [f"paddle._C_ops.{name}" for name in dir(paddle._C_ops) if name[0] != "_"]
    wrap_all(paddle, [*apis, *kernels], wrapped)


class Writer(recorder_text.Writer):  # type: ignore[misc]
    def __init__(self, paddle: Any) -> None:
        super().__init__(paddle)
        self.paddle, core = paddle, paddle.base.core
        self.places = tuple(getattr(core, name) for name in dir(core) if name.endswith("Place"))

    def call(self, api: str, args: Any, kwargs: Any) -> Any:
        if api in FROM_DATA:
            args, kwargs = self.with_data_as_a_tensor(*args, **kwargs)
        return super().call(api, args, kwargs)

    def with_data_as_a_tensor(self, data: Any, dtype: Any = None, *_: Any, **__: Any) -> tuple[Any, Any]:
        """The values then go into a file, as all others do. What is left out only says where the result lies."""
        given_as = "tensor" if isinstance(data, self.tensor) else "array" if hasattr(data, "dtype") else "list"
        return [data if given_as == "tensor" else self.from_array(data)], {"dtype": dtype, "given_as": given_as}

    def is_dense(self, tensor: Any) -> bool:
        return bool(tensor.is_dense())

    def has_memory(self, tensor: Any) -> bool:
        return bool(tensor._is_initialized())

    def share_memory(self, one: Any, other: Any) -> bool:
        return bool(one._is_shared_buffer_with(other))

    def strides(self, tensor: Any) -> list[int]:
        return list(tensor.get_strides())

    def needs_a_gradient(self, tensor: Any) -> bool:
        return not tensor.stop_gradient

    def from_array(self, array: Any) -> Any:
        return self.paddle.to_tensor(array, place=self.paddle.CPUPlace())

    def values(self, tensor: Any) -> Any:
        is_carried = self.dtype_name(tensor.dtype).startswith(("bfloat", "float8"))
        return (tensor.detach().astype("float32") if is_carried else tensor).numpy()

    def own_value(self, value: Any) -> str:
        if type(value).__name__ in ("DataType", "VarType"):
            return f"Dtype({self.dtype_name(value)!r})"
        return "Place(cpu)" if isinstance(value, self.places) else ""
