"""The table of `opfuzz ops --compat`."""

from opfuzz.cli.output import print_json, say, suggest
from opfuzz.inputs.parsing import database_url

EXPLAINED = 40  # rows. A longer table has no examples.


def list_compat(ops: list[str] | None, campaign: int | None, db: str | None, *, json: bool, tasks: bool) -> None:
    from msgspec.structs import asdict

    from opfuzz.formats.compat_tasks import compat_tasks, in_words, results, summary, taken
    from storage.database import Database
    from storage.reports.compat import load_compat

    with Database(database_url(db), read_only=True) as database:
        compat = database.read(load_compat, campaign, ops)
    if json:
        print_json([{"subject": compat.build, "state": row.state} | asdict(row) for row in compat.rows])
        return
    if not compat.rows:
        say(f"No such call of PyTorch has run on Paddle. Next:  {suggest('run --subject paddle-compat:cpu', db)}")
        return
    if tasks:
        for line in compat_tasks(compat).decode().splitlines():
            say(line)
        return
    width = max(len(row.api) for row in compat.rows)
    say(f"{'API':{width}} {'there':6} {'results':12} spellings", bold=True)
    for row in compat.rows:
        spellings = [
            f"{verb} {text}" for verb, text in (("takes", taken(row)), ("lacks", in_words(row.lacking))) if text
        ]
        say(f"{row.api:{width}} {row.present.answer:6} {results(row):12} {'; '.join(spellings)}".rstrip())
        for each in (row.agrees, *row.lacking.values()) if len(compat.rows) <= EXPLAINED else ():
            if each and each.example:
                say(f"    {each.example}")
    say()
    say(summary(compat))
