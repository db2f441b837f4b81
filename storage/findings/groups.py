"""Findings that share a cause, directly or through others, form a group. It goes by the id of its oldest finding."""

from collections.abc import Sequence

from sqlalchemy import Select, delete, func, select, update
from sqlalchemy.orm import Session

from storage.tables.findings import CauseRow, FindingRow
from storage.tables.locks import lock, locking


def leave_group(session: Session, row: FindingRow) -> None:
    """Drops its causes. The rest of its group falls apart where only those held it together."""
    session.execute(delete(CauseRow).filter_by(finding_id=row.id))
    own = _locked_groups(session, select(FindingRow.group).filter_by(id=row.id))
    in_order = select(FindingRow).where(FindingRow.group.in_(own)).order_by(FindingRow.id)
    members = session.scalars(locking(in_order, FindingRow)).all()
    for member in members:
        member.group = 0
    for member in members:
        join_group(session, member, session.scalars(select(CauseRow.cause).filter_by(finding_id=member.id)).all())


def join_group(session: Session, row: FindingRow, causes: Sequence[str]) -> None:
    """A finding keeps the causes of its earlier minimal cases, since it is still the same bug."""
    lock(session, "cause", *causes)
    known = set(session.scalars(select(CauseRow.cause).filter_by(finding_id=row.id)))
    session.add_all(CauseRow(finding_id=row.id, cause=cause) for cause in causes if cause not in known)
    kin = select(FindingRow.group).filter_by(subject=row.subject, reference=row.reference).distinct()
    groups = {row.group or row.id, *_locked_groups(session, kin.join(CauseRow).where(CauseRow.cause.in_(causes)))}
    row.group = min(groups)
    if merged := groups - {row.group}:
        session.execute(update(FindingRow).where(FindingRow.group.in_(merged)).values(group=row.group))


def groups_begun_by(session: Session, signatures: Sequence[str]) -> int:
    heads = select(func.count()).where(FindingRow.signature.in_(signatures), FindingRow.group == FindingRow.id)
    return session.scalars(heads).one() if signatures else 0


def _locked_groups(session: Session, query: Select[int]) -> set[int]:
    """Another writer may merge one of them while this one waits for it, so it asks until they stay the same."""
    locked: set[int] = set()
    while not (groups := set(session.scalars(query)) - {0}) <= locked:
        lock(session, "group", *groups - locked)
        locked |= groups
    return groups
