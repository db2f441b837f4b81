"""Findings of one cause form a group, unless a person has placed them. A group goes by the id of its oldest finding."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import Row, Select, and_, false, func, or_, select, update
from sqlalchemy.orm import Session

from storage.tables.findings import FindingRow
from storage.tables.locks import lock

_TIES = (FindingRow.subject, FindingRow.reference, FindingRow.cause, FindingRow.apart, FindingRow.joined_by)


def regroup(session: Session, rows: Sequence[FindingRow]) -> None:
    """After their causes or their places by hand have changed. Groups split as well as merge."""
    session.flush()
    causes, joins = {row.cause for row in rows}, {row.joined_by for row in rows if row.joined_by}
    lock(session, "tie", *causes, *joins)  # or two writers who make the same tie would not see each other's
    own = FindingRow.id.in_([row.id for row in rows])
    alike = and_(FindingRow.cause.in_(causes), FindingRow.apart == false())
    joined = FindingRow.joined_by.in_(joins)
    groups = _locked_groups(session, select(FindingRow.group).where(or_(own, alike, joined)).distinct())
    touched = select(FindingRow.id, FindingRow.group, *_TIES).where(or_(own, FindingRow.group.in_(groups)))
    for members in _connected(session.execute(touched.order_by(FindingRow.id))):
        oldest = min(each.id for each in members)
        if moved := [each.id for each in members if each.group != oldest]:
            session.execute(update(FindingRow).where(FindingRow.id.in_(moved)).values(group=oldest))


def _connected(findings: Iterable[Row[Any]]) -> Iterator[list[Row[Any]]]:
    by_tie: dict[object, list[Row[Any]]] = {}
    for finding in findings:
        for tie in _ties(finding):
            by_tie.setdefault(tie, []).append(finding)
    while by_tie:
        members, pending = {}, by_tie.pop(next(iter(by_tie)))
        while pending:
            finding = pending.pop()
            members[finding.id] = finding
            pending += (each for tie in _ties(finding) for each in by_tie.pop(tie, ()))
        yield list(members.values())


def _ties(finding: Row[Any]) -> list[object]:
    own = ("alone", finding.id) if finding.apart else (finding.subject, finding.reference, finding.cause)
    return [own, finding.joined_by] if finding.joined_by else [own]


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
