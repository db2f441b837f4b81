"""What came of one line of traced calls."""

from collections.abc import Iterable
from typing import Literal, get_args

from msgspec import Struct

from strategies.torch_calls.apis import is_an_api

LineOutcome = Literal[
    "match", "finding", "unsupported", "unknown_op", "too_large", "unreadable", "unconfirmed", "not_as_written"
]
LINE_OUTCOMES: tuple[LineOutcome, ...] = get_args(LineOutcome)
MAX_NOTE = 200


class CheckedLine(Struct, omit_defaults=True):
    number: int
    api: str = ""
    outcome: LineOutcome = "match"
    note: str = ""
    column: int | None = None  # where an unreadable line goes wrong
    signatures: list[str] = []  # of its findings
    both_refuse: bool = False  # of a match

    def end(self, outcome: LineOutcome, note: str) -> None:
        self.outcome, self.note = outcome, note[:MAX_NOTE]

    def found(self, signatures: Iterable[str]) -> None:
        self.outcome, self.note, self.signatures = "finding", "", list(signatures)

    def ran_only_something_like_it(self, reason: str) -> None:
        """What came of that is then no verdict on the line. Its findings stay, since they are true."""
        if self.outcome in ("match", "finding", "unsupported") or is_an_api(self.api):
            self.end("not_as_written", reason)
