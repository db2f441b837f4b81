"""The tables. A change here needs a migration in `migrations/versions`, and a new `HEAD` in `database.py`."""

from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Text,
    TypeDecorator,
    UniqueConstraint,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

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
    }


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

    def __str__(self) -> str:
        return f"{self.framework} {self.version} {self.device}"


class CampaignRow(Base):
    __tablename__ = "campaigns"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str | None] = mapped_column(index=True)
    state: Mapped[str]  # running, finished or stopped
    seed: Mapped[int] = mapped_column(BigInteger)
    seconds_budget: Mapped[float | None]
    cases_budget: Mapped[int | None] = mapped_column(BigInteger)  # for each pair
    max_elements: Mapped[int | None] = mapped_column(BigInteger)  # only a check of traced calls has it
    big_bytes: Mapped[int | None] = mapped_column(BigInteger)  # the memory budget of a campaign on big tensors
    jobs: Mapped[int | None]  # the most shards at once
    recheck: Mapped[bool]  # whether it replays the open findings; it always replays the fixed ones
    planned: Mapped[int] = counter()  # shards so far
    scheduled: Mapped[datetime | None]  # the turn of its schedule
    started: Mapped[datetime]
    deadline: Mapped[datetime | None]
    ended: Mapped[datetime | None] = mapped_column(index=True)  # once its last shard is in
    digest: Mapped[str | None] = mapped_column(deferred=True)  # a `storage.digest.Digest` as JSON
    webhook: Mapped[str | None]  # until the digest is posted, since the URL is a secret
    webhook_due: Mapped[datetime | None] = mapped_column(index=True)
    webhook_tries: Mapped[int] = counter()
    webhook_error: Mapped[str | None]


class PairRow(Base):
    """One of a campaign's subjects, with its reference."""

    __tablename__ = "pairs"

    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaigns.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    subject: Mapped[str]
    reference: Mapped[str]
    queue: Mapped[str]
    last_planned: Mapped[datetime]
    subject_build_id: Mapped[int | None] = mapped_column(ForeignKey("builds.id"))  # of its latest shard
    reference_build_id: Mapped[int | None] = mapped_column(ForeignKey("builds.id"))
    declined: Mapped[dict[str, int]] = mapped_column(default=dict)  # by worker: failures in a row to start it
    problem: Mapped[str | None]  # the cause of the last of those
    abandoned: Mapped[bool] = mapped_column(default=False)


class ShareRow(Base):
    """An operator's share of one pair: what has run, and what the planner has left to give it."""

    __tablename__ = "shares"

    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaigns.id"), primary_key=True)
    pair: Mapped[int] = mapped_column(primary_key=True)
    op: Mapped[str] = mapped_column(primary_key=True)
    place: Mapped[int]  # in the order of the first round
    recheck_due: Mapped[bool]
    cases_left: Mapped[int | None] = mapped_column(BigInteger)
    rounds: Mapped[int] = counter()
    spent: Mapped[float] = mapped_column(default=0.0, server_default="0")  # seconds, without minimizing what was new
    seconds: Mapped[float] = mapped_column(default=0.0)  # those, for each share of the time that it has earned
    cases: Mapped[int] = counter()
    compared: Mapped[int] = counter()
    valid: Mapped[int] = counter()
    valid_compared: Mapped[int] = counter()
    skipped: Mapped[int] = counter()
    unconfirmed: Mapped[int] = counter()
    rechecked: Mapped[int] = counter()
    # The support table: by dtype or mix of dtypes, how often a side returned, and how often it had no kernel.
    returned: Mapped[dict[str, int]] = mapped_column(default=dict, deferred=True)
    refused: Mapped[dict[str, int]] = mapped_column(default=dict, deferred=True)
    reference_returned: Mapped[dict[str, int]] = mapped_column(default=dict, deferred=True)
    reference_refused: Mapped[dict[str, int]] = mapped_column(default=dict, deferred=True)


class YieldRow(Base):
    """What an operator has yielded on a pair of places, over all campaigns."""

    __tablename__ = "yields"

    subject: Mapped[str] = mapped_column(primary_key=True)
    reference: Mapped[str] = mapped_column(primary_key=True)
    op: Mapped[str] = mapped_column(primary_key=True)
    gain: Mapped[float]
    seconds: Mapped[float]
    seen: Mapped[bytes] = mapped_column(deferred=True)  # the marks of `fuzzer.novelty`, four bytes each


class ShardRow(Base):
    """A shard that has yet to be counted. The transaction that counts it deletes it, so it counts once."""

    __tablename__ = "shards"

    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaigns.id"), primary_key=True)
    number: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    pair: Mapped[int]
    op: Mapped[str]
    seed: Mapped[int] = mapped_column(BigInteger)
    cases: Mapped[int]  # none for a recheck
    state: Mapped[str] = mapped_column(index=True)  # waiting, running or aside
    sent: Mapped[datetime | None]
    holder: Mapped[str | None]  # a heartbeat's id
    lease_until: Mapped[datetime | None]
    failures: Mapped[int] = mapped_column(default=0)
    cause: Mapped[str | None]  # of the last failure
    counted: Mapped[list[str]] = mapped_column(default=list)  # signatures whose first hit went in with the finding


