"""Moves all campaigns on: takes back lost shards, ends what is over, and plans a shard for each free slot.

No process is in charge. Any worker or beat does this, from what the database holds. So a campaign needs nothing from
the broker's memory, and goes on as long as any of them lives. None of this waits for a row that another one has locked.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session

from storage.campaigns.chunks import unplanned_chunks
from storage.campaigns.heartbeats import count_slots, forget_the_silent, has_an_idle_slot, last_heard
from storage.campaigns.lifecycle import close_campaign
from storage.campaigns.shards import IS_PENDING, count_failure, end_of_overtime
from storage.findings.unexplained import next_to_explain
from storage.tables.base import clock
from storage.tables.campaigns import CampaignRow, PairRow, ShardKind, ShardRow, ShareRow
from storage.tables.locks import locked_row, locking, try_lock, update_unless_locked
from storage.tables.spec import Fuzz
from workers.planning.planner import HAS_WORK, plan_shard

RESEND_AFTER = timedelta(seconds=3)
OVERTIME = timedelta(seconds=60)  # for which a campaign that is over waits for its running shards

_OPEN_PAIRS = (
    select(CampaignRow, PairRow)
    .join(PairRow)
    .where(CampaignRow.ended.is_(None))
    .order_by(CampaignRow.id, PairRow.number)
)
_OPEN_PAIRS_OF_WORKERS = _OPEN_PAIRS.where(~CampaignRow.is_local)
_PENDING_BY_PAIR = (
    select(ShardRow.campaign_id, ShardRow.pair, func.count())
    .where(IS_PENDING)
    .group_by(ShardRow.campaign_id, ShardRow.pair)
)
_WAITING_OR_FAILED = (
    select(ShardRow)
    .where(IS_PENDING, or_(ShardRow.state == "waiting", ShardRow.failures > 0))
    .order_by(ShardRow.campaign_id, ShardRow.number)
)


class Message(NamedTuple):
    queue: str
    campaign: int
    shard: int


@dataclass
class Lane:
    """The pairs of one campaign on one queue, which are to get more shards."""

    campaign: CampaignRow
    queue: str
    pairs: list[int]
    pending: int  # shards
    last_planned: datetime

    def has(self, shard: ShardRow) -> bool:
        return shard.campaign_id == self.campaign.id and shard.pair in self.pairs


def dispatch(session: Session, most: int | None = None) -> list[Message]:
    """Gives the messages to send once the transaction is through.

    A slot that has ended a shard plans at `most` one. Filling all free slots, and sending again what may be lost,
    is left to one process at a time.
    """
    if most is None and not try_lock(session, "dispatch"):
        return []
    lanes, messages = settle(session), []
    unsettled = session.scalars(_WAITING_OR_FAILED).all() if lanes else []
    for queue in sorted({lane.queue for lane in lanes}):
        if slots := count_slots(session, queue):
            sharing = [lane for lane in lanes if lane.queue == queue]
            own = [shard for shard in unsettled if any(lane.has(shard) for lane in sharing)]
            admitted = _admitted(own)
            free = slots - sum(lane.pending for lane in sharing) + len(own) - len(admitted)
            due = admitted if most is None else [shard for shard in admitted if not shard.sent]
            sent = [*_take_due(session, queue, due), *_fill(session, sharing, min(free, most or free))]
            messages += [Message(queue, shard.campaign_id, shard.number) for shard in sent]
    return messages


def reclaim(session: Session) -> None:
    """Takes silence for death. Shards whose lease has run out wait again, and a local run that was killed is closed."""
    lost = select(ShardRow).filter_by(state="running").where(ShardRow.lease_until <= clock(session))
    for shard in session.scalars(locking(lost, ShardRow, skip_locked=True)).all():
        count_failure(session, shard, "the worker that took it died or fell silent")
    for campaign, pair in session.execute(_OPEN_PAIRS.where(CampaignRow.is_local)).all():
        if not count_slots(session, pair.queue):
            _close(session, campaign, "stopped", last_heard(session, pair.queue, campaign.started))
    forget_the_silent(session)


def settle(session: Session) -> list[Lane]:
    """Closes the workers' campaigns that are over, and gives the lanes of the others. A local run closes itself."""
    pairs: dict[CampaignRow, dict[str, list[PairRow]]] = {}
    for campaign, pair in session.execute(_OPEN_PAIRS_OF_WORKERS):
        by_queue = pairs.setdefault(campaign, defaultdict(list))
        if not pair.abandoned:
            by_queue[pair.queue].append(pair)
    pending = {(campaign, pair): count for campaign, pair, count in session.execute(_PENDING_BY_PAIR)} if pairs else {}

    def lane(campaign: CampaignRow, queue: str, own: Sequence[PairRow]) -> Lane:
        shards = sum(pending.get((campaign.id, pair.number), 0) for pair in own)
        return Lane(campaign, queue, [pair.number for pair in own], shards, max(pair.last_planned for pair in own))

    lanes = {campaign: [lane(campaign, *each) for each in pairs[campaign].items()] for campaign in pairs}
    return [each for campaign, own in lanes.items() if _goes_on(session, campaign, own) for each in own]


