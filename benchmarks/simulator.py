"""Replays a recorded campaign under other schedules, and counts the findings that each would have had.

    python -m benchmarks.simulator record FILE [--minutes 15] [--operators 150] [--seed 1]
    python -m benchmarks.simulator replay FILE...

A recording gives a random sample of operators equal time, and notes what each shard took and found. A replay has only a
part of the recording's time, since no operator can have more shards than were recorded.
"""

import argparse
import heapq
import json
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from random import Random
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch

from hypothesis.configuration import set_hypothesis_home_dir

from benchmarks.baselines.recording import TARGETS
from fuzzer.execution.pair import Pair
from fuzzer.search import schedule
from fuzzer.search.schedule import Yield
from storage.campaigns.heartbeats import Heartbeat
from storage.campaigns.lifecycle import Plan, start_campaign
from storage.database import Database
from storage.tables.spec import Fuzz
from strategies.catalogue import OPERATORS
from workers.planning.planner import take_shard
from workers.shard import run_shard

PARTS = (0.2, 0.35, 0.5)  # of a recording's time
ORDERS = 20  # of the first round


class Recorded(NamedTuple):
    seconds: float
    findings: int


# From an operator's shards so far, a number. The operator with the lowest has the next shard.
Schedule = Callable[[Sequence[Recorded]], float]


def in_turns(shards: Sequence[Recorded]) -> float:
    return len(shards)


def equal_time(shards: Sequence[Recorded]) -> float:
    return sum(each.seconds for each in shards)


def by_findings(shards: Sequence[Recorded]) -> float:
    earned = Yield()
    for each in shards:
        earned = earned.after(*each)
    return schedule.has_had(equal_time(shards), 0, earned.shares)


SCHEDULES = {"round-robin": in_turns, "equal time": equal_time, "by findings": by_findings}


def findings_under(has_had: Schedule, shards: Mapping[str, Sequence[Recorded]], seconds: float, seed: int) -> int:
    waiting = [(0.0, place, op, 0) for place, op in enumerate(Random(seed).sample(sorted(shards), len(shards)))]
    findings = 0
    while waiting and seconds > 0:
        _, place, op, done = heapq.heappop(waiting)
        seconds, findings = seconds - shards[op][done].seconds, findings + shards[op][done].findings
        if done + 1 < len(shards[op]):
            heapq.heappush(waiting, (has_had(shards[op][: done + 1]), place, op, done + 1))
    return findings


def replay(file: Path) -> None:
    shards = defaultdict(list)
    for op, *shard in map(json.loads, file.read_text().splitlines()):
        shards[op].append(Recorded(*shard))
    whole, findings = (
        sum(map(equal_time, shards.values())),
        sum(each.findings for own in shards.values() for each in own),
    )
    print(f"{file}: {findings} findings of {len(shards)} operators in {whole:.0f} s. In {PARTS} of that time:")
    for name, has_had in SCHEDULES.items():
        means = (mean(findings_under(has_had, shards, part * whole, seed) for seed in range(ORDERS)) for part in PARTS)
        print(f"{name:>12}", *(f"{each:7.1f}" for each in means))


def record(file: Path, minutes: float, operators: int, seed: int) -> None:
    def note(_: Yield, seconds: float, findings: int) -> Yield:
        print(json.dumps([shard.op, seconds, findings]), file=lines, flush=True)
        return Yield()

    plan = Plan(Fuzz(seed=seed, time=minutes * 60), Random(seed).sample(list(OPERATORS), operators), [TARGETS])
    with file.open("w") as lines, Database(f"{file}.db") as database, Pair(*TARGETS) as pair:
        campaign, end = database.write(start_campaign, plan, ["here"]), time.monotonic() + minutes * 60
        with patch.object(Yield, "after", note):
            while time.monotonic() < end:
                shard = database.write(take_shard, campaign, Heartbeat("run", "benchmark", ("here",)))
                run_shard(shard, pair, database)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("record", "replay"))
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--operators", type=int, default=150)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        set_hypothesis_home_dir(folder)
        for number, file in enumerate(given.files):
            if given.what == "record":
                record(file, given.minutes, given.operators, given.seed + number)
            else:
                replay(file)


if __name__ == "__main__":
    main()
