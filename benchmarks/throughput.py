"""Cases per CPU second of `opfuzz run` on the elementwise and reduction operators, beside a bare loop.

The campaign is timed whole: start-up, drawing, both sandboxes, the oracle, minimizing each finding, and SQLite. The
bare loop is one process that makes the tensors, calls both frameworks and fetches the results, for the same cases.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from hypothesis.configuration import set_hypothesis_home_dir

from fuzzer.pair import Pair
from fuzzer.sandbox import RUNNER
from fuzzer.targets import DEFAULT_REFERENCE, DEFAULT_SUBJECT, parse_target
from fuzzer.verdict import Trial
from storage.campaigns import Plan, start_campaign
from storage.database import Database
from storage.heartbeats import Heartbeat
from strategies.case import Case
from strategies.catalogue import OPERATORS
from strategies.operator import Operator
from workers.planner import take_shard
from workers.shard import run_shard

NAMES = [op.name for op in OPERATORS.values() if op.family in ("elementwise", "reduction")]
TARGETS = parse_target(DEFAULT_SUBJECT), parse_target(DEFAULT_REFERENCE)


class RecordingPair(Pair):
    """Writes down the campaign's own cases. Those of the minimizer, and those that kill a process, are left out."""

    def __init__(self, path: Path) -> None:
        super().__init__(*TARGETS)
        self.file = path.open("wb")

    def try_until_death(self, op: Operator, cases: Sequence[Case], *args: Any, **options: Any) -> list[Trial]:
        trials = super().try_until_death(op, cases, *args, **options)
        if "arbiter" in options:
            survivors = [trial.case for trial in trials if not (trial.subject.died or trial.reference.died)]
            programs = [[self.program(op, case, side) for side in self.targets] for case in survivors]
            self.file.write(msgspec.json.encode(programs) + b"\n")
            self.file.flush()
        return trials


def time_campaign(folder: Path, cases: int, seed: int, jobs: int) -> tuple[dict[str, Any], float]:
    def cpu_of_children() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    options = {"ops": ",".join(NAMES), "cases": cases, "seed": seed, "jobs": jobs, "db": folder / "timed.db"}
    command = [sys.executable, "-m", "opfuzz", "run", "--json", *(f"--{key}={value}" for key, value in options.items())]
    before = cpu_of_children()
    summary = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return summary, cpu_of_children() - before


def record_cases(folder: Path, cases: int, seed: int) -> Path:
    """The seed and the number of cases fix a campaign, so running it again gives the cases that were timed."""
    set_hypothesis_home_dir(folder)
    with Database(str(folder / "recorded.db")) as database, RecordingPair(folder / "cases.jsonl") as pair:
        campaign = database.write(start_campaign, Plan(NAMES, [TARGETS], seed, None, cases), ["here"])
        while shard := database.write(take_shard, campaign, Heartbeat("run", "benchmark", ("here",))):
            run_shard(shard, pair, database)
    return folder / "cases.jsonl"


def time_bare_loop(cases: Path) -> dict[str, float]:
    command = [sys.executable, str(Path(__file__).with_name("bare_loop.py")), str(RUNNER), str(cases)]
    return dict(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=400_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        summary, cpu = time_campaign(Path(name), options.cases, options.seed, options.jobs)
        bare = time_bare_loop(record_cases(Path(name), options.cases, options.seed))
    rate, bare_rate = summary["cases"] / cpu, bare["cases"] / bare["cpu"]
    print(f"{len(NAMES)} operators, {summary['compared']:,} cases compared, {summary['findings']} findings minimized")
    print(f"opfuzz run  {summary['cases']:>9,} cases  {cpu:6.1f} CPU s  {rate:>7,.0f} cases per CPU second")
    print(f"bare loop   {bare['cases']:>9,} cases  {bare['cpu']:6.1f} CPU s  {bare_rate:>7,.0f} cases per CPU second")
    print(f"opfuzz takes {bare_rate / rate:.1f} times the CPU time of the bare loop")


if __name__ == "__main__":
    main()
