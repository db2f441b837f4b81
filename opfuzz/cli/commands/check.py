from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fuzzer.targets.target import DEFAULT_SUBJECT, for_pytorchs_calls, parse_pair, parse_target
from opfuzz.cli import options
from opfuzz.cli.checking import check_here, end_check, first_lines, result_as_json, write_results
from opfuzz.cli.ending import parse_fail_on
from opfuzz.cli.output import print_groups, print_json, refuse_unwritable, say, suggest
from opfuzz.inputs.campaign_options import CHECK
from opfuzz.inputs.parsing import database_url, parse_id
from storage.tables.spec import Check
from strategies.errors import InputError
from strategies.text import counted

if TYPE_CHECKING:
    from storage.campaigns.lifecycle import Plan
    from storage.database import Database

SHOWN_LINES, SHOWN_GROUPS = 10, 20


@options.taking(CHECK)
def check(
    inputs: Annotated[list[str] | None, typer.Argument(metavar="CALL | FILE...", help="- is stdin.")] = None,
    *,
    report: options.Report = None,
    lines: options.Lines = None,
    resume: Annotated[
        str | None, typer.Option(metavar="C", help="Go on with this check, in place of any input.")
    ] = None,
    workers: Annotated[bool, typer.Option("--workers", help="Run on the Celery workers.")] = False,
    subject: options.Subject = DEFAULT_SUBJECT,
    reference: options.Reference = None,
    fail_on: options.FailOn = None,
    db: options.Db = None,
    broker: options.Broker = None,
    json: options.Json = False,
    **given: Any,
) -> None:
    """Run calls that are written as PaddleAPITest writes them or with their values, or an exported finding."""
    from opfuzz.inputs.call_files import Spool
    from opfuzz.inputs.plans import check_plan
    from storage.campaigns.chunks import check_to_resume
    from storage.database import Database
    from workers.service.interpreters import parse_remote_target

    fail_on, parse = parse_fail_on(fail_on), parse_remote_target if workers else parse_target
    if bool(inputs) == (resume is not None):
        raise InputError("give either a call or files of calls, or --resume.")
    pair, resumes = parse_pair(subject, reference, parse), None if resume is None else parse_id(resume, "campaign")
    plan = replace(check_plan(Check, given, pair), resumes=resumes)
    refuse_unwritable(report, lines, db=db, inputs=inputs or ())
    spool = Spool(inputs or (), for_workers=workers)
    if spool.of_pytorch > spool.calls / 2:
        plan = replace(plan, pairs=[pair := (for_pytorchs_calls(pair[0]), pair[1])])
    for met_on in spool.pairs - {(pair[0].place, pair[1].place), ("", "")}:
        say(
            f"Warning: a finding was met on {' against '.join(met_on)[:200]}. --subject and --reference say so.",
            err=True,
        )
    with Database(database_url(db), create=resumes is None) as database:
        if resumes is not None:
            database.read(check_to_resume, resumes, *map(str, pair))
        if workers:
            campaign = _on_workers(replace(plan, chunks=spool), database, broker)
        else:
            campaign = check_here(plan, spool, spool.chunks, database)
        write_results(database, campaign, report, lines)
        if json:
            print_json(result_as_json(database, campaign))
        else:
            _print_result(database, campaign, db)
        end_check(database, campaign, fail_on)


def _on_workers(plan: "Plan", database: "Database", broker: str | None) -> int:
    from opfuzz.cli.watching import follow, hand_over
    from opfuzz.inputs.settings import broker_url
    from workers.service.broker import Broker

    with Broker(broker_url(broker)) as sender:
        sender.check()
        campaign = hand_over(plan, database, sender)
    say(f"Campaign {campaign} is on the workers. Ctrl-C ends only the waiting.", err=True)
    return follow(database, campaign).campaign


def _print_result(database: "Database", campaign: int, db: str | None) -> None:
    from storage.campaigns.chunks import outcome_counts
    from storage.campaigns.status import campaign_summary
    from storage.findings.queries import Filters, find
    from storage.findings.ranking import grouped

    summary, (outcomes, unchecked) = database.read(campaign_summary, campaign), database.read(outcome_counts, campaign)
    others = [outcome for outcome in outcomes if outcome != "match"]
    for outcome in outcomes if sum(outcomes.values()) == 1 else others:
        for result in first_lines(database, campaign, min(SHOWN_LINES, outcomes[outcome]), outcome):
            say(str(result))
        if outcomes[outcome] > SHOWN_LINES:
            say(f"... and {outcomes[outcome] - SHOWN_LINES:,} more {outcome}, which --lines lists")
    if groups := grouped(database.read(find, Filters(campaign=campaign))):
        say()
        print_groups(groups[:SHOWN_GROUPS])
    say()
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.items())
    done = f"{counted(sum(outcomes.values()), 'line')} in {summary.seconds:.0f} s"
    say(f"Campaign {campaign} {summary.state}: {done}: {counts}.")
    if unchecked:
        say(f"{counted(unchecked, 'line')} left. Next:  {suggest(f'check --resume {campaign}', db)}")
    elif groups:
        say(f"{counted(summary.findings, 'finding')}. Next:  {suggest(f'show {groups[0].head.id}', db)}")
