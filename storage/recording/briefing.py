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
from storage.tables.campaigns import CampaignRow, ChunkRow, PairRow, ShareRow

_SEEDS = select(ChunkRow.text).where(ChunkRow.campaign_id == CampaignRow.id, ChunkRow.op == ShareRow.op)
_BRIEFING = (
    select(CampaignRow, PairRow.subject_build_id, _SEEDS.scalar_subquery(), ShareRow.cases)
    .add_columns(*(getattr(ShareRow, name) for name in vars(Support())))
    .join_from(CampaignRow, PairRow)
    .join(ShareRow, and_(ShareRow.campaign_id == CampaignRow.id, ShareRow.pair == PairRow.number))
    .where(CampaignRow.id == bindparam("campaign"), PairRow.number == bindparam("pair"), ShareRow.op == bindparam("op"))
)


class Briefing(NamedTuple):
    campaign: CampaignRow
    cases: int  # that the operator has had in it
    support: Support  # what this campaign has learned of the operator's dtypes
    rules: list[Rule]
    seeds: list[str]
    unsurveyed: Sequence[str]  # for a pair's first shard in a timed campaign: the operators whose code to look at


def load_briefing(session: Session, shard: Shard) -> Briefing:
    key = {"campaign": shard.campaign, "pair": shard.pair, "op": shard.op}
    campaign, build, seeds, cases, *counts = session.execute(_BRIEFING, key).one()
    unsurveyed: Sequence[str] = ()
    if build is None and not (campaign.cases_budget or campaign.big_bytes):
        unsurveyed = session.scalars(select(ShareRow.op).filter_by(campaign_id=campaign.id, pair=shard.pair)).all()
    support = Support(*map(Counter, counts))
    return Briefing(campaign, cases, support, users_rules(session), unpacked(seeds) if seeds else [], unsurveyed)
