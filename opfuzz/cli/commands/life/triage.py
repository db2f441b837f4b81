import sys
from typing import Annotated, Any

import typer

from opfuzz.cli import options
from opfuzz.cli.output import print_json, say, suggest
from opfuzz.inputs.parsing import database_url, parse_id, parse_ids
from strategies.errors import InputError
from strategies.text import and_more, counted, printable

SHOWN = 30


@options.filtering
def triage(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    status: Annotated[
        str | None, typer.Option(metavar="S", help="Such as confirmed, reported, intended, duplicate or fixed.")
    ] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="Kept in the finding's history.")] = "",
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Of the report; `reported` needs one. '' removes it.")
    ] = None,
    of: Annotated[str | None, typer.Option("--of", metavar="ID", help="The finding that a duplicate repeats.")] = None,
    assignee: Annotated[str | None, typer.Option(metavar="NAME", help="Who takes it, or `nobody`.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="With filters: also change those that are reported or settled.")
    ] = False,
    undo: Annotated[
        bool, typer.Option("--undo", help="Take back your latest decision, or the one whose number is given.")
    ] = False,
    redo: Annotated[bool, typer.Option("--redo", help="Make a decision again that was taken back.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Every finding.")] = False,
    *,
    with_status: Annotated[list[str] | None, typer.Option(metavar="S", help="Those that have this status now.")] = None,
    assigned_to: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Those that are theirs now.")] = None,
    db: options.Db = None,
    json: options.Json = False,
    **given: Any,
) -> None:
    """Set the status or the assignee of findings, or add a note. Choose them by id, by --group, or by other filters."""
    from opfuzz.actions.choosing import Choice
    from opfuzz.actions.triaging import login_name, parse_triage
    from opfuzz.inputs.filters import make_filters
    from storage.database import Database

    filters = make_filters(**given, status=with_status, assignee=assigned_to)
    by_filters = everything or bool(filters.conditions())
    if undo or redo:
        if by_filters or len(ids or ()) > 1 or any((status, note, url, of, assignee, overwrite, undo and redo)):
            raise InputError(f"{'--undo' if undo else '--redo'} takes at most the number of a decision.")
        _reverse(parse_id(ids[0], "decision") if ids else None, db, json, again=redo)
        return
    if bool(wanted := parse_ids(ids, "finding")) == by_filters:
        raise InputError("name a finding by its id, or else choose some with --all or filters such as --group.")
    asked = parse_triage(status, note, url, of, assignee, overwrite=overwrite)
    with Database(database_url(db), create=False) as database:
        decision, findings = database.write(asked.apply, Choice(wanted, filters if by_filters else None), login_name())
    if spared := decision.spared:
        listed = ", ".join(f"#{each}" for each in spared[:SHOWN]) + and_more(len(spared), SHOWN)
        say(f"Left alone, since they have a report or are settled: {listed}. --overwrite changes them too.", err=True)
    if json:
        print_json(findings)
        return
    for finding in findings[: SHOWN if by_filters else None]:
        whose = f", assigned to {finding.assignee}" if finding.assignee else ""
        say(f"#{finding.id} is {finding.status}{whose}: {finding.title}")
    if decision.findings:
        back = suggest(f"triage --undo {decision.id}", db)
        say(f"Changed {counted(decision.findings, 'finding')}. To take it back:  {back}", err=True)


def _reverse(number: int | None, db: str | None, json: bool, *, again: bool) -> None:
    from opfuzz.actions.triaging import login_name
    from storage.database import Database
    from storage.findings.undoing import latest, redo, undo

    with Database(database_url(db), create=False) as database:
        if number is None:
            meant = database.read(latest, login_name(), action := "redo" if again else "undo")
            asking = f"{action.capitalize()} decision {meant.id} ({meant.summary}) for {meant.findings:,} findings?"
            if meant.findings > 1 and sys.stdin.isatty() and not typer.confirm(printable(asking), err=True):
                return
            number = meant.id
        decision = database.write(redo if again else undo, number, login_name())
    about = f"Decision {decision.id} ({decision.summary}{f', by {decision.by}' * bool(decision.by)})"
    if json:
        print_json(decision)
    elif decision.undone is None:
        say(f"{about} stands again for {counted(decision.findings, 'finding')}.")
    else:
        say(f"{about} is undone for {counted(decision.undone, 'finding')}.")
        if left := decision.findings - decision.undone:
            say(f"{counted(left, 'finding')} had changed since, and stayed so.")
        say(f"To make it again:  {suggest(f'triage --redo {decision.id}', db)}", err=True)
