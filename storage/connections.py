"""Reaching SQLite and PostgreSQL, and what their errors mean."""

import contextlib
import os
import re
import sqlite3
import stat
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, NullPool, StaticPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError
from sqlalchemy.orm import Session

from strategies.errors import InputError, UnavailableError

BUSY_SECONDS = 2  # for which SQLite itself waits for another writer, deaf to Ctrl-C
POSTGRESQL_OPTIONS = {"connect_timeout": 5, "keepalives_idle": 15, "tcp_user_timeout": 30_000}
LOCKED = ("55P03", "40P01", "SQLITE_BUSY")  # a lock was not free in time, or two writers waited for each other
OVERTAKEN = ("23505", "25P03")  # another writer made the same row first, or this one was silent for too long
# libpq's or ODBC's keywords, or a URL that lacks its slashes. As a path, either would put a password in a file's name.
_ADDRESSES_A_SERVER = re.compile(
    r"(^|[\s;?&])(host\w*|server|dbname|user|pass\w*|pwd|service)\s*=|:[^/]*@|^postgres\w*:", re.IGNORECASE
)


class OutageError(UnavailableError):
    """The database's server does not answer, and may come back."""


class ConflictError(UnavailableError):
    """Another writer was in the way. The transaction is undone, and can be tried again."""


def parse_url(given: str) -> URL:
    """A SQLAlchemy URL, or the path of a SQLite file. A path becomes absolute, so that it means the same everywhere."""
    if "://" not in given.partition("=")[0] and _ADDRESSES_A_SERVER.search(given):
        raise InputError("write a database server as a URL, such as postgresql://USER:PASSWORD@HOST/NAME.")
    try:
        url = make_url(given) if "://" in given else URL.create("sqlite", database=given)
    except (ArgumentError, ValueError):
        raise InputError("the database is not a URL such as sqlite:///opfuzz.db, nor a path.") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        if "@" in f"{url.host}{url.database}":  # the rest of a password, which an error would print as the host
            raise InputError("the database's URL has two '@'. Write one in a password as %40.")
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite":
        raise InputError(f"unknown kind of database {url.get_backend_name()!r}. Choose from sqlite, postgresql.")
    if url.database in (None, "", ":memory:"):
        raise InputError("the database needs a file, as in sqlite:///opfuzz.db: several processes share it.")
    return url.set(database=str(Path(str(url.database)).expanduser().absolute()))


def file_of(url: URL) -> Path | None:
    return Path(str(url.database)) if url.get_backend_name() == "sqlite" else None


def is_read_only(file: Path) -> bool:
    """SQLite also needs to write beside the file."""
    return file.exists() and not (os.access(file, os.W_OK) and os.access(file.resolve().parent, os.W_OK))


def is_closed_to_others(file: Path) -> bool:
    return file.exists() and not file.stat().st_mode & stat.S_IROTH


def files_of(url: URL) -> list[Path]:
    """A SQLite database with its log and that one's index, whether or not they exist."""
    file = file_of(url)
    return [Path(f"{os.path.realpath(file)}{suffix}") for suffix in ("", "-wal", "-shm")] if file else []


def guard_secrets(session: Session) -> None:
    """Before a secret goes into a SQLite file, other users lose their rights to it. Its owner and group keep theirs."""
    for path in files_of(session.get_bind().engine.url):
        with contextlib.suppress(FileNotFoundError, PermissionError):  # only its owner can
            path.chmod(stat.S_IMODE(path.stat().st_mode) & ~stat.S_IRWXO)


def make_engine(url: URL, connections: int, *, read_only: bool = False) -> Engine:
    if (file := file_of(url)) and read_only:
        return _configured(create_engine("sqlite://", creator=partial(_open_to_read, file), poolclass=NullPool))
    defaults = {"timeout": BUSY_SECONDS} if file else POSTGRESQL_OPTIONS
    options = {name: value for name, value in defaults.items() if name not in url.query}
    engine = create_engine(url, connect_args=options, pool_size=connections, max_overflow=0, pool_timeout=None)
    return _configured(engine) if file else engine.execution_options(postgresql_readonly=read_only)


def engine_in_memory() -> Engine:
    return create_engine("sqlite://", poolclass=StaticPool, connect_args={"check_same_thread": False})


def _open_to_read(file: Path) -> sqlite3.Connection:
    """Each way leaves the folder as it was. Which one is right changes when a run starts or ends."""
    file = file.resolve()
    if Path(f"{file}-wal").exists():
        mode = "mode=ro"  # a connection that may write would merge that log into the file
    elif is_read_only(file):
        mode = "immutable=1"  # or it would try to make the log
    else:
        mode = "mode=rw"  # only such a connection removes the empty log that it has made
    connection = sqlite3.connect(f"{file.as_uri()}?{mode}", BUSY_SECONDS, uri=True, check_same_thread=False)
    connection.execute("PRAGMA query_only = ON")
    return connection


def _configured(engine: Engine) -> Engine:
    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA mmap_size = 268435456")  # spares a system call for each page that a query scans
        connection.execute("PRAGMA synchronous = NORMAL")  # with WAL, a killed process loses nothing

    return engine


def explained(error: DBAPIError, name: str) -> UnavailableError:
    code = getattr(error.orig, "sqlstate", None) or getattr(error.orig, "sqlite_errorname", "")
    if str(code).startswith(LOCKED):
        return ConflictError(f"database {name}: another process keeps it locked. Is that one frozen or suspended?")
    cause = f"database {name}: {' '.join(str(error.orig).split())}"
    if code in OVERTAKEN:
        return ConflictError(cause)
    is_lost = isinstance(error, OperationalError) or error.connection_invalidated
    return (OutageError if is_lost and not isinstance(error.orig, sqlite3.Error) else UnavailableError)(cause)
