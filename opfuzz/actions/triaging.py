"""What a person decides about findings, on the command line, the pages or the API."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, or_, select, true
from sqlalchemy.orm import Session

from opfuzz.inputs.parsing import parse_assignee, parse_choice, parse_id, within
from storage.findings.decisions import (
    MOST_AT_ONCE,
    Decision,
    Ruling,
    chosen_rows,
    decide,
    decided_already,
    join,
    set_apart,
)
from storage.findings.queries import Filters, FindingSummary, checked_conditions, summarize
from storage.findings.ranking import SETTLED
from storage.tables.base import MAX_ID
from storage.tables.findings import STATUSES, FindingRow
from storage.tables.locks import lock
from storage.tables.lookup import existing
from strategies.errors import InputError

MAX_NOTE, MAX_URL = 10_000, 2000
URL = re.compile(r"https?://[^\s/<>]+[^\s<>]*", re.IGNORECASE)


class FieldNames(NamedTuple):
    """What an error calls the parts of a decision. A page has other words for them than the command line."""

    url: str = "--url"
    duplicate_of: str = "--of"
    status: str = "--status"
    nothing_given: str = "give --status, --note, --url or --assignee."


OPTIONS = FieldNames()


class Choice(NamedTuple):
    """Some findings by their ids, and some or all of those that pass the filters."""

    ids: Sequence[int] = ()
    filters: Filters | None = None
    lines: Sequence[int] | None = None  # only the groups of these findings, as far as a listing has them on one line
    newest: int = MAX_ID  # one that was found later has not been seen by whoever chose

    def rows(self, session: Session) -> Sequence[FindingRow]:
        within(len(self.ids) + len(self.lines or ()), 0, MOST_AT_ONCE, "the number of ids")
        ways: list[ColumnElement[bool]] = [FindingRow.id.in_([number for number in self.ids if 0 < number <= MAX_ID])]
        if self.filters:
            passes = checked_conditions(session, self.filters)
            ways.append(and_(FindingRow.id <= min(self.newest, MAX_ID), self._on_its_lines(session), *passes))
        rows = chosen_rows(session, or_(*ways))
        named = {number: existing(session, FindingRow, number) for number in self.ids}
        return [*named.values(), *(row for row in rows if row.id not in named)]

    def _on_its_lines(self, session: Session) -> ColumnElement[bool]:
        if self.lines is None:
            return true()
        row, is_settled = FindingRow, FindingRow.status.in_(SETTLED)
        heads = [existing(session, row, number).id for number in self.lines]
        parts = (
            and_(part, row.group.in_(select(row.group).where(row.id.in_(heads), part).correlate(None)))
            for part in (is_settled, ~is_settled)
        )
        return or_(*parts)


class Triaged(NamedTuple):
    decision: Decision
    findings: list[FindingSummary]  # all that were chosen, changed or not


class Triage(NamedTuple):
    ruling: Ruling
    names: FieldNames

    def apply(self, session: Session, choice: Choice, key: str | None = None) -> Triaged:
        """If one finding cannot be changed, none is."""
        lock(session, "decisions", "")
        if earlier := decided_already(session, key):
            return Triaged(earlier, [])
        ruling, rows = self.ruling, choice.rows(session)
        if len(rows) > 1:  # a whole group can be made duplicates of one member
            rows = [row for row in rows if row.id != ruling.duplicate_of]
        if not rows:
            raise InputError("no finding is chosen, or none matches any more.")
        for row in rows:
            if (ruling.status or row.status) == "reported" and not (ruling.url or row.url):
                raise InputError(f"finding {row.id} needs the URL of its report: add {self.names.url}.")
            if ruling.status == "duplicate" and not (ruling.duplicate_of or row.duplicate_of):
                raise InputError(
                    f"finding {row.id} needs the id of the one that it repeats: add {self.names.duplicate_of}."
                )
        return Triaged(decide(session, rows, ruling, key), list(map(summarize, rows)))


def place(session: Session, choice: Choice, beside: int | None) -> Triaged:
    """Sets the findings apart, or joins their groups to that of the one `beside`, and gives all that are in it."""
    lock(session, "decisions", "")
    rows = choice.rows(session)
    if beside is None:
        return Triaged(set_apart(session, rows), list(map(summarize, rows)))
    decision = join(session, rows, other := existing(session, FindingRow, beside))
    return Triaged(decision, list(map(summarize, chosen_rows(session, FindingRow.group == other.group))))


def parse_triage(
    status: str | None,
    note: str,
    url: str | None,
    of: str | int | None,
    assignee: str | None,
    names: FieldNames = OPTIONS,
) -> Triage:
    original = None if of is None else parse_id(of, "finding")
    status = parse_choice(status, "status", STATUSES) if status is not None else None if of is None else "duplicate"
    within(len(note), 0, MAX_NOTE, "the length of the note")
    if not (status or note or url or assignee is not None):
        raise InputError(names.nothing_given)
    if of is not None and status != "duplicate":
        raise InputError(f"{names.duplicate_of} goes with {names.status} duplicate.")
    if url is not None and not (len(url) <= MAX_URL and url.isprintable() and URL.fullmatch(url := url.strip())):
        raise InputError(f"{names.url} must be an address that starts with https:// or http://.")
    if status == "reported" and url is None and len(in_note := URL.findall(note)) == 1:
        url = in_note[0].rstrip(".,;)")[:MAX_URL]
    return Triage(Ruling(status, note, url, original, None if assignee is None else parse_assignee(assignee)), names)
