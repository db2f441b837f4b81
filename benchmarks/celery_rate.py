"""Cases a second through a Celery worker with Redis and PostgreSQL, beside `opfuzz run` with SQLite.

Both run the same shards on an empty database, with as many jobs as slots. Each is timed from the moment its
frameworks start to load. The servers share the machine's cores with the worker, which a real deployment spares it.
"""

import argparse
import json
import subprocess
import tempfile
import time
from statistics import median

from benchmarks.service import running_service
from storage.status import campaign_status
from tests.commands import OPFUZZ
from tests.servers import wait_until


def local_rate(options: list[str], jobs: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [*OPFUZZ, "run", *options, f"--jobs={jobs}", f"--db={folder}/opfuzz.db", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            next(line for line in process.stderr if line.startswith("Loading"))
            start = time.monotonic()
            return json.loads(process.communicate()[0])["cases"] / (time.monotonic() - start)


def celery_rate(options: list[str], jobs: int) -> float:
    with running_service() as (service, _), service.database() as database:
        service.start_worker("--jobs", jobs)
        campaign = service.json("campaign", "start", *options)["campaign"]
        wait_until(lambda: time.sleep(2) or database.read(campaign_status, campaign).ended, 3600)
        return database.read(campaign_status, campaign).rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=240_000)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    ratios = []
    for seed in range(1, given.rounds + 1):
        options = [f"--cases={given.cases}", f"--seed={seed}"]
        order = (local_rate, celery_rate) if seed % 2 else (celery_rate, local_rate)  # the machine's speed drifts
        rates = {measure: measure(options, given.jobs) for measure in order}
        ratios.append(rates[celery_rate] / rates[local_rate])
        print(
            f"seed {seed}: local {rates[local_rate]:,.0f}, Celery {rates[celery_rate]:,.0f}, {ratios[-1]:.0%}",
            flush=True,
        )
    print(f"A worker reaches {median(ratios):.0%} of the local rate (median)")


if __name__ == "__main__":
    main()
