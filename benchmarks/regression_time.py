"""How soon a campaign on the whole catalogue reports planted regressions, beside one whose operators take turns.

    python -m benchmarks.regression_time NIGHT_DB [--seeds 1 2 3] [--second-set] [--native]

Both start from a copy of that database, and run at once, on a core each. With `--native` the copy forgets Paddle's
Python code, so that the regressions are as invisible as those in a kernel.
"""

import argparse
import math
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from benchmarks.regression_recall import planted_build, planted_operators
from opfuzz.actions.backups import copy_database
from storage.database import Database
from storage.tables.base import now
from storage.tables.campaigns import BuildRow, CampaignRow
from storage.tables.findings import FindingRow, SightingRow
from storage.tables.spec import MAX_CASES
from tests.commands import OPFUZZ

SHARES = (0.5, 0.75)  # of the regressions, for which the time is given
MOST_SECONDS, POLL_SECONDS = 900, 3
PATIENCE = 2.5  # round-robin is stopped after so many times the schedule's time

Progress = Callable[[list[str]], tuple[list[float], float]]


def progress(session: Session, campaign: int, planted: list[str]) -> tuple[list[float], float]:
    """The seconds to each regression that it has reported, and its seconds so far."""
    if not (row := session.get(CampaignRow, campaign)) or not row.started:
        return [], 0
    broke = (
        select(func.min(FindingRow.first_seen))
        .join_from(FindingRow, SightingRow)
        .where(SightingRow.campaign_id == campaign, SightingRow.effect == "broke", FindingRow.op.in_(planted))
        .group_by(FindingRow.op)
    )
    *found, so_far = ((moment - row.started).total_seconds() for moment in (*session.scalars(broke), now()))
    return sorted(found), so_far


def seconds_to(found: list[float], count: int) -> float:
    return found[count - 1] if count <= len(found) else math.inf


@contextmanager
def campaign_on(given: argparse.Namespace, head: str, seed: int, *, in_turns: bool) -> Iterator[Progress]:
    with tempfile.TemporaryDirectory() as folder:
        copy_database(given.night, db := f"{folder}/night.db")
        command = ["taskset", "-c", str(sorted(os.sched_getaffinity(0))[in_turns]), *OPFUZZ, "run", f"--db={db}"]
        command += [f"--subject={head}", f"--seed={seed}", f"--time={MOST_SECONDS}"]
        command += [f"--cases={MAX_CASES}"] if in_turns else []
        with Database(db) as database:
            campaign = database.read(lambda session: session.scalar(select(func.max(CampaignRow.id)))) + 1
            if given.native:
                database.write(lambda session: session.execute(update(BuildRow).values(code={})))
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:

                def so_far(planted: list[str]) -> tuple[list[float], float]:
                    if process.poll():  # a dead campaign would simply lose the race
                        raise subprocess.CalledProcessError(process.returncode, command)
                    return database.read(progress, campaign, planted)

                try:
                    yield so_far
                finally:
                    process.terminate()


def race(given: argparse.Namespace, head: str, planted: list[str], seed: int) -> Iterator[float]:
    """The ratio of times for each of `SHARES`. It is an upper bound where round-robin was stopped before that share."""
    wanted = [math.ceil(share * len(planted)) for share in SHARES]
    with campaign_on(given, head, seed, in_turns=False) as own, campaign_on(given, head, seed, in_turns=True) as other:
        while True:
            time.sleep(POLL_SECONDS)
            (ours, _), (turns, seconds) = own(planted), other(planted)
            last = seconds_to(ours, wanted[-1])
            if seconds > min(PATIENCE * last, MOST_SECONDS - 2 * POLL_SECONDS):
                break
    print(f"Seed {seed}: in {seconds:.0f} s the schedule has {len(ours)} of {len(planted)}, round-robin {len(turns)}")
    for count in wanted:
        first, second = seconds_to(ours, count), seconds_to(turns, count)
        print(f"  {count} of them: {first:.0f} s, and {second:.0f} s in turns", flush=True)
        yield first / min(second, seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("night")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--second-set", action="store_true")
    parser.add_argument("--native", action="store_true")
    given = parser.parse_args()
    name = "second" if given.second_set else "first"
    with tempfile.TemporaryDirectory() as folder:
        head, planted = planted_build(Path(folder), name), planted_operators(name)
        ratios = [list(race(given, head, planted, seed)) for seed in given.seeds]
    for share, each in zip(SHARES, zip(*ratios, strict=True), strict=True):
        print(f"{share:.0%} of them: at most {median(each):.2f} of round-robin's time, the median of {len(each)} seeds")


if __name__ == "__main__":
    main()
