"""What each operator still yields on a pair of places. It outlasts the campaign, and the schedule reads it."""

from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from fuzzer.search.schedule import Yield
from storage.tables.campaigns import YieldRow
from storage.tables.locks import locked_row


def credit(session: Session, key: Mapping[str, str], seconds: float, findings: int) -> Yield:
    """Adds a shard that made so many new `findings`. `key` has the two places and the operator."""
    row = locked_row(session, YieldRow, skip_locked=False, **key) or YieldRow(**key, gain=0.0, seconds=0.0)
    session.add(row)
    row.gain, row.seconds = earned = Yield(row.gain, row.seconds).after(seconds, findings)
    return earned


def gains(session: Session, subject: str, reference: str) -> dict[str, float]:
    """By operator."""
    remembered = select(YieldRow.op, YieldRow.gain).filter_by(subject=subject, reference=reference)
    return dict(session.execute(remembered).all())
