"""What all tables share: column types, the naming of constraints, and the clock."""

from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, DateTime, Dialect, MetaData, Text, TypeDecorator, func, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

MAX_ID = 2**31 - 1


def now() -> datetime:
    return datetime.now(UTC)


def is_sqlite(session: Session) -> bool:
    return session.get_bind().dialect.name == "sqlite"


def clock(session: Session) -> datetime:
    """The server's time. Leases and deadlines go by it, because the workers' clocks may differ."""
    if is_sqlite(session):
        return datetime.now(UTC)
    epoch = session.info.get("epoch") or session.scalars(select(func.extract("epoch", func.clock_timestamp()))).one()
    return datetime.fromtimestamp(float(epoch), UTC)


class Moment(TypeDecorator[datetime]):
    """Stored as UTC without a zone, because SQLite would drop the zone unasked."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and datetime.combine(value, value.time(), UTC)  # three times as fast as `replace`


class SafeText(TypeDecorator[str]):
    """Crash output and typed notes can hold a NUL, which PostgreSQL refuses, or half a character, which both do."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", " ").encode(errors="replace").decode()


class Base(DeclarativeBase):
    # SQLite can alter only those constraints that have a name.
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: SafeText,
        datetime: Moment,
        list[str]: JSON,
        dict[str, int]: JSON,
        dict[str, str]: JSON,
    }


def counter() -> Mapped[int]:
    return mapped_column(BigInteger, default=0)
