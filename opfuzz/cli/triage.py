import re
from typing import Annotated

import typer

from opfuzz.cli import options
from opfuzz.cli.output import print_json, say
from opfuzz.parsing import database_url, parse_choice, parse_id, parse_ids, within
from strategies.errors import InputError

MAX_NOTE, MAX_URL = 10_000, 2000
URL = re.compile(r"https?://[^\s/<>]+[^\s<>]*", re.IGNORECASE)


def triage(
    ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    status: Annotated[
        str | None, typer.Option(metavar="S", help="new, confirmed, reported, intended, duplicate, fixed or regressed.")
    ] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="Kept in the finding's history.")] = "",
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Of the report; `reported` needs one.")
    ] = None,
    of: Annotated[str | None, typer.Option("--of", metavar="ID", help="The finding that a duplicate repeats.")] = None,
    db: options.Db = None,
    json: options.Json = False,
) -> None:
    """Set the status of findings, or add a note."""
    from storage import life
    from storage.database import Database
    from storage.models import STATUSES
    from storage.queries import summarize

    wanted = parse_ids(ids, "finding")
    original = None if of is None else parse_id(of, "finding")
    status = parse_choice(status, "status", STATUSES) if status is not None else "duplicate" if of else None
    within(len(note), 0, MAX_NOTE, "the length of the note")
    if not wanted or not (status or note or url):
        raise InputError("name a finding, and give --status, --note or --url.")
    if of and status != "duplicate":
        raise InputError("--of goes with --status duplicate.")
    if url is not None and not (len(url) <= MAX_URL and url.isprintable() and URL.fullmatch(url := url.strip())):
        raise InputError("--url must be an address that starts with https:// or http://.")
    if status == "reported" and url is None and len(in_note := URL.findall(note)) == 1:
        url = in_note[0].rstrip(".,;)")[:MAX_URL]
    with Database(database_url(db), create=False) as database, database.writing() as session:
        changed = [summarize(life.triage(session, each, status, note, url, original)) for each in wanted]
    if json:
        print_json(changed)
        return
    for finding in changed:
        say(f"#{finding.id} is {finding.status}: {finding.title}")
