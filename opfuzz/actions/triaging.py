"""What a person decides about a finding, on the command line or on its page."""

import re
from typing import NamedTuple

from sqlalchemy.orm import Session

from opfuzz.inputs.parsing import parse_choice, parse_id, within
from storage.findings import life
from storage.findings.queries import FindingSummary, summarize
from storage.tables.findings import STATUSES
from strategies.errors import InputError

MAX_NOTE, MAX_URL = 10_000, 2000
URL = re.compile(r"https?://[^\s/<>]+[^\s<>]*", re.IGNORECASE)


class Decision(NamedTuple):
    status: str | None
    note: str
    url: str | None
    duplicate_of: int | None

    def apply(self, session: Session, finding: int) -> FindingSummary:
        return summarize(life.triage(session, finding, *self))


def parse_decision(status: str | None, note: str, url: str | None, of: str | int | None) -> Decision:
    original = None if of is None else parse_id(of, "finding")
    status = parse_choice(status, "status", STATUSES) if status is not None else None if of is None else "duplicate"
    within(len(note), 0, MAX_NOTE, "the length of the note")
    if not (status or note or url):
        raise InputError("give --status, --note or --url.")
    if of is not None and status != "duplicate":
        raise InputError("--of goes with --status duplicate.")
    if url is not None and not (len(url) <= MAX_URL and url.isprintable() and URL.fullmatch(url := url.strip())):
        raise InputError("--url must be an address that starts with https:// or http://.")
    if status == "reported" and url is None and len(in_note := URL.findall(note)) == 1:
        url = in_note[0].rstrip(".,;)")[:MAX_URL]
    return Decision(status, note, url, original)
