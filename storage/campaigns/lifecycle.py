"""Starting, stopping and closing a campaign."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from fuzzer.search import schedule
from fuzzer.targets.target import Target
from storage.campaigns.chunks import Chunk, reopen_check, store_chunks
from storage.campaigns.digest import store_digest
from storage.campaigns.yields import gains
from storage.connections import guard_secrets
from storage.findings.life import RECHECKED
from storage.tables.base import clock
from storage.tables.campaigns import CampaignRow, PairRow, ShardRow, ShareRow
from storage.tables.findings import DISPROVED, FindingRow
from storage.tables.locks import lock, locked_row
from storage.tables.lookup import existing
from strategies.errors import InputError


@dataclass(frozen=True)
class Plan:
    operators: list[str]
    pairs: list[tuple[Target, Target]]  # each a subject and its reference
    seed: int
    seconds: float | None
    cases: int | None  # for each pair
    jobs: int | None = None
    name: str | None = None
    recheck: bool = False
    records: bool = True  # False where it only tries a build, and so moves no status
    webhook: str | None = None
    chunks: Iterable[Chunk] = ()  # traced calls: the operators' seeds, or with `max_elements` the lines to check
    max_elements: int | None = None
    big_bytes: int | None = None  # with a memory budget, it runs big tensors
    diff_reference: Target | None = None  # with one it is a diff, and its one pair is the head and the base
    focus: tuple[str, ...] = ()  # see `strategies.draw.focus`
    ulps: int | None = None  # with an allowed distance, it compares bit for bit
    resumes: int | None = None  # the check to go on with

    def targets_of(self, pair: int) -> tuple[Target, ...]:
        """All that a shard of the pair needs."""
        return *self.pairs[pair], *filter(None, [self.diff_reference])


def rechecked_statuses(recheck: bool) -> tuple[str, ...]:
    """Every campaign replays the fixed findings, so that one that is back is not taken for a new one."""
    return RECHECKED if recheck else DISPROVED


def start_campaign(session: Session, plan: Plan, queues: list[str], scheduled: datetime | None = None) -> int:
    """`queues` has one for each pair."""
    if plan.resumes is not None:
        reopen_check(session, plan.resumes, str(plan.pairs[0][0]), str(plan.pairs[0][1]), queues[0])
        return plan.resumes
    lock(session, "campaign", *filter(None, [plan.name]))
    if plan.name and (other := session.scalar(select(CampaignRow.id).filter_by(name=plan.name, ended=None))):
        raise InputError(f"campaign {other} is named {plan.name!r} too, and has not ended.")
    if plan.webhook:
        guard_secrets(session)
    now = clock(session)
    row = CampaignRow(
        name=plan.name,
        state="running",
        seed=plan.seed,
        seconds_budget=plan.seconds,
        cases_budget=plan.cases,
        max_elements=plan.max_elements,
        big_bytes=plan.big_bytes,
        diff_reference=str(plan.diff_reference) if plan.diff_reference else None,
        focus=list(plan.focus),
        ulps=plan.ulps,
        jobs=plan.jobs,
        recheck=plan.recheck,
        records=plan.records,
        scheduled=scheduled,
        started=now,
        deadline=None if plan.seconds is None else now + timedelta(seconds=plan.seconds),
        webhook=plan.webhook,
    )
    session.add(row)
    session.flush()
    store_chunks(session, row.id, plan.chunks)
    for number, ((subject, reference), queue) in enumerate(zip(plan.pairs, queues, strict=True)):
        targets = {"subject": str(subject), "reference": str(reference)}
        session.add(PairRow(campaign_id=row.id, number=number, queue=queue, last_planned=now, **targets))
        stored = select(FindingRow.op).filter_by(subject=subject.place, reference=reference.place).distinct()
        statuses = () if plan.diff_reference else rechecked_statuses(plan.recheck)
        due = set(session.scalars(stored.where(FindingRow.status.in_(statuses))))
        # With a number of cases, the seed alone fixes the campaign, whatever ran before.
        remembered = {} if plan.cases else gains(session, subject.place, reference.place)
        order = schedule.first_round(plan.operators, plan.seed, remembered)
        budgets = schedule.divided(plan.cases, len(order)) if plan.cases else [None] * len(order)
        shares = [
            {"op": op, "place": place, "recheck_due": op in due, "cases_left": cases}
            for place, (op, cases) in enumerate(zip(order, budgets, strict=True))
        ]
        if shares:
            session.execute(insert(ShareRow).values(campaign_id=row.id, pair=number), shares)
    return row.id


def has_had_turn(session: Session, name: str, turn: datetime) -> bool:
    return bool(
        session.scalar(select(CampaignRow.id).filter_by(name=name).where(CampaignRow.scheduled >= turn).limit(1))
    )


def stop_campaign(session: Session, campaign: int) -> None:
    """Its running shards learn of it with their next heartbeat. It is closed when they are in."""
    if row := locked_row(session, CampaignRow, id=existing(session, CampaignRow, campaign).id, state="running"):
        row.state, row.deadline = "stopped", clock(session)


def close_campaign(session: Session, campaign: int, state: str) -> None:
    """A campaign that was stopped stays so, whatever `state` says."""
    if row := locked_row(session, CampaignRow, id=campaign, ended=None):
        session.execute(delete(ShardRow).filter_by(campaign_id=campaign).where(ShardRow.state != "aside"))
        state = "incomplete" if state == "finished" and _has_lost_work(session, campaign) else state
        row.state, row.ended = state if row.state == "running" else row.state, clock(session)
        row.webhook_due = row.ended if row.webhook else None
        store_digest(session, row)


def _has_lost_work(session: Session, campaign: int) -> bool:
    set_aside = select(ShardRow.number).filter_by(campaign_id=campaign, state="aside")
    abandoned = select(PairRow.number).filter_by(campaign_id=campaign, abandoned=True)
    return bool(session.execute(set_aside.union(abandoned)).first())
