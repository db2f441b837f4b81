import contextlib
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from fuzzer.targets.target import DEFAULT_SUBJECT, parse_pair, parse_target
from opfuzz.cli import options
from opfuzz.cli.ending import FOUND, has_failed, parse_fail_on, stop_on_signals
from opfuzz.cli.output import print_groups, print_json, refuse_unwritable, say, suggest, write_file
from opfuzz.inputs.parsing import database_url, parse_id, within
from strategies.errors import InputError, UnavailableError
from strategies.text import counted

if TYPE_CHECKING:
    from storage.campaigns.lifecycle import Plan
    from storage.database import Database

DEFAULT_ELEMENTS = 1 << 22
SHOWN_LINES, SHOWN_GROUPS, LINES_IN_JSON = 10, 20, 1000


def check(
    inputs: Annotated[list[str] | None, typer.Argument(metavar="CALL | FILE...", help="- is stdin.")] = None,
    max_elements: Annotated[int, typer.Option(metavar="N", help="A larger call is not run.")] = DEFAULT_ELEMENTS,
    report: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write a Markdown table for a pull request.")
    ] = None,
    lines: Annotated[str | None, typer.Option(metavar="FILE", help="Write each line's outcome as JSON Lines.")] = None,
    resume: Annotated[
        str | None, typer.Option(metavar="C", help="Go on with this check, in place of any input.")
    ] = None,
    workers: Annotated[bool, typer.Option("--workers", help="Run on the Celery workers.")] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="Of the tensors' values.")] = 0,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Processes, or slots. [default: all]")] = None,
    ulps: options.Ulps = None,
    subject: options.Subject = DEFAULT_SUBJECT,
    reference: options.Reference = None,
    fail_on: options.FailOn = None,
    db: options.Db = None,
    broker: options.Broker = None,
    json: options.Json = False,
) -> None:
    """Run calls that are written as PaddleAPITest writes them, one to a line."""
    from fuzzer.codegen.validate import MAX_ELEMENTS
    from opfuzz.inputs.call_files import Spool
    from opfuzz.inputs.plans import MAX_JOBS, MAX_SEED, parse_ulps
    from storage.campaigns.chunks import check_to_resume
    from storage.campaigns.lifecycle import Plan
    from storage.database import Database
    from workers.service.interpreters import parse_remote_target

    fail_on, parse = parse_fail_on(fail_on), parse_remote_target if workers else parse_target
    if bool(inputs) == (resume is not None):
        raise InputError("give either a call or files of calls, or --resume.")
    within(max_elements, 1, MAX_ELEMENTS, "--max-elements")
    within(seed, 0, MAX_SEED, "the seed")
    jobs = None if jobs is None else within(jobs, 1, MAX_JOBS, "the number of jobs")
    refuse_unwritable(report, lines, inputs=inputs or ())
    pair, resumes = parse_pair(subject, reference, parse), None if resume is None else parse_id(resume, "campaign")
    spool = Spool(inputs) if inputs else None
    calls = {"chunks": spool or (), "max_elements": max_elements, "resumes": resumes, "ulps": parse_ulps(ulps)}
    plan = Plan([], [pair], seed, None, None, 1 if spool and spool.chunks == 1 else jobs, **calls)  # type: ignore[arg-type]
    with Database(database_url(db), create=resumes is None) as database:
        if resumes is not None:
            database.read(check_to_resume, resumes, *map(str, pair))
        campaign = _on_workers(plan, database, broker) if workers else _here(plan, database)
        _write_files(database, campaign, report, lines)
        _print_result(database, campaign, db, json)
        if has_failed(database, campaign, fail_on):
            raise typer.Exit(FOUND)


def _here(plan: "Plan", database: "Database") -> int:
    from opfuzz.cli.progress import ProgressDisplay
    from workers.local.campaign import LocalCampaign

    stop = stop_on_signals()
    with ProgressDisplay(plan) as display:
        return LocalCampaign(plan, database).run(stop.is_set, display.update).campaign


def _on_workers(plan: "Plan", database: "Database", broker: str | None) -> int:
    from opfuzz.cli.watching import follow
    from opfuzz.inputs.settings import broker_url
    from workers.planning.dispatch import dispatch
    from workers.service.beat import start_on_workers
    from workers.service.broker import Broker

    with Broker(broker_url(broker)) as sender:
        sender.check()
        campaign = database.write(start_on_workers, plan)
        with contextlib.suppress(UnavailableError):  # the workers send what is missing
            sender.send(database.write(dispatch))
    say(f"Campaign {campaign} is on the workers. Ctrl-C ends only the waiting.", err=True)
    return follow(database, campaign).campaign


def _write_files(database: "Database", campaign: int, report: str | None, lines: str | None) -> None:
    import msgspec

    from opfuzz.formats.check_results import check_report, line_results

    write = partial(write_file, advice=f"`--resume {campaign}` tries again.")

    with database.reading() as session:
        if report:
            write(report, [check_report(session, campaign).encode()])
        if lines:
            write(lines, (msgspec.json.encode(result) + b"\n" for result in line_results(session, campaign)))


def _print_result(database: "Database", campaign: int, db: str | None, json: bool) -> None:
    from msgspec.structs import asdict

    from opfuzz.formats.check_results import line_results
    from storage.campaigns.chunks import outcome_counts
    from storage.campaigns.status import campaign_summary
    from storage.findings.queries import Filters, find
    from storage.findings.ranking import grouped

    summary, (outcomes, unchecked) = database.read(campaign_summary, campaign), database.read(outcome_counts, campaign)

    def first(count: int, *wanted: str) -> list[object]:
        count = min(count, sum(outcomes[outcome] for outcome in wanted))
        with database.reading() as session:
            return list(islice((each for each in line_results(session, campaign) if each.outcome in wanted), count))

    others = [outcome for outcome in outcomes if outcome != "match"]
    if json:
        print_json(
            asdict(summary) | {"outcomes": outcomes, "unchecked": unchecked, "lines": first(LINES_IN_JSON, *others)}
        )
        return
    for outcome in outcomes if sum(outcomes.values()) == 1 else others:
        for result in first(SHOWN_LINES, outcome):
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
