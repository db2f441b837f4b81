"""What a query over all findings does differently on SQLite and on PostgreSQL, to be quick on both."""

from typing import Any

from sqlalchemy import BigInteger, Boolean, ColumnElement, FunctionElement, cast, func, literal, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import Session
from sqlalchemy.sql.compiler import SQLCompiler

from storage.tables.base import SafeText, is_sqlite

JULIAN_EPOCH = 2440587.5  # the day of 1970-01-01


def epoch_of(session: Session, moment: Any) -> ColumnElement[int]:
    """In whole seconds. SQL's own EXTRACT takes several times as long on either database."""
    if is_sqlite(session):
        return cast((func.julianday(moment) - JULIAN_EPOCH) * 86400, BigInteger)
    return cast(func.date_part("epoch", moment), BigInteger)


def prepare_for_all_rows(session: Session) -> None:
    """For this transaction. PostgreSQL would otherwise sort them on disk, and take long to compile the query."""
    if not is_sqlite(session):
        session.execute(select(func.set_config("work_mem", "32MB", True), func.set_config("jit", "off", True)))


class Contains(FunctionElement[bool]):
    """Whether a column has a text. Each database has a way that is a third faster than the other's."""

    type, inherit_cache = Boolean(), True

    def __init__(self, column: Any, text: str) -> None:
        super().__init__(column.contains(text, autoescape=True), func.strpos(column, literal(text, SafeText)) > 0)


@compiles(Contains)
def _contains(element: Contains, compiler: SQLCompiler, **options: Any) -> str:
    with_like, with_strpos = element.clauses
    return f"({compiler.process(with_like if compiler.dialect.name == 'sqlite' else with_strpos, **options)})"
