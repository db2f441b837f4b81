"""A year of nights: the database's size, and how long each reading takes beside its time after one night.

Each night repeats the rows of one real campaign, replays each finding, measures distances, and is closed as any other.
One year has a new build each night, and the other keeps its build.
"""

import resource
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import httpx
import psutil
from msgspec.structs import replace
from sqlalchemy import func, insert, select, update
from sqlalchemy.orm import Session

from opfuzz.actions.backups import back_up
from storage.campaigns.lifecycle import close_campaign
from storage.database import Database
from storage.tables.base import Base, now
from storage.tables.campaigns import BuildRow, CampaignRow, WitnessesRow
from storage.tables.findings import ChangeRow, FindingRow, SightingRow
from tests.commands import OPFUZZ
from tests.web import serving

NIGHTS, REPEATS = 365, 3
REQUESTS = 5  # in one measurement, since a page takes only milliseconds
DAY = timedelta(days=1)
COMMANDS = (
    *("findings", "findings --campaign 1", "show 2", "intended", "export --all --out {scratch}"),
    *("ops", "ops --coverage", "ops --ulps", "campaign list", "campaign status", "campaign digest"),
    *("report --out {scratch}", "db backup {scratch}"),
)
PAGES = ("/findings", "/findings?campaign=1", "/findings/2", "/coverage", "/alignment", "/campaigns", "/campaigns/1")
ROUTES = ("/", "/api/overview", "/live", "/api/live", "/metrics", *PAGES, *(f"/api{page}" for page in PAGES))

Rows = dict[str, list[dict[str, Any]]]  # by table


