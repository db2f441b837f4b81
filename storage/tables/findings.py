"""What was found, and the history of each finding."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, ForeignKey, Index, Integer, false, true
from sqlalchemy.orm import Mapped, mapped_column, relationship

from storage.tables.base import Base, counter, now
from storage.tables.campaigns import BuildRow, CampaignRow

STATUSES = ("new", "confirmed", "reported", "intended", "duplicate", "fixed", "regressed", "withdrawn")
OPEN = ("new", "confirmed", "reported", "regressed")
DISPROVED = ("fixed", "withdrawn")  # a failure on a build that is fuzzed opens such a finding again


class FindingRow(Base):
    """The columns up to `words` repeat what queries need of the evidence."""

    __tablename__ = "findings"
    # Each holds all that one query of the web pages reads.
    __table_args__ = (
        Index("ix_findings_listing", "group_id", "status", "rank", "hits", "id"),
        Index("ix_findings_totals", "status", "kind", "first_seen"),
        Index("ix_findings_births", "id", "first_seen"),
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
    rank: Mapped[int]  # a `fuzzer.explanation.rank.Rank`
    cause: Mapped[str] = mapped_column(index=True)  # a `fuzzer.findings.cause.Cause`, in words
    family: Mapped[str] = mapped_column(server_default="")
    ops: Mapped[list[str]] = mapped_column(JSON, server_default="[]")  # those in its minimal case
    source: Mapped[list[dict[str, Any]]] = mapped_column(JSON, server_default="[]")  # each a `Location`
    basis: Mapped[str] = mapped_column(server_default="")
    at_fault: Mapped[str] = mapped_column(server_default="subject")
    explained: Mapped[bool] = mapped_column(default=True, server_default=true(), index=True)
    dtypes: Mapped[str]  # those of the trigger, each between spaces
    words: Mapped[str]  # all that a search reads, in lower case; folding it in each search takes five times as long

    status: Mapped[str] = mapped_column(index=True)
    url: Mapped[str | None]  # of its report
    duplicate_of: Mapped[int | None] = mapped_column(ForeignKey("findings.id"), index=True)
    assignee: Mapped[str | None] = mapped_column(index=True)
    assigned_by_hand: Mapped[bool] = mapped_column(
        default=False, server_default=false()
    )  # so no file of owners moves it
    group: Mapped[int] = mapped_column("group_id", default=0, index=True)
    apart: Mapped[bool] = mapped_column(default=False, server_default=false())  # by hand, from others of its cause
    joined_by: Mapped[int | None] = mapped_column(index=True)  # the decision that made one group of it and others
    hits: Mapped[int] = counter()
    first_campaign_id: Mapped[int] = mapped_column(ForeignKey(CampaignRow.id), index=True)
    first_seen: Mapped[datetime] = mapped_column(default=now, index=True)
    last_seen: Mapped[datetime] = mapped_column(default=now)

    evidence: Mapped["EvidenceRow"] = relationship(lazy="joined", innerjoin=True)


class EvidenceRow(Base):
    """A whole `Finding`. It is ten times the size of its row in `findings`, which queries scan."""

    __tablename__ = "evidence"

    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), primary_key=True)
    json: Mapped[str]


class RuleRow(Base):
    """A user's `fuzzer.findings.intended.Rule`."""

    __tablename__ = "rules"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    json: Mapped[str]


class OwnerRow(Base):
    """A line of the user's file of owners."""

    __tablename__ = "owners"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    pattern: Mapped[str]
    assignee: Mapped[str | None]


class DecisionRow(Base):
    """One triage of any number of findings, which can be undone as one."""

    __tablename__ = "decisions"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now)
    summary: Mapped[str]
    findings: Mapped[int]
    undone: Mapped[int | None]
    key: Mapped[str | None] = mapped_column(unique=True)  # of the form that made it
    who: Mapped[str] = mapped_column(default="", server_default="")
    spared: Mapped[list[int]] = mapped_column(JSON, default=list, server_default="[]")  # chosen, and left alone


class ChangeRow(Base):
    """A finding's new status, report or assignee, or a note on it."""

    __tablename__ = "changes"

    id: Mapped[int] = mapped_column(primary_key=True)
    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), index=True)
    old: Mapped[str]
    new: Mapped[str]
    note: Mapped[str]
    by_a_rule: Mapped[bool] = mapped_column(default=False, server_default=false())  # of intended differences
    build_id: Mapped[int | None] = mapped_column(ForeignKey(BuildRow.id))  # that proved it; none if set by `triage`
    campaign_id: Mapped[int | None] = mapped_column(ForeignKey(CampaignRow.id), index=True)
    at: Mapped[datetime] = mapped_column(default=now)
    decision_id: Mapped[int | None] = mapped_column(index=True)
    fields: Mapped[dict[str, list[Any]]] = mapped_column(JSON, server_default="{}")  # other columns, before and after
    who: Mapped[str] = mapped_column(default="", server_default="")
    action: Mapped[str] = mapped_column(default="", server_default="")  # "undo" or "redo" of its decision
    void: Mapped[bool] = mapped_column(default=False, server_default=false())  # it was undone, or undoes another


class ReplayRow(Base):
    """Whether a finding's minimal case fails on a build of the target at fault."""

    __tablename__ = "replays"

    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), primary_key=True)
    build_id: Mapped[int] = mapped_column(ForeignKey(BuildRow.id), primary_key=True)
    stands: Mapped[bool]
    at: Mapped[datetime] = mapped_column(default=now)


class SightingRow(Base):
    """A finding's hits in one campaign on one pair of builds. Together they are its history."""

    __tablename__ = "sightings"

    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), primary_key=True)
    campaign_id: Mapped[int] = mapped_column(ForeignKey(CampaignRow.id), primary_key=True, index=True)
    subject_build_id: Mapped[int] = mapped_column(ForeignKey(BuildRow.id), primary_key=True)
    reference_build_id: Mapped[int] = mapped_column(ForeignKey(BuildRow.id), primary_key=True)
    effect: Mapped[str] = mapped_column(server_default="")  # broke, fixed or changed; a witness shows only the first
    # Each side's Python and NumPy, at the last hit.
    subject_environment: Mapped[str] = mapped_column(server_default="")
    reference_environment: Mapped[str] = mapped_column(server_default="")
    hits: Mapped[int] = counter()
    last_seen: Mapped[datetime] = mapped_column(default=now)
    folded: Mapped[int] = mapped_column(default=0, server_default="0")  # earlier sightings whose hits it includes
