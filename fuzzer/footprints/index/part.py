"""The index of one native library, or of one folder of Python."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
Digests = NDArray[np.uint32]


class Part(NamedTuple):
    """Functions are numbered from 0, and so are blocks, in the order of their functions."""

    names: NDArray[np.uint8]  # a line for each function: its symbol, or `file:name`. Empty if it has none.
    digests: Digests  # of each function's name and code
    sizes: NDArray[np.uint32]  # how many blocks each function has
    places: NDArray[np.uint32]  # of each block: its offset in the file, or its first line
    calls: NDArray[np.uint32]  # rows of a native function, and one that it calls or takes the address of
    text: Numbers  # of a native library: the address of its code, its offset in the file, and its size
    lines: Numbers  # rows of a line of Python, as the runner reports it, and its block


def as_lines(names: list[bytes]) -> NDArray[np.uint8]:
    return np.frombuffer(b"\n".join(names), np.uint8)
