"""PyTorch's signatures, and which operator of the catalogue draws the calls of each."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

METHOD = "torch.Tensor."
RECEIVER = "input"  # the name that a method's `self` has here
# A parameter takes some of these kinds of value, each written as one letter.
TENSOR, NUMBER, INTEGER, LIST, FLAG, WORD, DTYPE, NONE = ANY = "TNILBSDO"


class Parameter(NamedTuple):
    name: str
    kinds: str
    default: str  # as source. Empty if it has none.
    is_positional: bool
    is_starred: bool


Signature = tuple[Parameter, ...]


class Api(NamedTuple):
    name: str
    flags: tuple[str, ...]  # of "out" and "random"
    signatures: tuple[Signature, ...]  # of a layer: that of its constructor, and that of its `forward`

    @property
    def last_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_method(self) -> bool:
        return self.name.startswith(METHOD)

    @property
    def is_layer(self) -> bool:
        return self.name == f"torch.nn.{self.last_name}"

    @property
    def writes(self) -> bool:
        name = self.last_name
        is_augmented = name.startswith("__i") and name.replace("i", "", 1) in _lines_by_method()
        return is_augmented or name == "__setitem__" or (name.endswith("_") and not name.endswith("__"))


def _lines(file: str) -> dict[str, str]:
    lines = (line.partition(" ") for line in files(__package__).joinpath(file).read_text().splitlines())
    return {name: rest for name, _, rest in lines if name != "#"}


@cache
def _described() -> dict[str, str]:
    return _lines("apis.txt")


@cache
def _lines_by_method() -> set[str]:
    return {name.removeprefix(METHOD) for name in _described() if name.startswith(METHOD)}


def is_an_api(op: str) -> bool:
    """Whether an operator of this name stands for a user's own calls of PyTorch."""
    return op.startswith("torch.")


def api_names() -> list[str]:
    return list(_described())


@cache
def api_named(name: str) -> Api | None:
    if name not in _described():
        return None
    flags, *signatures = _described()[name].split("|")
    return Api(name, tuple(flags.split()), tuple(map(_signature, signatures)))


def _signature(text: str) -> Signature:
    found, is_positional = [], True
    for word in text.split():
        name, _, rest = word.partition(":")
        kinds, _, default = rest.partition("=")
        if name != "*":
            found.append(Parameter(name.lstrip("*"), kinds or ANY, default, is_positional, name.startswith("*")))
        is_positional &= not name.startswith("*")
    return tuple(found)


@cache
def callers() -> dict[str, tuple[str, ...]]:
    """By operator: the APIs that its cases call, the usual one first. No API has two, so no bug is found twice."""
    return {op: tuple(names.split()) for op, names in _lines("callers.txt").items()}


@cache
def caller_of() -> dict[str, str]:
    return {api: op for op, apis in callers().items() for api in apis}
