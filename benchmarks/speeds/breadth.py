"""What a first run and a diff reach on an empty database, beside what an earlier release does in the same time."""

import math
import shutil
import sqlite3
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.baselines.releases import FIRST, LATEST, release
from tests.commands import OPFUZZ

POLL_SECONDS = 1
# Every schema has these.
STATE = """SELECT count(*), count(DISTINCT group_id), (SELECT count(*) FROM shares),
    (SELECT count(*) FROM shares WHERE compared > 0), (SELECT sum(cases) FROM shares) FROM findings"""


class State(NamedTuple):
    seconds: float  # since the command was typed
    findings: int
    groups: int
    operators: int
    compared: int  # operators
    cases: int


def watched(opfuzz: Sequence[str], db: Path, *args: object) -> list[State]:
    """Of its database, each second and at its end."""
    states, start = [], time.monotonic()

    def look() -> None:
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(f"file:{db}?mode=ro", uri=True)) as reader:
            states.append(State(time.monotonic() - start, *reader.execute(STATE).fetchone()))

    command = [*opfuzz, *map(str, args), "--db", str(db)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            time.sleep(POLL_SECONDS)
            look()
    return states


def figure(values: list[float]) -> str:
    return f"{median(values):,.0f}" + (f" ({', '.join(f'{each:,.0f}' for each in values)})" if values[1:] else "")


def at_the_end(runs: list[list[State]]) -> str:
    names = ("groups", "findings", "cases", "seconds")
    return ", ".join(f"{figure([getattr(states[-1], name) for states in runs])} {name}" for name in names)


def reach(runs: list[list[State]], seconds: float) -> str:
    def all_compared(states: list[State]) -> float:
        return next((each.seconds for each in states if 0 < each.operators == each.compared), math.inf)

    compared = figure([max(each.compared for each in states if each.seconds <= seconds) for states in runs])
    operators = f"{compared} of {runs[0][-1].operators} operators have compared a case after {seconds} s"
    taken = list(map(all_compared, runs))
    return operators + (f", and all after {figure(taken)} s" if math.isfinite(min(taken)) else "")


def first_minute(folder: Path, seeds: Sequence[int]) -> Iterator[str]:
    now, before = [], []
    for seed in seeds:  # in turns, so that a drift of the machine cancels
        now.append(watched(OPFUZZ, folder / f"minute{seed}.db", "run", "--seed", seed))
        before.append(watched(release(FIRST, folder), folder / f"minute{seed}-before.db", "run", "--seed", seed))
    ratio = median(each[-1].groups for each in now) / median(each[-1].groups for each in before)
    yield f"first minute: {ratio:.2f}x the groups of {FIRST}"
    yield f"  now: {at_the_end(now)}"
    yield f"  {FIRST}: {at_the_end(before)}"
    yield f"  first finding after {figure([next(s.seconds for s in states if s.findings) for states in now])} s"


def ten_minutes(folder: Path, seeds: Sequence[int], night: Path) -> Iterator[str]:
    """The release runs for two minutes, on the first seed. That seed's database is the `night`, if there is none."""
    now = [watched(OPFUZZ, folder / f"ten{seed}.db", "run", "--seed", seed, "--time", 600) for seed in seeds]
    if not night.exists():
        shutil.copy(folder / f"ten{seeds[0]}.db", night)
    yield f"ten minutes: {at_the_end(now)}; {reach(now, 120)}"
    before = [watched(release(LATEST, folder), folder / "ten-before.db", "run", "--seed", seeds[0], "--time", 120)]
    yield f"  {LATEST}: {at_the_end(before)}; {reach(before, 120)}"


def diff(folder: Path, seeds: Sequence[int]) -> Iterator[str]:
    """Of the installed Paddle against itself. The release runs on the first seed alone."""
    args = "diff", "--base", "paddle:cpu", "--head", "paddle:cpu", "--time", 60, "--seed"
    now = [watched(OPFUZZ, folder / f"diff{seed}.db", *args, seed) for seed in seeds]
    yield f"diff: {reach(now, 60)}"
    yield f"  {LATEST}: {reach([watched(release(LATEST, folder), folder / 'diff-before.db', *args, seeds[0])], 60)}"
