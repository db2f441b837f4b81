"""The service's processes."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from opfuzz.cli import options
from opfuzz.cli.output import print_json, say
from opfuzz.cli.run import stop_on_signals
from opfuzz.parsing import database_url, parse_choice, within
from strategies.errors import InputError, OpfuzzError

if TYPE_CHECKING:
    from workers.beat import Schedule

TICK_SECONDS = 1.0

log = logging.getLogger("opfuzz")


def worker(
    device: Annotated[str, typer.Option(metavar="cpu|gpu", help="The queue to take shards from.")] = "cpu",
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Slots. [default: one for each core or GPU]")] = None,
    python: options.Pythons = None,
    db: options.Db = None,
    broker: options.Broker = None,
) -> None:
    """Run the shards of campaigns, until Ctrl-C or SIGTERM."""
    from opfuzz.plans import MAX_JOBS
    from opfuzz.settings import worker_settings
    from workers.app import run_worker

    device = parse_choice({"cuda": "gpu"}.get(device.lower(), device), "device", ("cpu", "gpu"))
    jobs = None if jobs is None else within(jobs, 1, MAX_JOBS, "the number of jobs")
    run_worker(worker_settings(db, broker, python), device, jobs)


def beat(
    config: Annotated[
        str | None, typer.Option(metavar="FILE", help="The campaigns. [default: $OPFUZZ_CONFIG or opfuzz.toml]")
    ] = None,
    db: options.Db = None,
    broker: options.Broker = None,
) -> None:
    """Start the campaigns of a TOML file on their schedules, until Ctrl-C or SIGTERM."""
    from opfuzz.settings import broker_url, lease_seconds
    from storage.database import Database
    from storage.heartbeats import Heartbeat
    from workers.beat import Beat
    from workers.broker import Broker
    from workers.keeper import Keeper

    logging.basicConfig(format="[%(asctime)s: %(levelname)s] %(message)s")
    log.setLevel(logging.INFO)
    stop, file = stop_on_signals(), ScheduleFile(config or os.environ.get("OPFUZZ_CONFIG") or "opfuzz.toml")
    heartbeat = Heartbeat("beat", f"beat-{os.getpid()}", slots=0, lease_seconds=lease_seconds())
    with Broker(broker_url(broker)) as sender:
        sender.check()
        with Database(database_url(db), connections=1) as database:
            keeper, ticker = Keeper(database, sender, heartbeat), Beat(database)
            database.keep_waiting = lambda: not stop.is_set()
            keeper.start()
            while not stop.is_set():
                try:
                    if ticker.tick(file.schedules()):
                        keeper.dispatch()
                except OpfuzzError as error:
                    log.warning("%s", error)
                stop.wait(TICK_SECONDS)
            keeper.close()


class ScheduleFile:
    """Read again when it changes. After a bad edit, the last good schedules stay."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._stamp = self._current_stamp()
        self._schedules = self._read()

    def schedules(self) -> list["Schedule"]:
        if (stamp := self._current_stamp()) != self._stamp:
            self._stamp = stamp
            try:
                self._schedules = self._read()
            except InputError as error:
                log.warning("%s The schedules stay as they were.", error)
        return self._schedules

    def _current_stamp(self) -> tuple[int, int] | None:
        try:
            found = Path(self._path).expanduser().stat()
        except OSError:
            return None
        return found.st_mtime_ns, found.st_size

    def _read(self) -> list["Schedule"]:
        from datetime import UTC, datetime

        from opfuzz.config import read_config

        schedules = [entry.schedule for entry in read_config(self._path) if entry.schedule]
        if not schedules:
            raise InputError(f'{self._path}: no campaign has a schedule, such as schedule = "0 22 * * *".')
        for each in schedules:
            turn = next(each.turns(datetime.now(UTC))).astimezone(each.zone)
            log.info("The next turn of %s is at %s, %s time", each.name, f"{turn:%Y-%m-%d %H:%M}", each.zone)
        return schedules


def migrate(db: options.Db = None, json: options.Json = False) -> None:
    """Create the database's tables, or bring them up to date. Any other command does that too."""
    from storage.database import HEAD, Database

    with Database(database_url(db)) as database:
        if json:
            print_json({"database": database.name, "schema": HEAD})
        else:
            say(f"{database.name} has schema {HEAD}.")
