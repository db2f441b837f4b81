"""The plan of each campaign, and what it has run."""

from datetime import datetime
from enum import StrEnum
from typing import Any, get_args

import msgspec
from sqlalchemy import (
    JSON,
    BigInteger,
    ColumnElement,
    Dialect,
    Double,
    ForeignKey,
    Sequence,
    TypeDecorator,
    UniqueConstraint,
    false,
)
from sqlalchemy.orm import Mapped, mapped_column

from fuzzer.targets.target import Build
from storage.tables.base import Base, counter
from storage.tables.spec import Campaign, Spec
from strategies.errors import InputError

SHARD_NUMBERS = Sequence("shard_numbers")  # on PostgreSQL, where all slots would otherwise lock their campaign's row


class ShardKind(StrEnum):
    FUZZ = "fuzz"  # draws cases of one operator
    RECHECK = "recheck"  # replays one operator's stored findings
    EXPLAIN = "explain"  # finds the twins of one finding
    CHECK = "check"  # runs one chunk of traced calls


class StoredSpec(TypeDecorator[Spec]):
    impl = JSON
    cache_ok = True

    def process_bind_param(self, value: Spec | None, dialect: Dialect) -> Any:
        return msgspec.to_builtins(value)

    def process_result_value(self, value: Any, dialect: Dialect) -> Spec:
        try:
            spec: Spec = msgspec.convert(value, Spec)
        except msgspec.ValidationError as error:
            raise InputError(f"the spec of a campaign is damaged in the database: {error}") from None
        return spec


