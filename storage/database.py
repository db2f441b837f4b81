"""Opens a database, and brings it to the current schema."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, StaticPool, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session

from strategies.errors import InputError, UnavailableError

# The newest migration. Knowing it here spares each query the third of a second that importing Alembic takes.
HEAD = "0001"
VERSION_TABLE = "opfuzz_version"
BUSY_SECONDS = 30
WRITE_LOCK = 0x6F70667A  # any number that no other program uses for an advisory lock


def parse_url(given: str) -> URL:
    """A SQLAlchemy URL, or the path of a SQLite file. A path becomes absolute, so that it means the same everywhere."""
    try:
        url = make_url(given) if "://" in given else URL.create("sqlite", database=given)
    except (ArgumentError, ValueError):
        raise InputError("the database is not a URL such as sqlite:///opfuzz.db, nor a path.") from None
    if url.get_backend_name() not in ("sqlite", "postgresql"):
        raise InputError(f"unknown kind of database {url.get_backend_name()!r}. Choose from sqlite, postgresql.")
    if url.get_backend_name() != "sqlite":
        return url
    if url.database in (None, "", ":memory:"):
        raise InputError("the database needs a file, as in sqlite:///opfuzz.db: several processes share it.")
    return url.set(database=str(Path(str(url.database)).expanduser().absolute()))


class Database:
    """Without `create`, a SQLite file that does not exist reads as empty, and is not made."""

    def __init__(self, url: str, *, create: bool = True) -> None:
        self.url = parse_url(url)
        self._sqlite = self.url.get_backend_name() == "sqlite"
        self.name = str(self.url.database) if self._sqlite else self.url.set(query={}).render_as_string()
        if self._sqlite and not Path(self.name).parent.is_dir():
            raise UnavailableError(f"database {self.name}: its folder does not exist.")
        try:
            if self._sqlite and not create and not Path(self.name).exists():
                self._engine = create_engine("sqlite://", poolclass=StaticPool)
            else:
                self._engine = create_engine(self.url, connect_args={"timeout": BUSY_SECONDS} if self._sqlite else {})
        except (ImportError, ArgumentError) as error:
            raise UnavailableError(f"database {self.name}: its driver is missing ({error}).") from None
        if self._sqlite:
            event.listen(self._engine, "connect", _configure_sqlite)
        self._migrate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Session]:
        try:
            with Session(self._engine, expire_on_commit=False) as session:
                yield session
        except DBAPIError as error:
            raise UnavailableError(f"database {self.name}: {' '.join(str(error.orig).split())}") from error

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One transaction, and one writer at a time, so that what it has read still holds when it writes."""
        with self.reading() as session, session.begin():
            session.execute(text("BEGIN IMMEDIATE" if self._sqlite else f"SELECT pg_advisory_xact_lock({WRITE_LOCK})"))
            yield session

    def _migrate(self) -> None:
        with self.reading() as session:
            if _revision(session.connection()) == HEAD:
                return
            if self._sqlite:  # readers then never wait for a writer; the file remembers it
                session.execute(text("PRAGMA journal_mode = WAL"))
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config()
        config.set_main_option("script_location", "storage:migrations")
        with self.writing() as session:
            config.attributes["connection"] = session.connection()
            try:
                command.upgrade(config, "head")
            except CommandError:
                raise UnavailableError(f"database {self.name} was written by a newer opfuzz. Upgrade opfuzz.") from None


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    return str(connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}")))


def _configure_sqlite(connection: Any, _: Any) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = NORMAL")  # with WAL, a killed process loses nothing
