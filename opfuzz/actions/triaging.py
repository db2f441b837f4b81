"""What a person decides about findings, on the command line, the pages or the API."""

import contextlib
import getpass
import re
from typing import NamedTuple

from sqlalchemy.orm import Session

from opfuzz.actions.choosing import Choice
from opfuzz.inputs.parsing import parse_assignee, parse_choice, parse_id, within
from storage.findings.decisions import Decision, chosen_rows, decide, decided_already, join, set_apart
from storage.findings.life import Ruling
from storage.findings.queries import FindingSummary, summarize
from storage.findings.ranking import SETTLED
from storage.tables.findings import STATUSES, DecisionRow, FindingRow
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


class Triaged(NamedTuple):
    decision: Decision
    findings: list[FindingSummary]  # all that were chosen, changed or not


class Triage(NamedTuple):
    ruling: Ruling
    names: FieldNames
    overwrites: bool = False  # what has been decided about findings that were chosen in bulk

    def apply(self, session: Session, choice: Choice, who: str = "", key: str | None = None) -> Triaged:
        """If one finding cannot be changed, none is."""
        lock(session, "decisions", "")
        if earlier := decided_already(session, key):
            return Triaged(earlier, [])
        rows, known = choice.chosen(session)
        if not rows:
            raise InputError("no finding is chosen, or none matches any more.")
        rulings, spared = {}, []
        for row in rows:
            ruling = self.ruling
            if len(rows) > 1 and row.id == ruling.duplicate_of:  # the original shares only the owner and the report
                ruling = Ruling(url=ruling.url, assignee=ruling.assignee)
            if not (self.overwrites or row.id in known) and _would_lose(row, ruling):
                spared.append(row.id)
            else:
                rulings[row] = self._checked(row, ruling)
        decision = DecisionRow(summary=str(self.ruling), findings=0, key=key, who=who, spared=spared)
        return Triaged(decide(session, rulings, decision), list(map(summarize, rows)))

    def _checked(self, row: FindingRow, ruling: Ruling) -> Ruling:
        if (ruling.status or row.status) == "reported" and not ruling.url_for(row.url):
            remedy = "give it another status too" if ruling.url == "" else f"add {self.names.url}"
            raise InputError(f"finding {row.id} needs the URL of its report while it is reported: {remedy}.")
        if ruling.status == "duplicate" and not (ruling.duplicate_of or row.duplicate_of):
            raise InputError(
                f"finding {row.id} needs the id of the one that it repeats: add {self.names.duplicate_of}."
            )
        return ruling


def _would_lose(row: FindingRow, ruling: Ruling) -> bool:
    loses_its_status = row.status in ("reported", *SETTLED) and ruling.status not in (None, row.status)
    loses_its_original = bool(row.duplicate_of) and ruling.duplicate_of not in (None, row.duplicate_of)
    return loses_its_status or loses_its_original or row.url not in (None, ruling.url_for(row.url))


def place(session: Session, choice: Choice, beside: int | None, who: str = "") -> Triaged:
    """Sets the findings apart, or joins their groups to that of the one `beside`, and gives all that are in it."""
    lock(session, "decisions", "")
    rows = choice.chosen(session).rows
    if beside is None:
        return Triaged(set_apart(session, rows, who), list(map(summarize, rows)))
    decision = join(session, rows, other := existing(session, FindingRow, beside), who)
    return Triaged(decision, list(map(summarize, chosen_rows(session, FindingRow.group == other.group))))


def login_name() -> str:
    with contextlib.suppress(KeyError, OSError):  # a container's user may have none
        return getpass.getuser()
    return ""


def parse_triage(
    status: str | None,
    note: str,
    url: str | None,
    of: str | int | None,
    assignee: str | None,
    names: FieldNames = OPTIONS,
    *,
    overwrite: bool = False,
) -> Triage:
    """An empty `url` removes it."""
    original = None if of is None else parse_id(of, "finding")
    status = parse_choice(status, "status", STATUSES) if status is not None else None if of is None else "duplicate"
    within(len(note), 0, MAX_NOTE, "the length of the note")
    if not (status or note or url is not None or assignee is not None):
        raise InputError(names.nothing_given)
    if of is not None and status != "duplicate":
        raise InputError(f"{names.duplicate_of} goes with {names.status} duplicate.")
    url = url and url.strip()
    if url and not (len(url) <= MAX_URL and url.isprintable() and URL.fullmatch(url)):
        raise InputError(f"{names.url} must be an address that starts with https:// or http://.")
    links = URL.findall(note) if status == "reported" else []
    in_the_note = links[0].rstrip(".,;)")[:MAX_URL] if len(links) == 1 else None
    owner = None if assignee is None else parse_assignee(assignee)
    return Triage(Ruling(status, note, url, original, owner, in_the_note), names, overwrite)
