"""Some of Paddle's functions also take PyTorch's signature, and tell the two apart by their arguments' types."""

from collections.abc import Callable

from strategies.traced.syntax import Call


def in_paddles_signature(op: str, call: Call) -> Call:
    """Raises `LookupError`, `AttributeError` or `TypeError` if the arguments fit neither."""
    return _OVERLOADS[op](call) if op in _OVERLOADS else call


def _transpose(call: Call) -> Call:
    named = dict(call.named)
    axes = [each for each in call.positional[1:] if type(each) is int]
    axes += [named.pop(name) for name in ("dim0", "axis0", "dim1", "axis1") if name in named]
    if len(axes) != 2:
        return call
    x = call.positional[0] if call.positional else named.get("x") or named["input"]
    perm, (first, second) = list(range(len(x.shape))), axes
    perm[first], perm[second] = perm[second], perm[first]
    return Call(call.api, call.positional[:1], named | {"perm": perm})


def _view(call: Call) -> Call:
    sizes = call.positional[1:]
    if sizes and all(type(each) is int for each in sizes):
        return call._replace(positional=[call.positional[0], sizes])
    return call._replace(named={"shape_or_dtype" if k in ("size", "dtype") else k: v for k, v in call.named.items()})


def _axis_before_index(call: Call) -> Call:
    if len(call.positional) < 2 or type(call.positional[1]) is not int:
        return call
    x, axis, *index = call.positional
    return Call(call.api, [x, *index], {"axis": axis} | call.named)


def _keepdim_before_dtype(call: Call) -> Call:
    if len(call.positional) < 3 or type(call.positional[2]) is not bool:
        return call
    x, axis, keepdim, *dtype = call.positional
    return Call(call.api, [x, axis, *dtype], {"keepdim": keepdim} | call.named)


def _gelu(call: Call) -> Call:
    def flag(value: object) -> object:
        return {"none": False, "tanh": True}[value] if isinstance(value, str) else value

    named = {name: flag(value) if name == "approximate" else value for name, value in call.named.items()}
    return Call(call.api, [flag(each) if place == 1 else each for place, each in enumerate(call.positional)], named)


_OVERLOADS: dict[str, Callable[[Call], Call]] = {
    "transpose": _transpose,
    "view": _view,
    "index_select": _axis_before_index,
    "nn.functional.gelu": _gelu,
    "sum": _keepdim_before_dtype,
}
