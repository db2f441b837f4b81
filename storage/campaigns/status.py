"""How a campaign stands."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from storage.campaigns.heartbeats import LOCAL_QUEUE, alive
from storage.database import clock
from storage.findings.queries import existing
from storage.tables.findings import (
    BuildRow,
    CampaignRow,
    ChangeRow,
    FindingRow,
    PairRow,
    ShardRow,
    ShareRow,
    SightingRow,
)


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


class SetAside(Struct, frozen=True):
    shard: int
    op: str
    subject: str
    seed: int
    tries: int
    cause: str


class CampaignStatus(CampaignSummary, frozen=True):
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


def campaign_summary(session: Session, campaign: int) -> CampaignSummary:
    row = existing(session, CampaignRow, campaign)
    sums = (_total(column) for column in (ShareRow.cases, ShareRow.compared, ShareRow.unconfirmed))
    cases, compared, unconfirmed = map(
        int, session.execute(select(*sums).where(ShareRow.campaign_id == campaign)).one()
    )
    met = session.scalars(select(func.count(SightingRow.finding_id.distinct())).filter_by(campaign_id=campaign)).one()
    new = session.scalars(select(func.count(FindingRow.id)).filter_by(first_campaign_id=campaign)).one()
    seconds = round(((row.ended or clock(session)) - row.started).total_seconds(), 2)
    return CampaignSummary(campaign, row.state, row.seed, cases, compared, unconfirmed, seconds, met, new)


def campaign_status(session: Session, campaign: int) -> CampaignStatus:
    row = existing(session, CampaignRow, campaign)
    summary, moved = campaign_summary(session, campaign), list(net_changes(session, campaign).values())
    pairs = session.scalars(select(PairRow).filter_by(campaign_id=campaign).order_by(PairRow.number)).all()
    serving = [] if row.ended else [each for each in alive(session) if any(p.queue in each.queues for p in pairs)]
    workers = {pair.queue: len({each.name for each in serving if pair.queue in each.queues}) for pair in pairs}
    aside = select(ShardRow).filter_by(campaign_id=campaign, state="aside").order_by(ShardRow.number)
    set_aside = [
        SetAside(shard.number, shard.op, pairs[shard.pair].subject, shard.seed, shard.failures, shard.cause or "")
        for shard in session.scalars(aside)
    ]
    left = max((row.deadline - clock(session)).total_seconds(), 0.0) if row.deadline else None
    return CampaignStatus(
        **asdict(summary),
        name=row.name,
        started=row.started,
        ended=row.ended,
        seconds_left=0.0 if row.ended else left and round(left, 1),
        cases_planned=row.cases_budget and row.cases_budget * len(pairs),
        rate=round(summary.cases / max(summary.seconds, 1), 1),
        workers=len({each.name for each in serving}),
        slots=sum(each.slots for each in serving),
        fixed=moved.count("fixed"),
        regressed=moved.count("regressed"),
        pairs=[_pair_status(session, pair, workers[pair.queue]) for pair in pairs],
        set_aside=set_aside,
        warnings=_warnings(row, list(pairs), workers, set_aside),
    )


def latest_campaigns(session: Session, limit: int, name: str | None = None, *, running: bool = False) -> list[int]:
    """Newest first."""
    conditions = {"name": name} if name is not None else {"ended": None} if running else {}
    return list(
        session.scalars(select(CampaignRow.id).filter_by(**conditions).order_by(CampaignRow.id.desc()).limit(limit))
    )


def net_changes(session: Session, campaign: int) -> dict[int, str]:
    """The findings that the campaign has left with another status than it found, and that status."""
    before: dict[int, str] = {}
    after: dict[int, str] = {}
    for change in session.scalars(select(ChangeRow).filter_by(campaign_id=campaign).order_by(ChangeRow.id)):
        before.setdefault(change.finding_id, change.old)
        after[change.finding_id] = change.new
    return {finding: status for finding, status in after.items() if status != before[finding]}


def _total(column: InstrumentedAttribute[int]) -> ColumnElement[int]:
    """A check has no shares until its first lines are in."""
    return func.coalesce(func.sum(column), 0)


def _pair_status(session: Session, pair: PairRow, workers: int) -> PairStatus:
    figures = select(
        *map(_total, (ShareRow.cases, ShareRow.compared, ShareRow.rechecked)),
        func.count(),
        func.count().filter(ShareRow.compared > 0),
    ).where(ShareRow.campaign_id == pair.campaign_id, ShareRow.pair == pair.number)
    cases, compared, rechecked, operators, covered = map(int, session.execute(figures).one())
    subject, reference = (
        str(session.get_one(BuildRow, build)) if build else None
        for build in (pair.subject_build_id, pair.reference_build_id)
    )
    return PairStatus(
        pair.subject,
        pair.reference,
        pair.queue,
        subject,
        reference,
        cases,
        compared,
        rechecked,
        operators,
        covered,
        workers,
    )


def _warnings(row: CampaignRow, pairs: list[PairRow], workers: dict[str, int], aside: list[SetAside]) -> list[str]:
    unserved = {pair.queue for pair in pairs if row.state == "running" and not (pair.abandoned or workers[pair.queue])}
    found = [
        f"its process is gone. `opfuzz campaign stop {row.id}` closes it."
        if queue.startswith(LOCAL_QUEUE)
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
    return found + [f"the digest was not posted: {row.webhook_error}"] * bool(row.webhook_error)
