"""How a long command ends: on a signal, or with the exit code that `--fail-on` asks for."""

import signal
import threading
from typing import TYPE_CHECKING

from opfuzz.inputs.parsing import parse_choice

if TYPE_CHECKING:
    from storage.database import Database

FOUND = 1


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop


def parse_fail_on(given: str | None) -> str | None:
    return None if given is None else parse_choice(given, "--fail-on value", ("new", "any", "broke"))


def has_failed(database: "Database", campaign: int, fail_on: str | None) -> bool:
    """A finding that has come back counts under each word."""
    from storage.campaigns.status import net_changes
    from storage.findings.queries import Filters, find, with_effect

    if fail_on is None:
        return False
    if fail_on == "broke":
        found = database.read(with_effect, campaign, "broke")
    else:
        found = database.read(
            find, Filters(first_campaign=campaign) if fail_on == "new" else Filters(campaign=campaign)
        )
    regressed = "regressed" in database.read(net_changes, [campaign])[campaign].values()
    return regressed or any(finding.status != "intended" for finding in found)
