from typing import Annotated, Any

import typer

from opfuzz.cli import options
from opfuzz.cli.output import print_json, say, suggest
from opfuzz.inputs.parsing import database_url, parse_id, parse_ids
from strategies.errors import InputError
from strategies.text import counted

SHOWN = 30


@options.filtering
def triage(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    status: Annotated[
        str | None, typer.Option(metavar="S", help="Such as confirmed, reported, intended, duplicate or fixed.")
    ] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="Kept in the finding's history.")] = "",
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Of the report; `reported` needs one.")
    ] = None,
    of: Annotated[str | None, typer.Option("--of", metavar="ID", help="The finding that a duplicate repeats.")] = None,
    assignee: Annotated[str | None, typer.Option(metavar="NAME", help="Who takes it, or `nobody`.")] = None,
    undo: Annotated[
        bool, typer.Option("--undo", help="Take back the latest decision, or the one whose number is given.")
    ] = False,
    everything: Annotated[bool, typer.Option("--all", help="Every finding.")] = False,
    *,
    with_status: Annotated[list[str] | None, typer.Option(metavar="S", help="Those that have this status now.")] = None,
    assigned_to: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Those that are theirs now.")] = None,
    db: options.Db = None,
    json: options.Json = False,
    **given: Any,
) -> None:
    """Set the status or the assignee of findings, or add a note. Choose them by id, by --group, or by other filters."""
    from opfuzz.actions.triaging import Choice, parse_triage
    from opfuzz.inputs.filters import make_filters
    from storage.database import Database

    filters = make_filters(**given, status=with_status, assignee=assigned_to)
    by_filters = everything or bool(filters.conditions())
    if undo:
        if by_filters or len(ids or ()) > 1 or any((status, note, url, of, assignee)):
            raise InputError("--undo takes at most the number of a decision.")
        _undo(parse_id(ids[0], "decision") if ids else None, db, json)
        return
    if bool(wanted := parse_ids(ids, "finding")) == by_filters:
        raise InputError("name a finding by its id, or else choose some with --all or filters such as --group.")
    asked = parse_triage(status, note, url, of, assignee)
    with Database(database_url(db), create=False) as database:
        decision, findings = database.write(asked.apply, Choice(wanted, filters if by_filters else None))
    if json:
        print_json(findings)
        return
    for finding in findings[: SHOWN if by_filters else None]:
        whose = f", assigned to {finding.assignee}" if finding.assignee else ""
        say(f"#{finding.id} is {finding.status}{whose}: {finding.title}")
    if decision.findings:
        back = suggest(f"triage --undo {decision.id}", db)
        say(f"Changed {counted(decision.findings, 'finding')}. To take it back:  {back}", err=True)


def _undo(number: int | None, db: str | None, json: bool) -> None:
    from storage.database import Database
    from storage.findings.decisions import undo

    with Database(database_url(db), create=False) as database:
        decision = database.write(undo, number)
    if json:
        print_json(decision)
        return
    left = decision.findings - (decision.undone or 0)
    say(f"Decision {decision.id} ({decision.summary}) is undone for {counted(decision.undone or 0, 'finding')}.")
    if left:
        say(f"{counted(left, 'finding')} had changed since, and stayed so.")
