"""The kinds of finding."""

from typing import Literal, get_args

# Gravest first, which is the order of listings.
Kind = Literal["crash", "hang", "unstable", "value", "gradient", "mutation", "shape", "rejects", "dtype", "accepts"]
KINDS: tuple[Kind, ...] = get_args(Kind)


def gravity(kind: str) -> int:
    """The gravest is 0."""
    return next((place for place, each in enumerate(KINDS) if each == kind), len(KINDS))
