"""Folds the detail of old campaigns into totals, so that a year of nights reads as quickly as a week.

A campaign's rows are added to the totals and deleted in one transaction, so they count once.
"""

import logging
from collections import defaultdict
from datetime import timedelta

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session

from storage.campaigns.footprints import fold_footprints
from storage.campaigns.totals import RUNS, Distances, add_runs, count_totals, folded_runs
from storage.findings.thinning import thin_replays, thin_sightings
from storage.tables.base import clock
from storage.tables.campaigns import CampaignRow, CellRow, DistancesRow, PairRow, SampleRow, ShareRow
from storage.tables.findings import SightingRow
from storage.tables.locks import try_lock
from storage.tables.spec import Drawing
from storage.tables.totals import FOLDED, BuildTotalsRow, CampaignTotalsRow, DistanceTotalsRow, OperatorTotalsRow, pack
from strategies.errors import InputError

KEPT_FOR, KEPT_CAMPAIGNS = timedelta(days=7), 7  # whichever keeps more
SETTLED_AFTER = timedelta(hours=1)  # until then, a shard that was given up for lost may still report
MOST_AT_ONCE = 10  # other writers wait meanwhile, so a backlog is worked off over several campaigns
KEPT_SAMPLES = 12  # enough for the shape of a chart

log = logging.getLogger("opfuzz")


def fold_old_campaigns(session: Session) -> None:
    """A check is never folded, since it can be resumed."""
    if not try_lock(session, "folding"):
        return
    ended = select(CampaignRow.id).where(CampaignRow.is_a(Drawing), CampaignRow.ended.is_not(None))
    _store_totals(session, ended)
    fold_footprints(session)
    latest = ended.order_by(CampaignRow.id.desc()).limit(KEPT_CAMPAIGNS)
    old = ended.where(CampaignRow.ended < clock(session) - KEPT_FOR, CampaignRow.id.not_in(latest.correlate(None)))
    due = session.scalars(old.where(CampaignRow.id.not_in(FOLDED)).order_by(CampaignRow.id).limit(MOST_AT_ONCE)).all()
    for campaign in due:
        try:
            with session.begin_nested():
                _fold(session, campaign)
        except InputError as error:  # this must not keep tonight's campaign from ending
            log.warning("Campaign %d keeps its detail: %s", campaign, error)
    if due:
        thin_sightings(session)
        thin_replays(session)
        _drop_old_cells(session)


def _drop_old_cells(session: Session) -> None:
    latest = select(CellRow.build_id).distinct().order_by(CellRow.build_id.desc()).limit(KEPT_CAMPAIGNS)
    recent = select(PairRow.subject_build_id).where(PairRow.campaign_id.not_in(FOLDED))
    kept = {*session.scalars(latest), *filter(None, session.scalars(recent))}
    session.execute(delete(CellRow).where(CellRow.build_id.not_in(kept)))


def _store_totals(session: Session, ended: Select[int]) -> None:
    settled = ended.where(CampaignRow.ended < clock(session) - SETTLED_AFTER)
    uncounted = settled.where(CampaignRow.id.not_in(select(CampaignTotalsRow.campaign_id)))
    if campaigns := session.scalars(uncounted.order_by(CampaignRow.id.desc()).limit(MOST_AT_ONCE)).all():
        session.add_all(
            CampaignTotalsRow(campaign_id=campaign, folded=False, totals=pack(totals), findings=frozenset())
            for campaign, totals in count_totals(session, campaigns, campaigns).items()
        )


def _fold(session: Session, campaign: int) -> None:
    totals = count_totals(session, [campaign], [campaign])[campaign]
    met = frozenset(session.scalars(select(SightingRow.finding_id).filter_by(campaign_id=campaign)))
    session.merge(CampaignTotalsRow(campaign_id=campaign, folded=True, totals=pack(totals), findings=met))
    _add_to_operators(session, campaign)
    _add_to_builds(session, campaign)
    _pack_distances(session, campaign)
    _thin_samples(session, campaign)
    for table in (ShareRow, DistancesRow):
        session.execute(delete(table).filter_by(campaign_id=campaign))


def _add_to_operators(session: Session, campaign: int) -> None:
    rows = {row.op: row for row in session.scalars(select(OperatorTotalsRow))}
    shares = select(ShareRow.op, ShareRow.cases, ShareRow.compared).filter_by(campaign_id=campaign)
    for op, cases, compared in session.execute(shares).all():
        if op not in rows:
            rows[op] = OperatorTotalsRow(op=op, cases=0, compared=0)
            session.add(rows[op])
        rows[op].cases += cases
        rows[op].compared += compared


def _add_to_builds(session: Session, campaign: int) -> None:
    """Shares count for the last builds of their pair, and a sighting for its own."""
    met: dict[tuple[int, int], set[int]] = defaultdict(set)
    seen = select(SightingRow.subject_build_id, SightingRow.reference_build_id, SightingRow.finding_id)
    for subject, reference, finding in session.execute(seen.filter_by(campaign_id=campaign)):
        met[subject, reference].add(finding)
    ran: dict[tuple[int, int], list[int]] = defaultdict(list)
    for pair in session.scalars(select(PairRow).filter_by(campaign_id=campaign)):
        if pair.subject_build_id and pair.reference_build_id:
            ran[pair.subject_build_id, pair.reference_build_id].append(pair.number)
    for builds in met.keys() | ran.keys():
        shares = RUNS.where(ShareRow.campaign_id == campaign, ShareRow.pair.in_(ran[builds])).order_by(ShareRow.pair)
        operators = pack(add_runs(folded_runs(session, *builds), session.execute(shares)))
        row = session.get(BuildTotalsRow, builds) or BuildTotalsRow(
            subject_build_id=builds[0], reference_build_id=builds[1], findings=frozenset()
        )
        row.findings, row.operators = row.findings | met[builds], operators
        session.add(row)


def _pack_distances(session: Session, campaign: int) -> None:
    columns = (getattr(DistancesRow, name) for name in Distances.__struct_fields__)
    by_pair: dict[int, list[Distances]] = defaultdict(list)
    for pair, *line in session.execute(select(DistancesRow.pair, *columns).filter_by(campaign_id=campaign)):
        by_pair[pair].append(Distances(*line))
    for pair, lines in by_pair.items():
        sums = {"results": sum(each.results for each in lines), "identical": sum(each.identical for each in lines)}
        session.add(DistanceTotalsRow(campaign_id=campaign, pair=pair, lines=pack(lines), **sums))


def _thin_samples(session: Session, campaign: int) -> None:
    """Keeps the last one of each of so many equal spans."""
    times = session.scalars(select(SampleRow.seconds).filter_by(campaign_id=campaign).order_by(SampleRow.seconds)).all()
    kept = {KEPT_SAMPLES * seconds // (times[-1] + 1): seconds for seconds in times}
    session.execute(delete(SampleRow).filter_by(campaign_id=campaign).where(SampleRow.seconds.not_in(kept.values())))
