"""The operators, one family to a module, and those that installed plugins add."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from importlib import import_module

from strategies.catalogue.plugins import plugin_operators
from strategies.catalogue.programs.actions import ACTIONS
from strategies.catalogue.torch_lines import operator_of
from strategies.errors import InputError, unknown
from strategies.model.operator import Operator
from strategies.model.program import PROGRAMS
from strategies.torch_calls.apis import api_named, api_names, caller_of, is_an_api

MODULES = (
    *("math.elementwise", "math.binary", "math.comparison", "math.reductions", "math.scans", "math.sorting"),
    *("math.statistics", "manipulation.shape", "manipulation.views", "manipulation.indexing"),
    *("manipulation.subscripting", "manipulation.scatter", "creation.filling", "creation.sampling"),
    *("linalg.products", "linalg.solvers", "linalg.decompositions", "linalg.norms", "spectral", "compat"),
    *("nn.activations", "nn.layers", "nn.convolution", "nn.pooling", "nn.resampling", "nn.normalization"),
    *("nn.losses", "nn.classification", "layers.thin", "layers.weighted", "layers.recurrent", "layers.attention"),
    *("training.optimizers", "training.schedules", "distributions.families", "distributions.transforms"),
    *("training.initializers", "training.parameters", "sparse.tensors", "sparse.networks", "nn.special"),
    *("fields.geometric", "fields.regions", "fields.boxes", "fields.audio", "fields.metrics", "conversions"),
    *("fields.detection_loss", "fields.incubate", "layers.classifiers", "training.wrappers", "layers.compat"),
)
_SEE_ALL = "`opfuzz ops` lists them."


def by_name(operators: Iterable[Operator]) -> dict[str, Operator]:
    found: dict[str, Operator] = {}
    for op in operators:
        if found.setdefault(op.name, op) is not op:
            raise ValueError(f"the catalogue declares {op.name} twice")
    return found


OPERATORS = by_name(op for module in MODULES for op in import_module(f"{__name__}.{module}").OPERATORS)
BUILT_IN = OPERATORS | by_name(PROGRAMS)  # all that a campaign can select, apart from plugins
_IN_STEPS = OPERATORS | by_name(ACTIONS)


def step_operator(name: str) -> Operator:
    """What a step of a program calls."""
    if name not in _IN_STEPS:
        raise InputError(f"no step of a program can call {name[:40]!r}.")
    return _IN_STEPS[name]


def callable_alone(name: str) -> Operator | None:
    """What a step calls, unless that is an action. One action has the name of an operator."""
    return op if (op := step_operator(name)) is OPERATORS.get(name) else None


@cache
def _by_any_name() -> dict[str, Operator]:
    """Plugins load on first use, because they import the catalogue's strategies themselves."""
    taken = {name.lower(): op for op in reversed(BUILT_IN.values()) for name in (op.name, *op.apis)}
    return taken | {name.lower(): op for op in plugin_operators(taken) for name in (op.name, *op.apis)}


def lookup(name: str, hint: str = _SEE_ALL) -> Operator:
    """The operator with this name or API name. The error for a name that is near to none ends with `hint`."""
    typed = name.strip()
    if typed.removeprefix("paddle.") in OPERATORS:  # letter case alone tells `Tensor.T` from `Tensor.t`
        return OPERATORS[typed.removeprefix("paddle.")]
    if is_an_api(typed):
        return _of_pytorch(typed)
    known = _by_any_name()
    for prefix in (
        "",
        "paddle.",
        "paddle.tensor.",
        "paddle.nn.functional.",
        "paddle.linalg.",
        "paddle.fft.",
        "paddle.nn.",
    ):
        if prefix + typed.lower() in known:
            return known[prefix + typed.lower()]
    raise unknown("operator", typed.removeprefix("paddle."), [op.name for op in select(None)], hint)


@cache
def _of_pytorch(name: str) -> Operator:
    if (api := api_named(name)) is None:
        raise unknown("call of PyTorch", name, api_names(), "opfuzz knows its functions and methods on tensors.")
    if api.is_layer:
        raise InputError(f"{name} is a layer, and a line holds one function or method.")
    return operator_of(api, OPERATORS.get(caller_of().get(name, "")))


def select(
    patterns: str | Iterable[str] | None, families: str | Iterable[str] | None = None, *, loosely: bool = False
) -> list[Operator]:
    """The operators that names, API names or shell patterns pick, and those of the families, in catalogue order.

    Commas separate them too. With neither, all. What picks nothing may `loosely` be a family, or a name's end.
    """
    every = list(dict.fromkeys([*BUILT_IN.values(), *_by_any_name().values()]))
    if patterns is None and families is None:
        return every
    picked = {op for part in _parts(patterns) for op in (_loosely if loosely else _matching)(part, every)}
    picked |= {op for part in _parts(families) for op in _family(part, every)}
    if not picked:
        raise InputError(f"no operator is named. {_SEE_ALL}")
    return [op for op in every if op in picked]


def with_namesakes_in_pytorch(operators: list[Operator]) -> list[Operator]:
    """`torch.split` is drawn by `compat.split`, but whoever asks for `split` means it too."""
    names = {op.calls.last_name for op in operators}
    drawing = (OPERATORS[op] for api, op in caller_of().items() if api.rpartition(".")[2] in names)
    return list(dict.fromkeys([*operators, *drawing]))


def _parts(given: str | Iterable[str] | None) -> list[str]:
    parts = (given if isinstance(given, str) else ",".join(given or ())).replace(",", " ").split()
    return [re.sub(r"^[Ff]\.", "nn.functional.", part) for part in parts]


def _family(name: str, every: list[Operator]) -> list[Operator]:
    if members := [op for op in every if op.family.lower() == name.lower()]:
        return members
    raise unknown("family", name, sorted({op.family for op in every}))


def _loosely(pattern: str, every: list[Operator]) -> list[Operator]:
    try:
        return _matching(pattern, every)
    except InputError:
        wanted = pattern.lower()
        if matches := [
            op for op in every if op.family.lower() == wanted or fnmatchcase(op.name.lower(), f"*.{wanted}")
        ]:
            return matches
        raise


def _matching(pattern: str, every: list[Operator]) -> list[Operator]:
    if is_an_api(pattern):  # the operator that draws its calls
        if matches := [OPERATORS[op] for api, op in caller_of().items() if fnmatchcase(api, pattern)]:
            return matches
        raise unknown(
            "call of PyTorch", pattern, list(caller_of()), "`opfuzz ops --compat` lists those that are drawn."
        )
    if not set(pattern) & set("*?["):
        return [lookup(pattern)]
    by_api = pattern.lower().startswith("paddle.")
    names = ((name, op) for op in every for name in (op.apis if by_api else [op.name]))
    if matches := [op for name, op in names if fnmatchcase(name.lower(), pattern.lower())]:
        return matches
    raise InputError(f"no operator matches {pattern[:100]!r}. {_SEE_ALL}")
