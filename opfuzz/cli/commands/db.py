"""Copies of the database."""

from typing import TYPE_CHECKING, Annotated

import typer

from opfuzz.cli import options
from opfuzz.cli.output import print_json, say
from opfuzz.inputs.parsing import database_url
from strategies.text import counted

if TYPE_CHECKING:
    from opfuzz.actions.backups import Copied

app = typer.Typer(help="Back up the database, or move it.", no_args_is_help=True)


@app.command()
def backup(
    file: Annotated[str, typer.Argument(metavar="FILE")], db: options.Db = None, json: options.Json = False
) -> None:
    """Write a consistent copy to a new SQLite file, even while a campaign runs."""
    from opfuzz.actions.backups import back_up

    _print_result(back_up(database_url(db), file), json)


@app.command()
def copy(
    to: Annotated[str, typer.Option("--to", metavar="URL", help="An empty database, or a new SQLite file.")],
    db: options.Db = None,
    json: options.Json = False,
) -> None:
    """Copy everything into another database, such as from SQLite to PostgreSQL."""
    from opfuzz.actions.backups import copy_database

    _print_result(copy_database(database_url(db), to), json)


def _print_result(copied: "Copied", json: bool) -> None:
    if json:
        print_json(copied)
    else:
        what = f"{counted(copied.findings, 'finding')} and {counted(copied.campaigns, 'campaign')}"
        say(f"Copied {what} from {copied.database} to {copied.to}.")
