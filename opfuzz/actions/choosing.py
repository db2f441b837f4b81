"""Which findings a person has chosen, and whether they are still as that person saw them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, select
from sqlalchemy.orm import Session

from opfuzz.inputs.parsing import within
from storage.findings.decisions import MOST_AT_ONCE, chosen_rows
from storage.findings.paging import fingerprint, line_of
from storage.findings.queries import Filters, checked_conditions, with_ids
from storage.tables.base import MAX_ID
from storage.tables.findings import ChangeRow, DecisionRow, FindingRow
from storage.tables.lookup import existing
from strategies.errors import ChangedError

ALL = 0  # the key in `Choice.seen` of all that pass the filters


class Chosen(NamedTuple):
    rows: list[FindingRow]
    known: set[int]  # those whose status the person has named or seen


class Choice(NamedTuple):
    """Some findings by their ids, and some or all of those that pass the filters."""

    ids: Sequence[int] = ()
    filters: Filters | None = None
    lines: Sequence[int] | None = None  # only the groups of these findings, as far as a listing has them on one line
    newest: int = MAX_ID  # one that was found later has not been seen by whoever chose
    seen: Mapping[int, str] = {}  # by id or by line: the fingerprint that the page had
    if_status: str | None = None  # that each must still have

    def chosen(self, session: Session) -> Chosen:
        within(len(self.ids) + len(self.lines or ()), 0, MOST_AT_ONCE, "the number of ids")
        named = with_ids(number for number in self.ids if 0 < number <= MAX_ID)
        passing = chosen_rows(session, self._passes(session)) if self.filters else []
        chosen_rows(session, named)
        parts = {number: [existing(session, FindingRow, number)] for number in self.ids}
        parts |= self._by_line(session, passing) if self.lines is not None else {ALL: list(passing)}
        for key, rows in parts.items():
            if key in self.seen and self.seen[key] != fingerprint(rows):
                raise _changed(session, key, rows)
        rows = list(dict.fromkeys(row for each in parts.values() for row in each))
        if other := next((row for row in rows if self.if_status not in (None, row.status)), None):
            raise _changed(session, other.id, [other])
        is_plain = {key: len({row.status for row in each}) == 1 and key != ALL for key, each in parts.items()}
        known = {row.id for key, each in parts.items() if is_plain[key] for row in each} | {*self.ids}
        return Chosen(rows, {row.id for row in rows} if self.if_status or self._names_one_status else known)

    @property
    def _names_one_status(self) -> bool:
        return self.filters is not None and len(self.filters.statuses) == 1

    def _passes(self, session: Session) -> ColumnElement[bool]:
        assert self.filters
        passes = and_(FindingRow.id <= min(self.newest, MAX_ID), *checked_conditions(session, self.filters))
        if self.lines is None:
            return passes
        return and_(passes, FindingRow.group.in_({existing(session, FindingRow, each).group for each in self.lines}))

    def _by_line(self, session: Session, passing: Sequence[FindingRow]) -> dict[int, list[FindingRow]]:
        members = defaultdict(list)
        for row in passing:
            members[line_of(row)].append(row)
        return {head: members[line_of(existing(session, FindingRow, head))] for head in self.lines or ()}


def _changed(session: Session, key: int, rows: Sequence[FindingRow]) -> ChangedError:
    about = FindingRow.id.in_([key, *(row.id for row in rows)])
    kin = FindingRow.group.in_(select(FindingRow.group).where(about).correlate(None))
    changes = select(ChangeRow, DecisionRow.summary).join(FindingRow).where(kin if len(rows) != 1 else about)
    changes = changes.outerjoin(DecisionRow, DecisionRow.id == ChangeRow.decision_id).order_by(ChangeRow.id.desc())
    what = "the list" if key == ALL else f"#{key}" if [row.id for row in rows] == [key] else f"the line of #{key}"
    cause = f"nothing was saved, because {what} has changed since you saw it."
    if last := session.execute(changes.limit(1)).first():
        change, summary = last
        who = change.who or ("someone" if change.decision_id else "opfuzz")
        done = f"{change.action} of {summary}" if change.action else summary or change.new
        cause += f" The last change was to #{change.finding_id}, by {who}: {done}."
    return ChangedError(cause)
