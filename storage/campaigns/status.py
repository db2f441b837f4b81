"""How a campaign stands."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from storage.campaigns.heartbeats import alive, last_heard
from storage.campaigns.news import counts_in_words, news_counts
from storage.campaigns.totals import PairCounts, Totals, load_totals
from storage.tables.base import clock
from storage.tables.campaigns import BuildRow, CampaignRow, PairRow, ShardRow
from storage.tables.findings import FindingRow
from storage.tables.lookup import existing


class CampaignSummary(Struct, frozen=True):
    campaign: int
    state: str
    seed: int
    cases: int
    compared: int  # both sides returned
    unconfirmed: int  # failures that a new process did not show again
    seconds: float
    findings: int  # met in this campaign
    new_findings: int  # and in none before
    not_run: list[str] = []  # the selected operators that had no case
    not_compared: list[str] = []  # those that had cases, and none that both sides returned


class PairStatus(Struct, frozen=True):
    subject: str
    reference: str
    queue: str
    subject_build: str | None  # None until a shard is in
    reference_build: str | None
    cases: int
    compared: int
    rechecked: int  # findings
    operators: int
    operators_compared: int  # those with a case that both sides returned
    workers: int

    def in_words(self, kind: str, quote: Callable[[str], str] = str) -> str:
        subject, reference = quote(self.subject_build or self.subject), quote(self.reference_build or self.reference)
        return f"base {reference}, head {subject}" if kind == "diff" else f"{subject} against {reference}"


class SetAside(Struct, frozen=True):
    shard: int
    op: str
    subject: str
    seed: int
    tries: int
    cause: str


class CampaignStatus(CampaignSummary, frozen=True, kw_only=True):
    name: str | None
    started: datetime
    ended: datetime | None
    seconds_left: float | None
    cases_planned: int | None
    rate: float  # cases a second, since the start
    workers: int
    slots: int
    fixed: int
    regressed: int
    pairs: list[PairStatus]
    set_aside: list[SetAside]
    warnings: list[str]
    only: list[str] = []
    ulps: int | None = None
    folded: bool = False  # its detail has been folded into totals
    kind: str = "fuzz"  # or big, diff, check or trace. A diff's subject is its head, and its reference is its base.
    broke: int = 0
    news: dict[str, int] = {}  # the length of each of its lists

    @property
    def sort(self) -> str:
        """What people call it."""
        return "campaign" if self.kind in ("fuzz", "big") else self.kind

    @property
    def news_in_words(self) -> str:
        return counts_in_words(self.news, self.kind)

    @property
    def options(self) -> str:
        """Those that narrow it or sharpen it, as they would be typed."""
        only = f" --only {','.join(self.only)}" if self.only else ""
        return (only + ("" if self.ulps is None else f" --ulps {self.ulps}")).strip()


def campaign_summary(session: Session, campaign: int) -> CampaignSummary:
    row = existing(session, CampaignRow, campaign)
    return _summary(row, load_totals(session, [campaign])[campaign], _new_findings(session, [campaign]), clock(session))


def campaign_status(session: Session, campaign: int) -> CampaignStatus:
    [status] = campaign_statuses(session, [existing(session, CampaignRow, campaign).id])
    return status


def campaign_statuses(session: Session, campaigns: Sequence[int]) -> list[CampaignStatus]:
    """In the order given. It takes the same few queries however many there are."""
    rows = {row.id: row for row in session.scalars(select(CampaignRow).where(CampaignRow.id.in_(campaigns)))}
    pairs = _by_campaign(session, select(PairRow).order_by(PairRow.number), PairRow, campaigns)
    aside = _by_campaign(
        session, select(ShardRow).filter_by(state="aside").order_by(ShardRow.number), ShardRow, campaigns
    )
    used = {build for each in pairs.values() for p in each for build in (p.subject_build_id, p.reference_build_id)}
    builds = {row.id: str(row) for row in session.scalars(select(BuildRow).where(BuildRow.id.in_(used - {None})))}
    totals = load_totals(session, campaigns, [row.id for row in rows.values() if row.ended])
    new, news, now = _new_findings(session, campaigns), news_counts(session, campaigns), clock(session)
    living = alive(session) if any(row.ended is None for row in rows.values()) else []

    def status(row: CampaignRow) -> CampaignStatus:
        own, counts = pairs[row.id], totals[row.id]
        serving = [] if row.ended else [each for each in living if any(p.queue in each.queues for p in own)]
        died = last_heard(session, own[0].queue, row.started) if row.is_local and not (row.ended or serving) else None
        summary = _summary(row, counts, new, died or now)
        summary = replace(summary, state="stopped") if died else summary
        workers = {pair.queue: len({each.name for each in serving if pair.queue in each.queues}) for pair in own}
        set_aside = [
            SetAside(shard.number, shard.op, own[shard.pair].subject, shard.seed, shard.failures, shard.cause or "")
            for shard in aside[row.id]
        ]
        left = max((row.deadline - now).total_seconds(), 0.0) if row.deadline else None
        return CampaignStatus(
            **asdict(summary),
            name=row.name,
            only=list(row.spec.only),
            ulps=row.spec.ulps,
            folded=counts.folded,
            started=row.started,
            ended=row.ended,
            seconds_left=0.0 if row.ended or died else left and round(left, 1),
            cases_planned=row.spec.cases and row.spec.cases * len(own),
            rate=round(summary.cases / max(summary.seconds, 1), 1),
            workers=len({each.name for each in serving}),
            slots=sum(each.slots for each in serving),
            kind=row.spec.kind,
            news=news[row.id],
            broke=news[row.id]["broke"],
            fixed=news[row.id]["fixed"],
            regressed=news[row.id]["regressed"],
            pairs=[_pair_status(pair, counts, builds, workers[pair.queue]) for pair in own],
            set_aside=set_aside,
            warnings=_warnings(row, own, workers, set_aside) + counts.warnings,
        )

    return [status(rows[campaign]) for campaign in campaigns]


def latest_campaigns(session: Session, limit: int, name: str | None = None, *, running: bool = False) -> list[int]:
    """Newest first."""
    conditions = {"name": name} if name is not None else {"ended": None} if running else {}
    return list(
        session.scalars(select(CampaignRow.id).filter_by(**conditions).order_by(CampaignRow.id.desc()).limit(limit))
    )


def _by_campaign(session: Session, query: Select[Any], table: Any, campaigns: Sequence[int]) -> dict[int, list[Any]]:
    found = defaultdict(list)
    for row in session.scalars(query.where(table.campaign_id.in_(campaigns))):
        found[row.campaign_id].append(row)
    return found


def _new_findings(session: Session, campaigns: Sequence[int]) -> dict[int, int]:
    first = FindingRow.first_campaign_id
    return dict(session.execute(select(first, func.count()).where(first.in_(campaigns)).group_by(first)).all())


def _summary(row: CampaignRow, counts: Totals, new: dict[int, int], now: datetime) -> CampaignSummary:
    total = PairCounts(*map(sum, zip(*counts.pairs.values(), strict=True)))
    seconds = round(((row.ended or now) - row.started).total_seconds(), 2)
    return CampaignSummary(
        row.id,
        row.state,
        row.spec.seed,
        total.cases,
        total.compared,
        total.unconfirmed,
        seconds,
        counts.findings,
        new.get(row.id, 0),
        counts.not_run,
        counts.not_compared,
    )


def _pair_status(pair: PairRow, counts: Totals, builds: dict[int, str], workers: int) -> PairStatus:
    own = counts.pairs.get(pair.number, PairCounts())
    return PairStatus(
        subject=pair.subject,
        reference=pair.reference,
        queue=pair.queue,
        subject_build=builds.get(pair.subject_build_id or 0),
        reference_build=builds.get(pair.reference_build_id or 0),
        cases=own.cases,
        compared=own.compared,
        rechecked=own.rechecked,
        operators=own.operators,
        operators_compared=own.operators_compared,
        workers=workers,
    )


def _warnings(row: CampaignRow, pairs: list[PairRow], workers: dict[str, int], aside: list[SetAside]) -> list[str]:
    unserved = {pair.queue for pair in pairs if row.state == "running" and not (pair.abandoned or workers[pair.queue])}
    found = [
        f"its process is gone. `opfuzz campaign stop {row.id}` writes its digest."
        if row.is_local
        else f"no worker is on the queue {queue!r}, so its shards wait."
        for queue in sorted(unserved)
    ]
    for pair in pairs:
        if pair.problem:
            what = "was abandoned, because no worker can start it" if pair.abandoned else "did not start on a worker"
            found.append(f"{pair.subject} against {pair.reference} {what}. {pair.problem}")
        elif row.ended and pair.subject_build_id is None:
            found.append(f"no worker ran {pair.subject} against {pair.reference}.")
    found += [f"{each.op} on {each.subject} was set aside after {each.tries} tries: {each.cause}" for each in aside]
    if row.webhook_error:
        found.append(f"the digest was not posted: {row.webhook_error}")
    return found
