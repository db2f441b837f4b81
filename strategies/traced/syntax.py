"""One call as a line of text, read and written. Nothing is evaluated.

paddle.concat(list[Tensor([2, 3],"float32"),Tensor([0, 3],"float32"),], axis=0, )
"""

import math
import re
from itertools import islice
from typing import Any, NamedTuple

from msgspec import Struct

from strategies.errors import InputError

MAX_LINE, MAX_DEPTH, MAX_DIGITS = 1 << 17, 32, 40

_TOKEN = re.compile(
    r"""Tensor\(\[[0-9, ]{0,200}\],"\w+"\)"""  # nearly every tensor is written just so, and is then one token
    r"|[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[-+]?[A-Za-z_][\w.]*|\.\.\."
    r"""|"[^"]*"|'[^']*'|#.*|\S""",
    re.ASCII,
)
_CLOSING = {"(": ")", "[": "]"}
_LIBRARY = re.compile(r"^(math|numpy|np|paddle)\.")
_CONSTANTS = {"none": None, "true": True, "false": False, "ellipsis": ..., "inf": math.inf, "nan": math.nan}
_DTYPE = re.compile(r"(b?float|u?int|complex)\d+\w*|bool")
_DTYPE_SYNONYMS = {"bool_": "bool", "int": "int64", "float": "float64", "double": "float64", "uint16": "bfloat16"}


class TensorSpec(Struct, frozen=True):
    shape: tuple[int, ...]
    dtype: str


class Call(NamedTuple):
    """A value is a `TensorSpec`, a list, a tuple, a slice, the ellipsis, None, a number or a string."""

    api: str
    positional: list[Any]
    named: dict[str, Any]


class UnreadableError(InputError):
    def __init__(self, column: int, cause: str) -> None:
        super().__init__(f"column {column}: {cause}")
        self.column, self.cause = column, cause


def is_blank(line: str) -> bool:
    return line.strip().startswith("#") or not line.strip()


def parse_call(line: str) -> Call:
    if len(line) > MAX_LINE:
        raise UnreadableError(MAX_LINE, f"the line is longer than {MAX_LINE:,} characters")
    return _Parser(line).call()


class _Parser:
    def __init__(self, line: str) -> None:
        self.line, self.place = line, 0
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
            if len(token) > MAX_DIGITS:
                raise self.error_at(start, f"a number has more than {MAX_DIGITS} digits")
            return int(token) if token.lstrip("+-").isdecimal() else float(token)
        if first in ("'", '"') and len(token) > 1:
            return token[1:-1]
        if token == "...":
            return ...
        if token in _CLOSING:
            name, opening = "list" if token == "[" else "tuple", token
        elif token.lstrip("+-")[:1].isidentifier() and self.tokens[self.place] in _CLOSING:
            name, opening = _LIBRARY.sub("", token).lower(), self.take()
        else:
            return self.constant(token)
        positional, named = self.members(_CLOSING[opening], depth + 1)
        try:
            return _BUILDERS[name](*positional, **named)
        except (KeyError, TypeError, ValueError, OverflowError):
            cause = f"cannot read this {token[:30]}" if name in _BUILDERS else f"{token[:30]} is no kind of value"
            example = '. Write one as Tensor([2, 3],"float32")' if name == "tensor" else ""
            raise self.error_at(start, cause + example) from None

    def constant(self, token: str) -> Any:
        word = _LIBRARY.sub("", token.lstrip("+-")).lower()
        if word in ("inf", "nan") or (word in _CONSTANTS and token[0] not in "+-"):
            return -math.inf if (token[0], word) == ("-", "inf") else _CONSTANTS[word]
        if (word in _DTYPE_SYNONYMS or _DTYPE.fullmatch(word)) and token[0] not in "+-":
            return dtype_name(word)
        raise self.error("a value")


def dtype_name(text: str) -> str:
    name = _LIBRARY.sub("", text.strip().lower())
    return _DTYPE_SYNONYMS.get(name, name)


def _plain_tensor(token: str) -> TensorSpec | None:
    sizes, _, dtype = token[len("Tensor([") : -2].partition('],"')
    try:
        return TensorSpec(tuple(map(int, sizes.rstrip(", ").split(","))) if sizes.strip() else (), dtype_name(dtype))
    except ValueError:
        return None


def _tensor(shape: Any, dtype: Any = "float32") -> TensorSpec:
    if not all(type(size) is int and size >= 0 for size in shape) or not isinstance(shape, list | tuple):
        raise ValueError
    return TensorSpec(tuple(shape), _dtype(dtype))


def _dtype(name: Any) -> str:
    if not (isinstance(name, str) and name.replace(".", "").isidentifier()):
        raise ValueError
    return dtype_name(name)


_BUILDERS: dict[str, Any] = {
    "tensor": _tensor,
    "list": lambda *members: list(members),
    "tuple": lambda *members: members,
    "size": lambda members: list(members),
    "slice": slice,
    "complex": complex,
    "float": float,
    **dict.fromkeys(("dtype", "vartype", "type"), _dtype),
}


def write_call(call: Call) -> str:
    parts = [*map(_written, call.positional), *(f"{name}={_written(value)}" for name, value in call.named.items())]
    return f"{call.api}({''.join(f'{part}, ' for part in parts)})"


def _written(value: Any) -> str:
    match value:
        case TensorSpec():
            return f'Tensor({list(value.shape)},"{value.dtype}")'
        case list() | tuple():
            members = "".join(f"{_written(member)}," for member in value)
            return f"list[{members}]" if isinstance(value, list) else f"tuple({members})"
        case slice():
            return f"slice({_written(value.start)},{_written(value.stop)},{_written(value.step)})"
        case complex():
            return f"complex({_written(value.real)},{_written(value.imag)})"
        case str():
            return f"'{value}'" if '"' in value else f'"{value}"'
        case float() if not math.isfinite(value):
            return repr(value).replace("inf", "math.inf").replace("nan", "math.nan")
    return repr(value)
