"""A campaign on the workers: handed over, followed and printed."""

import contextlib
import time
from datetime import timedelta
from typing import TYPE_CHECKING

from opfuzz.cli.output import print_json, say, suggest
from strategies.errors import UnavailableError
from strategies.text import counted

if TYPE_CHECKING:
    from storage.campaigns.lifecycle import Plan
    from storage.campaigns.status import CampaignStatus
    from storage.database import Database
    from workers.service.broker import Broker

POLL_SECONDS = 0.5


def hand_over(plan: "Plan", database: "Database", sender: "Broker") -> int:
    """Gives the campaign."""
    from workers.planning.dispatch import dispatch
    from workers.service.beat import start_on_workers

    if plan.name:  # the last one of that name may be over, and not closed yet
        settle_now(database)
    campaign = database.write(start_on_workers, plan)
    with contextlib.suppress(UnavailableError):  # the workers send what is missing
        sender.send(database.write(dispatch))
    return campaign


def current_status(database: "Database", campaign: int) -> "CampaignStatus":
    from storage.tables.campaigns import CampaignRow
    from storage.tables.lookup import existing

    [status] = current_statuses(database, [database.read(existing, CampaignRow, campaign).id])
    return status


def current_statuses(database: "Database", campaigns: list[int]) -> list["CampaignStatus"]:
    from storage.campaigns.status import campaign_statuses

    found = database.read(campaign_statuses, campaigns)
    if all(each.ended or each.workers for each in found):
        return found
    settle_now(database)
    return database.read(campaign_statuses, campaigns)


def settle_now(database: "Database") -> None:
    """Ends the campaigns that are over, for when no worker or beat is left to do it."""
    from storage.database import Database
    from storage.schema import HEAD
    from workers.planning.dispatch import reclaim, settle

    if database.schema != HEAD:
        return
    with (
        contextlib.suppress(UnavailableError),  # the user may only have leave to read
        Database(database.url_with_password, migrate=False) as writable,
        writable.writing() as session,
    ):
        reclaim(session)
        settle(session)


def follow(database: "Database", campaign: int) -> "CampaignStatus":
    """Progress goes to stderr. Ctrl-C ends the watching, not the campaign."""
    from opfuzz.cli.progress import Meter

    database.keep_waiting = lambda: True
    warned: set[str] = set()
    with Meter("Waiting for the workers ...") as meter:
        while not (current := current_status(database, campaign)).ended:
            for warning in (each for each in current.warnings if each not in warned):
                warned.add(warning)
                with meter.paused():
                    say(f"Warning: {warning}", err=True)
            meter.show(_progress(current))
            time.sleep(POLL_SECONDS)
    return current


def duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


def _progress(status: "CampaignStatus") -> str:
    left = "" if status.seconds_left is None else f", {duration(status.seconds_left)} left"
    figures = f"{status.cases:,} cases, {status.rate:,.0f} a second, {counted(status.workers, 'worker')}"
    return f"{figures}, {status.new_findings:,} new{left}"


def print_status(status: "CampaignStatus", db: str | None, json: bool) -> None:
    from storage.campaigns.silence import not_run_in_words

    for warning in status.warnings:
        say(f"Warning: {warning}", err=True)
    if json:
        print_json(status)
        return
    left = f", {duration(status.seconds_left)} left" if status.seconds_left else ""
    name = f" ({status.name})" if status.name else ""
    say(
        f"{status.sort.capitalize()} {status.campaign}{name} {status.state}:"
        f" {duration(status.seconds)} gone{left}, seed {status.seed}",
        bold=True,
    )
    if status.options:
        say(f"  options   {status.options}")
    planned = f" of {status.cases_planned:,}" if status.cases_planned else ""
    say(f"  cases     {status.cases:,}{planned}, {status.rate:,.0f} a second, {status.compared:,} compared")
    say(f"  findings  {status.findings:,} met: {status.news_in_words}")
    if status.not_run:
        say(f"  not run   {not_run_in_words(status.not_run)}")
    if not status.ended:
        say(f"  workers   {status.workers}, with {counted(status.slots, 'slot')}")
    for pair in status.pairs:
        targets = pair.in_words(status.kind)
        say(f"  pair      {targets}: {pair.operators_compared} of {counted(pair.operators, 'operator')} compared")
    command = f"campaign digest {status.campaign}" if status.ended else f"campaign status {status.campaign} --watch"
    say(f"Next:  {suggest(command, db)}")
