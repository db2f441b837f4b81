"""Cuts a campaign into shards, as `fuzzer.search.schedule` decides. A check has one for each chunk of its lines."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from fuzzer.search import schedule
from storage.campaigns.chunks import next_chunk
from storage.campaigns.heartbeats import Heartbeat
from storage.campaigns.shards import Shard, claim
from storage.tables.campaigns import CampaignRow, ShardKind, ShardRow, ShareRow

CHECK_LABEL = "(calls)"
HAS_WORK = or_(ShareRow.recheck_due, ShareRow.cases_left.is_(None), ShareRow.cases_left > 0)


def pending_shards(session: Session, campaign: int) -> list[ShardRow]:
    query = select(ShardRow).filter_by(campaign_id=campaign).where(ShardRow.state != "aside")
    return list(session.scalars(query.order_by(ShardRow.number)))


def plan_shard(session: Session, campaign: CampaignRow, pair: int, pending: Sequence[ShardRow]) -> ShardRow | None:
    """None if there is nothing to do until one of the pair's `pending` shards ends."""
    new_shard = partial(_new_shard, session, campaign, pair)
    if campaign.is_check:
        if (chunk := next_chunk(session, campaign.id)) is None:
            return None
        chunk.planned = True
        return new_shard(ShardKind.CHECK, CHECK_LABEL, chunk.number, chunk.calls)
    if (share := _next_share(session, campaign, pair, pending)) is None:
        return None
    seed = schedule.shard_seed(campaign.seed, share.rounds)
    if share.recheck_due:
        share.recheck_due = False
        return new_shard(ShardKind.RECHECK, share.op, seed, 0)
    cases = schedule.shard_cases(
        share.rounds, share.cases_left, big=bool(campaign.big_bytes), diff=bool(campaign.diff_reference)
    )
    share.rounds += 1
    if share.cases_left is not None:
        share.cases_left -= cases
    return new_shard(ShardKind.FUZZ, share.op, seed, cases)


def _next_share(session: Session, campaign: CampaignRow, pair: int, pending: Sequence[ShardRow]) -> ShareRow | None:
    running = Counter(shard.op for shard in pending)
    # An operator also waits for its recheck, and for the next try of a shard that may be deadly.
    blocked = {s.op for s in pending if campaign.cases_budget or s.kind == ShardKind.RECHECK or s.failures}
    free = select(ShareRow).filter_by(campaign_id=campaign.id, pair=pair).where(HAS_WORK, ShareRow.op.not_in(blocked))
    has_had = ShareRow.rounds if campaign.cases_budget else ShareRow.seconds
    # One more than are running is sure to hold the schedule's choice, and spares loading all the others.
    shortlist = free.add_columns(has_had).order_by(ShareRow.recheck_due.desc(), has_had, ShareRow.place)
    shares = {
        schedule.Standing(share.op, share.recheck_due, had, share.place): share
        for share, had in session.execute(shortlist.limit(len(running) + 1))
    }
    return shares[schedule.neediest(shares, running)] if shares else None


def _new_shard(
    session: Session, campaign: CampaignRow, pair: int, kind: ShardKind, op: str, seed: int, cases: int
) -> ShardRow:
    campaign.planned += 1
    row = ShardRow(campaign_id=campaign.id, number=campaign.planned, pair=pair, op=op, seed=seed, cases=cases)
    row.kind, row.state, row.failures = kind, "waiting", 0
    session.add(row)
    return row


def take_shard(session: Session, campaign: int, holder: Heartbeat, assigned: Collection[int] = ()) -> Shard | None:
    """For a local campaign, which is its own only worker. `assigned` has the numbers of those its jobs are running."""
    plan, pending = session.get_one(CampaignRow, campaign), pending_shards(session, campaign)
    if plan.ended:
        return None
    row = next((each for each in pending if each.number not in assigned), None) or plan_shard(session, plan, 0, pending)
    claimed = row and claim(session, campaign, row.number, holder)
    return claimed.shard if claimed else None
