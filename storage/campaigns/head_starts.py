"""A timed campaign first tries the operators whose code has changed since it last met them."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from fuzzer.execution.changes import Code, changed_depths
from fuzzer.search.schedule import head_starts
from storage.campaigns.shards import Shard
from storage.tables.campaigns import BuildRow, ShareRow
from storage.tables.locks import locking

REMEMBERED_BUILDS = 10  # a campaign on a few operators leaves the others as an earlier build had them


def last_code(session: Session, build: BuildRow) -> Code:
    """Of each operator: on this build, or else on the latest other one that ran it."""
    place = {name: getattr(build, name) for name in ("framework", "device", "settings")}
    latest = select(BuildRow.code).filter_by(**place).order_by(BuildRow.id.desc()).limit(REMEMBERED_BUILDS)
    return {op: digests for code in (*session.scalars(latest).all()[::-1], build.code) for op, digests in code.items()}


def give_head_starts(session: Session, shard: Shard, before: Code, after: Code) -> None:
    seconds = head_starts(changed_depths(before, after), shard.spec.time or 0)
    changed = select(ShareRow).filter_by(campaign_id=shard.campaign, pair=shard.pair).where(ShareRow.op.in_(seconds))
    for share in session.scalars(locking(changed, ShareRow)):
        share.head_start, share.seconds = seconds[share.op], -seconds[share.op]
