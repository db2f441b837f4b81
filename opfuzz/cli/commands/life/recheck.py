from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from fuzzer.targets.target import parse_target
from opfuzz.cli import options
from opfuzz.cli.ending import FOUND
from opfuzz.cli.options import TARGET_HELP
from opfuzz.cli.output import print_json, say
from opfuzz.cli.progress import Meter
from opfuzz.inputs.parsing import database_url, parse_choice, parse_ids
from strategies.errors import InputError, UnavailableError
from strategies.text import counted

if TYPE_CHECKING:
    from opfuzz.actions.rechecking import Rechecked

FAILING_RESULTS = {"stands": ("stands",), "any": ("stands", "unknown")}


def recheck(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="[default: all but the intended and duplicate]")
    ] = None,
    op: options.Op = None,
    family: options.Family = None,
    subject: Annotated[
        str | None, typer.Option(metavar="T", help=f"{TARGET_HELP} [default: each finding's, in this interpreter]")
    ] = None,
    reference: Annotated[str | None, typer.Option(metavar="T", help="Likewise.")] = None,
    fail_on: Annotated[
        str | None,
        typer.Option(metavar="stands|any", help="Exit with 1 if a finding stands; with `any`, unless all are gone."),
    ] = None,
    record: options.Record = False,
    db: options.Db = None,
    json: options.Json = False,
) -> None:
    """Replay findings on this machine, and mark them fixed or regressed. A build named with a path is only tried."""
    from opfuzz.actions import rechecking
    from opfuzz.inputs.filters import make_filters
    from storage.database import Database
    from storage.findings.life import RECHECKED
    from storage.findings.queries import find, summarize
    from storage.tables.findings import OPEN, FindingRow
    from storage.tables.lookup import existing

    wanted = parse_ids(ids, "finding")
    failing = (
        () if fail_on is None else FAILING_RESULTS[parse_choice(fail_on, "--fail-on value", tuple(FAILING_RESULTS))]
    )
    filters = make_filters(op, status=RECHECKED, family=family)
    if wanted and (op or family):
        raise InputError("name the findings to recheck either by id or with --op or --family.")
    tested, compared = (None if text is None else parse_target(text) for text in (subject, reference))
    records, results = record or not any(each and each.python for each in (tested, compared)), []
    with Database(database_url(db), create=False, read_only=not records) as database:
        chosen = [summarize(database.read(existing, FindingRow, each)) for each in wanted] or [
            each
            for each in database.read(find, filters)
            if rechecking.suits(tested, each.subject) and rechecking.suits(compared, each.reference)
        ]
        say(f"Replaying {counted(len(chosen), 'finding')} ...", err=True)
        replays = rechecking.recheck(database, chosen, tested, compared, records=records)
        with Meter() as meter:
            for result in meter.counting(replays, len(chosen), "finding", "replayed"):
                results.append(result)
                if not json and (wanted or result.reason or result.survivor or _is_news(result)):
                    with meter.paused():
                        say(_line(result, records))
                        _print_survivor(result.survivor)
    if json:
        print_json(sorted(results, key=lambda result: result.id))
    elif records:
        _print_moves(results)
    else:
        _print_trial(results)
    is_unproven = any(each.result == "gone" and each.reason and each.status in OPEN for each in results)
    if any(result.result in failing for result in results) or (is_unproven and "unknown" in failing):
        raise typer.Exit(FOUND)
    if failing and all(result.result == "unknown" for result in results):
        raise UnavailableError("no finding could be replayed, so --fail-on proves nothing.")


def _is_news(result: "Rechecked") -> bool:
    from storage.tables.findings import DISPROVED

    return (result.result == "stands") == (result.before in DISPROVED)


def _print_survivor(source: str) -> None:
    if source:
        say("    Its minimal case passes, and this one fails:")
    for line in source.splitlines():
        say(f"    {line}")


def _print_moves(results: list["Rechecked"]) -> None:
    moved = Counter(each.status for each in results if each.status != each.before)
    stayed = Counter("unproven" if each.reason else each.result for each in results if each.status == each.before)
    counts = [f"{moved.pop(status, 0)} {status}" for status in ("fixed", "regressed")]
    counts += [f"{moved.pop('withdrawn')} withdrawn"] if "withdrawn" in moved else []
    counts += [f"{moved.total()} open again"] if moved else []
    counts += [f"{stayed['stands']} still there", f"{stayed['gone']} still fixed", f"{stayed['unproven']} unproven"]
    say(f"{', '.join(counts)}.")


def _print_trial(results: list["Rechecked"]) -> None:
    counts = Counter(each.result for each in results)
    unproven = counts["unknown"] + counts["withdrawn"]
    say(f"{counts['gone']} gone, {counts['stands']} still there, {unproven} unproven.")
    say("No status has changed, because the build was named with a path. --record lets it change them.")


def _line(result: "Rechecked", records: bool) -> str:
    if result.status != result.before:
        return f"#{result.id} {result.status} on {result.build}: {result.title}"
    if not (records or result.reason):
        answer = "still fails" if result.result == "stands" else "is gone"
        return f"#{result.id} {answer} on {result.build}: {result.title}"
    why = result.reason or ("it still fails" if result.result == "stands" else "it still passes")
    return f"#{result.id} stays {result.status}: {why.rstrip('.')}."
