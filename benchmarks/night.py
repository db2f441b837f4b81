"""One long campaign over eager Paddle and the compiled targets: its groups and its memory, part by part.

    python -m benchmarks.night DB [--minutes 60] [--parts 4] [--seed 1] [--subjects paddle:cpu ...]

A shared machine's speed drifts, so each part also times a fixed loop, in CPU time.
"""

import argparse
import subprocess
import time
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from benchmarks.timing import memory_of
from storage.campaigns.status import campaign_status
from storage.database import Database
from storage.tables.base import now
from storage.tables.findings import FindingRow
from tests.commands import OPFUZZ

SUBJECTS = (
    *("paddle:cpu", "paddle-static:cpu+prim", "paddle-inference:cpu", "paddle-inference:cpu+onednn"),
    *("paddle-onnx:cpu", "paddle-lite:cpu@.venv-lite", "paddle-cpp:cpu", "torch-compile:cpu"),
)
SAMPLE_SECONDS = 15
IS_A_FAULT = FindingRow.status != "intended"


class Sample(NamedTuple):
    at: datetime
    memory: int
    loop_seconds: float


def loop_seconds() -> float:
    start = time.thread_time()
    sum(number * number for number in range(500_000))
    return time.thread_time() - start


def watched(command: list[str]) -> list[Sample]:
    samples = []
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            samples.append(Sample(now(), memory_of(process.pid), loop_seconds()))
            time.sleep(SAMPLE_SECONDS)
    return samples


def report(session: Session, samples: list[Sample], minutes: float, parts: int) -> None:
    """Groups are those of the night's end, each counted from its first finding. Intended differences are left out."""
    status, part = campaign_status(session, 1), timedelta(minutes=minutes / parts)
    births = session.scalars(select(func.min(FindingRow.first_seen)).where(IS_A_FAULT).group_by(FindingRow.group)).all()
    print("minute  new groups  memory GB, median and most  loop ms")
    for number in range(parts):
        start, end = status.started + number * part, status.started + (number + 1) * part
        _, memory, loop = zip(*(each for each in samples if start <= each.at < end), strict=True)
        figures = f"{median(memory) / 1e9:>18.2f} {max(memory) / 1e9:>8.2f} {median(loop) * 1000:>8.0f}"
        print(f"{(number + 1) * minutes / parts:>6.0f} {sum(start <= each < end for each in births):>11} {figures}")
    counts = select(FindingRow.subject, func.count(), func.count(FindingRow.group.distinct())).where(IS_A_FAULT)
    for subject, findings, groups in session.execute(counts.group_by(FindingRow.subject)):
        print(f"{subject}: {findings} findings in {groups} groups")
    print(f"{status.cases:,} cases, {len(births)} groups", *status.warnings, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("db", type=Path, help="a new SQLite file, which is kept")
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--parts", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--subjects", nargs="+", default=SUBJECTS)
    given = parser.parse_args()
    if given.db.exists():
        parser.error(f"{given.db} exists")
    options = [f"--db={given.db}", f"--time={given.minutes * 60}", f"--seed={given.seed}"]
    samples = watched([*OPFUZZ, "run", *options, *(f"--subject={each}" for each in given.subjects)])
    with Database(str(given.db), read_only=True) as database:
        database.read(report, samples, given.minutes, given.parts)


if __name__ == "__main__":
    main()
