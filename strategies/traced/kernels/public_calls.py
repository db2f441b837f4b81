"""A call of a kernel, such as `paddle._C_ops.relu(x)`, as the public call that runs it. So too `Tensor.to`.

`kernels.txt` has those to which a public function hands its own arguments. The others are written out here.
"""

from collections.abc import Callable
from functools import cache, partial
from importlib.resources import files
from typing import Any

from strategies.traced.call import UnknownCallError
from strategies.traced.syntax import PLACE, Call, parse_call
from strategies.traced.tensors import TensorSpec, dtype_name

KERNEL, FUNCTIONAL = "paddle._C_ops.", "paddle.nn.functional."
SAME_ARGUMENTS = (  # as the top-level function's first ones
    *("add", "subtract", "scale", "matmul", "concat", "split", "squeeze", "unsqueeze", "where", "assign"),
    *("gather", "scatter"),
)


def as_public_call(call: Call) -> Call:
    """Raises TypeError if the arguments are not the kernel's."""
    if call.api == "paddle.Tensor.to":
        return _to(*call.positional, **call.named)
    if (kernel := call.api.removeprefix(KERNEL)) == call.api:
        return call
    if kernel in WRITTEN_OUT:
        return WRITTEN_OUT[kernel](*call.positional, **call.named)
    if kernel not in _handed_on():
        raise UnknownCallError(f"the catalogue has no public call for the kernel {kernel[:60]}")
    pattern = parse_call(_handed_on()[kernel])
    if pattern.positional == [...]:
        return call._replace(api=pattern.api)
    if len(call.positional) > len(pattern.positional):
        raise TypeError
    named = dict(call.named)
    for wanted, value in zip(pattern.positional, call.positional, strict=False):
        if isinstance(wanted, str):
            named[wanted] = value
        elif wanted != PLACE and wanted != [value]:
            raise TypeError
    return Call(pattern.api, [], named)


def is_a_known_kernel(api: str) -> bool:
    return api.startswith(KERNEL) and any(api.removeprefix(KERNEL) in each for each in (WRITTEN_OUT, _handed_on()))


@cache
def _handed_on() -> dict[str, str]:
    lines = files(__package__).joinpath("kernels.txt").read_text().splitlines()
    return dict(line.split(" ", 1) for line in lines if not line.startswith("#"))


def _public(api: str, *positional: Any, **named: Any) -> Call:
    return Call(api, list(positional), named)


def _to(x: TensorSpec, *positional: Any, **named: Any) -> Call:
    """The method takes a dtype, a tensor or a device in any place, and tells them apart by their types."""
    if "given" in named or (list(named) == ["dtype"] and not positional):  # the catalogue's own spelling
        return _public("paddle.Tensor.to", x, *positional, **named)
    given = [*positional, *named.values()]
    if like := next((each for each in given if isinstance(each, TensorSpec)), None):
        return _public("paddle.Tensor.to", x, dtype=like.dtype, given="tensor")
    words = [each for each in given if isinstance(each, str)]
    dtypes = [each for each in words if "float" in each or "int" in each or "complex" in each or each == "bool"]
    way = "place and dtype" if PLACE in given or words != dtypes else "dtype"
    return _public("paddle.Tensor.to", x, dtype=next(iter(dtypes), x.dtype), given=way)


def _convolution(x: TensorSpec, weight: Any, stride: Any, padding: Any, algorithm: str, *rest: Any) -> Call:
    """Some kernels take the groups before the dilation."""
    *counts, data_format = rest
    groups, dilation = sorted(counts, key=lambda each: not isinstance(each, int))
    api, padding = f"{FUNCTIONAL}conv{len(x.shape) - 2}d", padding if algorithm == "EXPLICIT" else algorithm
    return _public(
        api, x, weight, stride=stride, padding=padding, dilation=dilation, groups=groups, data_format=data_format
    )


def _pool(x: TensorSpec, size: Any, stride: Any, padding: Any, ceil_mode: bool, exclusive: bool, *rest: Any) -> Call:
    data_format, kind, is_global, is_adaptive, algorithm = rest
    name = f"{kind}_pool{len(x.shape) - 2}d"
    if is_adaptive and kind == "max":  # the public function runs another kernel, with other results
        raise TypeError
    if is_global or is_adaptive:
        layout = {} if data_format.startswith("NC") else {"data_format": data_format}
        return _public(f"{FUNCTIONAL}adaptive_{name}", x, 1 if is_global else size, **layout)
    options = {"ceil_mode": ceil_mode, "data_format": data_format} | ({"exclusive": exclusive} if kind == "avg" else {})
    return _public(FUNCTIONAL + name, x, size, stride, padding if algorithm == "EXPLICIT" else algorithm, **options)


def _batch_norm(x: TensorSpec, mean: Any, variance: Any, weight: Any, bias: Any, is_test: bool, *rest: Any) -> Call:
    momentum, epsilon, layout, use_global_stats, trainable_statistics = rest
    training = not (use_global_stats or (is_test and not trainable_statistics))
    return _public(f"{FUNCTIONAL}batch_norm", x, mean, variance, weight, bias, training, momentum, epsilon, layout)


def _layer_norm(x: TensorSpec, weight: Any, bias: Any, epsilon: float = 1e-5, first_axis: int = 1) -> Call:
    return _public(f"{FUNCTIONAL}layer_norm", x, list(x.shape[first_axis:]), weight, bias, epsilon)


def _group_norm(x: TensorSpec, weight: Any, bias: Any, epsilon: float, groups: int, layout: str = "NCHW") -> Call:
    return _public(f"{FUNCTIONAL}group_norm", x, groups, epsilon=epsilon, weight=weight, bias=bias, data_format=layout)


def _embedding(x: TensorSpec, weight: Any, padding_idx: int = -1, sparse: bool = False) -> Call:
    padding = None if padding_idx == -1 else padding_idx
    return _public(f"{FUNCTIONAL}embedding", x, weight, padding_idx=padding, sparse=sparse)


def _full(shape: Any, value: Any, dtype: str = "float32", _: Any = PLACE) -> Call:
    return _public("paddle.full", shape, float(value) if isinstance(value, str) else value, dtype)


def _gaussian(shape: Any, mean: float, std: float, seed: int, dtype: str, _: Any = PLACE) -> Call:
    """Only the form that fills a tensor takes all of a mean, a deviation and a dtype."""
    return _public("paddle.Tensor.normal_", TensorSpec(tuple(shape), dtype_name(dtype)), mean, std)


def _uniform(shape: Any, dtype: str, low: float, high: float, seed: int, _: Any = PLACE) -> Call:
    return _public("paddle.uniform", shape, dtype, low, high)


WRITTEN_OUT: dict[str, Callable[..., Call]] = {
    **dict.fromkeys(("conv2d", "conv3d", "depthwise_conv2d"), _convolution),
    **dict.fromkeys(("pool2d", "pool3d"), _pool),
    **dict.fromkeys(("batch_norm", "batch_norm_"), _batch_norm),
    "layer_norm": _layer_norm,
    "embedding": _embedding,
    "group_norm": _group_norm,
    "softmax": partial(_public, f"{FUNCTIONAL}softmax"),
    **{name: partial(_public, f"paddle.{name}") for name in SAME_ARGUMENTS},
    "full": _full,
    "full_": lambda _, *rest: _full(*rest),
    "gaussian": _gaussian,
    "uniform": _uniform,
}
