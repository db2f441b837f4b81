"""A live call in the notation of traced calls."""

from __future__ import annotations

import functools
import itertools
import json
import sys
from typing import Any

MOST_MEMBERS = 64  # of a list of numbers. A longer one is data, which may be private, and no argument.
FROM_DATA = ("paddle.to_tensor", "paddle.as_tensor", "paddle.asarray")
PLAIN = frozenset((type(None), type(...), bool, int, float))  # Python spells these as a line does
MARK = "\0"  # where more can be said of a tensor
STAND_IN = "\1"  # beside a value that a line cannot hold as it is
STOOD_IN = "it was given a range, or an array or a number of NumPy's, which a line cannot hold"
SHARES_MEMORY = "it writes, and two of its tensors share their memory, which a line cannot hold"
NEEDS_A_GRADIENT = "it writes where a gradient is needed, and it ran without one"


class Writer:
    def __init__(self, paddle: Any) -> None:
        self.tensor, self.numpy, core = paddle.Tensor, sys.modules["numpy"], paddle.base.core
        self.has_gradients = paddle.is_grad_enabled
        self.as_a_tensor = functools.partial(paddle.to_tensor, place=paddle.CPUPlace())
        self.dtype_name = functools.lru_cache(None)(lambda dtype: str(dtype).rpartition(".")[2].lower())
        self.places = tuple(getattr(core, name) for name in dir(core) if name.endswith("Place"))

    def call(self, api: str, args: Any, kwargs: Any) -> tuple[str, list[Any], str]:
        """The text, the tensor for each `MARK` in it, and what the text has in place of something else."""
        tensors: list[Any] = []
        if api in FROM_DATA:
            args, kwargs = self.with_data_as_a_tensor(*args, **kwargs)
        parts = [self.value(each, tensors) for each in args]
        parts += [f"{name}={self.value(each, tensors)}" for name, each in kwargs.items() if name != "name"]
        text = f"{api}({', '.join(parts)})"
        return (
            text.replace(STAND_IN, ""),
            tensors,
            STOOD_IN if STAND_IN in text else self.of_a_write(api, kwargs, tensors),
        )

    def of_a_write(self, api: str, kwargs: Any, tensors: list[Any]) -> str:
        """Alone, each tensor has its own memory, and a write has no gradient."""
        name = api.rpartition(".")[2]
        is_in_place = name == "__setitem__" or (name.endswith("_") and not name.endswith("__"))
        if not (is_in_place or kwargs.get("out") is not None or kwargs.get("inplace")):
            return ""
        holding = [each for each in tensors if each._is_initialized()]
        if any(one._is_shared_buffer_with(other) for one, other in itertools.combinations(holding, 2)):
            return SHARES_MEMORY
        return NEEDS_A_GRADIENT if self.has_gradients() and not all(each.stop_gradient for each in tensors) else ""

    def with_data_as_a_tensor(self, data: Any, dtype: Any = None, *_: Any, **__: Any) -> tuple[Any, Any]:
        """The values then go into a file, as all others do. What is left out only says where the result lies."""
        given_as = "tensor" if isinstance(data, self.tensor) else "array" if hasattr(data, "dtype") else "list"
        tensor = data if given_as == "tensor" else self.as_a_tensor(data)
        return [tensor], {"dtype": dtype, "given_as": given_as}

    def value(self, value: Any, tensors: list[Any]) -> str:
        if type(value) in PLAIN or (
            type(value) is list and len(value) < MOST_MEMBERS and PLAIN.issuperset(map(type, value))
        ):
            return repr(value)
        if isinstance(value, self.tensor) and value.is_dense():
            tensors.append(value)
            view = "" if not value._is_initialized() or value.is_contiguous() else f",strides={value.get_strides()}"
            return f'Tensor({list(value.shape)},"{self.dtype_name(value.dtype)}"{view}{MARK})'
        if isinstance(value, str) and value.isprintable() and '"' not in value and not value.lower().endswith(".npy"):
            return f'"{value}"'
        if isinstance(value, (list, tuple, range)) and self.plain_members(value) <= MOST_MEMBERS:
            members = "".join([f"{self.value(each, tensors)}," for each in value])
            return (
                f"tuple({members})"
                if isinstance(value, tuple)
                else f"list[{members}]{STAND_IN * isinstance(value, range)}"
            )
        if isinstance(value, slice):
            return f"slice({','.join(self.value(each, tensors) for each in (value.start, value.stop, value.step))})"
        if isinstance(value, self.numpy.ndarray) and value.dtype.kind in "bifc":
            return self.value(self.as_a_tensor(value), tensors) + STAND_IN
        return self.rare_value(value)

    def plain_members(self, value: Any) -> int:
        if isinstance(value, (list, tuple)):
            return sum(map(self.plain_members, value))
        return len(value) if isinstance(value, range) else not isinstance(value, self.tensor)

    def rare_value(self, value: Any) -> str:
        numpy = self.numpy
        if isinstance(value, (complex, numpy.complexfloating)):
            return f"complex({float(value.real)},{float(value.imag)})"
        if isinstance(value, (numpy.bool_, numpy.number)):
            return repr(value.item()) + ("" if isinstance(value, float) else STAND_IN)
        if type(value).__name__ in ("DataType", "VarType"):
            return f"Dtype({self.dtype_name(value)!r})"
        if isinstance(value, numpy.dtype) or (isinstance(value, type) and issubclass(value, numpy.generic)):
            return f"type({numpy.dtype(value).name!r})"
        kind = "sparse tensor" if isinstance(value, self.tensor) else type(value).__name__
        return "Place(cpu)" if isinstance(value, self.places) else f"Object({json.dumps(kind)})"

    def values(self, tensor: Any) -> Any:
        """NumPy has no bfloat16 or float8, so float32 carries those."""
        is_carried = self.dtype_name(tensor.dtype).startswith(("bfloat", "float8"))
        return (tensor.detach().astype("float32") if is_carried else tensor).numpy()
