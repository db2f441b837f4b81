"""What `check` and `trace` share: running lines on this machine, and giving their results."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import msgspec
import typer

from opfuzz.cli.ending import FOUND, has_failed, stop_on_signals
from opfuzz.formats.whole_files import write_file
from strategies.errors import InputError, UnavailableError
from strategies.text import counted

if TYPE_CHECKING:
    from opfuzz.formats.check_results import LineResult
    from storage.campaigns.chunks import Chunk
    from storage.campaigns.lifecycle import Plan
    from storage.database import Database

LINES_IN_JSON = 1000


def check_here(plan: "Plan", chunks: Iterable["Chunk"], count: int, database: "Database") -> int:
    """Gives the campaign. `count` is that of the chunks."""
    from opfuzz.cli.progress import ProgressDisplay
    from workers.local.campaign import LocalCampaign

    is_a_trial = any(target.python for target in plan.pairs[0])
    spec = msgspec.structs.replace(plan.spec, jobs=1 if count == 1 else plan.spec.jobs, records=not is_a_trial)
    plan = replace(plan, spec=spec, chunks=chunks)
    stop = stop_on_signals()
    with ProgressDisplay(plan) as display:
        return LocalCampaign(plan, database).run(stop.is_set, display.update).campaign


def end_check(database: "Database", campaign: int, fail_on: str | None) -> None:
    """Returns only if exit code 0 is true of it."""
    from opfuzz.actions.silence import refuse_lost_work
    from storage.campaigns.chunks import outcome_counts
    from storage.campaigns.status import campaign_status

    if has_failed(database, campaign, fail_on):
        raise typer.Exit(FOUND)
    refuse_lost_work(database.read(campaign_status, campaign))
    outcomes, unchecked = database.read(outcome_counts, campaign)
    if outcomes["unreadable"] == sum(outcomes.values()) + unchecked:
        raise InputError("no line could be read, so nothing was checked.")
    if fail_on and unchecked:
        raise UnavailableError(f"--fail-on cannot pass with {counted(unchecked, 'line')} left unchecked.")
    if fail_on and outcomes["unconfirmed"]:
        failed = counted(outcomes["unconfirmed"], "call")
        raise UnavailableError(f"--fail-on cannot pass: {failed} failed, and not again in a new process.")
    if fail_on and not (outcomes["match"] or outcomes["finding"]):
        raise UnavailableError("no call was compared as it is written, so --fail-on proves nothing.")


def write_results(database: "Database", campaign: int, report: str | None, lines: str | None) -> None:
    from opfuzz.formats.check_results import check_report, line_results

    write = partial(write_file, advice=f"`check --resume {campaign}` tries again.")

    with database.reading() as session:
        if report:
            write(report, [check_report(session, campaign).encode()])
        if lines:
            write(lines, (msgspec.json.encode(result) + b"\n" for result in line_results(session, campaign)))


def first_lines(database: "Database", campaign: int, count: int, *outcomes: str) -> list["LineResult"]:
    from opfuzz.formats.check_results import line_results

    with database.reading() as session:
        return list(islice((each for each in line_results(session, campaign) if each.outcome in outcomes), count))


def result_as_json(database: "Database", campaign: int) -> dict[str, Any]:
    from storage.campaigns.chunks import outcome_counts
    from storage.campaigns.status import campaign_summary

    summary, (outcomes, unchecked) = database.read(campaign_summary, campaign), database.read(outcome_counts, campaign)
    others = {outcome: count for outcome, count in outcomes.items() if outcome != "match"}
    lines = first_lines(database, campaign, min(LINES_IN_JSON, sum(others.values())), *others)
    return msgspec.structs.asdict(summary) | {"outcomes": outcomes, "unchecked": unchecked, "lines": lines}
