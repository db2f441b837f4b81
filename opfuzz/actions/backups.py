"""A consistent copy of a database that may be in use: as a SQLite file, or in another database."""

import tempfile
from pathlib import Path

from msgspec import Struct
from sqlalchemy import select, text
from sqlalchemy.orm import Session

from storage.connections import file_of, guard_secrets, parse_url
from storage.copying import copy_rows, tables_of
from storage.database import Database
from storage.schema import HEAD, upgrade
from storage.tables.base import is_sqlite
from strategies.errors import InputError

OWNER_ONLY = 0o600  # it may hold the secret URL of a webhook


class Copied(Struct, frozen=True):
    database: str
    to: str
    schema: str
    findings: int
    campaigns: int
    rows: int


def back_up(url: str, path: str) -> Copied:
    """The file keeps the schema that the database has, so that the release which wrote it can open it."""
    if (file := file_of(parse_url(path))) is None:
        raise InputError("a backup is a file. To fill another database, use `opfuzz db copy --to URL`.")
    if file.exists():
        raise InputError(f"{file} exists, and a backup replaces nothing. Choose another name.")
    with Database(url, read_only=True, migrate=False) as source:
        return _copy_to_new_file(source, source.stored_schema(), file)


def copy_database(url: str, to: str) -> Copied:
    with Database(url, read_only=True) as source:
        schema = HEAD if source.exists else None
        if (file := file_of(parse_url(to))) and not file.exists():
            return _copy_to_new_file(source, schema, file)
        return _copy(source, schema, to)


def _copy_to_new_file(source: Database, schema: str | None, file: Path) -> Copied:
    """It gets its name only once it is whole."""
    try:
        with tempfile.TemporaryDirectory(prefix=".opfuzz-", dir=file.parent) as folder:
            copied = _copy(source, schema, f"{folder}/{file.name}", str(file))
            Path(folder, file.name).chmod(OWNER_ONLY)
            Path(folder, file.name).rename(file)
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}.") from None
    return copied


def _copy(source: Database, schema: str | None, to: str, name: str = "") -> Copied:
    """In one transaction, so a copy that fails leaves the target as it was."""
    if schema is None:
        raise InputError(f"database {source.name} has not been created yet, so there is nothing to copy.")
    with Database(to, migrate=False) as target:
        target.name = name or target.name
        target.stored_schema()
        with target.writing() as session:
            upgrade(session, target.name, schema)
            _refuse_rows(session, target.name)
            guard_secrets(session)
            counts = source.read(lambda original: copy_rows(original.connection(), session.connection()))
        with target.reading() as session:
            session.execute(text("PRAGMA journal_mode = WAL" if is_sqlite(session) else "ANALYZE"))
            session.commit()
        return Copied(source.name, target.name, schema, counts["findings"], counts["campaigns"], sum(counts.values()))


def _refuse_rows(session: Session, name: str) -> None:
    for table in tables_of(session.connection()).values():
        if session.execute(select(table).limit(1)).first():
            cause = "workers or a beat use it" if table.name == "heartbeats" else f"it has {table.name} already"
            raise InputError(f"database {name} is not empty: {cause}. A copy goes into a new one.")
