from opfuzz.cli import options
from opfuzz.cli.output import print_json, say
from opfuzz.parsing import database_url
from strategies.text import counted


def ops(op: options.Op = None, db: options.Db = None, json: options.Json = False) -> None:
    """List the catalogue, and what all campaigns have tried of it."""
    from msgspec.structs import asdict

    from storage.database import Database
    from storage.queries import OperatorCounts, operator_counts
    from strategies.catalogue import select

    operators = select(op)
    with Database(database_url(db), create=False) as database:
        counts = operator_counts(database)
    rows = [(each, counts.get(each.name, OperatorCounts())) for each in operators]
    if json:
        print_json(
            [{"name": o.name, "family": o.family, "apis": o.apis, "forms": o.forms, **asdict(c)} for o, c in rows]
        )
        return
    say(f"{'operator':22} {'family':12} {'cases':>11} {'compared':>11} {'findings':>8}  forms", bold=True)
    for each, tried in rows:
        figures = f"{tried.cases:>11,} {tried.compared:>11,} {tried.findings:>8}"
        say(f"{each.name:22} {each.family:12} {figures}  {', '.join(each.forms)}")
    say()
    say(f"{counted(len(rows), 'operator')}, {counted(sum(len(each.apis) for each in operators), 'public name')}.")
