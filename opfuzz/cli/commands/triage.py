from typing import Annotated

import typer

from opfuzz.cli import options
from opfuzz.cli.output import print_json, say
from opfuzz.inputs.parsing import database_url, parse_ids
from strategies.errors import InputError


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
    from opfuzz.actions.triaging import parse_decision
    from storage.database import Database

    if not (wanted := parse_ids(ids, "finding")):
        raise InputError("name a finding.")
    decision = parse_decision(status, note, url, of)
    with Database(database_url(db), create=False) as database, database.writing() as session:
        changed = [decision.apply(session, each) for each in wanted]
    if json:
        print_json(changed)
        return
    for finding in changed:
        say(f"#{finding.id} is {finding.status}: {finding.title}")
