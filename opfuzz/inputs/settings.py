"""The service's settings: each from its option, or else from the environment."""

import os
from typing import TYPE_CHECKING

from fuzzer.execution.interpreters import VARIABLE
from opfuzz.inputs.parsing import database_url, parse_duration
from storage.campaigns.heartbeats import LEASE_SECONDS
from strategies.errors import InputError
from workers.service.interpreters import Interpreters

if TYPE_CHECKING:
    from workers.service.app import WorkerSettings

SHORTEST_LEASE, LONGEST_LEASE = 2, 3600


def broker_url(given: str | None) -> str:
    return (given or os.environ.get("OPFUZZ_BROKER") or "redis://localhost:6379/0").strip()


def interpreters(given: list[str] | None) -> Interpreters:
    return Interpreters.parse([os.environ.get(VARIABLE, ""), *(given or ())])


def lease_seconds() -> float:
    seconds = parse_duration(os.environ.get("OPFUZZ_LEASE") or LEASE_SECONDS)
    if not SHORTEST_LEASE <= seconds <= LONGEST_LEASE:
        raise InputError(f"OPFUZZ_LEASE must be from {SHORTEST_LEASE} to {LONGEST_LEASE} seconds.")
    return seconds


def worker_settings(
    db: str | None = None, broker: str | None = None, pythons: list[str] | None = None
) -> "WorkerSettings":
    from workers.service.app import WorkerSettings

    return WorkerSettings(database_url(db), broker_url(broker), interpreters(pythons), lease_seconds())
