"""How many shards a second one PostgreSQL serves to many slots, beside the ideal rate and beside one global lock.

    python -m benchmarks.cluster [--slots 200 400] [--shard 12] [--night DB]

Each slot is a thread that runs the worker's own code against real servers, and sleeps where it would fuzz. With
`--night` the database starts as a copy of that one, so each shard also loads real findings and witnesses.
"""

import argparse
import base64
import json
import multiprocessing
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import psutil
import redis
from sqlalchemy import text

from fuzzer.search.loop import Loop
from opfuzz.actions.backups import copy_database
from storage.campaigns.heartbeats import Heartbeat, count_slots
from storage.campaigns.status import campaign_status
from storage.database import Database
from strategies.catalogue import OPERATORS
from tests.rows import builds, start
from tests.servers import PostgreSQL, Redis, wait_until
from workers.service.broker import Broker
from workers.service.interpreters import Interpreters
from workers.service.slot import Slot
from workers.shard import tune_garbage_collector

PROCESSES = 4
MEASURED_SECONDS = 30
GLOBAL_LOCK = text("SELECT extract(epoch FROM clock_timestamp()) FROM pg_advisory_xact_lock(1)")


def run_slots(count: int, database: str, broker: str, shard_seconds: float, one_lock: bool) -> None:
    random, pair = Random(), SimpleNamespace(builds=builds(), sandboxes={"subject": None}, close=lambda: None)

    def sleep(loop: Loop, *_: Any) -> None:
        """One case for each shard, so the campaign's cases count the shards."""
        time.sleep(shard_seconds * random.uniform(0.5, 1.5))
        loop.tally.cases = loop.support.returned["float32"] = 1
        loop.tally.hits.update(loop.known.by_signature.keys())

    def consume() -> None:
        with shared.reading() as session:  # so that the server has a connection for each slot
            session.connection()
            connected.wait()
        slot = Slot(shared, Broker(broker), Heartbeat("worker", "simulated", ("cpu",)), Interpreters({}), 0, 1)
        with redis.Redis.from_url(broker, socket_timeout=None) as queue:
            while True:
                slot.run(*json.loads(base64.b64decode(json.loads(queue.brpop("cpu")[1])["body"]))[0])

    patch("workers.service.warm_pairs.start_pair", lambda *_: pair).start()
    patch("workers.shard.code_of", lambda *_: {}).start()
    patch("workers.shard.replay_witnesses", lambda _, testimony, *__, **___: testimony.witnesses).start()
    patch("workers.shard.fuzz", sleep).start()
    if one_lock:
        patch("storage.database.BEGIN_WRITING", GLOBAL_LOCK).start()
    # A real slot compiles its statements once, on a core of its own. Here that would take all slots a minute.
    shared, connected = Database(database, migrate=False, connections=count), threading.Barrier(count)
    tune_garbage_collector()
    sys.setswitchinterval(1)  # or hundreds of threads spend the cores on asking for the interpreter's lock
    for _ in range(count):
        threading.Thread(target=consume, daemon=True).start()
    threading.Event().wait()


def measure(server: PostgreSQL, slots: int, options: argparse.Namespace, *, one_lock: bool) -> str:
    url = server.new_database()
    if options.night:
        copy_database(options.night, url)
    with ExitStack() as stack:
        stack.callback((broker := Redis(Path(stack.enter_context(tempfile.TemporaryDirectory())))).stop)
        Database(url).close()
        for number in range(PROCESSES):
            arguments = len(range(number, slots, PROCESSES)), url, broker.url, options.shard, one_lock
            (process := multiprocessing.get_context("fork").Process(target=run_slots, args=arguments)).start()
            stack.callback(process.kill)
        database = stack.enter_context(Database(url))
        wait_until(lambda: database.read(count_slots, "cpu") == slots)
        campaign = start(database, OPERATORS, seconds=3600)
        while database.read(campaign_status, campaign).cases < len(OPERATORS):  # the first round writes more
            time.sleep(2)
        before, _ = database.read(campaign_status, campaign), psutil.cpu_percent()
        time.sleep(MEASURED_SECONDS)
        after, busy = database.read(campaign_status, campaign), psutil.cpu_percent()
    rate, ideal = (after.cases - before.cases) / (after.seconds - before.seconds), slots / options.shard
    figures = f"{rate:.1f} shards a second, {rate / ideal:.0%} of the ideal {ideal:.0f}"
    return f"{figures}; {after.slots} slots alive, the machine {busy:.0f}% busy"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--slots", type=int, nargs="+", default=[200, 400])
    parser.add_argument("--shard", type=float, default=12.0, help="its mean length in seconds, as late in a night")
    parser.add_argument("--night", metavar="DB")
    parser.add_argument("--no-baseline", action="store_true")
    options = parser.parse_args()
    server = PostgreSQL(options=[f"-N {max(options.slots) + 50}"])
    try:
        for slots in options.slots:
            print(f"{slots} slots: {measure(server, slots, options, one_lock=False)}", flush=True)
            if not options.no_baseline:
                print(
                    f"{slots} slots, with one global lock: {measure(server, slots, options, one_lock=True)}", flush=True
                )
    finally:
        server.remove()


if __name__ == "__main__":
    main()
