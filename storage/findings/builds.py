"""Builds, and which of two is the older."""

from collections.abc import Iterable, Sequence

from sqlalchemy import bindparam, or_, select
from sqlalchemy.orm import Session

from fuzzer.targets.target import Build
from fuzzer.targets.versions import age
from storage.tables.base import MAX_ID
from storage.tables.campaigns import BuildRow

_NAMES = ("framework", "device", "settings", "version", "commit")
_BY_ITS_NAMES = (
    select(BuildRow)
    .filter_by(**{name: bindparam(name) for name in _NAMES})
    .where(or_(BuildRow.files == bindparam("files"), BuildRow.files == ""))
)


def is_older(one: BuildRow, other: BuildRow) -> bool:
    """Commits and files do not show their order, so of two with one version the one met first is the older."""
    if age(one.version) != age(other.version):
        return age(one.version) < age(other.version)
    return (one.commit, one.files) != (other.commit, other.files) and one.id < other.id


def newest(builds: Iterable[BuildRow]) -> BuildRow:
    return max(builds, key=lambda build: (age(build.version), build.id))


def find_build(session: Session, build: Build) -> BuildRow:
    """One that is not stored yet comes as a row outside the session, later than all that are.

    A stored build whose files were never hashed is taken to be this one.
    """
    named = {name: getattr(build, name) for name in (*_NAMES, "files")}
    return session.scalar(_BY_ITS_NAMES, named) or BuildRow(id=MAX_ID, **named)


def name_of(session: Session, build: Build) -> str:
    """As the database names it, or would if it were stored."""
    row = find_build(session, build)
    return str(row) if row in session else build.full_name if _namesakes(session, build) else str(build)


def stored_build(session: Session, build: Build, *, recorded: bool = False) -> BuildRow:
    row = find_build(session, build)
    if row not in session:
        del row.id
        if namesakes := _namesakes(session, build):
            for each in (row, *namesakes):
                each.has_namesake = True
        session.add(row)
    row.files, row.recorded = build.files, recorded or bool(row.recorded)
    session.flush()
    return row


def _namesakes(session: Session, build: Build) -> Sequence[BuildRow]:
    named = {name: getattr(build, name) for name in _NAMES if name != "commit"}
    return session.scalars(select(BuildRow).filter_by(**named).order_by(BuildRow.id)).all()
