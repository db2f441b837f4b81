"""The findings of a campaign that wait for their explanation, in the order in which they get it."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, and_, func, select
from sqlalchemy.orm import Session

from storage.findings.queries import Filters, find
from storage.findings.ranking import LISTED_GROUPS, SETTLED, campaign_groups
from storage.tables.campaigns import PairRow, ShardRow
from storage.tables.findings import FindingRow, SightingRow


def next_to_explain(
    session: Session, campaign: int, pairs: Sequence[int], *, only_listed: bool = False
) -> tuple[int, str, int] | None:
    """A finding that has no shard yet, its operator, and the pair that has met it.

    The first member of each group goes before the others, and then the rank decides. With `only_listed`, it is the
    first member of one of the groups that the campaign lists first.
    """
    builds = (
        getattr(PairRow, name) == getattr(SightingRow, name) for name in ("subject_build_id", "reference_build_id")
    )
    met = (
        select(FindingRow.id, FindingRow.op, PairRow.number)
        .join(SightingRow)
        .join(PairRow, and_(PairRow.campaign_id == SightingRow.campaign_id, *builds))
        .where(SightingRow.campaign_id == campaign)
    )
    taken = select(ShardRow.finding).filter_by(campaign_id=campaign).where(ShardRow.finding.is_not(None))
    is_due = and_(~FindingRow.explained, PairRow.number.in_(pairs), FindingRow.id.not_in(taken))
    if not session.execute(met.where(is_due).limit(1)).first():  # as for most of a night
        return None
    if only_listed:
        groups = campaign_groups(
            find(session, Filters(campaign=campaign)), find(session, Filters(first_campaign=campaign))
        )
        is_due &= FindingRow.id.in_([group.head.id for group in groups[:LISTED_GROUPS]])
    is_settled = FindingRow.status.in_(SETTLED)
    gravest_first: list[ColumnElement[int]] = [FindingRow.rank.asc(), FindingRow.hits.desc(), FindingRow.id.asc()]
    follows = func.row_number().over(partition_by=[FindingRow.group, is_settled], order_by=gravest_first) > 1
    turn = func.row_number().over(order_by=gravest_first)
    ranked = met.add_columns(
        is_due.label("due"), is_settled.label("settled"), follows.label("follows"), turn.label("turn")
    ).subquery()
    first = select(ranked.c.id, ranked.c.op, ranked.c.number).where(ranked.c.due)
    found = session.execute(first.order_by(ranked.c.settled, ranked.c.follows, ranked.c.turn).limit(1)).first()
    return (found.id, found.op, found.number) if found else None
