"""Reads one call from a line of text. Nothing is evaluated.

paddle.concat(list[Tensor([2, 3],"float32"),Tensor([0, 3],"float32"),], axis=0, )
"""

import math
import re
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from msgspec import Struct

from strategies.errors import InputError
from strategies.traced.tensors import (
    DTYPE_SYNONYMS,
    IN_TORCH,
    LIBRARY,
    TensorSpec,
    described,
    dtype_name,
    from_file,
    from_numpy,
    from_values,
    made,
    named_dtype,
)

MAX_LINE, MAX_DEPTH, MAX_DIGITS = 1 << 22, 32, 40

_NUMBER = r"(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?+"
_TOKEN = re.compile(
    r"""Tensor\(\[[0-9, ]{0,200}\],"\w+"\)"""  # nearly every tensor is written just so, and is then one token
    r"|Place\([\w:]{1,40}\)"
    rf"|[-+]?{_NUMBER}(?:j|[-+]{_NUMBER}j)?|[-+]?[A-Za-z_][\w.]*|\.\.\."
    r"""|"[^"]*"|'[^']*'|#.*|\S""",
    re.ASCII,
)
_EXAMPLES = '. Write one as Tensor([2, 3],"float32"), or as paddle.to_tensor([1.0, 2.0], dtype="float32")'
_CLOSING = {"(": ")", "[": "]"}
_CONSTANTS = {"none": None, "true": True, "false": False, "ellipsis": ..., "inf": math.inf, "nan": math.nan}
PYTHON_TYPES = {"float64": "float", "int64": "int", "bool": "bool"}
_DTYPE = re.compile(r"(b?float|u?int|complex)\d+\w*|bool")


class Opaque(Struct, frozen=True):
    """A value of which a line says only the kind."""

    kind: str


ONLY_LIKE = "only_like"  # a keyword that no function has. It says how the line differs from the call that was recorded.
PLACE = Opaque("place")  # whichever it names, a call runs on its target's device


class Input(Struct, frozen=True):
    """Stands for the tensor of that name in a case."""

    name: str


class DtypeObject(str):
    """A dtype that a line gives as an object, such as `paddle.float32`. The string is its name."""

    module: str  # "paddle", "torch", "np", or empty for one of Python's own types

    @classmethod
    def of(cls, module: str, name: str) -> "DtypeObject":
        dtype = cls(named_dtype(name))
        dtype.module = module
        return dtype


class Call(NamedTuple):
    """A value is a `TensorSpec`, a list, a tuple, a slice, the ellipsis, None, a number, a string or `Opaque`."""

    api: str
    positional: list[Any]
    named: dict[str, Any]

    def map_tensors(self, change: Callable[[Any], Any], kind: type = TensorSpec) -> "Call":
        def changed(value: Any) -> Any:
            if isinstance(value, list | tuple):
                return type(value)(map(changed, value))
            return change(value) if isinstance(value, kind) else value

        return Call(self.api, changed(self.positional), {name: changed(value) for name, value in self.named.items()})


class UnreadableError(InputError):
    def __init__(self, column: int, cause: str) -> None:
        super().__init__(f"column {column}: {cause}")
        self.column, self.cause = column, cause


def is_blank(line: str) -> bool:
    """A comment is, and so is the fence around what was pasted from Markdown."""
    return line.strip().startswith(("#", "//", "```")) or not line.strip()


def parse_call(line: str, *, reads_files: bool = False) -> Call:
    """A line that names a file is refused, unless it is the user's own process that `reads_files`."""
    if len(line) > MAX_LINE:
        raise UnreadableError(MAX_LINE, f"the line is longer than {MAX_LINE:,} characters")
    return _Parser(line, reads_files).call()


