"""One page of a listing, in the order of `storage.ranking`. The database does the sorting, however many there are."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from sqlalchemy import BigInteger, ColumnElement, case, cast, func, literal, select
from sqlalchemy.orm import Session

from storage.models import FindingRow
from storage.queries import MAX_ID, FindingSummary, summaries
from storage.ranking import SETTLED

# Rank, hits and id fit one integer, so that a plain `min` picks the gravest member of a group.
MOST_HITS = 2**28 - 1


class Line(Struct, frozen=True):
    finding: FindingSummary  # the gravest of those that the line stands for
    size: int
    hits: int


class Page(Struct, frozen=True):
    lines: list[Line]
    page: int
    pages: int
    total_lines: int
    total_findings: int


def load_page(
    session: Session, conditions: Sequence[ColumnElement[bool]], page: int, per_page: int, *, grouped: bool
) -> Page:
    row = FindingRow
    fewer_hits = MOST_HITS - case((row.hits > MOST_HITS, MOST_HITS), else_=row.hits)
    gravity = (cast(row.rank, BigInteger) * (MOST_HITS + 1) + fewer_hits) * (MAX_ID + 1) + row.id
    figures: list[ColumnElement[Any]] = [gravity, row.rank.expression, literal(1), row.hits.expression]
    if grouped:
        figures = [func.min(gravity), func.min(row.rank), func.count(), func.sum(row.hits)]
    head, rank, size, hits = figures
    is_settled = row.status.in_(SETTLED)

    count = func.count(row.group.distinct()) if grouped else func.count()
    counts = select(count.filter(~is_settled), count.filter(is_settled), func.count()).where(*conditions)
    *totals, total_findings = session.execute(counts).one()

    picked: list[Any] = []
    skip = (page - 1) * per_page
    for part, total in zip((~is_settled, is_settled), totals, strict=True):
        if skip < total and len(picked) < per_page:
            lines = select(*figures).where(part, *conditions)
            lines = lines.group_by(row.group).order_by(rank, size.desc(), hits.desc()) if grouped else lines
            picked += session.execute(lines.order_by(head).offset(skip).limit(per_page - len(picked)))
        skip = max(skip - total, 0)
    heads = {each.id: each for each in summaries(session, row.id.in_([key & MAX_ID for key, *_ in picked]))}
    found = [Line(heads[key & MAX_ID], members, int(all_hits)) for key, _, members, all_hits in picked]
    return Page(found, page, max(-(-sum(totals) // per_page), 1), sum(totals), total_findings)
