"""Sorts the blocks that a failing case runs into the functions that a maintainer might edit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from fuzzer.footprints.code_map import CodeMap
from fuzzer.footprints.index.names import bare, demangled
from fuzzer.footprints.index.part import Numbers
from fuzzer.footprints.outline import Kernel

Part = Literal["python", "binding", "inference", "kernel", "helper"]

MOST_USERS = 40  # kernels. What more of them call, such as filling a tensor, is too well tried to be a suspect.
FEW_USERS = 6
FUNCTOR = re.compile(r"<.*Functor")


@dataclass(eq=False)
class Suspect:
    """One function of the source. It also answers for what it calls that has no name, or is another library's."""

    name: str
    part: Part
    kernel: "Suspect | None" = None  # that a helper works for
    takes_a_functor: bool = False  # then the arithmetic in it is its kernel's
    is_widely_used: bool = False  # by more than a few kernels, or to prepare the tensors of another
    places: list[int] = field(default_factory=list)  # of its blocks in the path
    own: list[int] = field(default_factory=list)  # of those, the ones in its own body


def suspects_in(code: CodeMap, path: Numbers) -> list[Suspect]:
    """In the order in which they were entered."""
    functions, found = code.outline.functions_of(path).tolist(), dict[str, Suspect]()
    answering = dict(_answering(code, list(dict.fromkeys(functions))))
    for place, function in enumerate(functions):
        if function in answering:
            suspect, is_own = answering[function]
            suspect = found.setdefault(suspect.name, suspect)
            suspect.places.append(place)
            suspect.own += [place] * is_own
    for each in found.values():
        each.kernel = each.kernel and found[each.kernel.name]
    plumbing = [x for x in found.values() if re.fullmatch(code.native.layers.plumbing, (x.kernel or x).name)]
    if any(each.part == "kernel" and each not in plumbing for each in found.values()):
        for each in plumbing:
            each.is_widely_used = True
    return list(found.values())


def _answering(code: CodeMap, functions: list[int]) -> Iterator[tuple[int, tuple[Suspect, bool]]]:
    """For each function that has one: its suspect, and whether it is that suspect itself."""
    outline, layers = code.outline, code.native.layers
    below: dict[int, Suspect] = {}  # by function: the suspect that ran last among its callers
    running: tuple[Kernel, Suspect] | None = None
    for function in functions:
        if function >= outline.first_of_python:
            name = outline.python[function - outline.first_of_python]
            if not re.match(layers.shared_python, name):
                yield function, (Suspect(name, "python"), True)
            continue
        whole, caller, owner = demangled(code.symbol(function)), below.get(function), outline.owners.get(function)
        name, suspect = bare(whole), None
        if owner and function in owner.copies and not (caller and running and running[0] is not owner):
            running = owner, running[1] if running and running[0] is owner else Suspect(bare(owner.function), "kernel")
            suspect = running[1]
        elif re.fullmatch(layers.inference, name):
            suspect = Suspect(name, "inference")
        elif re.fullmatch(layers.bindings, name):
            suspect = Suspect(name, "binding")
        elif caller and running and not code.is_called_by_more_than(function, MOST_USERS):
            traits = bool(FUNCTOR.search(whole)), code.is_called_by_more_than(function, FEW_USERS)
            suspect = Suspect(name, "helper", running[1], *traits) if re.fullmatch(layers.helpers, name) else caller
        if suspect:
            yield function, (suspect, suspect is not caller or suspect.name == name)
            if suspect.part in ("kernel", "helper"):
                below |= dict.fromkeys(code.callees_of(function), suspect)