class _Parser:
    def __init__(self, line: str, reads_files: bool) -> None:
        self.line, self.place, self.reads_files = line, 0, reads_files
        self.tokens = [token for token in _TOKEN.findall(line) if token[0] != "#"] + ["", ""]

    def call(self) -> Call:
        api = self.take()
        if not api[:1].isidentifier() or "(" in api:
            raise self.error("a name such as paddle.add")
        if self.take() != "(":
            raise self.error("'('")
        call = Call(api, *self.members(")", 1))
        if self.take():
            raise self.error("the end of the line")
        return call

    def take(self) -> str:
        self.place += 1
        return str(self.tokens[self.place - 1])

    def error(self, expected: str) -> UnreadableError:
        token = self.tokens[self.place - 1]
        return self.error_at(self.place - 1, f"expected {expected}, not {repr(token[:30]) if token else 'its end'}")

    def error_at(self, place: int, cause: str) -> UnreadableError:
        found = next(islice(_TOKEN.finditer(self.line), place, None), None)
        return UnreadableError(found.start() + 1 if found else len(self.line.rstrip()) + 1, cause)

    def members(self, closing: str, depth: int) -> tuple[list[Any], dict[str, Any]]:
        if depth > MAX_DEPTH:
            raise self.error_at(self.place - 1, f"it nests deeper than {MAX_DEPTH}")
        tokens, positional, named = self.tokens, [], {}
        while tokens[self.place] != closing:
            if tokens[self.place + 1] == "=" and (name := tokens[self.place]).isidentifier():
                if name in named:
                    raise self.error_at(self.place, f"{name[:30]} is given twice")
                self.place += 2
                named[name] = self.value(depth)
            elif named and tokens[self.place]:
                raise self.error_at(self.place, "an argument without a name follows one with a name")
            else:
                positional.append(self.value(depth))
            if tokens[self.place] != closing and self.take() != ",":
                raise self.error(f"',' or {closing!r}")
        self.place += 1
        return positional, named

    def value(self, depth: int) -> Any:
        start, token = self.place, self.take()
        first = token[:1]
        if token.endswith('")') and first == "T" and (tensor := _plain_tensor(token)):
            return tensor
        if token.lstrip("+-.")[:1].isdecimal() and token.isascii():
            if len(token) > MAX_DIGITS * (1 + token.endswith("j")):
                raise self.error_at(start, f"a number has more than {MAX_DIGITS} digits")
            return (int if token.lstrip("+-").isdecimal() else complex if token.endswith("j") else float)(token)
        if first in ("'", '"') and len(token) > 1:
            return self.file(start, token[1:-1]) if token[:-1].lower().endswith(".npy") else token[1:-1]
        if token == "..." or token.startswith("Place("):
            return ... if token == "..." else PLACE
        if token in _CLOSING:
            name, opening = "list" if token == "[" else "tuple", token
        elif token.lstrip("+-")[:1].isidentifier() and self.tokens[self.place] in _CLOSING:
            name, opening = token if token in _BUILDERS else LIBRARY.sub("", token).lower(), self.take()
        else:
            return self.constant(token)
        positional, named = self.members(_CLOSING[opening], depth + 1)
        if token == "(" and self.place == start + 3 and isinstance(positional[0], complex):
            return positional[0]  # as Python prints one
        if "file" in named:
            self.refuse_a_file(start)
        try:
            return _BUILDERS[name](*positional, **named)
        except InputError as error:
            raise self.error_at(start, str(error)) from None
        except (KeyError, TypeError, ValueError, OverflowError):
            cause = f"cannot read this {token[:30]}" if name in _BUILDERS else f"{token[:30]} is no kind of value"
            raise self.error_at(start, cause + (_EXAMPLES if name.endswith("tensor") else "")) from None

    def file(self, start: int, path: str) -> TensorSpec:
        self.refuse_a_file(start)
        try:
            return from_file(path)
        except InputError as error:
            raise self.error_at(start, str(error)) from None

    def refuse_a_file(self, start: int) -> None:
        if not self.reads_files:
            raise self.error_at(start, "a worker reads no file, and this one is damaged, missing or too large to send")

    def constant(self, token: str) -> Any:
        word = LIBRARY.sub("", token.lstrip("+-")).lower()
        if word in ("inf", "nan") or (word in _CONSTANTS and token[0] not in "+-"):
            return -math.inf if (token[0], word) == ("-", "inf") else _CONSTANTS[word]
        if token.startswith("torch.") and (word in (*IN_TORCH, "double") or _DTYPE.fullmatch(word)):
            return DtypeObject.of("torch", IN_TORCH.get(word, word))
        if (word in DTYPE_SYNONYMS or _DTYPE.fullmatch(word)) and token[0] not in "+-":
            module = {"paddle": "paddle", "np": "np", "numpy": "np"}.get(token.partition(".")[0].lower(), "")
            return DtypeObject.of(module, word) if module or word in PYTHON_TYPES.values() else dtype_name(word)
        raise self.error("a value")


def _plain_tensor(token: str) -> TensorSpec | None:
    sizes, _, dtype = token[len("Tensor([") : -2].partition('],"')
    try:
        return TensorSpec(tuple(map(int, sizes.rstrip(", ").split(","))) if sizes.strip() else (), dtype_name(dtype))
    except ValueError:
        return None


def _loaded(file: Any) -> TensorSpec:
    if not isinstance(file, TensorSpec):
        raise InputError("the name of a tensor's file must end in .npy")
    return file


_BUILDERS: dict[str, Any] = {
    "tensor": described,
    **dict.fromkeys(("to_tensor", "torch.tensor"), from_values),
    **{f"torch.{name}": partial(made, fill) for name, fill in (("randn", None), ("zeros", 0), ("ones", 1))},
    "array": from_numpy,
    "load": _loaded,
    "list": lambda *members: list(members),
    "tuple": lambda *members: members,
    "size": lambda members: list(members),
    "slice": slice,
    "complex": complex,
    "float": float,
    "object": lambda kind: Opaque(str(kind)),
    **dict.fromkeys(("cpuplace", "cudaplace", "xpuplace", "customplace"), lambda *_: PLACE),
    **dict.fromkeys(("dtype", "vartype"), partial(DtypeObject.of, "paddle")),
    "type": partial(DtypeObject.of, "np"),
    "input": lambda name: Input(str(name)),
}
