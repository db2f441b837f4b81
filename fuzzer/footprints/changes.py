"""What has changed from one build to another, and which operators that gives a head start."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Self

import numpy as np

from fuzzer.footprints.code_map import CodeMap
from fuzzer.footprints.index.part import Numbers
from fuzzer.footprints.outline import Outline
from fuzzer.footprints.packed import Packed
from strategies.model.dtypes import DTYPES

INTO_A_CHANGE, NEAR_A_CHANGE = 2.0, 1.0  # seconds
VISITORS = 2  # the operators that earn a head start with one block. All run some code, which must not put all first.
NEAR_CALLS = 4  # between a kernel and a changed function
MOST_NAMED = 5000


class Changes(Packed, frozen=True):
    """The functions of a build that another one lacks, or has with other code."""

    since: str  # that one's name
    functions: list[int]  # those of Python and of kernels come first
    names: list[str]  # of the first ones
    removed: list[str]  # of Python. Where a native function goes, its callers change.

    @classmethod
    def of(cls, code: CodeMap, earlier: Outline, since: str) -> Self:
        outline = code.outline
        changed = outline.functions_not_in(earlier).tolist()
        # A native function without blocks only throws, and its digest is that of its name.
        functions = [each for each in changed if outline.sizes[each] or each >= outline.first_of_python]
        functions.sort(key=lambda each: (each < outline.first_of_python, each not in outline.owners))
        return cls(
            since,
            functions,
            code.names(functions[:MOST_NAMED]),
            sorted({*earlier.python} - {*outline.python})[:MOST_NAMED],
        )


class Gate:
    """Tells which blocks lie in changed functions, and what an operator earns by running them."""

    def __init__(self, outline: Outline, changed: Numbers, near: Mapping[int, set[str]] | None = None) -> None:
        """`near` has, by the functions of some kernels, the dtypes in which their like leads to a change."""
        self._outline, self._seconds, self._near = outline, np.zeros(len(outline.sizes)), near or {}
        self._seconds[list(self._near)] = NEAR_A_CHANGE
        self._seconds[changed] = INTO_A_CHANGE
        self.has_python = bool((changed >= outline.first_of_python).any())
        self._visitors = np.zeros(outline.first_blocks[-1], np.uint8)

    @classmethod
    def of(cls, code: CodeMap, earlier: Outline) -> Self:
        """A few cases may miss a changed function, and still enter its kernel, in some dtype or its forward pass."""
        outline, (callers, callees) = code.outline, code.calls
        changed, leads_there = outline.functions_not_in(earlier), np.zeros(len(outline.sizes), np.bool_)
        leads_there[changed] = True
        for _ in range(NEAR_CALLS):
            leads_there[callers[leads_there[callees]]] = True
        dtypes = defaultdict[str, set[str]](set)
        for kernel in (each for each in outline.kernels if leads_there[each.copies].any()):
            dtypes[family(kernel.name)].add(kernel.dtype)
        near = {
            number: own for each in outline.kernels if (own := dtypes.get(family(each.name))) for number in each.copies
        }
        return cls(outline, changed, near)

    def dtypes_to_try(self, blocks: Numbers, dtype: str) -> set[str]:
        """After a case in this dtype has run these blocks: those in which cases like it may run a changed function."""
        functions = np.unique(self._outline.functions_of(blocks))
        own = {dtype} if (self._seconds[functions] == INTO_A_CHANGE).any() else set()
        return own | {each for number in functions.tolist() for each in self._near.get(number, ()) if each in DTYPES}

    def head_start(self, blocks: Numbers) -> float:
        """For one more operator that has run these blocks."""
        seconds = self._seconds[self._outline.functions_of(blocks)]
        earning = (seconds > 0) & (self._visitors[blocks] < VISITORS)
        self._visitors[blocks[earning]] += 1
        return float(seconds[earning].max(initial=0))


def head_starts(earlier: Outline, now: Outline, footprints: Mapping[str, Numbers]) -> dict[str, float]:
    """From the blocks that each operator ran on the earlier build. Those that ran the least choose first."""
    gate, plainest_first = (
        Gate(earlier, earlier.functions_not_in(now)),
        sorted(footprints, key=lambda op: len(footprints[op])),
    )
    return {op: seconds for op in plainest_first if (seconds := gate.head_start(footprints[op]))}


def family(kernel: str) -> str:
    """The name that a kernel shares with those of its gradients."""
    return re.sub(r"(_double|_triple)?_grad|_backward", "", kernel)
