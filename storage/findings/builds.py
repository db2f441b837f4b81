"""Builds, and which of two is the older."""

from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.orm import Session

from fuzzer.targets.target import Build
from fuzzer.targets.versions import age
from storage.tables.base import MAX_ID
from storage.tables.campaigns import BuildRow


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
    named = {name: getattr(build, name) for name in ("framework", "device", "settings", "version", "commit")}
    stored = select(BuildRow).filter_by(**named).where(BuildRow.files.in_((build.files, "")))
    return session.scalar(stored) or BuildRow(id=MAX_ID, **named, files=build.files)


def stored_build(session: Session, build: Build) -> BuildRow:
    row = find_build(session, build)
    if row not in session:
        del row.id
        session.add(row)
    row.files = build.files
    session.flush()
    return row
