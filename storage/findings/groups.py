"""Findings that share a cause, directly or through others, form a group. It goes by the id of its oldest finding."""

from collections.abc import Sequence

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from storage.tables.findings import CauseRow, FindingRow


def leave_group(session: Session, row: FindingRow) -> None:
    """Drops its causes. The rest of its group falls apart where only those held it together."""
    session.execute(delete(CauseRow).filter_by(finding_id=row.id))
    members = session.scalars(select(FindingRow).filter_by(group=row.group).order_by(FindingRow.id)).all()
    for member in members:
        member.group = 0
    for member in members:
        join_group(session, member, session.scalars(select(CauseRow.cause).filter_by(finding_id=member.id)).all())


def join_group(session: Session, row: FindingRow, causes: Sequence[str]) -> None:
    """A finding keeps the causes of its earlier minimal cases, since it is still the same bug."""
    known = set(session.scalars(select(CauseRow.cause).filter_by(finding_id=row.id)))
    session.add_all(CauseRow(finding_id=row.id, cause=cause) for cause in causes if cause not in known)
    kin = select(FindingRow.group).filter_by(subject=row.subject, reference=row.reference)
    groups = {row.group or row.id, *session.scalars(kin.join(CauseRow).where(CauseRow.cause.in_(causes)))} - {0}
    row.group = min(groups)
    if merged := groups - {row.group}:
        session.execute(update(FindingRow).where(FindingRow.group.in_(merged)).values(group=row.group))
