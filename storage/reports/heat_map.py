"""Operators by dtypes, for one pair of targets: where they agree, where they do not, and what is left to try."""

from collections import Counter
from typing import Literal

from msgspec import Struct
from sqlalchemy import ColumnElement, Select, and_, func, or_, select
from sqlalchemy.orm import Session

from storage.campaigns.totals import Runs, folded_runs
from storage.reports.coverage import Kernels
from storage.tables.campaigns import BuildRow, CampaignRow, PairRow, ShareRow
from storage.tables.dialects import prepare_for_all_rows
from storage.tables.findings import FindingRow, SightingRow
from storage.tables.spec import Diff
from storage.tables.totals import Among, BuildTotalsRow, between_folds
from strategies.errors import NotFoundError
from strategies.model.dtypes import ALL_DTYPES, DTYPES

State = Literal["agrees", "finding", "intended", "fixed", "unsupported", "untried"]  # only a diff has "fixed"
GRAVEST_LAST: tuple[State, ...] = ("intended", "fixed", "finding")
TABLES = ("returned", "refused", "reference_returned", "reference_refused")


class TargetPair(Struct, frozen=True):
    subject: str  # each a target, such as "paddle:cpu@nightly"
    reference: str


class Heat(Struct, frozen=True):
    cases: int
    compared: int
    dtypes: dict[str, State]  # an 8-bit float is there only if it was tried

    @property
    def has_findings(self) -> bool:
        return any(state in GRAVEST_LAST for state in self.dtypes.values())


class HeatMap(Struct, frozen=True):
    pairs: list[TargetPair]  # all that have run, the latest first
    pair: TargetPair | None
    subject_build: str | None
    reference_build: str | None
    operators: dict[str, Heat]  # those that had a case, or have a finding
    builds: str = ""  # for the filter of that name, which lists the findings of this map
    is_a_diff: bool = False  # its subject is then the head, and its reference the base


@between_folds
def load_heat_map(session: Session, subject: str | None, reference: str | None) -> HeatMap:
    """Over all campaigns on the pair's latest builds."""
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
    ours, theirs = (session.get_one(BuildRow, each) for each in (latest.subject_build_id, latest.reference_build_id))
    failing, runs = _failing(session, ours, theirs), _runs(session, ours.id, theirs.id)
    operators = {op: _heat(runs.get(op, Runs()), failing.get(op, {})) for op in sorted({*runs, *failing})}
    is_a_diff = session.get_one(CampaignRow, latest.campaign_id).spec.kind == "diff"
    return HeatMap(pairs, pair, str(ours), str(theirs), operators, f"{ours.id}:{theirs.id}", is_a_diff)


def on_the_map(subject: int, reference: int, *, fixed: bool) -> ColumnElement[bool]:
    """The findings that fail on these builds, or else those that a diff of them has `fixed`."""
    in_a_diff = _effects(subject, reference).with_only_columns(SightingRow.finding_id)
    listed = FindingRow.id.in_(
        in_a_diff.where(SightingRow.effect == "fixed" if fixed else SightingRow.effect != "fixed")
    )
    return listed if fixed else or_(_met_on(subject, reference), listed)


def _met_on(subject: int, reference: int) -> ColumnElement[bool]:
    builds = {"subject_build_id": subject, "reference_build_id": reference}
    sighted = select(SightingRow.finding_id).filter_by(**builds).where(SightingRow.finding_id == FindingRow.id)
    folded = select(BuildTotalsRow.findings).filter_by(**builds).scalar_subquery()
    return or_(Among(FindingRow.id, folded), sighted.exists())


def _effects(head: int, base: int) -> Select[str]:
    """A diff's findings are met beside its judge, and not beside the other build."""
    diffs = select(PairRow.campaign_id).filter_by(subject_build_id=head, reference_build_id=base)
    diffs = diffs.join(CampaignRow).where(CampaignRow.is_a(Diff))
    return select(SightingRow.effect).where(SightingRow.campaign_id.in_(diffs), SightingRow.effect != "")


def _failing(session: Session, subject: BuildRow, reference: BuildRow) -> dict[str, dict[str, State]]:
    """By operator and dtype. A later fix changes nothing here."""
    row, places = FindingRow, {"subject": subject.place, "reference": reference.place}
    sorts = select(row.op, row.dtypes, row.status).distinct().filter_by(**places).subquery()
    met = select(row.id).filter_by(**places).where(*(getattr(row, each.name) == each for each in sorts.c))
    # EXISTS would become a join of all rows.
    is_met = met.where(_met_on(subject.id, reference.id)).limit(1).scalar_subquery().is_not(None)
    found = [("", *each) for each in session.execute(select(sorts).where(is_met))]
    found += session.execute(_effects(subject.id, reference.id).add_columns(row.op, row.dtypes, row.status).join(row))
    failing: dict[str, dict[str, State]] = {}
    for effect, op, dtypes, status in found:
        state: State = "fixed" if effect == "fixed" else "intended" if status == "intended" else "finding"
        cells = failing.setdefault(op, {})
        cells |= {dtype: max(state, cells.get(dtype, state), key=GRAVEST_LAST.index) for dtype in dtypes.split()}
    return failing


def _runs(session: Session, subject: int, reference: int) -> dict[str, Runs]:
    """Of the operators that had a case. Their tables say only which labels occurred."""
    of_pair = and_(PairRow.campaign_id == ShareRow.campaign_id, PairRow.number == ShareRow.pair)
    shares = select(ShareRow.op, ShareRow.cases, ShareRow.compared, *(getattr(ShareRow, name) for name in TABLES))
    shares = shares.where(ShareRow.cases > 0).join(PairRow, of_pair)
    runs = {op: each for op, each in folded_runs(session, subject, reference).items() if each.cases}
    for op, cases, compared, *tables in session.execute(
        shares.filter_by(subject_build_id=subject, reference_build_id=reference)
    ):
        own = runs.setdefault(op, Runs())
        own.cases, own.compared = own.cases + cases, own.compared + compared
        for name, table in zip(TABLES, tables, strict=True):
            getattr(own, name).update(table)
    return runs


def _heat(runs: Runs, failing: dict[str, State]) -> Heat:
    tables = (runs.returned, runs.refused), (runs.reference_returned, runs.reference_refused)
    sides = [Kernels(Counter(returned), Counter(refused)) for returned, refused in tables]
    subject, reference = (side.by_dtype(ALL_DTYPES) for side in sides)

    def state(dtype: str) -> State:
        if dtype in failing:
            return failing[dtype]
        if subject[dtype] == reference[dtype] == "supported":
            return "agrees"
        return "unsupported" if "unsupported" in (subject[dtype], reference[dtype]) or sides[0].absent else "untried"

    shown = (dtype for dtype in ALL_DTYPES if dtype in (*DTYPES, *failing) or subject[dtype] != "untried")
    return Heat(runs.cases, runs.compared, {dtype: state(dtype) for dtype in shown})
