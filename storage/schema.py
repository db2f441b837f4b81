"""Which schema a database has, and bringing it to a later one."""

import threading

from sqlalchemy import inspect, text
from sqlalchemy.orm import Session

from storage.tables.locks import allow_pauses, lock
from strategies.errors import InputError, UnavailableError
from strategies.text import and_more

# The newest migration. Knowing it here spares each query the third of a second that importing Alembic takes.
HEAD = "0019"
VERSION_TABLE = "opfuzz_version"
SHOWN_TABLES = 3
_ALEMBIC = threading.Lock()  # it keeps the running migration in module globals


def schema_of(session: Session, name: str) -> str | None:
    """None if it has no tables. That of another program, or of a newer opfuzz, is refused."""
    tables = sorted(inspect(session.connection()).get_table_names())
    if VERSION_TABLE in tables:
        schema = str(session.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}")))
        if not (len(schema) == len(HEAD) and schema.isdecimal() and schema <= HEAD):
            raise UnavailableError(f"database {name} was written by a newer opfuzz. Upgrade opfuzz.")
        return schema
    if tables:
        listed = ", ".join(tables[:SHOWN_TABLES]) + and_more(len(tables), SHOWN_TABLES)
        raise InputError(f"database {name} belongs to another program: it has {listed}. Give opfuzz one of its own.")
    return None


def upgrade(session: Session, name: str, to: str = HEAD) -> None:
    from alembic import command
    from alembic.config import Config

    allow_pauses(session)
    lock(session, "schema", "")
    if (before := schema_of(session, name)) == to:
        return
    config = Config(attributes={"connection": session.connection()})
    config.set_main_option("script_location", "storage:migrations")
    with _ALEMBIC:
        command.upgrade(config, to)
    if before:
        from storage.findings.evidence import derive_all

        derive_all(session)