def _goes_on(session: Session, campaign: CampaignRow, lanes: Sequence[Lane]) -> bool:
    """If not, it is closed once its running shards are in."""
    now = clock(session)
    is_due = campaign.deadline is not None and now >= campaign.deadline
    if not is_due and any(lane.pending or _has_work(session, lane) for lane in lanes):
        return True
    if _is_explaining(session, campaign, lanes, only_listed=is_due):
        return True
    running = select(ShardRow.number).filter_by(campaign_id=campaign.id, state="running").limit(1)
    if (campaign.deadline and now >= campaign.deadline + OVERTIME) or session.scalar(running) is None:
        _close(session, campaign, "finished" if lanes else "stopped")
    return False


def _is_explaining(session: Session, campaign: CampaignRow, lanes: Sequence[Lane], *, only_listed: bool) -> bool:
    until = end_of_overtime(campaign)
    if not isinstance(campaign.spec, Fuzz) or (until and clock(session) >= until):
        return False
    pairs = [pair for lane in lanes for pair in lane.pairs]
    shards = select(ShardRow.number).filter_by(campaign_id=campaign.id, kind=ShardKind.EXPLAIN)
    if next_to_explain(session, campaign.id, pairs, only_listed=only_listed):
        return True
    return session.scalar(shards.where(IS_PENDING, ShardRow.pair.in_(pairs)).limit(1)) is not None


def _has_work(session: Session, lane: Lane) -> bool:
    """In one query, since another slot may be turning the last of it into a shard."""
    shares, shards = (
        select(table.op).filter_by(campaign_id=lane.campaign.id).where(table.pair.in_(lane.pairs), is_left).exists()
        for table, is_left in ((ShareRow, HAS_WORK), (ShardRow, IS_PENDING))
    )
    return bool(session.scalar(select(or_(shares, shards, unplanned_chunks(lane.campaign.id).exists()))))


def _close(session: Session, campaign: CampaignRow, state: str, ended: datetime | None = None) -> None:
    if locked_row(session, CampaignRow, skip_locked=True, id=campaign.id):
        close_campaign(session, campaign.id, state, ended)


def _admitted(shards: Sequence[ShardRow]) -> list[ShardRow]:
    """Shards that have failed try again one at a time, so that a deadly one cannot take another to its last try."""
    failed = [shard for shard in shards if shard.failures]
    retried = [shard for shard in failed if shard.sent] or sorted(failed, key=lambda shard: shard.failures)[:1]
    return [shard for shard in shards if not shard.failures] + retried


def _take_due(session: Session, queue: str, shards: Sequence[ShardRow]) -> list[ShardRow]:
    """Those that need a message. A slot that stays idle while a shard waits shows that its first one was lost."""
    now, taken = clock(session), []
    overdue = [each for each in shards if each.state == "waiting" and (not each.sent or each.sent < now - RESEND_AFTER)]
    if any(each.sent for each in overdue) and not has_an_idle_slot(session, queue):
        overdue = [each for each in overdue if not each.sent]
    for each in overdue:
        as_it_was = {"campaign_id": each.campaign_id, "number": each.number, "state": "waiting", "sent": each.sent}
        if locked_row(session, ShardRow, skip_locked=True, **as_it_was):
            each.sent = now
            taken.append(each)
    return taken


def _fill(session: Session, sharing: Sequence[Lane], slots: int) -> list[ShardRow]:
    """Plans a shard for each of so many slots. The campaigns that share the queue take turns."""
    hungry, now, planned = list(sharing), clock(session), list[ShardRow]()
    while hungry and len(planned) < slots:
        lane = min(hungry, key=lambda lane: (lane.pending, lane.last_planned))
        if _is_at_its_limit(session, lane.campaign) or not (shard := plan_shard(session, lane.campaign, lane.pairs)):
            hungry.remove(lane)
            continue
        lane.pending += 1
        lane.last_planned = shard.sent = now
        planned.append(shard)
        if len(sharing) > 1:
            update_unless_locked(
                session, PairRow, {"last_planned": now}, campaign_id=shard.campaign_id, number=shard.pair
            )
    return planned


def _is_at_its_limit(session: Session, campaign: CampaignRow) -> bool:
    if campaign.spec.jobs is None:
        return False
    pending = select(func.count()).where(ShardRow.campaign_id == campaign.id, IS_PENDING)
    return not try_lock(session, "jobs", campaign.id) or session.scalars(pending).one() >= campaign.spec.jobs
