from collections import Counter
from typing import TYPE_CHECKING, Annotated

from typer import Option

from opfuzz.cli import options
from opfuzz.cli.output import print_json, say, suggest
from opfuzz.inputs.parsing import database_url, parse_id
from strategies.text import and_more, printable

if TYPE_CHECKING:
    from storage.reports.code_coverage import CodeCoverage

SHOWN = 15  # rows of each table, unless all are asked for


def coverage(
    campaign: Annotated[
        str | None, Option(metavar="C", help="Only this one. [default: all on the build that was fuzzed last]")
    ] = None,
    op: options.Op = None,
    holes: Annotated[
        bool, Option("--holes", help="List all that has code which did not run, and nothing else.")
    ] = False,
    subject: Annotated[
        str | None,
        Option(metavar="T", help="A subject, as it was given to the campaign. [default: the latest campaign's first]"),
    ] = None,
    db: options.Db = None,
    json: options.Json = False,
) -> None:
    """Show what ran of the subject's kernels and of its Python, the largest holes first."""
    from msgspec.structs import replace

    from fuzzer.targets.target import parse_target
    from opfuzz.actions.surveying import code_coverage
    from opfuzz.cli.progress import Meter
    from storage.database import Database
    from strategies.catalogue import select

    ops, number = (
        [each.name for each in select(op, None)] if op else None,
        None if campaign is None else parse_id(campaign, "campaign"),
    )
    target = None if subject is None else parse_target(subject)
    with Database(database_url(db), read_only=True) as database, Meter("Reading the build's code") as meter:
        found = code_coverage(
            database, number, target, ops, lambda each: meter.counting(each, len(each), "operator", "run")
        )
    kernels = [each for each in found.kernels if each.ran < each.blocks and not each.out_of_reach]
    if json:
        print_json(
            replace(found, kernels=kernels, python=[each for each in found.python if each.missed]) if holes else found
        )
    elif found.build is None:
        say(f"{found.note} Next:  {suggest('run', db)}")
    else:
        _print(found, None if holes or op else SHOWN, holes)
        if found.kernels and not (holes or op):
            say(f"Next:  {suggest('coverage --holes', db)}", err=True)


def _print(found: "CodeCoverage", most: int | None, holes: bool) -> None:
    from opfuzz.formats.code_coverage import first_lines, kernel_rows, summary

    where = "all its campaigns" if found.campaign is None else f"campaign {found.campaign}"
    say(f"{found.build}, in {where}: {found.cases:,} watched cases.", bold=True)
    for line in filter(None, (found.note, *summary(found.kernels, found.python))):
        say(line)
    if found.changes:
        say(str(found.changes))
        for title, names in found.changes.lists.items():
            for name in names[:most]:
                say(f"  {title.lower()}: {printable(name)}")
            if more := and_more(len(names), most or len(names)):
                say(f" {more}")
    if rows := [each for each in kernel_rows(found.kernels) if each.missed or not holes][:most]:
        width = max(len("kernel"), *(len(each.name) for each in rows))
        say()
        say(f"{'kernel':{width}}  blocks missed   ran  by dtype", bold=True)
        for each in rows:
            say(f"{each.name:{width}}  {each.missed:>13,}  {each.share:>4}  {each.dtypes}".rstrip())
    entered = [each for each in found.python if len(each.missed) < each.lines and (each.missed or not holes)][:most]
    if entered:
        width = max(len(f"{each.file}:{each.function}") for each in entered)
        say()
        say(f"{'Python function that was entered':{width}}  lines missed", bold=True)
        for own in entered:
            lines = f"{len(own.missed)} of {own.lines}{': ' * bool(own.missed)}{first_lines(own.missed)}"
            say(f"{f'{own.file}:{own.function}':{width}}  {lines}")
    if reasons := Counter(each.out_of_reach for each in found.kernels if each.out_of_reach):
        say()
        for reason, count in reasons.most_common():
            say(f"Out of reach: {count:,}, {reason}.")
