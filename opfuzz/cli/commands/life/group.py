from typing import Annotated

import typer

from opfuzz.cli import options
from opfuzz.cli.output import print_json, say, suggest
from opfuzz.inputs.parsing import database_url, parse_id, parse_ids
from strategies.errors import InputError
from strategies.text import counted


def group(
    ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    apart: Annotated[bool, typer.Option("--apart", help="Take each out of its group.")] = False,
    other: Annotated[
        str | None, typer.Option("--with", metavar="ID", help="Make one group of theirs and this finding's.")
    ] = None,
    db: options.Db = None,
    json: options.Json = False,
) -> None:
    """Correct a group by hand. It holds when findings are grouped anew, and `triage --undo` takes it back."""
    from opfuzz.actions.choosing import Choice
    from opfuzz.actions.triaging import login_name, place
    from storage.database import Database

    if apart == (other is not None):
        raise InputError("give either --apart or --with ID.")
    choice, target = Choice(parse_ids(ids, "finding")), None if other is None else parse_id(other, "finding")
    with Database(database_url(db), create=False) as database:
        decision, findings = database.write(place, choice, target, login_name())
    if json:
        print_json(findings)
        return
    for finding in findings:
        say(f"#{finding.id} is in group {finding.group}: {finding.title}")
    back = suggest(f"triage --undo {decision.id}", db)
    say(f"Changed {counted(decision.findings, 'finding')}. To take it back:  {back}", err=True)
