from typing import Annotated, Any

import typer

from fuzzer.targets.target import parse_pair, parse_target
from opfuzz.cli import options
from opfuzz.cli.ending import end_campaign, stop_on_signals
from opfuzz.cli.options import TARGET_HELP
from opfuzz.cli.output import print_json, refuse_unwritable, say, suggest
from opfuzz.formats.whole_files import write_file
from opfuzz.inputs.campaign_options import DIFF
from opfuzz.inputs.parsing import database_url, parse_choice


@options.taking(DIFF)
def diff(
    base: Annotated[str, typer.Option(metavar="T", help=f"The build before the change: {TARGET_HELP}")],
    head: Annotated[str, typer.Option(metavar="T", help="The build after it.")],
    reference: Annotated[
        str | None, typer.Option(metavar="T", help="Says which of them is right. [default: the head's own reference]")
    ] = None,
    *,
    fail_on: Annotated[
        str | None,
        typer.Option(metavar="broke|changed", help="Exit with 1 if the head broke something; or changed it either."),
    ] = None,
    report: Annotated[str | None, typer.Option(metavar="FILE", help="Write the Markdown table here too.")] = None,
    junit: Annotated[str | None, typer.Option(metavar="FILE", help="Write JUnit XML here.")] = None,
    record: options.Record = False,
    db: options.Db = None,
    json: options.Json = False,
    **given: Any,
) -> None:
    """Run the same cases on two builds, and list what the second broke, fixed or changed."""
    from msgspec.structs import asdict

    from opfuzz.cli.progress import ProgressDisplay
    from opfuzz.formats.diff_results import DiffResults
    from opfuzz.inputs.plans import diff_plan
    from storage.database import Database
    from workers.local.campaign import LocalCampaign

    fail_on = None if fail_on is None else parse_choice(fail_on, "--fail-on value", ("broke", "changed"))
    old, (new, judge) = parse_target(base), parse_pair(head, reference)
    plan = diff_plan(given, (new, judge), old, records=record or new.python is None)
    refuse_unwritable(report, junit, db=db)
    stop = stop_on_signals()
    with Database(database_url(db)) as database:
        with ProgressDisplay(plan) as display:
            summary = LocalCampaign(plan, database).run(stop.is_set, display.update)
        results = database.read(DiffResults.load, summary.campaign)
        if json:
            print_json(
                {**asdict(summary), "base": str(old), "head": str(new), **results.findings, "changes": results.code}
            )
        else:
            print(results.markdown(), end="")
        if first := next((each for findings in results.findings.values() for each in findings), None):
            say(f"Next:  {suggest(f'show {first.id}', db)}", err=True)
        if report:
            write_file(report, [results.markdown().encode()])
        if junit:
            write_file(junit, [results.junit()])
        found = results.has_unintended("broke") or (fail_on == "changed" and results.has_unintended("changed"))
        end_campaign(database, results.status, found=bool(fail_on) and found, is_a_gate=bool(fail_on))
