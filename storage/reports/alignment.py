"""How near the subject's results are to the reference's, bit for bit, and how that has moved from night to night."""

from collections import defaultdict
from datetime import datetime
from typing import Any

from msgspec import Struct
from sqlalchemy import Select, and_, func, select
from sqlalchemy.orm import Session

from storage.tables.campaigns import BuildRow, CampaignRow, DistancesRow, PairRow
from storage.tables.lookup import existing
from storage.tables.spec import Diff

NIGHTS = 30
_OF_THE_PAIR = and_(DistancesRow.campaign_id == PairRow.campaign_id, DistancesRow.pair == PairRow.number)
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


def load_alignment(session: Session, campaign: int | None = None, ops: list[str] | None = None) -> list[AlignmentTable]:
    """One for each pair of that campaign. By default, one for each pair of targets, from its latest campaign."""
    pairs = _measured_pairs().order_by(PairRow.campaign_id.desc(), PairRow.number)
    if campaign is None:
        pairs = pairs.where(~CampaignRow.is_a(Diff))
    else:
        pairs = pairs.where(PairRow.campaign_id == existing(session, CampaignRow, campaign).id)
    latest: dict[tuple[str, str], PairRow] = {}
    for pair in session.scalars(pairs):
        latest.setdefault((pair.subject, pair.reference), pair)
    return [_table(session, pair, ops) for pair in latest.values()]


def _measured_pairs() -> Select[PairRow]:
    has_distances = select(DistancesRow.op).where(_OF_THE_PAIR).exists()
    return select(PairRow).join(CampaignRow).where(CampaignRow.spec["ulps"].as_string().is_not(None), has_distances)


def _table(session: Session, pair: PairRow, ops: list[str] | None) -> AlignmentTable:
    same = _measured_pairs().where(PairRow.subject == pair.subject, PairRow.reference == pair.reference)
    earlier = same.where(PairRow.campaign_id < pair.campaign_id, ~CampaignRow.is_a(Diff))
    history = [pair, *session.scalars(earlier.order_by(PairRow.campaign_id.desc()).limit(NIGHTS - 1))]
    before = {_key(row): row.identical / row.results for each in history[1:2] for row in _rows(session, each, ops)}
    rows = _rows(session, pair, ops)
    lines = [
        Line(op=row.op, dtype=row.dtype, backward=row.backward, share_before=before.get(_key(row)), **_figures([row]))
        for row in rows
    ]
    builds = (str(session.get_one(BuildRow, each)) for each in (pair.subject_build_id, pair.reference_build_id))
    nights = [night for each in reversed(history) if (night := _night(session, each, ops)).results]
    return AlignmentTable(pair.campaign_id, next(builds), next(builds), lines, _totals(rows), nights)


def _chosen(pair: PairRow, ops: list[str] | None) -> list[Any]:
    own = [DistancesRow.campaign_id == pair.campaign_id, DistancesRow.pair == pair.number]
    return own if ops is None else [*own, DistancesRow.op.in_(ops)]


def _rows(session: Session, pair: PairRow, ops: list[str] | None) -> list[DistancesRow]:
    return sorted(session.scalars(select(DistancesRow).where(*_chosen(pair, ops))), key=_key)


def _key(row: DistancesRow) -> tuple[str, bool, str]:
    return row.op, row.backward, row.dtype


def _figures(rows: list[DistancesRow]) -> dict[str, Any]:
    sums = {name: sum(getattr(row, name) for row in rows) for name in _COUNTS}
    return sums | {"identical_share": sums["identical"] / sums["results"], "worst": max(row.worst for row in rows)}


def _totals(rows: list[DistancesRow]) -> list[Total]:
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


def _night(session: Session, pair: PairRow, ops: list[str] | None) -> Night:
    sums = select(func.sum(DistancesRow.results), func.sum(DistancesRow.identical)).where(*_chosen(pair, ops))
    results, identical = (int(each or 0) for each in session.execute(sums).one())
    started, build = (
        session.get_one(CampaignRow, pair.campaign_id).started,
        session.get_one(BuildRow, pair.subject_build_id),
    )
    return Night(pair.campaign_id, started, str(build), results, identical)
