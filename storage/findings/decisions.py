"""What a person decides about any number of findings at once."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session, lazyload

from storage.findings import life
from storage.findings.groups import regroup
from storage.tables.findings import DecisionRow, FindingRow
from storage.tables.locks import locking
from storage.tables.lookup import existing
from strategies.errors import InputError

MOST_AT_ONCE = 10_000


class Decision(Struct, frozen=True):
    id: int
    at: datetime
    summary: str
    findings: int  # that it changed
    undone: int | None  # how many of them were put back. The others had changed again.
    by: str = ""
    spared: list[int] = []  # chosen with others, and left alone for what had been decided about them


def chosen_rows(session: Session, *conditions: ColumnElement[bool]) -> Sequence[FindingRow]:
    query = select(FindingRow).options(lazyload(FindingRow.evidence)).where(*conditions).order_by(FindingRow.id)
    if len(rows := session.scalars(locking(query.limit(MOST_AT_ONCE + 1), FindingRow)).all()) > MOST_AT_ONCE:
        raise InputError(f"at most {MOST_AT_ONCE:,} findings can be triaged at once. Narrow the choice.")
    return rows


def decide(session: Session, rulings: Mapping[FindingRow, life.Ruling], decision: DecisionRow) -> Decision:
    session.add(decision)
    session.flush()
    with session.no_autoflush:
        decision.findings = sum(life.triage(session, row, ruling, decision) for row, ruling in rulings.items())
    return summarized(decision)


def set_apart(session: Session, rows: Sequence[FindingRow], who: str) -> Decision:
    """Each then stands alone."""
    if all(row.apart and row.joined_by is None for row in rows):
        raise InputError("each of them has been set apart already.")
    return _place(session, rows, "set apart", who, lambda _: {"apart": True, "joined_by": None})


def join(session: Session, rows: Sequence[FindingRow], other: FindingRow, who: str) -> Decision:
    """Makes one group of theirs and the other's."""
    groups = {row.group for row in (*rows, other)}
    if len(groups) == 1:
        raise InputError("they are in one group already.")
    members = chosen_rows(session, FindingRow.group.in_(groups))
    return _place(session, members, f"grouped with #{other.id}", who, lambda number: {"joined_by": number})


def _place(
    session: Session, rows: Sequence[FindingRow], summary: str, who: str, wanted: Callable[[int], dict[str, Any]]
) -> Decision:
    """`wanted` is given the decision's number."""
    session.add(decision := DecisionRow(summary=summary, findings=0, who=who))
    session.flush()
    origin: dict[str, Any] = {"decision_id": decision.id, "who": who}
    decision.findings = sum(life.set_fields(session, row, row.status, wanted(decision.id), **origin) for row in rows)
    regroup(session, rows)
    return summarized(decision)


def decided_already(session: Session, key: str | None) -> Decision | None:
    """A form that is sent twice has one `key`. Once it is undone, sending it again is a new decision."""
    row = key and session.scalar(select(DecisionRow).filter_by(key=key))
    return summarized(row) if row else None


def load_decision(session: Session, number: int) -> Decision:
    return summarized(existing(session, DecisionRow, number))


def summarized(row: DecisionRow) -> Decision:
    return Decision(row.id, row.at, row.summary, row.findings, row.undone, row.who, row.spared)
