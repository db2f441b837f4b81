"""A shard's way from waiting to running, and back if it fails. `storage.recording` ends it.

A message only names a shard. Whoever claims it here runs it, so a message that comes twice, or late, does nothing.
"""

from datetime import datetime, timedelta

from msgspec import Struct
from sqlalchemy import and_, bindparam, delete, select, update
from sqlalchemy.orm import Session

from fuzzer.search.schedule import OVERTIME
from storage.campaigns.heartbeats import Heartbeat, alive
from storage.tables.base import clock, is_sqlite
from storage.tables.campaigns import SHARD_NUMBERS, CampaignRow, PairRow, ShardKind, ShardRow, ShareRow
from storage.tables.locks import locked_row, locking
from storage.tables.spec import Check, Diff, Spec
from strategies.text import printable

TRIES = 3
MAX_CAUSE = 500

IS_PENDING = ShardRow.state != "aside"
_IS_THE_ONE = and_(ShardRow.campaign_id == bindparam("campaign"), ShardRow.number == bindparam("shard"))
_WITH_ITS_PLAN = (
    locking(select(ShardRow, PairRow, CampaignRow), ShardRow, skip_locked=True)
    .join(CampaignRow, CampaignRow.id == ShardRow.campaign_id)
    .join(PairRow, and_(PairRow.campaign_id == ShardRow.campaign_id, PairRow.number == ShardRow.pair))
    .where(_IS_THE_ONE, CampaignRow.ended.is_(None))
)
_STATE = select(CampaignRow.state).where(CampaignRow.id == bindparam("campaign")).scalar_subquery()
_RENEW = update(ShardRow).where(_IS_THE_ONE, ShardRow.holder == bindparam("own")).returning(_STATE)
_STATE_IF_UNFINISHED = select(_STATE).where(_IS_THE_ONE)


class Shard(Struct, frozen=True, tag=True):
    campaign: int
    number: int
    pair: int
    kind: ShardKind
    op: str
    seed: int
    cases: int
    chunk: int | None
    spec: Spec  # its campaign's
    finding: int | None = None

    @property
    def is_repeatable(self) -> bool:
        """Whether it must run all its cases, however long they take."""
        return isinstance(self.spec, Check) or self.spec.cases is not None

    @classmethod
    def of(cls, row: ShardRow, spec: Spec) -> "Shard":
        kind = ShardKind(row.kind)
        return cls(
            row.campaign_id, row.number, row.pair, kind, row.op, row.seed, row.cases, row.chunk, spec, row.finding
        )


class Claim(Struct, frozen=True):
    shard: Shard
    targets: tuple[str, ...]  # the subject and the reference; of a diff, the head, the base and the reference
    campaign_age: float  # in seconds
    seconds_left: float | None
    declined_by: list[str]


def end_of_overtime(campaign: CampaignRow) -> datetime | None:
    if campaign.deadline is None or campaign.state == "stopped":
        return campaign.deadline
    return campaign.deadline + timedelta(seconds=OVERTIME)


def next_number(session: Session, campaign: CampaignRow) -> int:
    if not is_sqlite(session):
        return session.scalars(select(SHARD_NUMBERS.next_value())).one()
    campaign.planned += 1
    return campaign.planned


def claim(session: Session, campaign: int, number: int, holder: Heartbeat) -> Claim | None:
    found = session.execute(_WITH_ITS_PLAN, {"campaign": campaign, "shard": number}).first()
    if found is None:
        return None
    (row, pair, plan), now = found, clock(session)
    if pair.queue not in holder.queues or not (row.state == "waiting" or row.holder == holder.id):
        return None
    row.state, row.holder, row.lease_until = "running", holder.id, now + holder.lease
    until = end_of_overtime(plan) if row.kind == ShardKind.EXPLAIN else plan.deadline
    left = (until - now).total_seconds() if until else None
    age = (now - plan.started).total_seconds()
    targets = pair.subject, pair.reference, *([plan.spec.reference] if isinstance(plan.spec, Diff) else [])
    return Claim(Shard.of(row, plan.spec), targets, age, left, list(pair.declined))


def renew(session: Session, shard: Shard, holder: Heartbeat) -> bool:
    """Whether the shard is still wanted. One that was given up for lost may still be the first to finish."""
    key, connection = {"campaign": shard.campaign, "shard": shard.number}, session.connection()
    state = connection.scalar(_RENEW, key | {"own": holder.id, "lease_until": clock(session) + holder.lease})
    return bool((state or connection.scalar(_STATE_IF_UNFINISHED, key)) == "running")


def hand_back(session: Session, shard: Shard, holder: Heartbeat) -> None:
    """Through no fault of the shard's."""
    if row := _held(session, shard, holder):
        _release(row)


def fail(session: Session, shard: Shard, holder: Heartbeat, cause: str) -> bool:
    """Whether that was its last try."""
    if row := _held(session, shard, holder):
        count_failure(session, row, cause)
    return row is not None and row.state == "aside"


def count_failure(session: Session, row: ShardRow, cause: str) -> None:
    """After the last try the shard is set aside, and its operator with it, whose other shards would do the same."""
    _release(row)
    row.failures, row.cause = row.failures + 1, printable(cause)[:MAX_CAUSE]
    if row.failures >= TRIES:
        row.state = "aside"
    if row.state == "aside" and row.kind in (ShardKind.FUZZ, ShardKind.RECHECK):
        share = {"campaign_id": row.campaign_id, "pair": row.pair, "op": row.op}
        session.get_one(ShareRow, share).cases_left = 0
        session.execute(delete(ShardRow).filter_by(**share, state="waiting"))


def decline(session: Session, shard: Shard, holder: Heartbeat, cause: str) -> None:
    """This worker cannot start the targets. Once no worker on the queue can, the pair is abandoned."""
    if row := _held(session, shard, holder):
        _release(row)
        pair = _locked_pair(session, shard)
        pair.declined = pair.declined | {holder.name: pair.declined.get(holder.name, 0) + 1}
        pair.problem = printable(f"{holder.name}: {cause}")[:MAX_CAUSE]
        workers = {holder.name} | {each.name for each in alive(session) if pair.queue in each.queues}
        pair.abandoned = all(pair.declined.get(name, 0) >= TRIES for name in workers)


def accept(session: Session, shard: Shard, holder: Heartbeat) -> None:
    """This worker has started the targets, so what it declined before no longer counts."""
    pair = _locked_pair(session, shard)
    pair.declined = {name: count for name, count in pair.declined.items() if name != holder.name}
    if not pair.declined:
        pair.problem = None


def _held(session: Session, shard: Shard, holder: Heartbeat) -> ShardRow | None:
    return locked_row(session, ShardRow, campaign_id=shard.campaign, number=shard.number, holder=holder.id)


def _locked_pair(session: Session, shard: Shard) -> PairRow:
    return session.scalars(
        locking(select(PairRow).filter_by(campaign_id=shard.campaign, number=shard.pair), PairRow)
    ).one()


def _release(row: ShardRow) -> None:
    row.state, row.holder, row.lease_until, row.sent = "waiting", None, None, None
