"""Starting, stopping and closing a campaign."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec.structs import replace
from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from fuzzer.search import schedule
from fuzzer.targets.target import Target, parse_place
from storage.campaigns.chunks import Chunk, reopen_check, store_chunks
from storage.campaigns.digest import store_digest
from storage.campaigns.folding import fold_old_campaigns
from storage.campaigns.yields import gains
from storage.connections import guard_secrets
from storage.findings.life import RECHECKED
from storage.tables.base import clock
from storage.tables.campaigns import CampaignRow, PairRow, ShardRow, ShareRow
from storage.tables.findings import DISPROVED, FindingRow
from storage.tables.locks import lock, locked_row
from storage.tables.lookup import existing
from storage.tables.spec import Big, Diff, Fuzz, Spec
from strategies.errors import InputError


@dataclass(frozen=True)
class Plan:
    """A campaign that has yet to start: its spec, and what becomes its rows."""

    spec: Spec
    operators: list[str]
    pairs: list[tuple[Target, Target]]  # each a subject and its reference; of a diff, the head and the base
    chunks: Iterable[Chunk] = ()  # traced calls: the operators' seeds, or the lines of a check
    name: str | None = None
    webhook: str | None = None  # a secret, so no part of the spec, which is kept for good
    resumes: int | None = None  # the check to go on with

    def targets_of(self, pair: int) -> tuple[Target, ...]:
        """All that a shard of the pair needs."""
        if not isinstance(self.spec, Diff):
            return self.pairs[pair]
        place, _, python = self.spec.reference.partition("@")
        return *self.pairs[pair], replace(parse_place(place), python=python or None)


def rechecked_statuses(spec: Spec) -> tuple[str, ...]:
    """The fixed findings are always among them, so that one that is back is not taken for a new one."""
    if not isinstance(spec, Fuzz | Big):
        return ()
    return RECHECKED if spec.recheck else DISPROVED


def start_campaign(
    session: Session, plan: Plan, queues: list[str], scheduled: datetime | None = None, *, is_local: bool = False
) -> int:
    """`queues` has one for each pair."""
    if plan.resumes is not None:
        reopen_check(session, plan.resumes, str(plan.pairs[0][0]), str(plan.pairs[0][1]), queues[0], is_local)
        return plan.resumes
    lock(session, "campaign", *filter(None, [plan.name]))
    if plan.name and (other := session.scalar(select(CampaignRow.id).filter_by(name=plan.name, ended=None))):
        raise InputError(f"campaign {other} is named {plan.name!r} too, and has not ended.")
    if plan.webhook:
        guard_secrets(session)
    now, spec = clock(session), plan.spec
    row = CampaignRow(
        name=plan.name,
        state="running",
        spec=spec,
        is_local=is_local,
        scheduled=scheduled,
        started=now,
        deadline=None if spec.time is None else now + timedelta(seconds=spec.time),
        webhook=plan.webhook,
    )
    session.add(row)
    session.flush()
    store_chunks(session, row.id, plan.chunks)
    for number, ((subject, reference), queue) in enumerate(zip(plan.pairs, queues, strict=True)):
        targets = {"subject": str(subject), "reference": str(reference)}
        session.add(PairRow(campaign_id=row.id, number=number, queue=queue, last_planned=now, **targets))
        stored = select(FindingRow.op).filter_by(subject=subject.place, reference=reference.place).distinct()
        due = set(session.scalars(stored.where(FindingRow.status.in_(rechecked_statuses(spec)))))
        # With a number of cases, the seed alone fixes the campaign, whatever ran before.
        remembered = {} if spec.cases else gains(session, subject.place, reference.place)
        order = schedule.first_round(plan.operators, spec.seed, remembered)
        budgets = schedule.divided(spec.cases, len(order)) if spec.cases else [None] * len(order)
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


def close_campaign(session: Session, campaign: int, state: str, ended: datetime | None = None) -> None:
    """A campaign that was stopped stays so, whatever `state` says."""
    if row := locked_row(session, CampaignRow, id=campaign, ended=None):
        session.execute(delete(ShardRow).filter_by(campaign_id=campaign).where(ShardRow.state != "aside"))
        state = "incomplete" if state == "finished" and _has_lost_work(session, campaign) else state
        row.state, row.ended = state if row.state == "running" else row.state, ended or clock(session)
        row.webhook_due = row.ended if row.webhook else None
        store_digest(session, row)
        fold_old_campaigns(session)


def _has_lost_work(session: Session, campaign: int) -> bool:
    set_aside = select(ShardRow.number).filter_by(campaign_id=campaign, state="aside")
    abandoned = select(PairRow.number).filter_by(campaign_id=campaign, abandoned=True)
    return bool(session.execute(set_aside.union(abandoned)).first())