def rows_of_a_night(session: Session) -> Rows:
    """Those of the only campaign, and those that it would have had with `--recheck` and `--ulps`."""
    tables = Base.metadata.tables
    rows = {
        name: [dict(row) for row in session.execute(select(tables[name])).mappings()]
        for name in ("campaigns", "pairs", "shares", "samples", "sightings")
    }
    rows["replays"] = [
        {"finding_id": each["finding_id"], "build_id": 0, "stands": True, "at": each["last_seen"]}
        for each in rows["sightings"]
    ]
    counts = {"campaign_id": 0, "subject_nearer": 0, "reference_nearer": 0, "worst": 1.0}
    rows["distances"] = [
        counts
        | {"pair": share["pair"], "op": share["op"], "dtype": dtype, "backward": backward}
        | {"results": count, "identical": count // 2}
        for share in rows["shares"]
        for dtype, count in share["returned"].items()
        for backward in (False, True)
        if dtype in ("float16", "float32", "float64")
    ]
    for campaign in rows["campaigns"]:
        campaign["spec"] = replace(campaign["spec"], ulps=0)
    return rows


def add_build(session: Session, like: BuildRow, number: int, operators: list[str]) -> int:
    draw = partial(Random(number).getrandbits, 63)
    names = {"framework": like.framework, "device": like.device, "version": f"{like.version}.post{number}"}
    session.add(build := BuildRow(**names, commit=f"{draw():x}", files=f"{draw():x}", recorded=True))
    session.flush()
    session.execute(update(WitnessesRow).values(build_id=build.id))
    return build.id


def add_night(session: Session, rows: Rows, number: int, ended: datetime, build: int) -> None:
    shift = ended - rows["campaigns"][0]["ended"]
    own = {"id": number, "campaign_id": number, "subject_build_id": build, "build_id": build, "name": "nightly"}
    own |= {"state": "running", "ended": None, "digest": None}
    for name, originals in rows.items():
        table = Base.metadata.tables[name]
        copies = [
            {key: own.get(key, value + shift if isinstance(value, datetime) else value) for key, value in row.items()}
            for row in originals
        ]
        if name == "replays":  # on one build, each night's take the place of the last
            session.execute(table.delete().filter_by(build_id=build))
        if copies:
            session.execute(insert(table), copies)
    hits = select(func.sum(SightingRow.hits)).where(SightingRow.finding_id == FindingRow.id).scalar_subquery()
    session.execute(update(FindingRow).values(hits=hits, last_seen=ended))
    close_campaign(session, number, "finished")
    session.execute(update(CampaignRow).filter_by(id=number).values(ended=ended))


def make_nights(path: Path, night: str, nights: int, *, new_builds: bool) -> Path:
    """The last of them has just ended."""
    back_up(night, str(path))
    with Database(str(path)) as database:
        rows, first = database.read(rows_of_a_night), now() - (nights - 1) * DAY
        build, operators = rows["pairs"][0]["subject_build_id"], [share["op"] for share in rows["shares"]]
        with database.writing() as session:
            like, [campaign] = session.get_one(BuildRow, build), rows["campaigns"]
            started = first - (campaign["ended"] - campaign["started"])
            session.execute(
                update(CampaignRow).values(name="nightly", spec=campaign["spec"], started=started, ended=first)
            )
            for column in (FindingRow.first_seen, FindingRow.last_seen, SightingRow.last_seen, ChangeRow.at):
                session.execute(update(column.class_).values({column: first}))
            for name, own in (("replays", {"build_id": build, "at": first}), ("distances", {"campaign_id": 1})):
                session.execute(insert(Base.metadata.tables[name]), [row | own for row in rows[name]])
        for number in range(2, nights + 1):
            if new_builds:
                build = database.write(add_build, like, number, operators)
            database.write(add_night, rows, number, first + (number - 1) * DAY, build)
    return path


def command_seconds(command: str, db: Path) -> float:
    scratch = db.parent / "scratch"
    scratch.mkdir()
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    words = [word.format(scratch=scratch / "out") for word in command.split()]
    subprocess.run([*OPFUZZ, *words, "--db", db], check=True, capture_output=True)
    shutil.rmtree(scratch)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def route_seconds(route: str, client: httpx.Client, server: int) -> float:
    def spent() -> float:
        """Finer than the ticks that psutil reads."""
        return time.clock_gettime(~server << 3 | 2)  # Linux's id of a process's CPU clock

    client.get(route).raise_for_status()
    before = spent()
    for _ in range(REQUESTS):
        client.get(route)
    return (spent() - before) / REQUESTS


def medians(measurements: list[Callable[[], float]]) -> list[float]:
    """They take turns, so that a busy machine slows all alike."""
    rounds = [[measure() for measure in measurements] for _ in range(REPEATS)]
    return [median(each) for each in zip(*rounds, strict=True)]


def year(folder: Path, night: str) -> Iterator[str]:
    databases = [
        make_nights(folder / "one night.db", night, 1, new_builds=False),
        make_nights(folder / "new builds.db", night, NIGHTS, new_builds=True),
        make_nights(folder / "one build.db", night, NIGHTS, new_builds=False),
    ]
    sizes = [f"{each.stat().st_size / 1e6:.1f} MB" for each in databases]
    yield f"database: {sizes[0]} after one night; after {NIGHTS}, {sizes[1]} with new builds and {sizes[2]} with one"
    times = {
        command.removesuffix(" {scratch}").removesuffix(" --out"): medians(
            [partial(command_seconds, command, db) for db in databases]
        )
        for command in COMMANDS
    }
    with ExitStack() as stack:
        servers = []
        for db in databases:
            client = stack.enter_context(serving(db))
            servers.append((client, next(p.pid for p in psutil.Process().children() if str(db) in p.cmdline())))
        times |= {route: medians([partial(route_seconds, route, *each) for each in servers]) for route in ROUTES}
    for name, (one, *years) in sorted(times.items(), key=lambda item: item[1][0] / max(item[1][1:])):
        with_new, with_one = (f"{1000 * each:.0f} ms ({each / one:.2f} times)" for each in years)
        yield f"{name}: {1000 * one:.0f} ms of CPU after one night; {with_new} with new builds, {with_one} with one"
