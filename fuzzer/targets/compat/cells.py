"""The table of PyTorch's APIs on a build: which are there, which spellings each takes, and whether results agree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fuzzer.targets.outcome import Outcome
from strategies.model.case import Case
from strategies.torch_calls.spelling import BY_POSITION, SIZES_APART, Spelled

NAME, RESULTS = "name", "results"  # the two columns beside the spellings
BY_KEYWORD = "by keyword"  # where an error does not say which
MIXED, NUMBER = "mixed dtypes", "a Python number"  # of the operands. They count as spellings.
WANTS_A_TENSOR = (
    r"must be Tensor, but got (bool|int|float|complex)\b|'(bool|int|float|complex)' object has no attribute"
)


@dataclass
class Cell:
    yes: int = 0
    no: int = 0
    example: str = ""  # of a no


def answers(case: Case, spelled: Spelled, outcome: Outcome, has_failed: bool) -> Iterator[tuple[str, bool]]:
    """By column, from a call that PyTorch takes. A missing kernel says nothing of a spelling or of results."""
    yield NAME, outcome.reading.excuse != "no function" or f"'{spelled.api.rpartition('.')[2]}'" not in outcome.error
    if outcome.status == "returned":
        tensors = [each for each in case.operands if each.layout != "scalar"]
        taken = [MIXED] * (len({each.dtype for each in tensors}) > 1) + [NUMBER] * (len(tensors) < len(case.operands))
        yield from ((each, True) for each in (*spelled.spellings, *taken))
    elif outcome.reading.excuse == "mixed dtypes":
        yield MIXED, False
    elif outcome.reading.excuse == "no call":
        yield _refused(spelled.spellings, outcome.error), False
    if has_failed or outcome.status == "returned":
        yield RESULTS, not has_failed


def _refused(spellings: tuple[str, ...], error: str) -> str:
    if re.search(WANTS_A_TENSOR, error):
        return NUMBER
    keywords = [each for each in spellings if each.endswith("=")]
    named = (each for each in keywords if re.search(rf"""['"`]{each[:-1]}['"`]""", error))
    if found := next(named, None):
        return found
    if "out=" in keywords or SIZES_APART in spellings:
        return "out=" if "out=" in keywords else SIZES_APART
    return BY_POSITION if not keywords or "takes" in error else keywords[0] if len(keywords) == 1 else BY_KEYWORD
