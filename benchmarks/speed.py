"""How fast a campaign is, each figure beside its baseline. It takes 25 minutes and two idle cores.

python -m benchmarks.speed [light] [catalogue] [plain] [jobs] [first] [minimizing] [--night DB]
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import mean, median

from hypothesis.configuration import set_hypothesis_home_dir
from sqlalchemy import delete

from benchmarks.baselines.recording import TARGETS, bare_rate, baseline_rate, recording
from benchmarks.timing import on_cores, timed
from fuzzer.execution.starting import start_pair
from fuzzer.findings.finding import Finding
from fuzzer.findings.known import KnownFindings
from fuzzer.minimize.origin import Origin
from fuzzer.oracle.verdict import Failure
from fuzzer.search.fuzzing import fuzz
from fuzzer.search.loop import Loop
from opfuzz.actions.backups import copy_database
from storage.campaigns.heartbeats import Heartbeat
from storage.campaigns.lifecycle import Plan, start_campaign
from storage.database import Database
from storage.tables.campaigns import WitnessesRow
from storage.tables.spec import Fuzz
from strategies.catalogue import OPERATORS
from tests.commands import OPFUZZ
from workers.planning.planner import take_shard
from workers.shard import run_shard

# One kernel on either side, under one name.
LIGHT = {
    **dict.fromkeys(("abs", "neg", "sign", "exp", "log", "sqrt", "sin", "tanh", "floor", "square", "isnan"), 1),
    **dict.fromkeys(("sum", "mean", "amax", "argmax"), 1),
    **dict.fromkeys(("add", "subtract", "multiply", "divide", "maximum", "minimum", "greater_equal"), 2),
}
CASES, SEED, SEEDS = 220_000, 7, (1, 2, 3)
RUN_LIGHT = ("run", "--ops", ",".join(LIGHT), "--seed", SEED)
EVERY_NTH, CASES_OF_EACH = 10, 2800  # of the catalogue. Those are three shards, which have every style.


def record(db: Path, operators: list[str], cases: int) -> None:
    """The seed and the number of cases fix a campaign, so running it again gives the cases that were timed."""
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    with Database(str(db)) as database, recording(start_pair(*TARGETS), db.with_suffix(".jsonl")) as pair:
        campaign = database.write(start_campaign, Plan(Fuzz(seed=SEED, cases=cases), operators, [TARGETS]), ["here"])
        while shard := database.write(take_shard, campaign, Heartbeat("run", "benchmark", ("here",))):
            run_shard(shard, pair, database)


def beside_the_bare_loop(db: Path, night: str | None, operators: list[str], cases: int) -> str:
    """The campaign is timed whole: its start, drawing, both sandboxes, the oracle, minimizing, and SQLite.

    After a `night` little is left to minimize. Its witnesses are dropped, since they count as no cases.
    """
    if night:
        copy_database(night, str(db))
    with Database(str(db)) as database:
        database.write(lambda session: session.execute(delete(WitnessesRow)))
    copy_database(str(db), str(recorded := db.with_stem(f"{db.stem}-recorded")))
    (recording := get_context("fork").Process(target=record, args=(recorded, operators, cases))).start()
    with on_cores(1):
        run = timed("run", "--ops", ",".join(operators), "--seed", SEED, "--cases", cases, "--db", db)
    recording.join()
    with ThreadPoolExecutor(2) as pool:  # a busy neighbour slows a core, and the campaign had one
        bare = mean(pool.map(bare_rate, [recorded.with_suffix(".jsonl")] * 2))
    rate, new = run.summary["cases"] / run.cpu, run.summary["new_findings"]
    figures = f"{rate:,.0f} and {bare:,.0f} cases per CPU second; {new} new findings; {run.peak / 1e9:.2f} GB"
    return f"{len(operators)} operators: {bare / rate:.2f}x the bare loop's CPU time ({figures})"


def light(folder: Path, night: str | None) -> Iterator[str]:
    yield beside_the_bare_loop(folder / "light.db", night, [name for name in OPERATORS if name in LIGHT], CASES)


def catalogue(folder: Path, night: str | None) -> Iterator[str]:
    operators = list(OPERATORS)[::EVERY_NTH]
    yield beside_the_bare_loop(folder / "catalogue.db", night, operators, len(operators) * CASES_OF_EACH)


def plain(folder: Path) -> Iterator[str]:
    with on_cores(1):
        run = timed(*RUN_LIGHT, "--cases", CASES, "--db", folder / "plain.db")
        rate = baseline_rate("plain_given.py", *(f"{name}:{tensors}" for name, tensors in LIGHT.items()))
    yield f"cases against a plain @given test: {run.summary['cases'] / run.cpu / rate:.1f}x ({rate:,.0f})"


def jobs(folder: Path) -> Iterator[str]:
    rates: dict[int, list[float]] = {1: [], 2: []}
    for turn, count in enumerate((1, 2, 2, 1)):  # in this order, a drift of the machine cancels
        with on_cores(count):
            run = timed(*RUN_LIGHT, "--time", 30, "--jobs", count, "--db", folder / f"jobs{turn}.db").summary
        rates[count].append(run["cases"] / run["seconds"])
    one, two = map(median, rates.values())
    yield f"two jobs against one: {two / one:.2f}x ({two:,.0f} and {one:,.0f} cases a second)"


def first(folder: Path) -> Iterator[str]:
    def seconds(seed: int) -> float:
        command, start = [*OPFUZZ, "run", f"--seed={seed}", f"--db={folder}/first{seed}.db"], time.monotonic()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
            assert process.stderr
            next(line for line in process.stderr if "first finding" in line)
            taken = time.monotonic() - start
            process.terminate()
        return taken

    yield f"first finding on screen: {max(map(seconds, SEEDS)):.1f} s, the slowest of {len(SEEDS)} seeds"


def minimizing(folder: Path) -> Iterator[str]:
    seconds = []

    class Timing(Loop):
        def investigate(self, failure: Failure, origin: Origin) -> Finding | None:
            start, known = time.perf_counter(), len(self.known.by_signature)
            finding = super().investigate(failure, origin)
            if len(self.known.by_signature) > known and not failure.at_fault.died:
                seconds.append(time.perf_counter() - start)
            return finding

    with on_cores(1), start_pair(*TARGETS) as pair:
        for op in Random(1).sample(list(OPERATORS.values()), 100):
            fuzz(Timing(pair, KnownFindings(op)), 1, 400)
    yield f"minimizing a finding that is no crash: {median(seconds):.2f} s, the median of {len(seconds)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--night", metavar="DB")
    given = parser.parse_args()
    parts = {each.__name__: each for each in (plain, jobs, first, minimizing)}
    parts |= {each.__name__: partial(each, night=given.night) for each in (light, catalogue)}
    if strange := set(given.parts) - parts.keys():
        parser.error(f"there is no part {min(strange)!r}")
    with tempfile.TemporaryDirectory() as folder:
        set_hypothesis_home_dir(folder)
        for name in given.parts or parts:
            for line in parts[name](Path(folder)):
                print(line, flush=True)


if __name__ == "__main__":
    main()
