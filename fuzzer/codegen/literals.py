"""Values as Python source that gives back the same bits."""

from typing import Any

from strategies.model.case import Array
from strategies.model.dtypes import CARRIER


def number(value: Any) -> str:
    if isinstance(value, complex):
        return f"complex({number(value.real)}, {number(value.imag)})"
    text = repr(value)
    return text.replace("nan", "np.nan").replace("inf", "np.inf") if isinstance(value, float) else text


def values_literal(array: Array) -> str:
    """Nested lists that convert back to the same bits, with no more digits than that takes."""

    def short(value: Any) -> Any:
        if isinstance(value, complex):
            return complex(short(value.real), short(value.imag))
        if not isinstance(value, float) or carrier.itemsize == 8:
            return value
        rounded = float(str(carrier.type(value)))
        return rounded if carrier.type(rounded) == value else value

    def nested(values: Any) -> str:
        return f"[{', '.join(map(nested, values))}]" if isinstance(values, list) else number(short(values))

    carrier = array.values.real.dtype
    return nested(array.values.tolist())


def array_literal(array: Array) -> str:
    dtype = CARRIER[array.dtype].name
    if array.size == 0:
        return f'np.zeros({list(array.shape)}, "{dtype}")'
    return f'np.array({values_literal(array)}, "{dtype}")'
