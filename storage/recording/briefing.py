"""What a shard reads of its campaign before it starts."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import and_, bindparam, select
from sqlalchemy.orm import Session

from fuzzer.findings.intended import Rule
from fuzzer.search.support import Support
from storage.campaigns.chunks import unpacked
from storage.campaigns.shards import Shard
from storage.findings.rules import users_rules
from storage.tables.campaigns import ChunkRow, PairRow, ShareRow
from storage.tables.spec import DrawingSmall

_SEEDS = select(ChunkRow.text).where(ChunkRow.campaign_id == ShareRow.campaign_id, ChunkRow.op == ShareRow.op)
_BRIEFING = (
    select(PairRow.subject_build_id, _SEEDS.scalar_subquery(), ShareRow.cases)
    .add_columns(*(getattr(ShareRow, name) for name in vars(Support())))
    .join_from(PairRow, ShareRow, and_(ShareRow.campaign_id == PairRow.campaign_id, ShareRow.pair == PairRow.number))
    .where(PairRow.campaign_id == bindparam("campaign"), PairRow.number == bindparam("pair"))
    .where(ShareRow.op == bindparam("op"))
)


class Briefing(NamedTuple):
    cases: int  # that the operator has had in it
    support: Support  # what this campaign has learned of the operator's dtypes
    rules: list[Rule]
    seeds: list[str]
    unsurveyed: Sequence[str]  # for a pair's first shard in a timed campaign: the operators whose code to look at


def load_briefing(session: Session, shard: Shard) -> Briefing:
    key = {"campaign": shard.campaign, "pair": shard.pair, "op": shard.op}
    build, seeds, cases, *counts = session.execute(_BRIEFING, key).one()
    unsurveyed: Sequence[str] = ()
    if build is None and isinstance(shard.spec, DrawingSmall) and not shard.is_repeatable:
        unsurveyed = session.scalars(select(ShareRow.op).filter_by(campaign_id=shard.campaign, pair=shard.pair)).all()
    support = Support(*map(Counter, counts))
    return Briefing(cases, support, users_rules(session), unpacked(seeds) if seeds else [], unsurveyed)
