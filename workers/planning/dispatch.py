"""Moves all campaigns on: takes back lost shards, ends what is over, and plans a shard for each free slot.

No process is in charge. Any worker or beat does this, in one transaction, from what the database holds. So a campaign
needs nothing from the broker's memory, and goes on as long as any of them lives.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from storage.campaigns.chunks import next_chunk
from storage.campaigns.heartbeats import LOCAL_QUEUE, alive
from storage.campaigns.lifecycle import close_campaign
from storage.campaigns.shards import count_failure
from storage.tables.base import clock
from storage.tables.campaigns import CampaignRow, HeartbeatRow, PairRow, ShardRow, ShareRow
from workers.planning.planner import HAS_WORK, pending_shards, plan_shard

RESEND_AFTER = timedelta(seconds=3)
OVERTIME = timedelta(seconds=60)  # for which a campaign that is over waits for its running shards

_OPEN_PAIRS = (
    select(CampaignRow, PairRow)
    .join(PairRow)
    .where(CampaignRow.ended.is_(None))
    .order_by(CampaignRow.id, PairRow.number)
)
_IS_LOCAL = PairRow.queue.startswith(LOCAL_QUEUE)


class Message(NamedTuple):
    queue: str
    campaign: int
    shard: int


@dataclass
class Lane:
    """A pair that is to get more shards."""

    campaign: CampaignRow
    pair: PairRow
    pending: list[ShardRow]


def dispatch(session: Session) -> list[Message]:
    """Gives the messages to send once the transaction is through."""
    lanes, now = settle(session), clock(session)
    slots = [each for each in alive(session) if each.role == "worker"] if lanes else []
    holders = {shard.holder for lane in lanes for shard in lane.pending}
    messages = []
    for queue in sorted({lane.pair.queue for lane in lanes}):
        if not (serving := [slot for slot in slots if queue in slot.queues]):
            continue
        sharing = [lane for lane in lanes if lane.pair.queue == queue]
        _fill(session, now, sharing, lanes, len(serving))
        # A slot that stays idle while a shard waits shows that the message was lost.
        lost_before = now - RESEND_AFTER if any(slot.id not in holders for slot in serving) else None
        for shard in _admitted(sharing):
            if shard.state == "waiting" and (shard.sent is None or (lost_before and shard.sent < lost_before)):
                shard.sent = now
                messages.append(Message(queue, shard.campaign_id, shard.number))
    return messages


def reclaim(session: Session) -> None:
    """Takes silence for death. Shards whose lease has run out wait again, and a local run that was killed is closed."""
    now = clock(session)
    session.execute(delete(HeartbeatRow).where(HeartbeatRow.alive_until <= now))
    for shard in session.scalars(select(ShardRow).filter_by(state="running").where(ShardRow.lease_until <= now)).all():
        count_failure(session, shard, "the worker that took it died or fell silent")
    served = {queue for each in alive(session) for queue in each.queues}
    for campaign, pair in session.execute(_OPEN_PAIRS.where(_IS_LOCAL)).all():
        if pair.queue not in served:
            close_campaign(session, campaign.id, "stopped")


def settle(session: Session) -> list[Lane]:
    """Closes the workers' campaigns that are over, and gives the lanes of the others. A local run closes itself."""
    pairs: dict[CampaignRow, list[PairRow]] = {}
    for campaign, pair in session.execute(_OPEN_PAIRS.where(~_IS_LOCAL)):
        pairs.setdefault(campaign, []).append(pair)
    now = clock(session)
    return [lane for campaign in pairs for lane in _settle_campaign(session, now, campaign, pairs[campaign])]


def _settle_campaign(session: Session, now: datetime, campaign: CampaignRow, pairs: Sequence[PairRow]) -> list[Lane]:
    pending = pending_shards(session, campaign.id)
    running = any(shard.state == "running" for shard in pending)
    lanes = [
        Lane(campaign, pair, [shard for shard in pending if shard.pair == pair.number])
        for pair in pairs
        if not pair.abandoned
    ]
    if campaign.deadline and now >= campaign.deadline:
        lanes, running = [], running and now < campaign.deadline + OVERTIME
    if running or any(lane.pending or _has_work(session, lane.pair) for lane in lanes):
        return lanes
    close_campaign(session, campaign.id, "stopped" if all(pair.abandoned for pair in pairs) else "finished")
    return []


def _has_work(session: Session, pair: PairRow) -> bool:
    shares = select(ShareRow.op).filter_by(campaign_id=pair.campaign_id, pair=pair.number)
    return session.scalar(shares.where(HAS_WORK).limit(1)) is not None or bool(next_chunk(session, pair.campaign_id))


def _fill(session: Session, now: datetime, sharing: Sequence[Lane], everyone: Sequence[Lane], slots: int) -> None:
    """Plans until each of a queue's slots has a shard. The lanes that share the queue take turns."""
    hungry = list(sharing)
    while hungry and len(_admitted(sharing)) < slots:
        lane = min(hungry, key=lambda lane: (len(lane.pending), lane.pair.last_planned))
        at_once = sum(len(other.pending) for other in everyone if other.campaign is lane.campaign)
        capped = lane.campaign.jobs is not None and at_once >= lane.campaign.jobs
        if not capped and (shard := plan_shard(session, lane.campaign, lane.pair.number, lane.pending)):
            lane.pending.append(shard)
            lane.pair.last_planned = now
        else:
            hungry.remove(lane)


def _admitted(lanes: Sequence[Lane]) -> list[ShardRow]:
    """Shards that have failed try again one at a time, so that a deadly one cannot take another to its last try."""
    pending = [shard for lane in lanes for shard in lane.pending]
    failed = [shard for shard in pending if shard.failures]
    retried = [shard for shard in failed if shard.sent] or sorted(failed, key=lambda shard: shard.failures)[:1]
    return [shard for shard in pending if not shard.failures] + retried
