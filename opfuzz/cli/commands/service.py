"""The service's processes."""

import logging
import os
from typing import Annotated

import typer

from opfuzz.cli import options
from opfuzz.cli.ending import stop_on_signals
from opfuzz.cli.output import print_json, say
from opfuzz.cli.progress import Meter
from opfuzz.inputs.parsing import database_url, within
from storage.tables.spec import JOBS
from strategies.errors import OpfuzzError

TICK_SECONDS = 1.0

log = logging.getLogger("opfuzz")


def worker(
    device: Annotated[str, typer.Option(metavar="D", help="The queue to take shards from: cpu, gpu, xpu, ...")] = "cpu",
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Slots. [default: one for each core or device]")] = None,
    python: options.Pythons = None,
    db: options.Db = None,
    broker: options.Broker = None,
) -> None:
    """Run the shards of campaigns, until Ctrl-C or SIGTERM."""
    from opfuzz.inputs.settings import worker_settings
    from workers.service.app import run_worker
    from workers.service.interpreters import device_kind_of, queue_of

    queue = queue_of(device_kind_of(device))
    jobs = None if jobs is None else within(jobs, *JOBS)
    run_worker(worker_settings(db, broker, python), queue, jobs)


def beat(
    config: Annotated[
        str | None, typer.Option(metavar="FILE", help="The campaigns. [default: $OPFUZZ_CONFIG or opfuzz.toml]")
    ] = None,
    db: options.Db = None,
    broker: options.Broker = None,
) -> None:
    """Start the campaigns of a TOML file on their schedules, until Ctrl-C or SIGTERM."""
    from opfuzz.inputs.schedule_file import ScheduleFile
    from opfuzz.inputs.settings import broker_url, lease_seconds
    from storage.campaigns.heartbeats import Heartbeat
    from storage.database import Database
    from workers.service.beat import Beat
    from workers.service.broker import Broker
    from workers.service.keeper import Keeper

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


def migrate(db: options.Db = None, json: options.Json = False) -> None:
    """Create the database's tables, or bring them up to date. Any command that writes does that too."""
    from storage.database import Database
    from storage.schema import HEAD

    with Meter("Migrating the database"), Database(database_url(db)) as database:
        name = database.name
    if json:
        print_json({"database": name, "schema": HEAD})
    else:
        say(f"{name} has schema {HEAD}.")
