from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from fuzzer.targets.target import parse_target
from opfuzz.cli import options
from opfuzz.cli.options import TARGET_HELP
from opfuzz.cli.output import print_json, say
from opfuzz.cli.progress import Meter
from opfuzz.inputs.parsing import database_url, parse_ids

if TYPE_CHECKING:
    from opfuzz.actions.rechecking import Bisection

RESULTS = {"stands": "has it", "gone": "does not have it", "withdrawn": "is not wrong", "unknown": "cannot tell"}


def bisect(
    finding: Annotated[str, typer.Argument(metavar="ID...")],
    more: Annotated[list[str] | None, typer.Argument(hidden=True)] = None,
    subject: Annotated[
        list[str] | None, typer.Option(metavar="T...", help=f"The builds to try, in any order: {TARGET_HELP}")
    ] = None,
    reference: Annotated[
        list[str] | None,
        typer.Option(metavar="T", help="What they are compared with, or the builds to try if it is at fault."),
    ] = None,
    db: options.Db = None,
    json: options.Json = False,
) -> None:
    """Replay findings on several releases, and name the first that has each and the first that does not."""
    from opfuzz.actions import rechecking
    from storage.database import Database

    # A word that starts with a letter is a further target, as in `--subject A B C`.
    targets = [word for word in more or () if word[:1].isalpha()]
    ids = parse_ids([finding, *(word for word in more or () if word not in targets)], "finding")
    subjects, references = ([parse_target(text) for text in given or ()] for given in (subject, reference))
    (subjects if subjects or not references else references).extend(map(parse_target, targets))
    with Database(database_url(db), create=False) as database, Meter("Reading the findings") as meter:
        show = partial(meter.count, noun="replay", verb="done")
        results = rechecking.bisect(database, ids, subjects, references, show)
    if json:
        print_json(results if len(results) > 1 else results[0])
        return
    for result in results:
        if len(results) > 1:
            say(f"#{result.id}", bold=True)
        _print_bisection(result)


def _print_bisection(result: "Bisection") -> None:
    for release in result.releases:
        say(f"{release.name:14} {RESULTS[release.result]:17} {release.target}  {release.reason}".rstrip())
    if result.first_with is None:
        say(f"None of these shows finding {result.id}.")
        return
    oldest = ", the oldest tried" if result.releases[0].result == "stands" else ""
    ending = f"First without it: {result.first_without}." if result.first_without else "No later one is without it."
    say(f"First with it: {result.first_with}{oldest}. {ending}")
