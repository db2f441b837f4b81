"""What a person decides about any number of findings at once, and taking it back."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from msgspec import Struct
from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.orm import Session, aliased, lazyload

from storage.findings import life
from storage.findings.groups import regroup
from storage.tables.findings import ChangeRow, DecisionRow, FindingRow
from storage.tables.locks import lock, locking
from storage.tables.lookup import existing
from strategies.errors import InputError, NotFoundError

MOST_AT_ONCE = 10_000


class Ruling(NamedTuple):
    """None leaves a field as it is."""

    status: str | None = None
    note: str = ""
    url: str | None = None
    duplicate_of: int | None = None
    assignee: str | None = None  # empty for nobody

    def __str__(self) -> str:
        status = f"duplicate of #{self.duplicate_of}" if self.duplicate_of else self.status
        assigned = None if self.assignee is None else f"assigned to {self.assignee or 'nobody'}"
        return ", ".join(filter(None, (status, assigned, self.url, self.note and "a note")))


class Decision(Struct, frozen=True):
    id: int
    at: datetime
    summary: str
    findings: int  # that it changed
    undone: int | None  # how many of them were put back. The others had changed again.


def chosen_rows(session: Session, *conditions: ColumnElement[bool]) -> Sequence[FindingRow]:
    query = select(FindingRow).options(lazyload(FindingRow.evidence)).where(*conditions).order_by(FindingRow.id)
    if len(rows := session.scalars(locking(query.limit(MOST_AT_ONCE + 1), FindingRow)).all()) > MOST_AT_ONCE:
        raise InputError(f"at most {MOST_AT_ONCE:,} findings can be triaged at once. Narrow the choice.")
    return rows


def decide(session: Session, rows: Sequence[FindingRow], ruling: Ruling, key: str | None = None) -> Decision:
    session.add(decision := DecisionRow(summary=str(ruling), findings=0, key=key))
    session.flush()
    with session.no_autoflush:
        decision.findings = sum(life.triage(session, row, *ruling, decision=decision.id) for row in rows)
    return _summarized(decision)


def set_apart(session: Session, rows: Sequence[FindingRow]) -> Decision:
    """Each then stands alone."""
    if all(row.apart and row.joined_by is None for row in rows):
        raise InputError("each of them has been set apart already.")
    return _place(session, rows, "set apart", lambda _: {"apart": True, "joined_by": None})


def join(session: Session, rows: Sequence[FindingRow], other: FindingRow) -> Decision:
    """Makes one group of theirs and the other's."""
    groups = {row.group for row in (*rows, other)}
    if len(groups) == 1:
        raise InputError("they are in one group already.")
    members = chosen_rows(session, FindingRow.group.in_(groups))
    return _place(session, members, f"grouped with #{other.id}", lambda number: {"joined_by": number})


def _place(
    session: Session, rows: Sequence[FindingRow], summary: str, wanted: Callable[[int], dict[str, Any]]
) -> Decision:
    """`wanted` is given the decision's number."""
    session.add(decision := DecisionRow(summary=summary, findings=0))
    session.flush()
    for row in rows:
        decision.findings += life.set_fields(session, row, row.status, "", wanted(decision.id), decision.id)
    regroup(session, rows)
    return _summarized(decision)


def decided_already(session: Session, key: str | None) -> Decision | None:
    """A form that is sent twice has one `key`. Once it is undone, sending it again is a new decision."""
    row = key and session.scalar(select(DecisionRow).filter_by(key=key))
    return _summarized(row) if row else None


def undo(session: Session, number: int | None) -> Decision:
    """By default the latest that stands. It leaves a finding that has changed since, and forgets its own changes."""
    lock(session, "decisions", "")
    standing = select(func.max(DecisionRow.id)).where(DecisionRow.undone.is_(None), DecisionRow.findings > 0)
    if number is None and (number := session.scalar(standing)) is None:
        raise NotFoundError("there is no decision to undo.")
    if (decision := existing(session, DecisionRow, number)).undone is not None:
        return _summarized(decision)
    later = aliased(ChangeRow)
    has_later = select(later.id).where(later.finding_id == ChangeRow.finding_id, later.id > ChangeRow.id).exists()
    last_changes = select(ChangeRow, FindingRow).join(FindingRow).where(ChangeRow.decision_id == number, ~has_later)
    found = session.execute(locking(last_changes.options(lazyload(FindingRow.evidence)), FindingRow)).all()
    if decision.findings and not found:
        raise InputError(f"each finding of decision {number} has changed since. Undo the later decision first.")
    for change, row in found:
        row.status = change.old
        for name, (before, _) in change.fields.items():
            setattr(row, name, before)
    regroup(session, [row for change, row in found if change.fields.keys() & life.OF_GROUPS])
    session.execute(delete(ChangeRow).where(ChangeRow.id.in_([change.id for change, _ in found])))
    decision.undone, decision.key = len(found), None
    return _summarized(decision)


def load_decision(session: Session, number: int) -> Decision:
    return _summarized(existing(session, DecisionRow, number))


def _summarized(row: DecisionRow) -> Decision:
    return Decision(row.id, row.at, row.summary, row.findings, row.undone)