class ChunkRow(Base):
    """Some lines of traced calls: a piece of a check, or all seeds of one operator."""

    __tablename__ = "chunks"

    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaigns.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    op: Mapped[str | None]  # of the seeds
    file: Mapped[str]
    first_line: Mapped[int] = mapped_column(BigInteger)
    calls: Mapped[int]
    planned: Mapped[bool]
    outcomes: Mapped[dict[str, int]] = mapped_column(default=dict)
    text: Mapped[bytes] = mapped_column(deferred=True)  # compressed
    results: Mapped[bytes | None] = mapped_column(deferred=True)  # a list of `fuzzer.lines.CheckedLine`, compressed


class SampleRow(Base):
    """How far a campaign had come at some time after its start."""

    __tablename__ = "samples"

    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaigns.id"), primary_key=True)
    seconds: Mapped[float] = mapped_column(primary_key=True)
    cases: Mapped[int] = mapped_column(BigInteger)
    findings: Mapped[int]
    new_findings: Mapped[int]


class HeartbeatRow(Base):
    """A process that is alive: a worker's slot, a beat, or a local run."""

    __tablename__ = "heartbeats"

    id: Mapped[str] = mapped_column(primary_key=True)
    role: Mapped[str]  # worker, beat or run
    name: Mapped[str]  # the same for all slots of a worker
    host: Mapped[str]
    queues: Mapped[list[str]]
    slots: Mapped[int]
    alive_until: Mapped[datetime]


class FindingRow(Base):
    """The columns up to `words` repeat what queries need of the evidence."""

    __tablename__ = "findings"
    # Each holds all that one query of the web pages reads.
    __table_args__ = (
        Index("ix_findings_listing", "group_id", "status", "rank", "hits", "id"),
        Index("ix_findings_totals", "status", "kind", "first_seen"),
        Index("ix_findings_heat", "subject", "reference", "op", "dtypes", "status"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    signature: Mapped[str] = mapped_column(unique=True)
    op: Mapped[str] = mapped_column(index=True)
    kind: Mapped[str] = mapped_column(index=True)
    subject: Mapped[str]
    reference: Mapped[str]
    title: Mapped[str]
    call: Mapped[str]
    elements: Mapped[int] = mapped_column(BigInteger().with_variant(Integer, "sqlite"))
    rank: Mapped[int]  # a `fuzzer.kinds.Rank`
    cause: Mapped[str]  # the most telling of its causes
    dtypes: Mapped[str]  # those of the trigger, each between spaces
    words: Mapped[str]  # title and call in lower case; folding them in each search takes five times as long

    status: Mapped[str] = mapped_column(index=True)
    url: Mapped[str | None]  # of its report
    duplicate_of: Mapped[int | None] = mapped_column(ForeignKey("findings.id"))
    group: Mapped[int] = mapped_column("group_id", default=0, index=True)
    hits: Mapped[int] = counter()
    first_campaign_id: Mapped[int] = mapped_column(ForeignKey("campaigns.id"), index=True)
    first_seen: Mapped[datetime] = mapped_column(default=now, index=True)
    last_seen: Mapped[datetime] = mapped_column(default=now)

    evidence: Mapped["EvidenceRow"] = relationship(lazy="joined", innerjoin=True)


class EvidenceRow(Base):
    """A whole `fuzzer.finding.Finding`. It is ten times the size of its row in `findings`, which queries scan."""

    __tablename__ = "evidence"

    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), primary_key=True)
    json: Mapped[str]


class CauseRow(Base):
    """What a finding may share with others: a native frame, a failed check, a promotion rule or a kernel."""

    __tablename__ = "causes"

    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), primary_key=True)
    cause: Mapped[str] = mapped_column(primary_key=True, index=True)


class RuleRow(Base):
    """A user's `fuzzer.intended.Rule`."""

    __tablename__ = "rules"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    json: Mapped[str]


class ChangeRow(Base):
    """A finding's new status, or a note on it."""

    __tablename__ = "changes"

    id: Mapped[int] = mapped_column(primary_key=True)
    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), index=True)
    old: Mapped[str]
    new: Mapped[str]
    note: Mapped[str]
    build_id: Mapped[int | None] = mapped_column(ForeignKey("builds.id"))  # that proved it; none if set by `triage`
    campaign_id: Mapped[int | None] = mapped_column(ForeignKey("campaigns.id"), index=True)
    at: Mapped[datetime] = mapped_column(default=now)


class ReplayRow(Base):
    """Whether a finding's minimal case fails on a build of the target at fault."""

    __tablename__ = "replays"

    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), primary_key=True)
    build_id: Mapped[int] = mapped_column(ForeignKey("builds.id"), primary_key=True)
    stands: Mapped[bool]
    at: Mapped[datetime] = mapped_column(default=now)


class SightingRow(Base):
    """A finding's hits in one campaign on one pair of builds. Together they are its history."""

    __tablename__ = "sightings"

    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), primary_key=True)
    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaigns.id"), primary_key=True, index=True)
    subject_build_id: Mapped[int] = mapped_column(ForeignKey("builds.id"), primary_key=True)
    reference_build_id: Mapped[int] = mapped_column(ForeignKey("builds.id"), primary_key=True)
    hits: Mapped[int] = counter()
    last_seen: Mapped[datetime] = mapped_column(default=now)
