"""How a layer is spelled in Paddle, and how one is declared on top of its function."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from strategies.answers.unspecified import operands_of
from strategies.catalogue.creation import sampling
from strategies.catalogue.manipulation import shape, views
from strategies.catalogue.math import elementwise
from strategies.catalogue.nn import (
    activations,
    classification,
    convolution,
    layers,
    losses,
    normalization,
    pooling,
    resampling,
    special,
)
from strategies.model.dtypes import DTYPES, FLOATS
from strategies.model.operator import Inner, Operator, Spelling
from strategies.model.parameter_types import Args
from strategies.model.parameters import Arguments, Draw
from strategies.model.placeholders import Drawn
from strategies.model.source import Source, source

# The constructor's arguments that follow from the weights, such as `in_features`.
Sizes = Callable[[Args], Mapping[str, object]]

STARTING_VALUES = "it says how a parameter starts and is trained, and a case gives the values"
ONLY_ITS_DEFAULT = "it takes only its default"
TARGETS_DEVICE = "a layer is made on the target's device"


_MODULES = (elementwise, shape, views, sampling, layers, convolution, pooling, resampling, normalization, losses)
_OPERATORS = (op for module in (*_MODULES, special, classification, activations) for op in module.OPERATORS)
_FUNCTIONS: dict[str, Operator] = {op.name.replace("_", ""): op for op in _OPERATORS}


def function_of(name: str) -> Operator:
    """Letter case and underscores do not matter, so most layers find theirs by their own name."""
    plain = name.lower().replace("_", "")
    return _FUNCTIONS.get(f"nn.functional.{plain}") or _FUNCTIONS[plain]


def keywords(args: Args, options: Mapping[str, tuple[Any, ...]], renamed: Mapping[str, str] = {}) -> list[str]:
    """Those at their default are left out, so that the constructor's own defaults are tested."""
    given = (name for name, choices in options.items() if getattr(args, name) != choices[0])
    return [f"{renamed.get(name, name)}={{{name}}}" for name in given]


def assigning(values: Mapping[str, object]) -> list[str]:
    return [f"{name}={value}" for name, value in values.items()]


def calling(function: str, *given: Iterable[str]) -> str:
    return f"{function}({', '.join(each for part in given for each in part)})"


def variables(args: Args, *names: str) -> list[str]:
    """Of the tensors that these arguments hold, as a case names them."""
    found = []
    for name in names:
        value = getattr(args, name)
        found += [f"{name}{i}" for i in range(len(value))] if isinstance(value, tuple) else [name] if value else []
    return found


def in_dtype(dtype: str, statement: str) -> list[str]:
    """A layer's parameters get the default dtype. Not every layer survives being converted afterwards."""
    if dtype == "float32":
        return [statement]
    restoring = "finally:\n    paddle.set_default_dtype('float32')"
    return [f"paddle.set_default_dtype({dtype!r})", f"try:\n    {statement}\n{restoring}"]


def loading(weights: Sequence[str], parameters: str = "layer.parameters()") -> list[str]:
    """Each variable then names the layer's own parameter, so that the case takes the gradient of that."""
    if not weights:
        return []
    listed = f"[{', '.join(weights)}]"
    loop = f"for parameter, given in zip({parameters}, {listed}):"
    body = ("parameter.set_value(given.numpy())", "parameter.stop_gradient = given.stop_gradient")
    return ["\n    ".join([loop, *body]), f"{listed} = {parameters}"]


def built(args: Args, constructor: str, *weights: str) -> list[str]:
    """Statements that leave the layer in `layer`. `weights` are arguments, in the order of its parameters."""
    dtype = operands_of(args)[0].dtype
    lines = [*in_dtype(dtype, f"layer = {constructor}"), *loading(variables(args, *weights))]
    return lines if getattr(args, "training", True) else [*lines, "layer.eval()"]


def narrowed(strategy: Arguments, without: Iterable[str]) -> Arguments:
    def drawn(draw: Draw) -> Drawn:
        return {name: value for name, value in strategy.draw(draw).items() if name not in without}

    return replace(strategy, draw=drawn)


def layer(
    name: str,
    function: str | Operator,
    inputs: int = 1,
    *,
    strategy: Arguments | None = None,
    fixed: Mapping[str, Any] = {},
    lacks: Sequence[str] = (),
    renamed: Mapping[str, str] = {},
    with_the_input: Sequence[str] = (),
    batches: tuple[str, ...] = (),
    weights: Sequence[str] = (),
    sizes: Sizes = lambda _: {},
    options: Mapping[str, tuple[Any, ...]] = {},
    paddle: Spelling = "",
    **traits: Any,
) -> Operator:
    """A layer with its function's arguments, reference and traits.

    The function's first `inputs` arguments go to the call, as do the options `with_the_input`. The others go to the
    constructor, perhaps `renamed`, apart from those that the layer has `fixed`, or `lacks`. `options` are its own.
    `batches` names the inputs of a layer that is called more than once.
    """
    inner = function_of(function) if isinstance(function, str) else function
    own = {key: each for key, each in inner.parameters.options.items() if key not in (*fixed, *lacks)} | dict(options)
    strategy = strategy or narrowed(inner.arguments, (*fixed, *lacks))
    always = (*strategy.positional[inputs:], *traits.get("required", ()))
    elsewhere = (*always, *with_the_input, *weights, "training", "torch_style")

    def spelling(args: Args) -> Source:
        required = [f"{renamed.get(key, key)}={{{key}}}" for key in always if key not in weights]
        optional = keywords(args, {key: each for key, each in own.items() if key not in elsewhere}, renamed)
        constructor = calling("{same}", required, assigning(sizes(args)), optional)
        steps = built(args, constructor, *weights) if weights else [f"layer = {constructor}"]
        if not weights and not getattr(args, "training", True):
            steps.append("layer.eval()")
        given = [f"{{{key}}}" for key in strategy.positional[:inputs]]
        if getattr(args, "inplace", False):
            given[0] += ".clone()"
        return source(*steps, calling("layer", given, keywords(args, {key: own[key] for key in with_the_input})))

    inherited: dict[str, Any] = vars(inner.results) | vars(inner.gradients) | {"domains": inner.parameters.domains}
    inherited["dtypes"] = FLOATS if weights else DTYPES
    return Operator(
        name if "." in name else f"nn.{name}",
        inner.family if "." in name else "nn",
        strategy,
        paddle=paddle or spelling,
        inner=Inner(inner, fixed, batches),
        builds=True,
        options=own,
        **inherited | traits,
    )
