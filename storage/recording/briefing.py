"""What a shard reads of its campaign before it starts."""

from collections import Counter
from typing import NamedTuple

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from fuzzer.findings.intended import Rule
from fuzzer.search.support import Support
from storage.campaigns.chunks import unpacked
from storage.campaigns.shards import Shard
from storage.findings.rules import users_rules
from storage.tables.campaigns import ChunkRow, ShareRow

_SEEDS = select(ChunkRow.text).where(ChunkRow.campaign_id == ShareRow.campaign_id, ChunkRow.op == ShareRow.op)
_BRIEFING = (
    select(_SEEDS.scalar_subquery(), ShareRow.cases, *(getattr(ShareRow, name) for name in vars(Support())))
    .where(ShareRow.campaign_id == bindparam("campaign"), ShareRow.pair == bindparam("pair"))
    .where(ShareRow.op == bindparam("op"))
)


class Briefing(NamedTuple):
    cases: int  # that the operator has had in it
    support: Support  # what this campaign has learned of the operator's dtypes
    rules: list[Rule]
    seeds: list[str]


def load_briefing(session: Session, shard: Shard) -> Briefing:
    key = {"campaign": shard.campaign, "pair": shard.pair, "op": shard.op}
    seeds, cases, *counts = session.execute(_BRIEFING, key).one()
    support = Support(*map(Counter, counts))
    return Briefing(cases, support, users_rules(session), unpacked(seeds) if seeds else [])
