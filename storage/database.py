"""An open database with the current schema, and its transactions."""

import logging
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Concatenate, ParamSpec, Self, TypeVar

from sqlalchemy import Engine, text
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session

from storage.connections import (
    ConflictError,
    OutageError,
    engine_in_memory,
    explained,
    file_of,
    is_read_only,
    make_engine,
    parse_url,
)
from storage.schema import HEAD, schema_of, upgrade
from storage.tables.base import is_sqlite
from storage.tables.locks import BEGIN_WRITING, FROZEN_SECONDS
from strategies.errors import UnavailableError

OUTAGE_SECONDS, CONFLICT_SECONDS = 600, 2 * FROZEN_SECONDS
QUIET_SECONDS = 5  # of conflicts, before the log says so

P = ParamSpec("P")
T = TypeVar("T")

log = logging.getLogger("opfuzz")


class Database:
    """Without `create`, a database that has no tables or no file reads as empty, and stays as it is.

    One that is `read_only` is never changed. If its schema is older, a temporary copy is migrated and read instead.
    Without `migrate` it is taken as it is.

    `read` and `write` try again after a conflict with another writer. They sit out a longer one, and an outage of the
    server, for as long as `keep_waiting` says so, up to ten minutes.
    """

    def __init__(
        self, url: str, *, create: bool = True, read_only: bool = False, migrate: bool = True, connections: int = 5
    ) -> None:
        self.url, self.read_only, self._create = parse_url(url), read_only, create and not read_only
        self.keep_waiting: Callable[[], bool] = lambda: False
        self._file = file_of(self.url)
        self.name = str(self._file or self.url.set("postgresql", query={}))
        if self._file and not self._file.parent.is_dir():
            raise UnavailableError(f"database {self.name}: its folder does not exist.")
        if self._file and not read_only and is_read_only(self._file):
            raise UnavailableError(f"database {self.name}: it or its folder is read-only, and this command writes.")
        try:
            self._engine = make_engine(self.url, connections, read_only=read_only)
        except (ImportError, ArgumentError) as error:
            raise UnavailableError(f"database {self.name}: its driver is missing ({error}).") from None
        self._closing, self._opening = ExitStack(), threading.Lock()
        self._closing.callback(self._engine.dispose)
        self._stand_in: Engine | None = None  # in place of one that is empty or older
        self.schema: str | None = HEAD
        if migrate:
            try:
                self._open(self.stored_schema())
            except BaseException:
                self.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closing.close()

    @property
    def exists(self) -> bool:
        return self.schema is not None

    @property
    def url_with_password(self) -> str:
        return self.url.render_as_string(hide_password=False)

    def stored_schema(self) -> str | None:
        if self._file and not self._file.exists():
            return None
        return self._outlast(lambda: self._session(self._engine), lambda session: schema_of(session, self.name))

    @contextmanager
    def reading(self) -> Iterator[Session]:
        if self._stand_in:  # a server outlives the first run or the migration
            with self._opening:
                if (schema := self.stored_schema()) != self.schema:
                    self._open(schema)
        with self._session(self._stand_in or self._engine) as session:
            yield session
            session.expunge_all()
            session.commit()  # a rollback would make psycopg drop its prepared statements

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One transaction. What it has read still holds when it writes only if it uses `storage.tables.locks`."""
        with self.reading() as session, _transaction(session):
            yield session

    def read(self, query: Callable[Concatenate[Session, P], T], *args: P.args, **options: P.kwargs) -> T:
        return self._outlast(self.reading, lambda session: query(session, *args, **options))

    def write(self, change: Callable[Concatenate[Session, P], T], *args: P.args, **options: P.kwargs) -> T:
        """`change` must be safe to repeat: an outage can hide that its transaction went through."""
        return self._outlast(self.writing, lambda session: change(session, *args, **options))

    @contextmanager
    def _session(self, engine: Engine) -> Iterator[Session]:
        try:
            with Session(engine, expire_on_commit=False) as session:
                yield session
        except DBAPIError as error:
            raise explained(error, self.name) from error

    def _outlast(self, begin: Callable[[], AbstractContextManager[Session]], work: Callable[[Session], T]) -> T:
        since, has_warned = time.monotonic(), False
        while True:
            try:
                with begin() as session:
                    return work(session)
            except (OutageError, ConflictError) as error:
                waited, is_outage = time.monotonic() - since, isinstance(error, OutageError)
                if waited >= (OUTAGE_SECONDS if self.keep_waiting() else 0 if is_outage else CONFLICT_SECONDS):
                    raise
                if not has_warned and self.keep_waiting() and (is_outage or waited > QUIET_SECONDS):
                    has_warned = True
                    log.warning("Waiting for the %s", error)
                time.sleep(0.5 if is_outage else 0.05)

    def _open(self, schema: str | None) -> None:
        if schema is None and not self._create:
            self._stand_in = self._upgraded(engine_in_memory())
        elif schema and schema != HEAD and self.read_only:
            log.warning("Reading a copy of %s, whose schema is older. `opfuzz migrate` spares that.", self.name)
            self._stand_in = self._upgraded(self._copy(schema))
        else:
            if schema != HEAD:
                self._upgraded(self._engine)
            self._stand_in, schema = None, HEAD
        self.schema = schema

    def _upgraded(self, engine: Engine, to: str = HEAD) -> Engine:
        def migrate(session: Session) -> None:
            if is_sqlite(session):  # readers then never wait for a writer; the file remembers it
                session.execute(text("PRAGMA journal_mode = WAL"))
                session.rollback()
            with _transaction(session):
                upgrade(session, self.name, to)

        self._outlast(lambda: self._session(engine), migrate)
        return engine

    def _copy(self, schema: str) -> Engine:
        from storage.copying import copy_rows

        folder = self._closing.enter_context(tempfile.TemporaryDirectory(prefix="opfuzz-"))
        copy = self._upgraded(make_engine(parse_url(f"{folder}/copy.db"), connections=5), schema)
        self._closing.callback(copy.dispose)
        with self._session(self._engine) as source, self._session(copy) as target, _transaction(target):
            copy_rows(source.connection(), target.connection())
        return copy


@contextmanager
def _transaction(session: Session) -> Iterator[None]:
    with session.begin():
        if is_sqlite(session):
            session.execute(text("BEGIN IMMEDIATE"))
        else:
            session.info["epoch"] = session.scalar(BEGIN_WRITING)
        yield
