from typing import Annotated

import typer

from opfuzz.cli import options
from opfuzz.cli.output import print_json, say
from opfuzz.inputs.parsing import database_url
from strategies.text import counted


def owners(
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="As CODEOWNERS. It replaces the last file.")
    ] = None,
    db: options.Db = None,
    json: options.Json = False,
) -> None:
    """List who gets which findings by default, or load a file that says so."""
    from opfuzz.inputs.owners_file import read_owners
    from storage.database import Database
    from storage.findings.owners import owned_counts, replace_owners

    given = None if file is None else read_owners(file)
    with Database(database_url(db), read_only=given is None) as database:
        if given is not None:
            say(f"{counted(database.write(replace_owners, given), 'finding')} changed hands.", err=True)
        counts = database.read(owned_counts)
    if json:
        print_json([owner._asdict() | {"findings": count} for owner, count in counts])
    elif counts:
        say(f"{'findings':>8}  {'assignee':20}  pattern", bold=True)
        for owner, count in counts:
            say(f"{count:>8,}  {owner.assignee or '-':20}  {owner.pattern}")
    else:
        say("There are no owners. Write lines such as `linalg.* @name` into a file, and give it to this command.")