class BuildRow(Base):
    __tablename__ = "builds"
    __table_args__ = (UniqueConstraint("framework", "device", "version", "commit", "files", "settings"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    framework: Mapped[str]
    device: Mapped[str]
    version: Mapped[str]
    commit: Mapped[str]
    files: Mapped[str] = mapped_column(server_default="")  # their hash. Empty for a build last met before schema 0011.
    settings: Mapped[str] = mapped_column(server_default="")  # as they are written after the device
    has_namesake: Mapped[bool] = mapped_column(default=False, server_default=false())  # another build of its version
    # Whether what it shows moves statuses. One that was only tried, such as a patch, does not.
    recorded: Mapped[bool] = mapped_column(default=False, server_default=false())

    @property
    def place(self) -> str:
        return f"{self.framework}:{self.device}{self.settings}"

    def __str__(self) -> str:
        build = Build(self.framework, self.device, self.version, self.commit, self.files, settings=self.settings)
        return build.full_name if self.has_namesake else str(build)


class CampaignRow(Base):
    __tablename__ = "campaigns"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str | None] = mapped_column(index=True)
    state: Mapped[str]  # running, finished, stopped, or incomplete where a fault left some of its work undone
    spec: Mapped[Spec] = mapped_column(StoredSpec, server_default="{}")
    is_local: Mapped[bool] = mapped_column(default=False, server_default=false())  # run by one process, not by workers
    planned: Mapped[int] = counter()  # on SQLite, the number of its last shard
    scheduled: Mapped[datetime | None]  # the turn of its schedule
    started: Mapped[datetime]
    deadline: Mapped[datetime | None]
    ended: Mapped[datetime | None] = mapped_column(index=True)  # once its last shard is in
    digest: Mapped[str | None] = mapped_column(deferred=True)  # a `storage.campaigns.digest.Digest` as JSON
    webhook: Mapped[str | None]  # until the digest is posted, since the URL is a secret
    webhook_due: Mapped[datetime | None] = mapped_column(index=True)
    webhook_tries: Mapped[int] = counter()
    webhook_error: Mapped[str | None]

    @classmethod
    def is_a(cls, kind: type[Campaign]) -> ColumnElement[bool]:
        """`isinstance` of its spec, in SQL."""
        tags = [each.__struct_config__.tag for each in get_args(Spec) if issubclass(each, kind)]
        stored: ColumnElement[str] = cls.spec["kind"].as_string()
        return stored.in_(tags)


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
    explaining: Mapped[float] = mapped_column(default=0.0, server_default="0")  # the seconds spent on that
    unwatched: Mapped[str | None]  # why some of its cases left no footprint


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
    has_no_case: Mapped[bool] = mapped_column(default=False, server_default=false())  # that this pair could run
    spent: Mapped[float] = mapped_column(default=0.0, server_default="0")  # seconds, without minimizing what was new
    seconds: Mapped[float] = mapped_column(default=0.0)  # those, for each share of the time that it has earned
    head_start: Mapped[float] = mapped_column(default=0.0, server_default="0")  # seconds that do not count there
    last_spent: Mapped[float] = mapped_column(default=0.0, server_default="0")  # by its last shard
    last_groups: Mapped[int] = mapped_column(default=0, server_default="0")  # that the findings of that shard began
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
    # By the reason for which cases were not compared: how many, and the error of one.
    uncompared: Mapped[dict[str, int]] = mapped_column(default=dict, server_default="{}", deferred=True)
    examples: Mapped[dict[str, str]] = mapped_column(default=dict, server_default="{}", deferred=True)


class DistancesRow(Base):
    """How far an operator's results in one dtype lay from the reference's: see `fuzzer.search.alignment`."""

    __tablename__ = "distances"

    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaigns.id"), primary_key=True)
    pair: Mapped[int] = mapped_column(primary_key=True)
    op: Mapped[str] = mapped_column(primary_key=True)
    dtype: Mapped[str] = mapped_column(primary_key=True)
    backward: Mapped[bool] = mapped_column(primary_key=True)
    results: Mapped[int] = counter()
    identical: Mapped[int] = counter()
    subject_nearer: Mapped[int] = counter()
    reference_nearer: Mapped[int] = counter()
    worst: Mapped[float] = mapped_column(
        Double, default=0.0
    )  # in ulps, of which a float64 has more than a BIGINT holds


class CellRow(Base):
    """Of the table of PyTorch's APIs, over all campaigns on a build: see `fuzzer.targets.compat.cells`."""

    __tablename__ = "cells"

    build_id: Mapped[int] = mapped_column(ForeignKey("builds.id"), primary_key=True)
    api: Mapped[str] = mapped_column(primary_key=True)
    aspect: Mapped[str] = mapped_column(primary_key=True)
    yes: Mapped[int] = counter()
    no: Mapped[int] = counter()
    example: Mapped[str]


class YieldRow(Base):
    """What an operator has yielded on a pair of places, over all campaigns."""

    __tablename__ = "yields"

    subject: Mapped[str] = mapped_column(primary_key=True)
    reference: Mapped[str] = mapped_column(primary_key=True)
    op: Mapped[str] = mapped_column(primary_key=True)
    gain: Mapped[float]
    seconds: Mapped[float]


class WitnessesRow(Base):
    """The cases of an operator that passed on a build of the subject."""

    __tablename__ = "witnesses"

    subject: Mapped[str] = mapped_column(primary_key=True)
    reference: Mapped[str] = mapped_column(primary_key=True)
    op: Mapped[str] = mapped_column(primary_key=True)
    build_id: Mapped[int] = mapped_column(ForeignKey("builds.id"), primary_key=True)
    testimony: Mapped[bytes] = mapped_column(deferred=True)  # a `fuzzer.findings.witnesses.Testimony`, compressed


class ShardRow(Base):
    """A shard that has yet to be counted. The transaction that counts it deletes it, so it counts once."""

    __tablename__ = "shards"

    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaigns.id"), primary_key=True)
    number: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    pair: Mapped[int]
    kind: Mapped[str] = mapped_column(server_default=ShardKind.FUZZ)
    op: Mapped[str]  # of a check, only a label for messages
    seed: Mapped[int] = mapped_column(BigInteger)
    chunk: Mapped[int | None]  # the lines that a check's shard runs
    finding: Mapped[int | None]  # the one to explain
    cases: Mapped[int]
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
    results: Mapped[bytes | None] = mapped_column(
        deferred=True
    )  # a list of `fuzzer.search.checks.lines.CheckedLine`, compressed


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
