from typing import TYPE_CHECKING, Annotated

import typer

from opfuzz.cli import options
from opfuzz.cli.output import print_json, say
from opfuzz.cli.progress import Meter
from opfuzz.inputs.parsing import database_url
from strategies.text import and_more, counted

if TYPE_CHECKING:
    from storage.findings.rules import RuleUse

SHOWN_OPERATORS = 3


def intended(
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="Your rules. They replace the last file's.")
    ] = None,
    db: options.Db = None,
    json: options.Json = False,
) -> None:
    """List the rules for intended differences and what each matches, or load yours."""
    from msgspec.structs import asdict

    from opfuzz.inputs.rules_file import read_rules
    from storage.database import Database
    from storage.findings.rules import replace_rules, rule_uses

    given = None if file is None else read_rules(file)
    with Meter("Matching the rules"), Database(database_url(db), read_only=given is None) as database:
        changed = [] if given is None else database.write(replace_rules, given)
        uses = database.read(rule_uses)
    for row in changed:
        say(f"#{row.id} is {row.status}: {row.title}", err=True)
    if json:
        print_json(
            [asdict(use.rule) | {"shipped": use.shipped, "findings": use.findings, "tried": use.tried} for use in uses]
        )
        return
    say(f"{'from':6}  {'matches':>7}  rule", bold=True)
    for use in uses:
        matches = (
            "-"
            if use.rule.ulps is not None and not use.findings
            else str(len(use.findings))
            if use.findings
            else "nothing"
            if use.tried
            else "untried"
        )
        say(f"{'opfuzz' if use.shipped else 'you':6}  {matches:>7}  {describe(use)}: {use.rule}")
    idle = sum(use.tried and not use.findings and use.rule.ulps is None for use in uses)
    say()
    say(f"{counted(len(uses), 'rule')}, of which {idle} matched nothing though their operators have run.")


def describe(use: "RuleUse") -> str:
    ops = use.rule.ops
    more = and_more(len(ops), SHOWN_OPERATORS)
    distance = "" if use.rule.ulps is None else f" within {counted(use.rule.ulps, 'ulp')}"
    return f"{use.rule.kind}{distance} of {', '.join(ops[:SHOWN_OPERATORS])}{more}"
