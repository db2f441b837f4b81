"""The names of C++ functions, as people read them."""

import ctypes
import re
from functools import cache

MOST_CHARACTERS = 200


@cache
def _runtime() -> ctypes.CDLL:
    runtime = ctypes.CDLL("libstdc++.so.6")  # the frameworks need it too
    runtime.__cxa_demangle.restype = ctypes.c_void_p
    return runtime


def demangled(symbol: bytes) -> str:
    if symbol.startswith(b"_Z") and (address := _runtime().__cxa_demangle(symbol, None, None, None)):
        symbol = ctypes.string_at(address)
        _runtime().free(ctypes.c_void_p(address))
    return symbol.decode(errors="replace")


def shortened(name: str) -> str:
    """Without its parameters."""
    name, depth = name.removeprefix("void ").replace("(anonymous namespace)::", ""), 0
    for place, character in enumerate(name[:MOST_CHARACTERS]):
        depth += (character == "<") - (character == ">")
        if character == "(" and not depth:
            return name[:place]
    return name if len(name) <= MOST_CHARACTERS else name[:MOST_CHARACTERS] + "..."


def bare(name: str) -> str:
    """As the source spells it: without parameters, template arguments and the type of its result.

    A functor's call has the name of its class.
    """
    name = re.sub(r"\(anonymous namespace\)::|\[abi:\w+\]", "", name).replace("::operator()", "")
    while (shorter := re.sub(r"<[^<>]*>", "", name)) != name:
        name = shorter
    return name.partition("(")[0].strip().rpartition(" ")[2]
