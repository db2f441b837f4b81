"""How writers on PostgreSQL keep out of each other's way. On SQLite all of this does nothing, since it has one writer.

A writer locks the rows that it changes. Where the row may not exist yet, it locks a name. Every lock lasts until the
transaction ends. One that waits for over a second starts its transaction again, which also ends any deadlock.
"""

import zlib
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

from sqlalchemy import Select, bindparam, func, select, text
from sqlalchemy.orm import Session, undefer

from storage.tables.base import Base, is_sqlite

Query = TypeVar("Query", bound="Select[*tuple[Any, ...]]")
Row = TypeVar("Row", bound=Base)

# The server ends a transaction that is silent for this long, so a frozen process holds its locks no longer.
FROZEN_SECONDS = 10
BEGIN_WRITING = text(
    "SELECT extract(epoch FROM clock_timestamp()), set_config('lock_timeout', '1s', true),"
    f" set_config('idle_in_transaction_session_timeout', '{FROZEN_SECONDS}s', true)"
)
NAMES_PER_KIND = 512  # more share their locks, so that one transaction cannot fill the server's table of them


def allow_pauses(session: Session) -> None:
    """For a migration or a copy, which computes for long between its statements, while no campaign runs."""
    if not is_sqlite(session):
        session.execute(select(func.set_config("idle_in_transaction_session_timeout", "10min", True)))


def lock(session: Session, kind: str, *names: object) -> None:
    if names and not is_sqlite(session):
        numbers = sorted({_number(name) for name in names})
        session.execute(select(*(func.pg_advisory_xact_lock(_kind(kind), number) for number in numbers)))


def try_lock(session: Session, kind: str, name: object = "") -> bool:
    """False at once if another writer has it."""
    return is_sqlite(session) or bool(
        session.scalar(select(func.pg_try_advisory_xact_lock(_kind(kind), _number(name))))
    )


def _kind(kind: str) -> int:
    return zlib.crc32(f"opfuzz {kind}".encode()) >> 1


def _number(name: object) -> int:
    return zlib.crc32(str(name).encode(errors="replace")) % NAMES_PER_KIND


def locking(query: Query, table: type[Base], *, skip_locked: bool = False) -> Query:
    """The query, such that it locks its rows of the table and gives them as they are by then."""
    locked = query.with_for_update(of=table, key_share=True, skip_locked=skip_locked)
    return locked.execution_options(populate_existing=True)


def locked_row(session: Session, table: type[Row], *, skip_locked: bool = False, **key: object) -> Row | None:
    """With all its columns. None in the `key` stands for NULL."""
    given = {name: value for name, value in key.items() if value is not None}
    row: Row | None = session.scalar(_locking_by(table, tuple(given), tuple(key.keys() - given), skip_locked), given)
    return row


@cache  # building a query takes as long as running it
def _locking_by(table: type[Base], given: tuple[str, ...], nulls: tuple[str, ...], skip_locked: bool) -> Select[Any]:
    query = select(table).filter_by(**{name: bindparam(name) for name in given}, **dict.fromkeys(nulls))
    return locking(query.options(undefer("*")), table, skip_locked=skip_locked)


def update_unless_locked(session: Session, table: type[Base], values: Mapping[str, object], **key: object) -> None:
    """For a row that all slots write, where it does not matter whose values stay."""
    if row := locked_row(session, table, skip_locked=True, **key):
        for name, value in values.items():
            setattr(row, name, value)
