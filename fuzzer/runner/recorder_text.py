"""A live call in the notation of traced calls."""

from __future__ import annotations

import functools
import importlib
import itertools
import json
from abc import ABC, abstractmethod
from typing import Any

MOST_MEMBERS = 64  # of a list of numbers. A longer one is data, which may be private, and no argument.
PLAIN = frozenset((type(None), type(...), bool, int, float))  # Python spells these as a line does
MARK = "\0"  # where more can be said of a tensor
STAND_IN = "\1"  # beside a value that a line cannot hold as it is
STOOD_IN = "it was given a range, or an array or a number of NumPy's, which a line cannot hold"
SHARES_MEMORY = "it writes, and two of its tensors share their memory, which a line cannot hold"
NEEDS_A_GRADIENT = "it writes where a gradient is needed, and it ran without one"


class Writer(ABC):
    """Each library has one of its own, which knows its tensors."""

    def __init__(self, library: Any) -> None:
        self.tensor, self.numpy, self.has_gradients = (
            library.Tensor,
            importlib.import_module("numpy"),
            library.is_grad_enabled,
        )
        self.dtype_name = functools.lru_cache(None)(lambda dtype: str(dtype).rpartition(".")[2].lower())

    @abstractmethod
    def is_dense(self, tensor: Any) -> bool: ...

    @abstractmethod
    def has_memory(self, tensor: Any) -> bool: ...

    @abstractmethod
    def share_memory(self, one: Any, other: Any) -> bool: ...

    @abstractmethod
    def strides(self, tensor: Any) -> list[int]: ...

    @abstractmethod
    def needs_a_gradient(self, tensor: Any) -> bool: ...

    @abstractmethod
    def from_array(self, array: Any) -> Any: ...

    @abstractmethod
    def values(self, tensor: Any) -> Any:
        """NumPy has no bfloat16 or float8, so float32 carries those."""

    @abstractmethod
    def own_value(self, value: Any) -> str:
        """Of one of its dtypes or places. Empty for any other value."""

    def call(self, api: str, args: Any, kwargs: Any) -> tuple[str, list[Any], str]:
        """The text, the tensor for each `MARK` in it, and what the text has in place of something else."""
        tensors: list[Any] = []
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
        holding = [each for each in tensors if self.has_memory(each)]
        if any(self.share_memory(one, other) for one, other in itertools.combinations(holding, 2)):
            return SHARES_MEMORY
        return NEEDS_A_GRADIENT if self.has_gradients() and any(map(self.needs_a_gradient, tensors)) else ""

    def value(self, value: Any, tensors: list[Any]) -> str:
        if type(value) in PLAIN or (
            type(value) is list and len(value) < MOST_MEMBERS and PLAIN.issuperset(map(type, value))
        ):
            return repr(value)
        if isinstance(value, self.tensor) and self.is_dense(value):
            tensors.append(value)
            view = "" if not self.has_memory(value) or value.is_contiguous() else f",strides={self.strides(value)}"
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
            return self.value(self.from_array(value), tensors) + STAND_IN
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
        if isinstance(value, numpy.dtype) or (isinstance(value, type) and issubclass(value, numpy.generic)):
            return f"type({numpy.dtype(value).name!r})"
        kind = "sparse tensor" if isinstance(value, self.tensor) else type(value).__name__
        return self.own_value(value) or f"Object({json.dumps(kind)})"
