"""The rows that belong to findings, read for many at once: a query costs more than all that is done with its rows."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select, union
from sqlalchemy.orm import Session

from storage.findings.life import Change, Replayed, life_story
from storage.findings.queries import FindingSummary, Sighting, summaries
from storage.findings.ranking import ranked
from storage.tables.base import MAX_ID
from storage.tables.campaigns import BuildRow
from storage.tables.findings import ChangeRow, FindingRow, ReplayRow, SightingRow
from storage.tables.lookup import existing


class Record(NamedTuple):
    """Its evidence is not yet decoded, so a damaged finding has one too."""

    row: FindingRow
    history: list[Sighting]
    changes: list[Change]
    replays: list[Replayed]
    group: list[FindingSummary]  # gravest first
    duplicates: list[FindingSummary]


def records(session: Session, ids: Sequence[int]) -> list[Record]:
    possible = [each for each in ids if 0 < each <= MAX_ID]
    found = {row.id: row for row in session.scalars(select(FindingRow).where(FindingRow.id.in_(possible)))}
    rows = [found.get(each) or existing(session, FindingRow, each) for each in ids]
    groups, duplicates = defaultdict(list), defaultdict(list)
    for each in ranked(summaries(session, FindingRow.group.in_({row.group for row in rows}))):
        groups[each.group].append(each)
    for each in summaries(session, FindingRow.duplicate_of.in_(ids)):
        duplicates[each.duplicate_of].append(each)
    histories = _histories(session, ids)
    eventful = (select(table.finding_id).where(table.finding_id.in_(ids)) for table in (ChangeRow, ReplayRow))
    stories = {each: life_story(session, each) for each in session.scalars(union(*eventful)).all()}
    return [
        Record(row, histories[row.id], *stories.get(row.id, ([], [])), groups[row.group], duplicates[row.id])
        for row in rows
    ]


def _histories(session: Session, ids: Sequence[int]) -> dict[int, list[Sighting]]:
    table = SightingRow.__table__
    query = select(table).where(SightingRow.finding_id.in_(ids)).order_by(SightingRow.last_seen, *table.primary_key)
    rows = session.connection().execute(query).all()
    used = {build for seen in rows for build in (seen.subject_build_id, seen.reference_build_id)}
    builds = session.scalars(select(BuildRow).where(BuildRow.id.in_(used)))
    names = {build.id: (str(build), build.commit) for build in builds}
    histories = defaultdict(list)
    for seen in rows:
        (subject, commit), (reference, _) = names[seen.subject_build_id], names[seen.reference_build_id]
        rest = seen.hits, seen.last_seen, seen.subject_environment, seen.reference_environment, seen.effect
        histories[seen.finding_id].append(Sighting(seen.campaign_id, subject, commit, reference, *rest, seen.folded))
    return histories
