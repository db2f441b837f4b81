"""What a person decides about a finding, on the command line or on its page."""

import re
from typing import NamedTuple

from sqlalchemy.orm import Session

from opfuzz.inputs.parsing import parse_choice, parse_id, within
from storage.findings import life
from storage.findings.queries import FindingSummary, summarize
from storage.tables.findings import STATUSES, FindingRow
from storage.tables.lookup import existing
from strategies.errors import InputError

MAX_NOTE, MAX_URL = 10_000, 2000
URL = re.compile(r"https?://[^\s/<>]+[^\s<>]*", re.IGNORECASE)


class FieldNames(NamedTuple):
    """What an error calls the parts of a decision. A page has other words for them than the command line."""

    url: str = "--url"
    duplicate_of: str = "--of"
    status: str = "--status"
    nothing_given: str = "give --status, --note or --url."


OPTIONS = FieldNames()


class Decision(NamedTuple):
    status: str | None
    note: str
    url: str | None
    duplicate_of: int | None
    names: FieldNames

    def apply(self, session: Session, finding: int) -> FindingSummary:
        row = existing(session, FindingRow, finding)
        if (self.status or row.status) == "reported" and not (self.url or row.url):
            raise InputError(f"finding {finding} needs the URL of its report: add {self.names.url}.")
        return summarize(life.triage(session, finding, self.status, self.note, self.url, self.duplicate_of))


def parse_decision(
    status: str | None, note: str, url: str | None, of: str | int | None, names: FieldNames = OPTIONS
) -> Decision:
    original = None if of is None else parse_id(of, "finding")
    status = parse_choice(status, "status", STATUSES) if status is not None else None if of is None else "duplicate"
    within(len(note), 0, MAX_NOTE, "the length of the note")
    if not (status or note or url):
        raise InputError(names.nothing_given)
    if of is not None and status != "duplicate":
        raise InputError(f"{names.duplicate_of} goes with {names.status} duplicate.")
    if url is not None and not (len(url) <= MAX_URL and url.isprintable() and URL.fullmatch(url := url.strip())):
        raise InputError(f"{names.url} must be an address that starts with https:// or http://.")
    if status == "reported" and url is None and len(in_note := URL.findall(note)) == 1:
        url = in_note[0].rstrip(".,;)")[:MAX_URL]
    return Decision(status, note, url, original, names)
