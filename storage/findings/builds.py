"""Builds, and which of two is the older."""

from typing import NamedTuple

from msgspec.structs import asdict
from packaging.version import InvalidVersion, Version
from sqlalchemy import select
from sqlalchemy.orm import Session

from fuzzer.targets.target import Build
from storage.tables.base import MAX_ID
from storage.tables.campaigns import BuildRow

UNVERSIONED = Version("0.0.0")  # what Paddle built from source calls itself


class Age(NamedTuple):
    """Orders versions. A build from source comes after every release."""

    from_source: bool
    version: Version


def age(version: str) -> Age:
    try:
        public = Version(Version(version).public)  # without "+cpu" and the like
    except InvalidVersion:
        public = UNVERSIONED
    return Age(public == UNVERSIONED, public)


def is_older(one: BuildRow, other: BuildRow) -> bool:
    """Commits say nothing of their order, so of two with one version the one that was met first is the older."""
    if age(one.version) != age(other.version):
        return age(one.version) < age(other.version)
    return one.commit != other.commit and one.id < other.id


def find_build(session: Session, build: Build) -> BuildRow:
    """One that is not stored yet comes as a row outside the session, later than all that are."""
    return session.scalar(select(BuildRow).filter_by(**asdict(build))) or BuildRow(id=MAX_ID, **asdict(build))


def stored_build(session: Session, build: Build) -> BuildRow:
    row = find_build(session, build)
    if row not in session:
        session.add(row := BuildRow(**asdict(build)))
        session.flush()
    return row
