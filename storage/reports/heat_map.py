"""Operators by dtypes, for one pair of targets: where they agree, where they do not, and what is left to try."""

from collections import Counter
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import and_, func, or_, select
from sqlalchemy.orm import Session

from storage.campaigns.totals import folded_runs
from storage.reports.coverage import Kernels
from storage.tables.campaigns import BuildRow, PairRow, ShareRow
from storage.tables.dialects import prepare_for_all_rows
from storage.tables.findings import FindingRow, SightingRow
from storage.tables.totals import Among, BuildTotalsRow, between_folds
from strategies.errors import NotFoundError
from strategies.model.dtypes import DTYPES

State = Literal["agrees", "finding", "intended", "unsupported", "untried"]
RECENT_CAMPAIGNS = 30
COLUMNS = ("op", "cases", "compared", "returned", "refused", "reference_returned", "reference_refused")


class TargetPair(Struct, frozen=True):
    subject: str  # each a target, such as "paddle:cpu@nightly"
    reference: str


class Heat(Struct, frozen=True):
    cases: int
    compared: int
    dtypes: dict[str, State]


class HeatMap(Struct, frozen=True):
    pairs: list[TargetPair]  # all that have run, the latest first
    pair: TargetPair | None
    subject_build: str | None
    reference_build: str | None
    operators: dict[str, Heat]


@between_folds
def load_heat_map(session: Session, subject: str | None, reference: str | None) -> HeatMap:
    """On the pair's latest builds. Each operator shows its longest run on them, where all folded ones count as one."""
    prepare_for_all_rows(session)
    ran = PairRow.subject_build_id.is_not(None)
    targets = select(PairRow.subject, PairRow.reference).where(ran).group_by(PairRow.subject, PairRow.reference)
    pairs = [TargetPair(*row) for row in session.execute(targets.order_by(func.max(PairRow.campaign_id).desc()))]
    pair = next((p for p in pairs if subject in (None, p.subject) and reference in (None, p.reference)), None)
    if pair is None:
        if subject or reference:
            raise NotFoundError("no campaign has run on those targets.")
        return HeatMap([], None, None, None, {})
    newest_first = select(PairRow).where(ran).order_by(PairRow.campaign_id.desc()).limit(1)
    latest = session.scalars(newest_first.filter_by(subject=pair.subject, reference=pair.reference)).one()
    builds = [session.get_one(BuildRow, each) for each in (latest.subject_build_id, latest.reference_build_id)]
    failing = _failing(session, *builds)
    operators = {op: _heat(share, failing.get(op, {})) for op, share in _longest_runs(session, latest).items()}
    operators |= {op: _heat(None, dtypes) for op, dtypes in failing.items() if op not in operators}
    return HeatMap(pairs, pair, str(builds[0]), str(builds[1]), dict(sorted(operators.items())))


def _failing(session: Session, subject: BuildRow, reference: BuildRow) -> dict[str, dict[str, State]]:
    """By operator and dtype, from the findings that were met on these very builds. A later fix changes nothing here."""
    row, places = FindingRow, {"subject": subject.place, "reference": reference.place}
    sorts = select(row.op, row.dtypes, row.status).distinct().filter_by(**places).subquery()
    met = select(row.id).filter_by(**places).where(*(getattr(row, each.name) == each for each in sorts.c))
    builds = {"subject_build_id": subject.id, "reference_build_id": reference.id}
    sighted = select(SightingRow.finding_id).filter_by(**builds).where(SightingRow.finding_id == row.id)
    folded = select(BuildTotalsRow.findings).filter_by(**builds).scalar_subquery()
    met = met.where(or_(Among(row.id, folded), sighted.exists()))
    is_met = met.limit(1).scalar_subquery().is_not(None)  # EXISTS would become a join of all rows
    failing: dict[str, dict[str, State]] = {}
    for op, dtypes, status in sorted(session.execute(select(sorts).where(is_met)), key=lambda x: x[2] != "intended"):
        failing.setdefault(op, {}).update(
            dict.fromkeys(dtypes.split(), "intended" if status == "intended" else "finding")
        )
    return failing


def _longest_runs(session: Session, latest: PairRow) -> dict[str, Any]:
    same = {"subject_build_id": latest.subject_build_id, "reference_build_id": latest.reference_build_id}
    pairs = select(PairRow.campaign_id, PairRow.number).filter_by(**same).order_by(PairRow.campaign_id.desc())
    recent = pairs.limit(RECENT_CAMPAIGNS).subquery()
    place = func.row_number().over(partition_by=ShareRow.op, order_by=ShareRow.cases.desc()).label("place")
    runs = select(ShareRow.campaign_id, ShareRow.pair, ShareRow.op, place)
    best = runs.join(recent, and_(recent.c.campaign_id == ShareRow.campaign_id, recent.c.number == ShareRow.pair))
    keys = best.subquery()
    same_share = and_(*(keys.c[name] == getattr(ShareRow, name) for name in ("campaign_id", "pair", "op")))
    shares = select(*(getattr(ShareRow, name) for name in COLUMNS)).join(keys, same_share).where(keys.c.place == 1)
    longest: dict[str, Any] = folded_runs(session, *same.values())
    return longest | {
        share.op: share
        for share in session.execute(shares)
        if share.op not in longest or share.cases > longest[share.op].cases
    }


def _heat(share: Any, failing: dict[str, State]) -> Heat:
    tables = [(share.returned, share.refused), (share.reference_returned, share.reference_refused)] if share else []
    sides = [Kernels(Counter(returned), Counter(refused)) for returned, refused in tables or [({}, {})] * 2]
    subject, reference = (side.by_dtype() for side in sides)

    def state(dtype: str) -> State:
        if dtype in failing:
            return failing[dtype]
        if subject[dtype] == reference[dtype] == "supported":
            return "agrees"
        return "unsupported" if "unsupported" in (subject[dtype], reference[dtype]) or sides[0].absent else "untried"

    return Heat(share.cases if share else 0, share.compared if share else 0, {d: state(d) for d in DTYPES})
