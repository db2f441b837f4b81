"""What each operator still yields on a pair of places. It outlasts the campaign, and sets its share of the time."""

import struct
from collections.abc import Mapping
from typing import TYPE_CHECKING

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from storage.tables.findings import YieldRow

if TYPE_CHECKING:  # they load NumPy and Hypothesis, which stopping a campaign has no need of
    from fuzzer.oracle.verdict import Side
    from fuzzer.search.tally import Tally

# Each is worth this many more shares of the time than the one that every operator has.
PER_FINDING, PER_ERROR, PER_COMBINATION = 1.0, 0.1, 0.002
MOST_SHARES = 8
# A gain halves while the time that the operator has had grows fourfold. That time counts up to the limit, so that old
# gains go on fading.
FADING, REMEMBERED_SECONDS = 0.5, 600.0
MOST_MARKS = 8192


def credit(
    session: Session, places: Mapping["Side", str], op: str, tally: "Tally", findings: int, seconds: float
) -> float:
    """Adds a shard that made this many new `findings`. Gives the operator's number of shares from now on."""
    key = {"subject": places["subject"], "reference": places["reference"], "op": op}
    row = session.get(YieldRow, key, options=[undefer("*")]) or YieldRow(**key, gain=0.0, seconds=0.0, seen=b"")
    session.add(row)
    seen = set(struct.unpack_from(f"<{len(row.seen) // 4}I", row.seen))
    errors, combinations = (
        marks - seen if len(seen) < MOST_MARKS else set()
        for marks in (tally.novelty.errors(), tally.novelty.combinations())
    )
    if new := errors | combinations:
        row.seen += struct.pack(f"<{len(new)}I", *new)
    row.gain *= (row.seconds / max(row.seconds + seconds, 1e-9)) ** FADING
    row.gain += PER_FINDING * findings + PER_ERROR * len(errors) + PER_COMBINATION * len(combinations)
    row.seconds = min(row.seconds + seconds, REMEMBERED_SECONDS)
    return min(1 + row.gain, MOST_SHARES)


def most_promising_first(session: Session, subject: str, reference: str, operators: list[str]) -> list[str]:
    """One that has never run comes before all others. Equals keep their order."""
    remembered = select(YieldRow.op, YieldRow.gain).filter_by(subject=subject, reference=reference)
    gains = dict(session.execute(remembered).all())
    return sorted(operators, key=lambda op: -gains.get(op, float("inf")))
