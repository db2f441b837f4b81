"""What each operator still yields on a pair of places. It outlasts the campaign, and the schedule reads it."""

import struct
from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from fuzzer.search.schedule import Yield
from storage.tables.campaigns import YieldRow
from storage.tables.locks import locked_row

MOST_MARKS = 8192


def credit(
    session: Session, key: Mapping[str, str], seconds: float, findings: int, errors: set[int], combinations: set[int]
) -> Yield:
    """Adds a shard that made so many new `findings`, and met these marks. `key` has the two places and the operator."""
    row = locked_row(session, YieldRow, skip_locked=False, **key) or YieldRow(**key, gain=0.0, seconds=0.0, seen=b"")
    session.add(row)
    seen = set(struct.unpack_from(f"<{len(row.seen) // 4}I", row.seen))
    errors, combinations = (marks - seen if len(seen) < MOST_MARKS else set() for marks in (errors, combinations))
    if new := errors | combinations:
        row.seen += struct.pack(f"<{len(new)}I", *new)
    before = Yield(row.gain, row.seconds)
    earned = before.after(seconds, findings=findings, errors=len(errors), combinations=len(combinations))
    row.gain, row.seconds = earned
    return earned


def gains(session: Session, subject: str, reference: str) -> dict[str, float]:
    """By operator."""
    remembered = select(YieldRow.op, YieldRow.gain).filter_by(subject=subject, reference=reference)
    return dict(session.execute(remembered).all())
