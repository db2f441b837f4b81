"""The table of PyTorch's APIs on a build: which are there, which spellings each takes, and whether results agree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fuzzer.targets.outcome import Outcome
from strategies.torch_calls.spelling import BY_POSITION, SIZES_APART, Spelled

NAME, RESULTS = "name", "results"  # the two columns beside the spellings
BY_KEYWORD = "by keyword"  # where an error does not say which
MIXED = "mixed dtypes"  # counts as a spelling


@dataclass
class Cell:
    yes: int = 0
    no: int = 0
    example: str = ""  # of a no


def answers(spelled: Spelled, outcome: Outcome, has_failed: bool, *, mixes: bool) -> Iterator[tuple[str, bool]]:
    """By column, from a call that PyTorch takes. A missing kernel says nothing of a spelling or of results."""
    yield NAME, outcome.reading.excuse != "no function" or f"'{spelled.api.rpartition('.')[2]}'" not in outcome.error
    if outcome.status == "returned":
        yield from ((each, True) for each in (*spelled.spellings, *[MIXED] * mixes))
    elif outcome.reading.excuse == "mixed dtypes":
        yield MIXED, False
    elif outcome.reading.excuse == "no call":
        yield _refused(spelled.spellings, outcome.error), False
    if has_failed or outcome.status == "returned":
        yield RESULTS, not has_failed


def _refused(spellings: tuple[str, ...], error: str) -> str:
    keywords = [each for each in spellings if each.endswith("=")]
    named = (each for each in keywords if re.search(rf"""['"`]{each[:-1]}['"`]""", error))
    if found := next(named, None):
        return found
    if "out=" in keywords or SIZES_APART in spellings:
        return "out=" if "out=" in keywords else SIZES_APART
    return BY_POSITION if not keywords or "takes" in error else keywords[0] if len(keywords) == 1 else BY_KEYWORD
