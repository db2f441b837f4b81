"""A tensor as a line gives it: a shape and a dtype, and perhaps values, a layout and a file that holds the values."""

import math
import re
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from strategies.draw.strides import layout_of
from strategies.errors import InputError
from strategies.model.case import Layout, Shape
from strategies.model.dtypes import ALL_DTYPES, CARRIER, COMPLEX, INTEGERS, Values, convert, within_range

LIBRARY = re.compile(r"^(math|numpy|np|paddle|torch)\.")
DTYPE_SYNONYMS = {"bool_": "bool", "int": "int64", "float": "float64", "double": "float64", "uint16": "bfloat16"}
IN_TORCH = {"half": "float16", "float": "float32", "cfloat": "complex64", "cdouble": "complex128"}
IN_TORCH |= {"short": "int16", "int": "int32", "long": "int64"}
DEFAULT_DTYPES = {"b": "bool", "i": "int64", "f": "float32", "c": "complex64"}  # Paddle's, by the kind of number
MOST_FILLED = 1 << 16


class BadValuesError(InputError):
    """What a line or a file gives is no tensor."""


class TensorSpec(Struct, frozen=True, repr_omit_defaults=True):
    shape: Shape
    dtype: str
    layout: Layout = "contiguous"
    frozen: bool = False  # the line says that it needs no gradient
    data: bytes | None = None  # as in a case
    file: str = ""  # read only when the values are needed, so that a long list of calls takes little memory
    tracked: bool = False  # the line says that it needs a gradient
    is_array: bool = False  # the line has a NumPy array, which stands for the tensor

    @classmethod
    def of(cls, values: Any, dtype: str) -> "TensorSpec":
        array = convert(values, dtype)
        return cls(array.shape, dtype, data=array.tobytes())

    @property
    def has_values(self) -> bool:
        return self.data is not None or bool(self.file)

    @property
    def values(self) -> Values:
        if self.data is not None:
            return np.frombuffer(self.data, CARRIER[self.dtype]).reshape(self.shape)
        if (stored := _mapped(self.file)).size != math.prod(self.shape):
            raise BadValuesError(f"{self.file[-100:]} has the shape {list(stored.shape)}, not {list(self.shape)}")
        return _exactly_converted(stored.reshape(self.shape), self.dtype)

    def without_values(self) -> "TensorSpec":
        return replace(self, data=None, file="", frozen=False)


def dtype_name(text: Any) -> str:
    if not isinstance(text, str):
        raise TypeError
    name = LIBRARY.sub("", text.strip().lower())
    return DTYPE_SYNONYMS.get(name, name)


def named_dtype(name: Any) -> str:
    if not (dtype := dtype_name(name)).isidentifier():
        raise ValueError
    return dtype


def described(shape: Any, dtype: Any = None, file: str = "", **more: Any) -> TensorSpec:
    """`Tensor([2, 3],"float32")`"""
    if isinstance(shape, TensorSpec):
        return from_values(shape, dtype, **more)
    if not isinstance(shape, list | tuple) or not all(type(size) is int and size >= 0 for size in shape):
        raise ValueError
    if not isinstance(file, str):
        raise TypeError
    return _placed(TensorSpec(tuple(shape), named_dtype("float32" if dtype is None else dtype), file=file), **more)


def made(fill: int | None, *sizes: Any, dtype: Any = None, **more: Any) -> TensorSpec:
    """`torch.randn(2, 3)`, which gets ordinary values, or `torch.ones(2, 3)`."""
    spec = described(sizes[0] if len(sizes) == 1 and not isinstance(sizes[0], int) else sizes, dtype, **more)
    if fill is not None and math.prod(spec.shape) > MOST_FILLED:
        raise BadValuesError(f"a tensor of zeros or ones may have {MOST_FILLED:,} elements")
    is_filled = fill is not None and spec.dtype in ALL_DTYPES
    return replace(spec, data=convert(np.full(spec.shape, fill), spec.dtype).tobytes()) if is_filled else spec


