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
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from benchmarks.regression_recall import planted_build, planted_operators
from opfuzz.actions.backups import copy_database
from opfuzz.inputs.plans import MAX_CASES
from storage.database import Database
from storage.tables.campaigns import BuildRow, CampaignRow
from storage.tables.findings import FindingRow, SightingRow
from tests.commands import OPFUZZ

SHARES = (0.5, 0.75)  # of the regressions, for which the time is given
MOST_SECONDS, POLL_SECONDS = 900, 3


def seconds_to_each(session: Session, campaign: int, planted: list[str]) -> list[float]:
    broke = (
        select(func.min(FindingRow.first_seen), CampaignRow.started)
        .join_from(FindingRow, SightingRow)
        .join(CampaignRow, CampaignRow.id == SightingRow.campaign_id)
        .where(CampaignRow.id == campaign, SightingRow.effect == "broke", FindingRow.op.in_(planted))
        .group_by(FindingRow.op)
    )
    return sorted((seen - started).total_seconds() for seen, started in session.execute(broke))


def race(given: argparse.Namespace, head: str, planted: list[str], seed: int, in_turns: bool) -> list[float]:
    """The seconds to each of `SHARES`, infinite if it was not reached."""
    wanted, core = [math.ceil(share * len(planted)) for share in SHARES], sorted(os.sched_getaffinity(0))[in_turns]
    with tempfile.TemporaryDirectory() as folder:
        copy_database(given.night, db := f"{folder}/night.db")
        command = ["taskset", "-c", str(core), *OPFUZZ, "run", f"--db={db}", f"--subject={head}", f"--seed={seed}"]
        command += [f"--time={MOST_SECONDS}", *([f"--cases={MAX_CASES}"] if in_turns else [])]
        with Database(db) as database:
            campaign, found = database.read(lambda session: session.scalar(select(func.max(CampaignRow.id)))) + 1, []
            if given.native:
                database.write(lambda session: session.execute(update(BuildRow).values(code={})))
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
                while process.poll() is None and len(found) < wanted[-1]:
                    time.sleep(POLL_SECONDS)
                    found = database.read(seconds_to_each, campaign, planted)
                process.terminate()
    return [found[count - 1] if count <= len(found) else math.inf for count in wanted]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("night")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--second-set", action="store_true")
    parser.add_argument("--native", action="store_true")
    given = parser.parse_args()
    name, ratios = "second" if given.second_set else "first", []
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        head, planted = planted_build(Path(folder), name), planted_operators(name)
        for seed in given.seeds:
            times = list(zip(*pool.map(partial(race, given, head, planted, seed), (False, True)), strict=True))
            ratios.append([ours / turns for ours, turns in times])
            for share, (ours, turns) in zip(SHARES, times, strict=True):
                print(f"Seed {seed}, {share:.0%} of them: {ours:.0f} s, and {turns:.0f} s in turns", flush=True)
    for share, each in zip(SHARES, zip(*ratios, strict=True), strict=True):
        print(f"{share:.0%} of them: {median(each):.2f} of round-robin's time, the median of {len(each)} seeds")


if __name__ == "__main__":
    main()
