"""Shortens the part of each finding's history that lies in folded campaigns. Its changes of status all stay.

The builds on which a deleted row showed the finding are kept in `storage.tables.totals`, so no judgement changes.
"""

from collections import defaultdict
from itertools import groupby
from operator import attrgetter

from sqlalchemy import bindparam, delete, func, select, update
from sqlalchemy.orm import Session

from storage.tables.campaigns import CampaignRow, PairRow
from storage.tables.findings import FindingRow, ReplayRow, SightingRow
from storage.tables.locks import locking
from storage.tables.totals import FOLDED, ReplayTotalsRow

_KEY = ("finding_id", "campaign_id", "subject_build_id", "reference_build_id")
_THAT_SIGHTING = [getattr(SightingRow, name) == bindparam(f"its_{name}") for name in _KEY]


def thin_sightings(session: Session) -> None:
    """The first, the last and those with an effect stay as they are. The others become one, with all their hits."""
    columns = (getattr(SightingRow, name) for name in (*_KEY, "effect", "hits", "folded"))
    old = select(*columns).where(SightingRow.campaign_id.in_(FOLDED))
    rows = session.execute(old.order_by(SightingRow.finding_id, SightingRow.last_seen, SightingRow.campaign_id))
    merged, gone = [], []
    for _, own in groupby(rows, attrgetter("finding_id")):
        between = [each for each in list(own)[1:-1] if not each.effect]
        if len(between) > 1:
            *earlier, last = ({f"its_{name}": getattr(each, name) for name in _KEY} for each in between)
            hits, folded = sum(each.hits for each in between), sum(each.folded for each in between) + len(earlier)
            merged.append(last | {"hits": hits, "folded": folded})
            gone += earlier
    if merged:
        session.connection().execute(update(SightingRow).where(*_THAT_SIGHTING), merged)
        session.connection().execute(delete(SightingRow).where(*_THAT_SIGHTING), gone)


def thin_replays(session: Session) -> None:
    """Of a run of replays with one result the ends stay, and those on builds that no folded campaign ran."""
    pairs = select(PairRow.subject_build_id, PairRow.reference_build_id).where(PairRow.campaign_id.in_(FOLDED))
    fuzzed = {build for pair in session.execute(pairs) for build in pair}
    until = select(func.max(CampaignRow.ended)).where(CampaignRow.id.in_(FOLDED)).scalar_subquery()
    old = select(ReplayRow.finding_id, ReplayRow.build_id, ReplayRow.stands).where(ReplayRow.at <= until)
    # Whoever writes a replay has locked its finding. One that is busy is left for the next time.
    many = old.with_only_columns(ReplayRow.finding_id).group_by(ReplayRow.finding_id).having(func.count() > 2)
    ours = set(
        session.scalars(locking(select(FindingRow.id).where(FindingRow.id.in_(many)), FindingRow, skip_locked=True))
    )
    rows = session.execute(old.order_by(ReplayRow.finding_id, ReplayRow.at, ReplayRow.build_id))
    runs = (list(run) for (finding, _), run in groupby(rows, attrgetter("finding_id", "stands")) if finding in ours)
    gone = [each for run in runs for each in run[1:-1] if each.build_id in fuzzed]
    failing: dict[int, set[int]] = defaultdict(set)
    for each in filter(attrgetter("stands"), gone):
        failing[each.build_id].add(each.finding_id)
    for build, findings in failing.items():
        row = session.get(ReplayTotalsRow, build) or ReplayTotalsRow(build_id=build, findings=frozenset())
        row.findings |= findings
        session.add(row)
    if gone:
        that = delete(ReplayRow).filter_by(finding_id=bindparam("finding"), build_id=bindparam("build"))
        session.connection().execute(that, [{"finding": each.finding_id, "build": each.build_id} for each in gone])