def from_values(data: Any, dtype: Any = None, place: Any = None, stop_gradient: Any = None, **more: Any) -> TensorSpec:
    """`paddle.to_tensor([1.0, 100.0], dtype="float32")`"""
    dtype = None if dtype is None else named_dtype(dtype)
    if isinstance(data, TensorSpec):
        retyped = data.data is not None and dtype in ALL_DTYPES
        spec = _from_array(data.values, dtype) if retyped else replace(data, dtype=dtype or data.dtype)
    else:
        spec = _from_array(_numbers(data), dtype)
    return _placed(spec, place, stop_gradient, **more)


def from_numpy(data: Any, dtype: Any = None) -> TensorSpec:
    """`np.array([1.0, 100.0])`, which has NumPy's default dtypes."""
    numbers = _numbers(data)
    return replace(_from_array(numbers, numbers.dtype.name if dtype is None else named_dtype(dtype)), is_array=True)


def from_file(path: str) -> TensorSpec:
    stored = _mapped(path)
    return TensorSpec(stored.shape, stored.dtype.name, file=path)


def _placed(
    spec: TensorSpec,
    place: Any = None,
    stop_gradient: Any = None,
    is_contiguous: Any = True,
    strides: Any = None,
    *,
    requires_grad: Any = None,
    device: Any = None,
) -> TensorSpec:
    """The place changes nothing, since each side makes its tensors on its own device."""
    stop_gradient = stop_gradient if requires_grad is None else not requires_grad
    if strides is None:
        layout: Layout = spec.layout if is_contiguous else "sliced"
    elif len(strides) == len(spec.shape) and all(type(each) is int for each in strides):
        layout = layout_of(strides, spec.shape)
        if layout == "contiguous" and not is_contiguous:  # the axes that changed places have one element
            layout = "transposed"
    else:
        raise BadValuesError("the strides must be one integer for each axis")
    return replace(spec, layout=layout, frozen=stop_gradient is True, tracked=stop_gradient is False, is_array=False)


def _numbers(data: Any) -> Values:
    level = [data]
    while level and all(isinstance(each, list | tuple) for each in level):
        if len({len(each) for each in level}) > 1:
            raise BadValuesError("the rows of a tensor must have one length")
        level = [member for each in level for member in each]
    if not all(isinstance(each, int | float | complex) for each in level):
        raise BadValuesError("the values of a tensor must be numbers, in rows of one depth")
    if not all(-(2**63) <= each < 2**63 for each in level if isinstance(each, int)):
        raise BadValuesError("an integer in a tensor must fit 64 bits")
    return np.array(data)


def _from_array(values: Values, dtype: str | None) -> TensorSpec:
    dtype = dtype or DEFAULT_DTYPES[values.dtype.kind]
    if dtype not in ALL_DTYPES:
        return TensorSpec(values.shape, dtype)
    return TensorSpec.of(_exactly_converted(values, dtype), dtype)


def _exactly_converted(values: Values, dtype: str) -> Values:
    """Rounding is what users expect of a dtype. Wrapping round, or losing an imaginary part, would hide a typo."""
    if values.dtype.kind == "c" and dtype not in COMPLEX:
        raise BadValuesError(f"{dtype} cannot hold a complex number")
    if dtype in INTEGERS and not (fits := within_range(values, dtype)).all():
        raise BadValuesError(f"{dtype} cannot hold {values[~fits].flat[0]}")
    return convert(values, dtype)


def _mapped(path: str) -> Values:
    """It reads only the header, and refuses pickled objects."""
    try:
        if not (file := Path(path).expanduser()).is_file():
            raise BadValuesError("there is no such file")
        stored: Values = np.lib.format.open_memmap(file, mode="r")
    except (OSError, ValueError, RuntimeError, OverflowError, SyntaxError, TokenError) as error:
        raise BadValuesError(f"cannot read {path[-100:]} as a .npy file: {str(error)[:80]}") from None
    if stored.dtype.kind not in "biufc":
        raise BadValuesError(f"{path[-100:]} holds {stored.dtype.name}, and no numbers")
    return stored
