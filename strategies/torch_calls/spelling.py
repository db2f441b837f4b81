"""A bound call as source: by position or by keyword, with its sizes apart or with `out=`, or as a layer."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from strategies.model.case import Tensor
from strategies.model.dtypes import FLOATS
from strategies.model.modes import APART, BY_KEYWORD, WITH_OUT, Mode
from strategies.model.source import Source, source
from strategies.torch_calls import apis
from strategies.torch_calls.apis import RECEIVER, Api, Parameter
from strategies.torch_calls.binding import Bound, Value, as_call_of, fitted, is_default, takes

BY_POSITION, SIZES_APART = "by position", "sizes apart"
STATE = ("weight", "bias")
# By the start of a layer's name: the sizes that make a weight of this shape, given the number of groups.
SIZES: dict[str, Callable[[tuple[int, ...], int], dict[str, Any]]] = {
    "Linear": lambda w, _: {"in_features": w[1], "out_features": w[0]},
    "Bilinear": lambda w, _: {"in1_features": w[1], "in2_features": w[2], "out_features": w[0]},
    "ConvTranspose": lambda w, groups: {"in_channels": w[0], "out_channels": w[1] * groups, "kernel_size": w[2:]},
    "Conv": lambda w, groups: {"in_channels": w[1] * groups, "out_channels": w[0], "kernel_size": w[2:]},
    "Embedding": lambda w, _: {"num_embeddings": w[0], "embedding_dim": w[1]},
    "PReLU": lambda w, _: {"num_parameters": w[0]},
    "GroupNorm": lambda w, _: {"num_channels": w[0]},
    "LayerNorm": lambda w, _: {},
}


class Call(NamedTuple):
    """Of a function, a method or a layer. A layer's constructor gets the `arguments`."""

    bound: Bound
    inputs: tuple[Value, ...] = ()  # of a layer
    state: Mapping[str, Value] = {}


class Spelled(NamedTuple):
    api: str
    source: Source
    spellings: tuple[str, ...]  # all that it uses: its keywords, such as `dim=`, and the words above
    with_out: str = ""  # the same call, writing into `buffer`

    @property
    def call(self) -> str:
        return self.with_out or "; ".join((*self.source.steps, self.source.result))


def call_of(api: Api, call: Bound, tensors: Mapping[str, Tensor]) -> Call | None:
    if api.is_layer:
        return _as_a_layer(api, call, tensors)
    found = as_call_of(api, call)
    return found and Call(found)


def _as_a_layer(api: Api, call: Bound, tensors: Mapping[str, Tensor]) -> Call | None:
    constructor, forward = api.signatures
    taken = [each.name for each in call.signature[: sum(not each.default for each in forward)]]
    inputs = tuple(call.arguments[name] for name in taken if name in call.arguments)
    rest = {name: value for name, value in call.arguments.items() if name not in taken}
    state: dict[str, Value] = {}
    if sizes := next((each for start, each in SIZES.items() if api.last_name.startswith(start)), None):
        state = {name: value for name in STATE if (value := rest.pop(name, None)) and value.kinds == apis.TENSOR}
        if not (weight := "weight" in state and tensors.get(state["weight"].text)) or weight.dtype not in FLOATS:
            return None
    arguments = fitted(call._replace(arguments=rest), constructor)
    if sizes and weight:
        try:
            given = sizes(weight.shape, int(arguments["groups"].text) if "groups" in arguments else 1)
        except IndexError:
            return None
        given |= {"bias": False} if "bias" not in state and any(each.name == "bias" for each in constructor) else {}
        given |= {"dtype": f"torch.{weight.dtype}"} if weight.dtype != "float32" else {}
        arguments |= {name: Value(str(value), apis.ANY) for name, value in given.items()}
    is_whole = len(inputs) == len(taken) and all(each.kinds == apis.TENSOR for each in inputs)
    return (
        Call(Bound(api, constructor, arguments), inputs, state) if is_whole and takes(constructor, arguments) else None
    )


def _given(call: Bound) -> list[tuple[Parameter, Value]]:
    """Without a method's own tensor, and without the defaults at the end, which nobody writes."""
    own = (each for each in call.signature if not (call.api.is_method and each.name == RECEIVER))
    given = [(each, call.arguments[each.name]) for each in own if each.name in call.arguments]
    while given and is_default(*given[-1]):
        given.pop()
    return given


def _by_position(call: Bound) -> int:
    """How many of the given arguments can do without their keywords."""
    own = (each for each in call.signature if not (call.api.is_method and each.name == RECEIVER))
    pairs = list(zip(own, _given(call), strict=False))
    return next((n for n, (a, (b, _)) in enumerate(pairs) if a != b or not a.is_positional), len(pairs))


def other_ways(call: Call) -> Iterator[Mode]:
    """Beside the plainest."""
    api, first = call.bound.api, _given(call.bound)[: _by_position(call.bound)]
    if not any(each.is_starred for each, _ in first):
        named = (each.name for each, value in first if not is_default(each, value))
        yield from (Mode(BY_KEYWORD, which=name) for name in named if name != "from_")  # Python reserves `from`
        takes_one = sum(each.is_positional for each in call.bound.signature) == 1 + api.is_method
        if takes_one and first and first[0][0].kinds != apis.ANY and _are_sizes(first[0][1]):
            yield APART
    if "out" in api.flags:
        yield WITH_OUT


def _are_sizes(value: Value) -> bool:
    return bool(value.members) and all(apis.INTEGER in each.kinds for each in value.members)


def spelled(call: Call, way: Mode | None) -> Spelled:
    api, given, count = call.bound.api, _given(call.bound), _by_position(call.bound)
    if way and way.key == BY_KEYWORD:
        count = [each.name for each, _ in given].index(way.which)
    receiver = call.bound.arguments.get(RECEIVER) if api.writes or api.is_method else None

    def text(value: Value) -> str:
        return f"{value.text}.clone()" if api.writes and value is receiver else value.text

    parts = [
        text(each)
        for parameter, value in given[:count]
        for each in (value.members if parameter.is_starred or way == APART else [value])
    ]
    named = [(each.name, value) for each, value in given[count:] if not is_default(each, value)]
    parts += [f"{name}={text(value)}" for name, value in named]
    start = f"{text(receiver)}.{api.last_name}" if api.is_method and receiver else api.name
    spellings = [SIZES_APART if way == APART else BY_POSITION] * (bool(count) or not named)
    spellings += [f"{name}=" for name, _ in named] + ["out="] * (way == WITH_OUT)
    made = f"{start}({', '.join(parts)})"
    with_out = f"{start}({', '.join([*parts, 'out=buffer'])})" if way == WITH_OUT else ""
    return Spelled(api.name, _applied(made, call) if api.is_layer else source(made), tuple(spellings), with_out)


def _applied(layer: str, call: Call) -> Source:
    state = ", ".join(f'"{name}": {value.text}' for name, value in call.state.items())
    loading = [f"layer.load_state_dict({{{state}}})"] if state else []
    return source(f"layer = {layer}", *loading, f"layer({', '.join(each.text for each in call.inputs)})")
