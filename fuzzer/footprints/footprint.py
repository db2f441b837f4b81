"""The code that one operator's cases have run in a campaign."""

from enum import IntEnum
from typing import Self

import numpy as np
from msgspec import Struct

from fuzzer.footprints.index.part import Numbers
from fuzzer.footprints.packed import Packed
from strategies.choices import Choices

NOT_INDEXED = "its build was not indexed yet"  # the one reason for having none that passes
MOST_LEADS = 32  # the latest stay, since they reached the rarest code.


class Level(IntEnum):
    """How well the corpus covers a block."""

    RAN = 0
    KEPT = 1  # a witness runs it
    TRIED = 2  # one does on values that would show a slip in its arithmetic
    SETTLED = 3  # two do. It needs no breakpoint any more.


class Lead(Struct, frozen=True, array_like=True):
    """A sketch that reached changed code, or came near it."""

    choices: Choices
    dtype: str  # in which a sketch like it may run a changed function


class Footprint(Packed, frozen=True):
    steps: bytes = b""  # from each block to the next, times four, plus that one's level
    leads: tuple[Lead, ...] = ()

    @classmethod
    def of(cls, blocks: Numbers, levels: Numbers, leads: tuple[Lead, ...] = ()) -> Self:
        """A block may come twice, and then has its highest level."""
        ordered = np.sort(blocks << 2 | levels)
        ordered = ordered[np.diff(ordered >> 2, append=-1) != 0]
        steps = (np.diff(ordered >> 2, prepend=0) << 2 | ordered & 3).astype("<u4")
        # With the low bytes of all steps together, it compresses better.
        return cls(steps.view(np.uint8).reshape(-1, 4).T.tobytes(), tuple(dict.fromkeys(leads))[-MOST_LEADS:])

    @property
    def blocks(self) -> Numbers:
        return np.cumsum(self._steps() >> 2)

    @property
    def levels(self) -> Numbers:
        return self._steps() & 3

    def __or__(self, other: "Footprint") -> "Footprint":
        blocks, levels = np.append(self.blocks, other.blocks), np.append(self.levels, other.levels)
        return Footprint.of(blocks, levels, self.leads + other.leads)

    def _steps(self) -> Numbers:
        return np.frombuffer(self.steps, np.uint8).reshape(4, -1).T.copy().view("<u4").ravel().astype(np.int64)
