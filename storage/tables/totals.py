"""What is left of old campaigns: see `storage.campaigns.folding`. Each row here stands for many that were deleted."""

import zlib
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import msgspec
from sqlalchemy import Boolean, ColumnElement, Dialect, ForeignKey, FunctionElement, Text, TypeDecorator, func, select
from sqlalchemy import type_coerce as coerce
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import Mapped, Session, mapped_column
from sqlalchemy.sql.compiler import SQLCompiler

from storage.tables.base import Base, counter
from storage.tables.campaigns import BuildRow, CampaignRow
from storage.tables.dialects import Contains
from strategies.errors import InputError

P = ParamSpec("P")
T = TypeVar("T")


class Ids(TypeDecorator[frozenset[int]]):
    """As in ",1,5,", which both databases can search."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: frozenset[int] | None, dialect: Dialect) -> str:
        return "," + "".join(f"{each}," for each in sorted(value or ()))

    def process_result_value(self, value: str | None, dialect: Dialect) -> frozenset[int]:
        return frozenset(int(each) for each in (value or "").split(",") if each)


def holds(ids: Any, number: int) -> ColumnElement[bool]:
    """For one number, and many rows of `Ids`."""
    return Contains(coerce(ids, Text), f",{number},")


class Among(FunctionElement[bool]):
    """`Among(column, subquery)` is for many numbers, and one value of `Ids` or NULL."""

    type, inherit_cache = Boolean(), True


@compiles(Among)
def _among(element: Among, compiler: SQLCompiler, **options: Any) -> str:
    number, ids = (compiler.process(each, **options) for each in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"({number} IN (SELECT value FROM json_each('[' || trim({ids}, ',') || ']')))"
    return f"({number} IN (SELECT unnest(string_to_array(btrim({ids}, ','), ',')::integer[])))"


def pack(value: object) -> bytes:
    return zlib.compress(msgspec.json.encode(value))


def unpack(packed: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(zlib.decompress(packed), type=kind)
    except (zlib.error, msgspec.DecodeError) as error:
        raise InputError(f"the totals of old campaigns are damaged in the database: {error}") from None


class CampaignTotalsRow(Base):
    """It is stored soon after the campaign ends, so that a list of campaigns need not add up their shares."""

    __tablename__ = "campaign_totals"

    campaign_id: Mapped[int] = mapped_column(ForeignKey(CampaignRow.id), primary_key=True)
    folded: Mapped[bool]  # whether its detail is gone
    totals: Mapped[bytes]  # a packed `storage.campaigns.totals.Totals`
    findings: Mapped[frozenset[int]] = mapped_column(Ids)  # that it met, once it is folded


class OperatorTotalsRow(Base):
    """Over all folded campaigns."""

    __tablename__ = "operator_totals"

    op: Mapped[str] = mapped_column(primary_key=True)
    cases: Mapped[int] = counter()
    compared: Mapped[int] = counter()


class BuildTotalsRow(Base):
    """Over all folded campaigns on one pair of builds."""

    __tablename__ = "build_totals"

    subject_build_id: Mapped[int] = mapped_column(ForeignKey(BuildRow.id), primary_key=True)
    reference_build_id: Mapped[int] = mapped_column(ForeignKey(BuildRow.id), primary_key=True)
    findings: Mapped[frozenset[int]] = mapped_column(Ids)  # that they met
    operators: Mapped[bytes]  # by name, a `storage.campaigns.totals.Runs`; packed


class ReplayTotalsRow(Base):
    __tablename__ = "replay_totals"

    build_id: Mapped[int] = mapped_column(ForeignKey(BuildRow.id), primary_key=True)
    findings: Mapped[frozenset[int]] = mapped_column(Ids)  # that a deleted replay showed on this build


class DistanceTotalsRow(Base):
    """The distances of one pair of a folded campaign."""

    __tablename__ = "distance_totals"

    campaign_id: Mapped[int] = mapped_column(ForeignKey(CampaignRow.id), primary_key=True)
    pair: Mapped[int] = mapped_column(primary_key=True)
    results: Mapped[int] = counter()
    identical: Mapped[int] = counter()
    lines: Mapped[bytes]  # a packed list of `storage.campaigns.totals.Distances`


FOLDED = select(CampaignTotalsRow.campaign_id).where(CampaignTotalsRow.folded)
_FOLDS = select(func.count()).select_from(FOLDED.subquery())


def between_folds(read: Callable[Concatenate[Session, P], T]) -> Callable[Concatenate[Session, P], T]:
    """Repeats a reading of totals and detail if a campaign was folded meanwhile, which it might miss or count twice."""

    @wraps(read)
    def steadily(session: Session, /, *args: P.args, **options: P.kwargs) -> T:
        while True:
            before, found = session.scalar(_FOLDS), read(session, *args, **options)
            if session.scalar(_FOLDS) == before:
                return found

    return steadily
