"""What users ask of the database. Importing this module loads neither NumPy nor Hypothesis, so answers come quickly."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, starmap
from operator import attrgetter
from typing import Any

from msgspec import Struct
from sqlalchemy import ColumnElement, Integer, bindparam, func, or_, select, union_all
from sqlalchemy.orm import Session, aliased

from storage.tables.campaigns import CampaignRow, ShareRow
from storage.tables.dialects import Contains
from storage.tables.findings import ChangeRow, FindingRow, SightingRow
from storage.tables.lookup import existing
from storage.tables.totals import Among, CampaignTotalsRow, OperatorTotalsRow


class FindingSummary(Struct, frozen=True, gc=False):
    id: int
    op: str
    kind: str
    status: str
    title: str
    call: str  # the subject's source
    elements: int  # over all inputs
    hits: int
    subject: str
    reference: str
    first_seen: datetime
    last_seen: datetime
    url: str | None  # of its report
    duplicate_of: int | None
    rank: int = 0  # 1 is the gravest
    group: int = 0  # the id of the oldest finding that shares its cause
    cause: str = ""
    family: str = ""
    ops: list[str] = []  # those in its minimal case
    source: list[dict[str, Any]] = []  # each with `kind`, `file`, `line` and `symbol`
    basis: str = ""
    at_fault: str = "subject"
    assignee: str | None = None
    explained: bool = True


class Sighting(Struct, frozen=True):
    campaign: int
    subject: str  # each a build, such as "paddle 3.3.1 cpu"
    subject_commit: str
    reference: str
    hits: int
    last_seen: datetime
    subject_environment: str  # such as "Python 3.11.7, NumPy 2.4.6". Empty where it was not recorded.
    reference_environment: str
    effect: str  # what the change of a diff did to it. Empty in other campaigns.
    folded: int = 0  # earlier sightings whose hits it includes


class OperatorCounts(Struct, frozen=True):
    cases: int = 0
    compared: int = 0
    findings: int = 0


@dataclass(frozen=True)
class Filters:
    """A finding matches if it passes each filter, and passes one if it has any of its values."""

    ops: Sequence[str] = ()
    kinds: Sequence[str] = ()
    statuses: Sequence[str] = ()
    dtypes: Sequence[str] = ()
    devices: Sequence[str] = ()
    since: datetime | None = None  # first seen
    campaign: int | None = None  # seen in
    first_campaign: int | None = None
    search: str = ""
    group: int | None = None  # the id of any member
    sides: Sequence[str] = ()  # at fault
    assignees: Sequence[str] = ()  # an empty one is nobody
    changed_since: datetime | None = None  # got its status then, or later
    families: Sequence[str] = ()
    further: Sequence[ColumnElement[bool]] = ()

    def conditions(self) -> list[ColumnElement[bool]]:
        row = FindingRow
        listed = ((row.op, self.ops), (row.kind, self.kinds), (row.status, self.statuses), (row.at_fault, self.sides))
        found: list[ColumnElement[bool]] = [column.in_(values) for column, values in listed if values]
        if self.dtypes:
            found.append(or_(*(row.dtypes.contains(f" {dtype} ", autoescape=True) for dtype in self.dtypes)))
        if self.devices:
            places = (row.subject + "+", row.reference + "+")  # settings follow the device
            found.append(or_(*(place.contains(f":{d}+", autoescape=True) for place in places for d in self.devices)))
        if self.since:
            found.append(row.first_seen >= self.since)
        if self.campaign is not None:
            sighted = select(SightingRow.finding_id).filter_by(campaign_id=self.campaign)
            folded = select(CampaignTotalsRow.findings).filter_by(campaign_id=self.campaign).scalar_subquery()
            found.append(or_(row.id.in_(sighted), Among(row.id, folded)))
        if self.first_campaign is not None:
            found.append(row.first_campaign_id == self.first_campaign)
        if self.group is not None:
            member = aliased(FindingRow)
            found.append(row.group == select(member.group).filter_by(id=self.group).scalar_subquery())
        if self.assignees:
            found.append(func.lower(func.coalesce(row.assignee, "")).in_([func.lower(each) for each in self.assignees]))
        if self.changed_since:
            moves = select(ChangeRow.finding_id).where(
                ChangeRow.at >= self.changed_since, ChangeRow.old != ChangeRow.new
            )
            found.append(row.id.in_(moves))
        if self.families:
            found.append(row.family.in_(self.families))
        return [*found, *self.further, *([_searched(self.search)] if self.search else [])]


def with_ids(ids: Iterable[int]) -> ColumnElement[bool]:
    """They are written out, since a statement takes only so many parameters."""
    return FindingRow.id.in_(bindparam(None, sorted(ids), Integer, expanding=True, literal_execute=True))


def _searched(text: str) -> ColumnElement[bool]:
    """A number is also an id, and after `#` it is only that."""

    def holds(column: Any) -> ColumnElement[bool]:
        lowered = func.lower(column, type_=column.type)  # by SQLite only in ASCII
        return or_(Contains(lowered, text.lower()), Contains(column, text))

    noted = select(ChangeRow.finding_id).where(ChangeRow.build_id.is_(None), ~ChangeRow.void, holds(ChangeRow.note))
    in_words = or_(Contains(FindingRow.words, text.lower()), holds(FindingRow.url), FindingRow.id.in_(noted))
    if not (number := re.fullmatch(r"(#? ?)([0-9]{1,9})", text)):
        return in_words
    return or_(FindingRow.id == int(number[2]), *([] if number[1] else [in_words]))


def find(session: Session, filters: Filters) -> list[FindingSummary]:
    return summaries(session, *checked_conditions(session, filters))


def checked_conditions(session: Session, filters: Filters) -> list[ColumnElement[bool]]:
    if filters.campaign is not None:
        existing(session, CampaignRow, filters.campaign)
    if filters.group is not None:
        existing(session, FindingRow, filters.group)
    return filters.conditions()


def summaries(session: Session, *conditions: ColumnElement[bool]) -> list[FindingSummary]:
    columns = [getattr(FindingRow, name) for name in FindingSummary.__struct_fields__]
    # Sorting here leaves the database free to use a filter's index rather than that of the ids.
    rows = session.connection().execute(select(*columns).where(*conditions))
    return sorted(starmap(FindingSummary, chain.from_iterable(rows.partitions(500))), key=attrgetter("id"))


def summarize(row: FindingRow) -> FindingSummary:
    return FindingSummary(*(getattr(row, name) for name in FindingSummary.__struct_fields__))


def operator_counts(session: Session) -> dict[str, OperatorCounts]:
    """Over all campaigns."""
    counts = (
        union_all(*(select(each.op, each.cases, each.compared) for each in (ShareRow, OperatorTotalsRow))).subquery().c
    )
    findings = dict(session.execute(select(FindingRow.op, func.count()).group_by(FindingRow.op)).all())
    rows = session.execute(select(counts.op, func.sum(counts.cases), func.sum(counts.compared)).group_by(counts.op))
    ran = {op: (int(cases), int(compared)) for op, cases, compared in rows}
    return {op: OperatorCounts(*ran.get(op, (0, 0)), findings.get(op, 0)) for op in ran.keys() | findings.keys()}
