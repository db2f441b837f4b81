"""All that a report needs to know of a build's code. The database keeps it, since the build itself may be gone."""

from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fuzzer.footprints.index.part import Digests, Numbers
from fuzzer.footprints.packed import Packed


class Kernel(Struct, frozen=True, array_like=True):
    """The first five are as in `fuzzer.targets.library.KernelCode`."""

    name: str
    dtype: str
    backward: bool
    function: str
    copies: list[int]
    helpers: list[int]  # the functions that nothing else calls


class Outline(Packed, frozen=True, dict=True):
    """Functions and blocks are numbered through all parts of the index. Those of Python come last."""

    key: str  # of the files that it was made from
    library: str
    kernels: list[Kernel]
    python: list[str]  # `file:name` of each function
    packed_digests: bytes
    packed_sizes: bytes
    packed_lines: bytes  # of each block of Python

    @property
    def digests(self) -> Digests:
        return np.frombuffer(self.packed_digests, np.uint32)

    @cached_property
    def sizes(self) -> Numbers:
        """How many blocks each function has."""
        return np.frombuffer(self.packed_sizes, np.uint32).astype(np.int64)

    @cached_property
    def first_blocks(self) -> Numbers:
        """Of each function, and then the number of all blocks."""
        return np.append(0, np.cumsum(self.sizes))

    @cached_property
    def owners(self) -> dict[int, Kernel]:
        """By function, for the kernels' own."""
        return {number: each for each in self.kernels for number in (*each.copies, *each.helpers)}

    @property
    def first_of_python(self) -> int:
        return len(self.sizes) - len(self.python)

    def functions_of(self, blocks: Numbers) -> Numbers:
        return np.searchsorted(self.first_blocks, blocks, "right") - 1

    @property
    def lines(self) -> NDArray[np.uint32]:
        return np.frombuffer(self.packed_lines, np.uint32)

    def functions_not_in(self, other: "Outline") -> Numbers:
        """Those that are new or changed. Two without a name may be alike, so it counts how often each digest occurs."""
        ours, theirs = np.sort(self.digests), np.sort(other.digests)
        here, there = (np.searchsorted(each, ours, "right") - np.searchsorted(each, ours) for each in (ours, theirs))
        return np.flatnonzero(np.isin(self.digests, ours[here > there]))
