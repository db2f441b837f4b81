"""The tables. A change here needs a migration in `migrations/versions`, and a new `HEAD` in `database.py`."""

from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, DateTime, Dialect, ForeignKey, MetaData, Text, TypeDecorator, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

STATUSES = ("new", "confirmed", "reported", "intended", "duplicate", "fixed", "regressed")


def now() -> datetime:
    return datetime.now(UTC)


class Moment(TypeDecorator[datetime]):
    """Stored as UTC without a zone, because SQLite would drop the zone unasked."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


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
    type_annotation_map: ClassVar[dict[Any, Any]] = {str: Text, datetime: Moment, list[str]: JSON}


def counter() -> Mapped[int]:
    return mapped_column(BigInteger, default=0)


class BuildRow(Base):
    __tablename__ = "builds"
    __table_args__ = (UniqueConstraint("framework", "device", "version", "commit"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    framework: Mapped[str]
    device: Mapped[str]
    version: Mapped[str]
    commit: Mapped[str]


class CampaignRow(Base):
    __tablename__ = "campaigns"

    id: Mapped[int] = mapped_column(primary_key=True)
    state: Mapped[str]  # running, finished or stopped
    subject: Mapped[str]
    reference: Mapped[str]
    operators: Mapped[list[str]]
    seed: Mapped[int] = mapped_column(BigInteger)
    seconds_budget: Mapped[float | None]
    cases_budget: Mapped[int | None] = mapped_column(BigInteger)
    started: Mapped[datetime] = mapped_column(default=now)
    ended: Mapped[datetime | None]


class ShardRow(Base):
    """A shard whose counts are in. Its key is what makes one that runs twice count once."""

    __tablename__ = "shards"

    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaigns.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    subject_build_id: Mapped[int] = mapped_column(ForeignKey("builds.id"))
    reference_build_id: Mapped[int] = mapped_column(ForeignKey("builds.id"))
    cases: Mapped[int] = counter()
    ended: Mapped[datetime] = mapped_column(default=now)


class OperatorCountRow(Base):
    __tablename__ = "operator_counts"

    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaigns.id"), primary_key=True)
    op: Mapped[str] = mapped_column(primary_key=True)
    cases: Mapped[int] = counter()
    compared: Mapped[int] = counter()
    skipped: Mapped[int] = counter()
    unconfirmed: Mapped[int] = counter()


class SupportRow(Base):
    """How often the subject returned, and how often it had no kernel, for one operator and dtype or mix of dtypes."""

    __tablename__ = "support"

    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaigns.id"), primary_key=True)
    op: Mapped[str] = mapped_column(primary_key=True)
    dtypes: Mapped[str] = mapped_column(primary_key=True)
    returned: Mapped[int] = counter()
    refused: Mapped[int] = counter()


class FindingRow(Base):
    """`evidence` is the whole `fuzzer.finding.Finding` as JSON. The columns before it repeat what queries need."""

    __tablename__ = "findings"

    id: Mapped[int] = mapped_column(primary_key=True)
    signature: Mapped[str] = mapped_column(unique=True)
    op: Mapped[str] = mapped_column(index=True)
    kind: Mapped[str] = mapped_column(index=True)
    subject: Mapped[str]
    reference: Mapped[str]
    title: Mapped[str]
    call: Mapped[str]
    elements: Mapped[int]
    dtypes: Mapped[str]  # those of the trigger, each between spaces
    evidence: Mapped[str] = mapped_column(deferred=True)

    status: Mapped[str] = mapped_column(index=True)
    hits: Mapped[int] = counter()
    first_campaign_id: Mapped[int] = mapped_column(ForeignKey("campaigns.id"), index=True)
    first_seen: Mapped[datetime] = mapped_column(default=now, index=True)
    last_seen: Mapped[datetime] = mapped_column(default=now)


class SightingRow(Base):
    """A finding's hits in one campaign on one pair of builds. Together they are its history."""

    __tablename__ = "sightings"

    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), primary_key=True)
    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaigns.id"), primary_key=True, index=True)
    subject_build_id: Mapped[int] = mapped_column(ForeignKey("builds.id"), primary_key=True)
    reference_build_id: Mapped[int] = mapped_column(ForeignKey("builds.id"), primary_key=True)
    hits: Mapped[int] = counter()
    last_seen: Mapped[datetime] = mapped_column(default=now)
