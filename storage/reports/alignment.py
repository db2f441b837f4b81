"""How near the subject's results are to the reference's, bit for bit, and how that has moved from night to night."""

from collections import defaultdict
from datetime import datetime
from itertools import starmap
from typing import Any

from msgspec import Struct
from sqlalchemy import and_, bindparam, func, or_, select, union_all
from sqlalchemy.orm import Session

from storage.campaigns.totals import Distances
from storage.tables.campaigns import BuildRow, CampaignRow, DistancesRow, PairRow
from storage.tables.lookup import existing
from storage.tables.spec import Diff
from storage.tables.totals import DistanceTotalsRow, between_folds, unpack

NIGHTS = 30
_IS_MEASURED = and_(
    CampaignRow.spec["ulps"].as_string().is_not(None),
    or_(
        *(
            select(table.pair).filter_by(campaign_id=PairRow.campaign_id, pair=PairRow.number).exists()
            for table in (DistanceTotalsRow, DistancesRow)
        )
    ),
)
_MEASURED_PAIRS = (
    select(PairRow.campaign_id, PairRow.number, PairRow.subject, PairRow.reference, CampaignRow.started)
    .add_columns(PairRow.subject_build_id, PairRow.reference_build_id)
    .join_from(PairRow, CampaignRow)
    .where(_IS_MEASURED)
    .order_by(PairRow.campaign_id.desc(), PairRow.number)
)
_OF_A_PAIR: dict[str, Any] = {"campaign_id": bindparam("campaign"), "pair": bindparam("pair")}
_LINES = select(*(getattr(DistancesRow, name) for name in Distances.__struct_fields__)).filter_by(**_OF_A_PAIR)
_PACKED = select(DistanceTotalsRow.lines).filter_by(**_OF_A_PAIR)
_COUNTS = ("results", "identical", "subject_nearer", "reference_nearer")


class Figures(Struct, frozen=True, kw_only=True):
    results: int  # outputs, or gradients
    identical: int
    identical_share: float
    worst: float  # in ulps, without results that are plainly wrong
    subject_nearer: int  # to the float64 result
    reference_nearer: int

    @property
    def nearer(self) -> str:
        if self.subject_nearer == self.reference_nearer:
            return "neither" if self.subject_nearer else ""
        return "subject" if self.subject_nearer > self.reference_nearer else "reference"


class Line(Figures, frozen=True, kw_only=True):
    op: str
    dtype: str
    backward: bool
    share_before: float | None  # in the campaign before, on the same targets


class Total(Figures, frozen=True, kw_only=True):
    dtype: str
    backward: bool
    operators: int
    aligned: int  # those of them whose every result is identical


class Night(Struct, frozen=True):
    campaign: int
    started: datetime
    subject: str  # a build
    results: int
    identical: int


class AlignmentTable(Struct, frozen=True):
    campaign: int
    subject: str  # each a build, such as "paddle 3.3.1 cpu"
    reference: str
    lines: list[Line]
    totals: list[Total]
    nights: list[Night]  # the campaigns on the same targets, up to this one


@between_folds
def load_alignment(session: Session, campaign: int | None = None, ops: list[str] | None = None) -> list[AlignmentTable]:
    """One for each pair of that campaign. By default, one for each pair of targets, from its latest campaign.

    `ops` chooses the lines and totals. The nights are of all operators.
    """
    if campaign is None:
        pairs = _MEASURED_PAIRS.where(~CampaignRow.is_a(Diff))
    else:
        pairs = _MEASURED_PAIRS.where(PairRow.campaign_id == existing(session, CampaignRow, campaign).id)
    latest: dict[tuple[str, str], Any] = {}
    for pair in session.execute(pairs):
        latest.setdefault((pair.subject, pair.reference), pair)
    return [_table(session, pair, ops) for pair in latest.values()]


def _table(session: Session, pair: Any, ops: list[str] | None) -> AlignmentTable:
    same = _MEASURED_PAIRS.where(PairRow.subject == pair.subject, PairRow.reference == pair.reference)
    earlier = same.where(PairRow.campaign_id < pair.campaign_id, ~CampaignRow.is_a(Diff))
    history = [pair, *session.execute(earlier.limit(NIGHTS - 1))]
    before = {_key(row): row.identical / row.results for each in history[1:2] for row in _rows(session, each)}
    chosen = None if ops is None else set(ops)
    rows = sorted((row for row in _rows(session, pair) if chosen is None or row.op in chosen), key=_key)
    lines = [
        Line(op=row.op, dtype=row.dtype, backward=row.backward, share_before=before.get(_key(row)), **_figures([row]))
        for row in rows
    ]
    used = {pair.reference_build_id, *(each.subject_build_id for each in history)}
    builds = {row.id: str(row) for row in session.scalars(select(BuildRow).where(BuildRow.id.in_(used)))}
    sums = _sums(session, [each.campaign_id for each in history])
    nights = [
        Night(each.campaign_id, each.started, builds[each.subject_build_id], *sums[each.campaign_id, each.number])
        for each in reversed(history)
    ]
    sides = builds[pair.subject_build_id], builds[pair.reference_build_id]
    return AlignmentTable(pair.campaign_id, *sides, lines, _totals(rows), nights)


def _rows(session: Session, pair: Any) -> list[Distances]:
    key = {"campaign": pair.campaign_id, "pair": pair.number}
    rows = list(starmap(Distances, session.connection().execute(_LINES, key)))
    return rows or unpack(session.scalars(_PACKED, key).one(), list[Distances])


def _sums(session: Session, campaigns: list[int]) -> dict[tuple[int, int], tuple[int, int]]:
    """By campaign and pair: the results, and the identical ones."""
    both = (
        select(table.campaign_id, table.pair, func.sum(table.results), func.sum(table.identical))
        .where(table.campaign_id.in_(campaigns))
        .group_by(table.campaign_id, table.pair)
        for table in (DistanceTotalsRow, DistancesRow)
    )
    rows = session.execute(union_all(*both))
    return {(campaign, pair): (int(results), int(identical)) for campaign, pair, results, identical in rows}


def _key(row: Distances) -> tuple[str, bool, str]:
    return row.op, row.backward, row.dtype


def _figures(rows: list[Distances]) -> dict[str, Any]:
    sums = {name: sum(getattr(row, name) for row in rows) for name in _COUNTS}
    return sums | {"identical_share": sums["identical"] / sums["results"], "worst": max(row.worst for row in rows)}


def _totals(rows: list[Distances]) -> list[Total]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.backward, row.dtype].append(row)
    return [
        Total(
            dtype=dtype,
            backward=backward,
            operators=len(members),
            aligned=sum(row.identical == row.results for row in members),
            **_figures(members),
        )
        for (backward, dtype), members in sorted(grouped.items())
    ]
