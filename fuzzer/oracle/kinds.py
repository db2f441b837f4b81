"""The kinds of finding, and their ranks."""

from enum import IntEnum
from typing import Literal, get_args

Kind = Literal["crash", "hang", "unstable", "value", "gradient", "mutation", "shape", "rejects", "dtype", "accepts"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Rank(IntEnum):
    """The order of listings. `fuzzer.rank` assigns them."""

    CRASH = 1
    WRONG_VALUE = 2
    GRADIENT = 3
    SHAPE = 4
    REFUSAL = 5
    DTYPE = 6
    PRECISION = 7
    NAN_HANDLING = 8
    STRICTNESS = 9
