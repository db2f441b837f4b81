import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from opfuzz.cli import options
from opfuzz.cli.output import print_groups, print_json, say, suggest
from opfuzz.inputs.parsing import database_url, parse_choice
from strategies.errors import InputError
from strategies.text import counted

if TYPE_CHECKING:
    from storage.findings.queries import FindingSummary

FORMATS = ("table", "json", "csv", "junit", "tasks")


@options.filtering
def findings(
    *,
    ungrouped: Annotated[bool, typer.Option("--ungrouped", help="A line for each finding, not each group.")] = False,
    format: Annotated[
        str | None, typer.Option("--format", metavar="F", help="table, json, csv, junit or tasks.")
    ] = None,
    db: options.Db = None,
    json: options.Json = False,
    **given: Any,
) -> None:
    """List the stored findings, gravest first, each group once."""
    from opfuzz.inputs.filters import make_filters
    from storage.database import Database
    from storage.findings.queries import find

    format = ("json" if json else "table") if format is None else parse_choice(format, "format", FORMATS)
    if json and format != "json":
        raise InputError(f"give either --json or --format {format}.")
    filters = make_filters(**given)
    with Database(database_url(db), read_only=True) as database:
        matches = database.read(find, filters)
    if format == "json":
        print_json(matches)
    elif format != "table":
        from opfuzz.formats.listings import csv_listing, junit_listing
        from opfuzz.formats.tasks import task_tables

        writers: dict[str, Callable[[list[FindingSummary]], bytes]] = {
            "csv": csv_listing,
            "junit": junit_listing,
            "tasks": task_tables,
        }
        sys.stdout.buffer.write(writers[format](matches))
    elif matches:
        _print_table(matches, ungrouped or filters.group is not None, db)
    elif filters.conditions():
        say(f"No finding in {database.name} matches.")
    else:
        say(f"No findings in {database.name} yet. Next:  {suggest('run', db)}")


def _print_table(matches: list["FindingSummary"], ungrouped: bool, db: str | None) -> None:
    from storage.findings.ranking import Group, grouped, ranked

    groups = [Group([finding]) for finding in ranked(matches)] if ungrouped else grouped(matches)
    print_groups(groups)
    say()
    shared = next((group for group in groups if len(group.members) > 1), None)
    within = f" in {counted(len(groups), 'group')}" if shared else ""
    say(f"{counted(len(matches), 'finding')}{within}. Next:  {suggest(f'show {groups[0].head.id}', db)}")
    if shared:
        say(f"A group's members:  {suggest(f'findings --group {shared.head.id}', db)}")
