"""How a long command ends: on a signal, or with the exit code that `--fail-on` asks for."""

import signal
import threading
from typing import TYPE_CHECKING

import typer

from opfuzz.inputs.parsing import parse_choice

if TYPE_CHECKING:
    from storage.campaigns.status import CampaignStatus
    from storage.database import Database

FOUND = 1


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop


def parse_fail_on(given: str | None) -> str | None:
    return None if given is None else parse_choice(given, "--fail-on value", ("new", "any", "broke"))


def end_campaign(database: "Database", status: "CampaignStatus", *, found: bool, is_a_gate: bool) -> None:
    """Returns only if exit code 0 is true of a campaign that fuzzed."""
    from opfuzz.actions.silence import refuse_an_unproven_gate, refuse_lost_work, refuse_silent_plugins

    refuse_silent_plugins(database, status)
    if found:
        raise typer.Exit(FOUND)
    refuse_lost_work(status)
    if is_a_gate:
        refuse_an_unproven_gate(database, status)


def has_failed(database: "Database", campaign: int, fail_on: str | None) -> bool:
    """A fixed finding that has come back counts under each word, even on a build that moves no status."""
    from storage.campaigns.news import moves_in, news_of
    from storage.findings.queries import Filters, find
    from storage.tables.campaigns import CampaignRow
    from storage.tables.findings import OPEN
    from storage.tables.lookup import existing

    if fail_on is None:
        return False
    found = met = database.read(find, Filters(campaign=campaign))
    if fail_on == "broke":
        found = database.read(find, Filters(further=[database.read(news_of, campaign).condition("broke")]))
    elif fail_on == "new":
        found = database.read(find, Filters(first_campaign=campaign))
    is_a_trial = not database.read(existing, CampaignRow, campaign).spec.records
    moved_to = [new for _, new in database.read(moves_in, campaign).values()]
    is_back = is_a_trial and any(each.status == "fixed" for each in met)
    return (
        is_back or any(status in OPEN for status in moved_to) or any(finding.status != "intended" for finding in found)
    )
