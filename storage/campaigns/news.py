"""What happened to findings, in one campaign or since some moment. Every page, digest and table counts by this.

A finding stands in one list at most, which is the gravest that applies.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, and_, func, or_, select
from sqlalchemy.orm import Session

from storage.findings.queries import with_ids
from storage.findings.ranking import UNJUDGED
from storage.tables.campaigns import CampaignRow
from storage.tables.findings import DISPROVED, OPEN, ChangeRow, FindingRow, SightingRow

LISTS = ("broke", "regressed", "reopened", "changed", "new", "fixed", "withdrawn")
# These are counted even where they are empty.
OF_A_DIFF, OF_A_NIGHT = ("broke", "changed", "fixed"), ("broke", "regressed", "new", "fixed")

Moves = dict[int, tuple[str, str]]  # by finding: its status before, and another one afterwards

_EFFECTS = select(SightingRow.campaign_id, SightingRow.finding_id, SightingRow.effect).where(SightingRow.effect != "")
_MOVES = (
    select(ChangeRow.campaign_id, ChangeRow.finding_id, ChangeRow.old, ChangeRow.new)
    .where(ChangeRow.old != ChangeRow.new)
    .order_by(ChangeRow.id)
)
_IS_UNJUDGED = FindingRow.status.in_(UNJUDGED)


class News(NamedTuple):
    listed: dict[int, str]  # by finding: its list. The new ones can be very many, so they stay in the database.
    first_found: ColumnElement[bool]

    def condition(self, name: str) -> ColumnElement[bool]:
        if name == "new":
            return and_(self.first_found, _IS_UNJUDGED, ~with_ids(self.listed))
        return with_ids(finding for finding, its_list in self.listed.items() if its_list == name)


def news_of(session: Session, campaign: int) -> News:
    return News(_listed_by_campaign(session, [campaign])[campaign], FindingRow.first_campaign_id == campaign)


def news_since(session: Session, since: datetime) -> News:
    """It includes what a person or a recheck has closed or opened."""
    in_campaigns = SightingRow.campaign_id.in_(select(CampaignRow.id).where(ran_since(since)))
    effects = session.execute(_EFFECTS.where(in_campaigns, SightingRow.last_seen >= since))
    moves = _net(session.execute(_MOVES.where(ChangeRow.at >= since)))
    return News(_listed(effects, moves), FindingRow.first_seen >= since)


def ran_since(since: datetime) -> ColumnElement[bool]:
    return or_(CampaignRow.ended.is_(None), CampaignRow.ended > since)


def news_counts(session: Session, campaigns: Sequence[int]) -> dict[int, dict[str, int]]:
    """By campaign and by list, in a few queries however many there are."""
    listed, first = _listed_by_campaign(session, campaigns), FindingRow.first_campaign_id
    counts = {campaign: Counter(listed[campaign].values()) for campaign in campaigns}
    own = first.in_(campaigns), _IS_UNJUDGED
    for campaign, found in session.execute(select(first, func.count()).where(*own).group_by(first)):
        counts[campaign]["new"] = found
    elsewhere = with_ids({finding for each in listed.values() for finding in each})
    for campaign, finding in session.execute(select(first, FindingRow.id).where(*own, elsewhere)):
        counts[campaign]["new"] -= finding in listed[campaign]
    return {campaign: {name: each[name] for name in LISTS} for campaign, each in counts.items()}


def worth_counting(counts: Mapping[str, int], kind: str = "") -> dict[str, int]:
    """`kind` is that of the campaign."""
    always = OF_A_DIFF if kind == "diff" else ("new",) if kind in ("check", "trace") else OF_A_NIGHT
    return {name: counts.get(name, 0) for name in LISTS if name in always or counts.get(name)}


def counts_in_words(counts: Mapping[str, int], kind: str) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in worth_counting(counts, kind).items())


def moves_in(session: Session, campaign: int) -> Moves:
    return _net(session.execute(_MOVES.where(ChangeRow.campaign_id == campaign)))


def _listed_by_campaign(session: Session, campaigns: Sequence[int]) -> dict[int, dict[int, str]]:
    effects, changes = defaultdict[int, list[Any]](list), defaultdict[int, list[Any]](list)
    for found, query, table in ((effects, _EFFECTS, SightingRow), (changes, _MOVES, ChangeRow)):
        for row in session.execute(query.where(table.campaign_id.in_(campaigns))):
            found[row.campaign_id].append(row)
    return {campaign: _listed(effects[campaign], _net(changes[campaign])) for campaign in campaigns}


def _net(changes: Iterable[Any]) -> Moves:
    moves: Moves = {}
    for _, finding, old, new in changes:
        moves[finding] = moves[finding][0] if finding in moves else old, new
    return {finding: (old, new) for finding, (old, new) in moves.items() if old != new}


def _listed(effects: Iterable[Any], moves: Moves) -> dict[int, str]:
    """What has been closed in the end is only that, whatever it was before."""
    lists = defaultdict(set)
    for _, finding, effect in effects:
        lists[finding].add(effect)
    for finding, (old, new) in moves.items():
        if new in DISPROVED:
            lists[finding] = {new}
        elif new == "regressed" or (old in DISPROVED and new in OPEN):
            lists[finding].add(new if new == "regressed" else "reopened")
    return {finding: min(names, key=LISTS.index) for finding, names in lists.items()}
