from opfuzz.cli import options
from opfuzz.cli.output import gravest_first, print_findings, print_json, say, suggest
from opfuzz.parsing import database_url
from strategies.text import counted


def findings(
    op: options.Op = None,
    kind: options.Kind = None,
    status: options.Status = None,
    dtype: options.Dtype = None,
    device: options.Device = None,
    since: options.Since = None,
    campaign: options.Campaign = None,
    search: options.Search = None,
    db: options.Db = None,
    json: options.Json = False,
) -> None:
    """List the stored findings, gravest first."""
    from opfuzz.querying import make_filters
    from storage.database import Database
    from storage.queries import find

    filters = make_filters(op, kind, status, dtype, device, since, campaign, search)
    with Database(database_url(db), create=False) as database:
        matches = find(database, filters)
    if json:
        print_json(matches)
    elif matches:
        print_findings(ranked := gravest_first(matches))
        say()
        say(f"{counted(len(matches), 'finding')}. Next:  {suggest(f'show {ranked[0].id}', db)}")
    elif filters.conditions():
        say(f"No finding in {database.name} matches.")
    else:
        say(f"No findings in {database.name} yet. Next:  {suggest('run', db)}")
