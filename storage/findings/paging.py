"""One page of a listing, in the order of `ranking.py`. The database does the sorting, however many there are."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

from msgspec import Struct
from sqlalchemy import BigInteger, ColumnElement, Double, case, cast, func, literal, select, true, tuple_
from sqlalchemy.orm import Session

from storage.findings.queries import FindingSummary, summaries
from storage.findings.ranking import SETTLED
from storage.tables.base import MAX_ID
from storage.tables.dialects import prepare_for_all_rows
from storage.tables.findings import FindingRow
from storage.tables.lookup import existing

# Rank, hits and id fit one integer, so that a plain `min` picks the gravest member of a group.
MOST_HITS = 2**28 - 1


class Line(Struct, frozen=True):
    finding: FindingSummary  # the gravest of those that the line stands for
    size: int
    hits: int
    statuses: dict[str, int] = {}  # of its whole group, whatever the filters
    assignees: list[str] = []  # of those that it stands for
    seen: str = ""  # their `fingerprint`


class Page(Struct, frozen=True):
    lines: list[Line]
    page: int
    pages: int
    total_lines: int
    total_findings: int


NO_LINES = Page([], 1, 1, 0, 0)
DECIDED = (FindingRow.id, FindingRow.status, FindingRow.url, FindingRow.duplicate_of, FindingRow.assignee)


def fingerprint(findings: Iterable[Any]) -> str:
    """Of which they are, and what has been decided about them. A form sends it back, to name what its reader saw."""
    seen = sorted(map(attrgetter(*(column.key for column in DECIDED)), findings))
    return hashlib.sha256(repr(seen).encode()).hexdigest()[:16]


def line_of(finding: Any) -> tuple[int, bool]:
    return finding.group, finding.status in SETTLED


def load_page(
    session: Session, conditions: Sequence[ColumnElement[bool]], page: int, per_page: int, *, grouped: bool
) -> Page:
    """One statement, because each pass over the table costs as much as all the rest."""
    prepare_for_all_rows(session)
    row = FindingRow
    fewer_hits = MOST_HITS - case((row.hits > MOST_HITS, MOST_HITS), else_=row.hits)
    gravity = (cast(row.rank, BigInteger) * (MOST_HITS + 1) + fewer_hits) * (MAX_ID + 1) + row.id
    figures: dict[str, Any] = {"head": gravity, "size": literal(1), "hits": row.hits}
    if grouped:
        figures = {
            "head": func.min(gravity),
            "size": func.count(),
            "hits": func.sum(cast(row.hits, Double)),  # PostgreSQL sums big integers as decimals, which is slow
        }
    settled = row.status.in_(SETTLED).label("settled")
    query = select(settled, *(figure.label(name) for name, figure in figures.items())).where(*conditions)
    lines = (query.group_by("settled", row.group) if grouped else query).cte().prefix_with("MATERIALIZED")

    def order(of: Any) -> list[Any]:
        return [of.settled, of.head]

    totals = select(func.count(), func.coalesce(func.sum(lines.c.size), 0)).subquery()
    shown = select(lines).order_by(*order(lines.c)).offset((page - 1) * per_page).limit(per_page).subquery()
    both = select(totals, shown.c.head, shown.c.size, shown.c.hits).outerjoin_from(totals, shown, true())
    rows = session.execute(both.order_by(*order(shown.c))).all()
    total_lines, total_findings = map(int, rows[0][:2])
    picked = {head & MAX_ID: (size, int(hits)) for *_, head, size, hits in rows if head is not None}
    heads = {each.id: each for each in summaries(session, row.id.in_(picked))}
    mixes = _statuses_by_group(session, {each.group for each in heads.values()})
    members = defaultdict(list)
    for each in (
        session.execute(select(*DECIDED, row.group).where(row.group.in_(mixes), *conditions)) if grouped else ()
    ):
        members[line_of(each)].append(each)

    def line(head: FindingSummary, size: int, hits: int) -> Line:
        own = members.get(line_of(head), [head])
        assignees = sorted({each.assignee for each in own if each.assignee})
        return Line(head, size, hits, mixes[head.group], assignees, fingerprint(own))

    found = [line(heads[number], *counts) for number, counts in picked.items()]
    return Page(found, page, max(-(-total_lines // per_page), 1), total_lines, total_findings)


def _statuses_by_group(session: Session, groups: set[int]) -> dict[int, dict[str, int]]:
    row, found = FindingRow, dict[int, dict[str, int]]()
    counts = select(row.group, row.status, func.count()).where(row.group.in_(groups)).group_by(row.group, row.status)
    for group, status, count in session.execute(counts):
        found.setdefault(group, {})[status] = count
    return found


def open_neighbour(session: Session, finding: int, *, before: bool) -> int | None:
    """The open finding that comes next by rank and hits, wherever triage has just moved this one."""
    row, own = FindingRow, existing(session, FindingRow, finding)
    order = row.rank, -row.hits, row.id
    place, own_place = tuple_(*order), (own.rank, -own.hits, own.id)
    others = select(row.id).where(row.status.not_in(SETTLED), place < own_place if before else place > own_place)
    return session.scalar(others.order_by(*(each.desc() if before else each for each in order)).limit(1))
