"""Cases a second through a Celery worker with Redis and PostgreSQL, beside `opfuzz run` with SQLite.

Both run the same shards on an empty database, at the same time, so that a drift in the machine's speed meets both.
Each has one core, and they swap cores each round. The worker shares its core with both servers, which a real
deployment spares it. Each is timed from the moment its frameworks start to load.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks.service import running_service
from storage.campaigns.status import campaign_status
from tests.commands import OPFUZZ
from tests.servers import wait_until


def local_rate(options: list[str], core: int) -> float:
    os.sched_setaffinity(0, {core})  # of this thread, and what it starts
    with tempfile.TemporaryDirectory() as folder:
        command = [*OPFUZZ, "run", *options, "--jobs=1", f"--db={folder}/opfuzz.db", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            next(line for line in process.stderr if line.startswith("Loading"))
            start = time.monotonic()
            return json.loads(process.communicate()[0])["cases"] / (time.monotonic() - start)


def both_rates(options: list[str], local_core: int, worker_core: int) -> tuple[float, float]:
    os.sched_setaffinity(0, {worker_core})
    with running_service() as (service, _), service.database() as database, ThreadPoolExecutor(1) as pool:
        service.start_worker("--jobs", 1)
        local = pool.submit(local_rate, options, local_core)
        campaign = service.json("campaign", "start", *options)["campaign"]
        wait_until(lambda: time.sleep(10) or database.read(campaign_status, campaign).ended, 3600)
        return local.result(), database.read(campaign_status, campaign).rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=240_000)
    parser.add_argument("--rounds", type=int, default=2)
    given = parser.parse_args()
    cores, ratios = sorted(os.sched_getaffinity(0))[:2], []
    for seed in range(1, given.rounds + 1):
        local, celery = both_rates([f"--cases={given.cases}", f"--seed={seed}"], *cores)
        ratios.append(celery / local)
        cores.reverse()
        print(f"seed {seed}: local {local:,.0f}, Celery {celery:,.0f}, {ratios[-1]:.0%}", flush=True)
    print(f"A worker reaches {median(ratios):.0%} of the local rate (median)")


if __name__ == "__main__":
    main()
