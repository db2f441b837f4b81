"""One long campaign on a Celery worker: its rate, its memory and its database, interval by interval.

A shared machine's speed drifts, so each interval also times a fixed loop, in CPU time.
"""

import argparse
import time
from contextlib import suppress
from statistics import median

import psutil
from sqlalchemy import func, select, text

from benchmarks.service import running_service
from storage.campaigns.status import campaign_status
from storage.database import Database
from storage.tables.base import Base
from tests.servers import family

SAMPLE_SECONDS = 10


def megabytes(pid: int) -> float:
    """Of the worker, its slots and their sandboxes. A page that they share counts once."""
    total = 0
    for process in family(pid):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


def loop_milliseconds() -> float:
    start = time.thread_time()
    sum(number * number for number in range(500_000))
    return (time.thread_time() - start) * 1000


def database_size(database: Database) -> tuple[int, float]:
    """Rows, and megabytes on disk with indexes and what is not yet vacuumed."""
    with database.reading() as session:
        rows = sum(session.scalar(select(func.count()).select_from(table)) for table in Base.metadata.sorted_tables)
        size = session.scalar(text("SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"))
    return rows, float(size) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=30)
    parser.add_argument("--interval", type=int, default=5, help="in minutes")
    given = parser.parse_args()
    with running_service() as (service, _), service.database() as database:
        worker = service.start_worker()
        service.json("campaign", "start", "--time", f"{given.minutes}m", "--seed", 1)
        started, before = time.monotonic(), database.read(campaign_status, 1)
        print("minute       cases  a second  loop ms  memory MB  findings    rows  database MB")
        for minute in range(given.interval, given.minutes + 1, given.interval):
            samples = []
            while (left := started + 60 * minute - time.monotonic()) > 0:
                samples.append((loop_milliseconds(), megabytes(worker.pid)))
                time.sleep(min(left, SAMPLE_SECONDS))
            status, (rows, size) = database.read(campaign_status, 1), database_size(database)
            rate, before = (status.cases - before.cases) / (status.seconds - before.seconds), status
            loop, memory = map(median, zip(*samples, strict=True))
            figures = f"{status.cases:>11,} {rate:>9,.0f} {loop:>8.1f} {memory:>10.0f} {status.findings:>9}"
            print(f"{minute:>6} {figures} {rows:>7,} {size:>12.1f}", flush=True)
        end = service.json("campaign", "status", "--watch")
        print(
            f"The campaign {end['state']} by itself, with {len(end['warnings'])} warnings.", *end["warnings"], sep="\n"
        )
        print(*(line for line in worker.log().splitlines() if "WARNING" in line or "ERROR" in line), sep="\n")


if __name__ == "__main__":
    main()
