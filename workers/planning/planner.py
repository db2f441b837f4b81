"""Cuts a campaign into shards, as `fuzzer.search.schedule` decides. A check has one for each chunk of its lines.

Many slots plan at once. Each locks the share or the chunk that it takes, and passes over those that others have locked.
"""

from collections.abc import Collection, Sequence
from functools import partial

from sqlalchemy import ColumnElement, and_, bindparam, func, or_, select
from sqlalchemy.orm import Session

from fuzzer.search import schedule
from storage.campaigns.chunks import unplanned_chunks
from storage.campaigns.heartbeats import Heartbeat
from storage.campaigns.shards import IS_PENDING, Shard, claim, next_number
from storage.findings.unexplained import next_to_explain
from storage.tables.base import clock
from storage.tables.campaigns import CampaignRow, ChunkRow, PairRow, ShardKind, ShardRow, ShareRow
from storage.tables.locks import locking, try_lock
from storage.tables.spec import Big, Check, Diff, Fuzz

HAS_WORK = or_(ShareRow.recheck_due, ShareRow.cases_left.is_(None), ShareRow.cases_left > 0)

# No query joins shares and shards: PostgreSQL's statistics of a new campaign make it loop over both.
_PENDING = select(ShardRow.op).filter_by(campaign_id=bindparam("campaign"), pair=bindparam("pair")).where(IS_PENDING)
# An operator waits for its recheck, and for the next try of a shard that may be deadly.
_BLOCKING = func.count().filter(or_(ShardRow.kind == ShardKind.RECHECK, ShardRow.failures > 0))
_UNDER_WAY = _PENDING.add_columns(func.count().label("shards"), _BLOCKING.label("blocking")).group_by(ShardRow.op)
_OF_ONE_OPERATOR = _UNDER_WAY.where(ShardRow.op == bindparam("op"))

_WITH_WORK = (
    locking(select(ShareRow), ShareRow, skip_locked=True)
    .filter_by(campaign_id=bindparam("campaign"), pair=bindparam("pair"))
    .where(HAS_WORK)
    .limit(1)
)
_IS_IDLE = ShareRow.op.not_in(_PENDING)
_NEXT_IN_TURN = _WITH_WORK.where(_IS_IDLE).order_by(ShareRow.recheck_due.desc(), ShareRow.rounds, ShareRow.place)
_IS_NEW, _HAS_HEAD_START = ShareRow.rounds == 0, ShareRow.seconds < 0
_IS_OPENING = and_(ShareRow.compared == 0, ShareRow.rounds < schedule.ROUNDS_TO_COMPARE)
_NEEDIEST = _WITH_WORK.order_by(
    *(each.desc() for each in (_IS_NEW, _IS_OPENING, _HAS_HEAD_START, ShareRow.recheck_due)),
    ShareRow.seconds,
    ShareRow.place,
)
_NEEDIEST_IDLE = _NEEDIEST.where(_IS_IDLE)


def plan_shard(session: Session, campaign: CampaignRow, pairs: Sequence[int]) -> ShardRow | None:
    """For one of these pairs. None if there is nothing to do until one of their shards ends."""
    if isinstance(spec := campaign.spec, Check):
        if (chunk := session.scalar(locking(unplanned_chunks(campaign.id), ChunkRow, skip_locked=True))) is None:
            return None
        chunk.planned = True
        return _new_shard(session, campaign, pairs[0], ShardKind.CHECK, "(calls)", spec.seed, chunk.calls, chunk.number)
    if campaign.deadline and clock(session) >= campaign.deadline:
        return _explaining_shard(session, campaign, pairs, only_listed=True)
    new = _pairs_with(session, campaign, pairs, _IS_NEW)
    may_explain = not (new or spec.cases or _pairs_with(session, campaign, pairs, _IS_OPENING))
    if may_explain and (row := _explaining_shard(session, campaign, pairs, in_its_share=True)):
        return row
    in_turn = sorted(_neediest_first(session, campaign, pairs), key=lambda pair: pair not in new)
    if (share := next(filter(None, (_next_share(session, campaign, pair) for pair in in_turn)), None)) is None:
        return None if _is_searching(session, campaign) else _explaining_shard(session, campaign, pairs)
    new_shard = partial(_new_shard, session, campaign, share.pair)
    seed = schedule.shard_seed(spec.seed, share.rounds)
    if share.recheck_due:
        share.recheck_due = False
        return new_shard(ShardKind.RECHECK, share.op, seed, 0)
    cases = schedule.shard_cases(share.rounds, share.cases_left, share.head_start, diff=isinstance(spec, Diff))
    cases = min(cases, schedule.BIG_CASES) if isinstance(spec, Big) else cases
    share.rounds += 1
    if share.cases_left is not None:
        share.cases_left -= cases
    return new_shard(ShardKind.FUZZ, share.op, seed, cases)


