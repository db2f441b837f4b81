"""The TOML file of campaigns. Keys at the top hold for each `[[campaign]]`, or else are the only campaign."""

import zoneinfo
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

from cronsim import CronSimError

from opfuzz.inputs.campaign_options import ON_WORKERS, Given, overridden, written_types
from opfuzz.inputs.plans import TypedPairs, service_plan
from opfuzz.inputs.toml_file import Keys, read_toml, spelled_out
from storage.campaigns.lifecycle import Plan
from strategies.errors import InputError, unknown
from workers.service.beat import Schedule

MAX_CAMPAIGNS = 100

SIDES: Keys = {"subject": (str, 'a target such as "paddle:cpu"'), "reference": (str, 'a target such as "torch:cpu"')}
TYPES: Keys = {
    **written_types(ON_WORKERS),
    **SIDES,
    "pairs": (list[dict[str, Any] | tuple[str, str]], 'a list such as [["paddle:cpu", "torch:cpu"]]'),
    "schedule": (str, 'a cron expression such as "0 22 * * *"'),
    "timezone": (str, 'a zone such as "Asia/Shanghai"'),
}
SYNONYMS = {
    "campaigns": "campaign",
    "cron": "schedule",
    "duration": "time",
    "families": "family",
    "operators": "ops",
    "time_zone": "timezone",
}
CRON_WORDS = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0"}


@dataclass(frozen=True)
class Entry:
    options: Given
    pairs: TypedPairs = ((None, None),)
    schedule: Schedule | None = None


def read_config(path: str) -> list[Entry]:
    return read_toml(path, _entries)


def pick_campaign(path: str, name: str | None) -> Entry:
    found = {entry.options.get("name", ""): entry for entry in read_config(path)}
    if len(found) == 1 and (name is None or "" in found):
        return next(iter(found.values()))
    if name is None:
        raise InputError(f"{path} has several campaigns. Pick one with --name: {', '.join(found)}.")
    if name not in found:
        raise unknown("campaign", name, found)
    return found[name]


def _entries(document: dict[str, Any]) -> list[Entry]:
    shared = spelled_out(document, {**TYPES, "campaign": (Any, "")}, SYNONYMS)
    if not shared:
        raise InputError("it describes no campaign.")
    tables = shared.pop("campaign", [{}])
    if isinstance(tables, dict) and tables and all(isinstance(table, dict) for table in tables.values()):
        tables = [{"name": name} | table for name, table in tables.items()]  # written [campaign.NAME]
    tables = tables if isinstance(tables, list) else [tables]
    if not 1 <= len(tables) <= MAX_CAMPAIGNS or not all(isinstance(table, dict) for table in tables):
        raise InputError(f"it must have 1 to {MAX_CAMPAIGNS} campaigns, each under a line [[campaign]].")
    entries = []
    for number, table in enumerate(tables, 1):
        try:
            entries.append(_entry(shared, spelled_out(table, TYPES, SYNONYMS)))
        except InputError as error:
            raise InputError(f"campaign {number}: {error}" if len(tables) > 1 else str(error)) from None
    names = [entry.options.get("name") for entry in entries]
    if len(entries) > 1 and (None in names or len(set(names)) < len(names)):
        raise InputError("each campaign needs a name of its own.")
    return entries


def _entry(shared: dict[str, Any], own: dict[str, Any]) -> Entry:
    if own.keys() & {"subject", "reference"} and "pairs" not in own:
        shared = {key: value for key, value in shared.items() if key != "pairs"}
    settings = overridden(shared, own)
    cron, zone = settings.pop("schedule", None), _zone(settings.pop("timezone", "UTC"))
    subject, reference = settings.pop("subject", None), settings.pop("reference", None)
    pairs = []
    for pair in settings.pop("pairs", [{}]):
        named = spelled_out(pair, SIDES, SYNONYMS) if isinstance(pair, dict) else {}
        pairs.append(
            pair if isinstance(pair, tuple) else (named.get("subject", subject), named.get("reference", reference))
        )
    make_plan = partial(service_plan, settings, pairs)
    name = make_plan().name  # a mistake must show now, not at night
    return Entry(settings, pairs, None if cron is None else _schedule(name, cron, zone, make_plan))


def _schedule(name: str | None, typed: str, zone: zoneinfo.ZoneInfo, make_plan: Callable[[], Plan]) -> Schedule:
    if name is None:
        raise InputError("a campaign with a schedule needs a name.")
    schedule = Schedule(name, CRON_WORDS.get(typed.strip().lower(), typed), zone, make_plan)
    try:
        if len(schedule.cron.split()) != 5:
            raise CronSimError("it needs five fields: minute, hour, day, month and weekday")
        if next(schedule.turns(datetime.now(UTC)), None) is None:
            raise CronSimError("that day never comes")
    except (CronSimError, ValueError) as error:
        raise InputError(f"cannot read the schedule {typed[:100]!r}: {str(error).lower()}.") from None
    return schedule


def _zone(typed: str) -> zoneinfo.ZoneInfo:
    zones = _zone_names()
    if (name := typed.strip().lower().replace(" ", "_")) not in zones:
        same_city = [full for key, full in zones.items() if key.rpartition("/")[2] == name.rpartition("/")[2]]
        raise unknown(
            "time zone", typed, same_city or zones.values(), f"Write it like {(same_city or ['Asia/Shanghai'])[0]}."
        )
    return zoneinfo.ZoneInfo(zones[name])


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in sorted(zoneinfo.available_timezones())}
