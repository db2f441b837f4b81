"""Cuts a campaign into shards, one operator each.

The next shard goes to the operator that has had the least time for each share of it that it has earned, by what it
still yields. One that hangs cannot eat the night. Before that, each operator with stored findings gets a shard that
rechecks them.

With a number of cases, the operators take turns, and the shards of each run one after another. Each then starts from
what the one before it learned, so the findings depend neither on timing nor on who runs them.

A check of traced calls has a shard for each chunk of its lines instead.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from random import Random

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from storage.campaigns.chunks import CALLS, next_chunk
from storage.campaigns.heartbeats import Heartbeat
from storage.campaigns.shards import Shard, claim
from storage.tables.findings import CampaignRow, ShardRow, ShareRow

# The first round is short, so that every operator is tried early. Later ones grow, to spread the cost of a shard.
FIRST_CASES, MOST_CASES = 400, 12_800
BIG_CASES = 3

HAS_WORK = or_(ShareRow.recheck_due, ShareRow.cases_left.is_(None), ShareRow.cases_left > 0)


def pending_shards(session: Session, campaign: int) -> list[ShardRow]:
    query = select(ShardRow).filter_by(campaign_id=campaign).where(ShardRow.state != "aside")
    return list(session.scalars(query.order_by(ShardRow.number)))


def plan_shard(session: Session, campaign: CampaignRow, pair: int, pending: Sequence[ShardRow]) -> ShardRow | None:
    """None if there is nothing to do until one of the pair's `pending` shards ends."""
    if campaign.max_elements is not None:
        if (chunk := next_chunk(session, campaign.id)) is None:
            return None
        chunk.planned = True
        return _new_shard(session, campaign, pair, CALLS, chunk.number, chunk.calls)
    busy = Counter(shard.op for shard in pending)
    # An operator also waits for its recheck, and for the next try of a shard that may be deadly.
    blocked = {shard.op for shard in pending if campaign.cases_budget or not shard.cases or shard.failures}
    free = select(ShareRow).filter_by(campaign_id=campaign.id, pair=pair).where(HAS_WORK, ShareRow.op.not_in(blocked))
    has_had = ShareRow.rounds if campaign.cases_budget else ShareRow.seconds
    neediest = free.order_by(ShareRow.recheck_due.desc(), has_had, ShareRow.place).limit(len(busy) + 1)
    share = min(session.scalars(neediest), key=lambda share: busy[share.op], default=None)
    if share is None:
        return None
    seed, cases = Random(f"{campaign.seed} {share.rounds}").getrandbits(63), 0
    if share.recheck_due:
        share.recheck_due = False
    else:
        wanted = BIG_CASES if campaign.big_bytes else FIRST_CASES << min(share.rounds, 16)
        cases = min(wanted, MOST_CASES, share.cases_left or MOST_CASES)
        share.rounds += 1
        if share.cases_left is not None:
            share.cases_left -= cases
    return _new_shard(session, campaign, pair, share.op, seed, cases)


def _new_shard(session: Session, campaign: CampaignRow, pair: int, op: str, seed: int, cases: int) -> ShardRow:
    campaign.planned += 1
    row = ShardRow(campaign_id=campaign.id, number=campaign.planned, pair=pair, op=op, seed=seed, cases=cases)
    row.state, row.failures = "waiting", 0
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
