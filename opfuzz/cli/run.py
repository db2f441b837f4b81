import signal
import threading
from typing import TYPE_CHECKING, Annotated

import typer

from fuzzer.targets import DEFAULT_REFERENCE, DEFAULT_SUBJECT
from opfuzz.cli import options
from opfuzz.cli.output import counted, gravest_first, print_findings, print_json, say, suggest
from opfuzz.parsing import database_url, parse_choice

if TYPE_CHECKING:
    from storage.queries import CampaignSummary, FindingSummary

FOUND = 1
SHOWN_FINDINGS = 30
TARGET_HELP = "FRAMEWORK:DEVICE, or FRAMEWORK:DEVICE@PYTHON for another environment."


def run(
    ops: Annotated[
        list[str] | None,
        typer.Option("--ops", "--op", metavar="P", help="Names, API names or patterns. [default: all]"),
    ] = None,
    time: Annotated[
        str | None, typer.Option(metavar="T", help="Such as 60s or 8h. [default: 60s, without --cases]")
    ] = None,
    cases: Annotated[int | None, typer.Option(metavar="N", help="Stop after this many cases.")] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="With --cases, fixes the findings. [default: random]")
    ] = None,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Processes. [default: one for each core]")] = None,
    subject: Annotated[str, typer.Option(metavar="T", help=f"What is tested: {TARGET_HELP}")] = DEFAULT_SUBJECT,
    reference: Annotated[str, typer.Option(metavar="T", help="What it is compared with.")] = DEFAULT_REFERENCE,
    fail_on: Annotated[
        str | None, typer.Option(metavar="new|any", help="Exit with 1 on such a finding, unless it is intended.")
    ] = None,
    db: options.Db = None,
    json: options.Json = False,
) -> None:
    """Fuzz on this machine, and store what is found."""
    from opfuzz.campaigns import make_plan
    from opfuzz.cli.progress import ProgressDisplay
    from storage.database import Database
    from storage.queries import Filters, find
    from workers.local import LocalCampaign

    fail_on = None if fail_on is None else parse_choice(fail_on, "--fail-on value", ("new", "any"))
    plan = make_plan(ops, time, cases, seed, jobs, subject, reference)
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with Database(database_url(db)) as database:
        with ProgressDisplay(plan) as display:
            summary = LocalCampaign(plan, database).run(stop.is_set, display.update)
        met = find(database, Filters(campaign=summary.campaign))
        new = find(database, Filters(first_campaign=summary.campaign))
    if json:
        print_json(summary)
    else:
        _print_result(summary, met, new, db)
    if fail_on and any(finding.status != "intended" for finding in (new if fail_on == "new" else met)):
        raise typer.Exit(FOUND)


def _print_result(
    summary: "CampaignSummary", met: list["FindingSummary"], new: list["FindingSummary"], db: str | None
) -> None:
    new_ids = {finding.id for finding in new}
    ranked = sorted(gravest_first(met), key=lambda finding: finding.id not in new_ids)
    if ranked:
        print_findings(ranked[:SHOWN_FINDINGS])
        if len(ranked) > SHOWN_FINDINGS:
            say(f"{'':7}... and {len(ranked) - SHOWN_FINDINGS} more")
        say()
    ran = f"{counted(summary.cases, 'case')} in {summary.seconds:.0f} s, {summary.compared:,} compared"
    found = f"{counted(summary.findings, 'finding')}, {summary.new_findings:,} not seen before"
    say(f"Campaign {summary.campaign} {summary.state}: {ran}; {found}.")
    if ranked:
        say(f"Next:  {suggest(f'show {ranked[0].id}', db)}")
        say(f"       {suggest(f'export {ranked[0].id}', db)}")
        say(f"       {suggest(f'findings --campaign {summary.campaign}', db)}")
    elif not summary.compared:
        say("No case was compared. Does the subject's release have these operators?")