def _pairs_with(
    session: Session, campaign: CampaignRow, pairs: Sequence[int], share: ColumnElement[bool]
) -> Sequence[int]:
    having = select(ShareRow.pair).filter_by(campaign_id=campaign.id).where(ShareRow.pair.in_(pairs), share, HAS_WORK)
    return session.scalars(having.distinct()).all()


def _is_searching(session: Session, campaign: CampaignRow) -> bool:
    """An explanation changes which cases are skipped, so a search beside it would depend on timing."""
    searching = select(ShardRow.number).filter_by(campaign_id=campaign.id, finding=None).where(IS_PENDING)
    return session.scalar(searching.limit(1)) is not None


def _explaining_shard(
    session: Session,
    campaign: CampaignRow,
    pairs: Sequence[int],
    *,
    only_listed: bool = False,
    in_its_share: bool = False,
) -> ShardRow | None:
    if not isinstance(campaign.spec, Fuzz) or campaign.state == "stopped":
        return None
    if in_its_share:
        spent, used = (
            select(func.sum(seconds)).filter_by(campaign_id=campaign.id).scalar_subquery()
            for seconds in (ShareRow.spent, PairRow.explaining)
        )
        if not session.scalar(select(used < schedule.EXPLAINING * spent)):
            return None
    if not try_lock(session, "explaining", campaign.id):  # or two slots would pick one finding
        return None
    if (due := next_to_explain(session, campaign.id, pairs, only_listed=only_listed)) is None:
        return None
    finding, op, pair = due
    row = _new_shard(session, campaign, pair, ShardKind.EXPLAIN, op, 0, 0)
    row.finding = finding
    return row


def _neediest_first(session: Session, campaign: CampaignRow, pairs: Sequence[int]) -> Sequence[int]:
    if len(pairs) == 1:
        return pairs
    under_way = select(ShardRow.pair, func.count()).filter_by(campaign_id=campaign.id).where(IS_PENDING)
    shards = dict(session.execute(under_way.group_by(ShardRow.pair)).all())
    summed = func.sum(ShareRow.spent), func.sum(ShareRow.last_spent), func.sum(ShareRow.last_groups)
    sums = select(ShareRow.pair, *summed).group_by(ShareRow.pair)
    has_had = {
        pair: schedule.pair_has_had(spent, last_spent, last_groups, shards=shards.get(pair, 0))
        for pair, spent, last_spent, last_groups in session.execute(sums.filter_by(campaign_id=campaign.id))
    }
    return sorted(pairs, key=has_had.__getitem__)


def _next_share(session: Session, campaign: CampaignRow, pair: int) -> ShareRow | None:
    """The time of a shard that is under way is not known yet, so the operators with the fewest of those go first."""
    key = {"campaign": campaign.id, "pair": pair}
    while share := session.scalar(_NEXT_IN_TURN if campaign.spec.cases else _NEEDIEST_IDLE, key):
        # Another slot may have planned a shard of it between the start of that query and its lock.
        if not session.execute(_OF_ONE_OPERATOR, key | {"op": share.op}).first():
            return share
    busy = [] if campaign.spec.cases else [each for each in session.execute(_UNDER_WAY, key) if not each.blocking]
    for shards in sorted({each.shards for each in busy}):
        among = ShareRow.op.in_([each.op for each in busy if each.shards == shards])
        if share := session.scalar(_NEEDIEST.where(among), key):
            return share
    return None


def _new_shard(
    session: Session,
    campaign: CampaignRow,
    pair: int,
    kind: ShardKind,
    op: str,
    seed: int,
    cases: int,
    chunk: int | None = None,
) -> ShardRow:
    number = next_number(session, campaign)
    row = ShardRow(campaign_id=campaign.id, number=number, pair=pair, op=op, seed=seed, cases=cases, chunk=chunk)
    row.kind, row.state, row.failures = kind, "waiting", 0
    session.add(row)
    return row


def take_shard(session: Session, campaign: int, holder: Heartbeat, assigned: Collection[int] = ()) -> Shard | None:
    """For a local campaign, which is its own only worker. `assigned` has the numbers of those its jobs are running."""
    if (plan := session.get_one(CampaignRow, campaign)).ended:
        return None
    left = select(ShardRow).filter_by(campaign_id=campaign).where(IS_PENDING, ShardRow.number.not_in(assigned))
    if plan.deadline and clock(session) >= plan.deadline:
        left = left.filter_by(kind=ShardKind.EXPLAIN)
    pairs = select(PairRow.number).filter_by(campaign_id=campaign).order_by(PairRow.number)
    row = session.scalar(left.order_by(ShardRow.number)) or plan_shard(session, plan, session.scalars(pairs).all())
    claimed = row and claim(session, campaign, row.number, holder)
    return claimed.shard if claimed else None
