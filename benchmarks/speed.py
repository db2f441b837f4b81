"""How fast a campaign is, each figure beside its baseline. It takes 20 minutes and two idle cores.

python -m benchmarks.speed [throughput] [jobs] [scheduler] [first] [minimizing]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import median

from hypothesis.configuration import set_hypothesis_home_dir

from benchmarks.baselines.recording import TARGETS, RecordingPair, bare_rate, baseline_rate
from benchmarks.timing import on_cores, timed
from fuzzer.execution.pair import Pair
from fuzzer.findings.finding import Finding
from fuzzer.findings.known import KnownFindings
from fuzzer.minimize.investigate import Origin
from fuzzer.oracle.verdict import Failure
from fuzzer.search.fuzzing import fuzz
from fuzzer.search.loop import Loop
from opfuzz.inputs.plans import MAX_CASES
from storage.campaigns.heartbeats import Heartbeat
from storage.campaigns.lifecycle import Plan, start_campaign
from storage.database import Database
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
RUN_LIGHT = ("run", "--ops", ",".join(LIGHT), "--seed", 1)
CASES, SEEDS = 400_000, (1, 2, 3)


def throughput(folder: Path) -> Iterator[str]:
    """The campaign is timed whole: its start, drawing, both sandboxes, the oracle, minimizing, and SQLite."""
    with on_cores(1):
        few, many = (timed(*RUN_LIGHT, "--cases", n, "--db", folder / f"{n}.db") for n in (CASES // 10, CASES))
        # The seed and the number of cases fix a campaign, so running it again gives the cases that were timed.
        with Database(str(folder / "recorded.db")) as database, RecordingPair(folder / "cases.jsonl") as pair:
            operators = [name for name in OPERATORS if name in LIGHT]
            campaign = database.write(start_campaign, Plan(operators, [TARGETS], 1, None, CASES), ["here"])
            while shard := database.write(take_shard, campaign, Heartbeat("run", "benchmark", ("here",))):
                run_shard(shard, pair, database)
        bare = bare_rate(folder / "cases.jsonl")
        plain = baseline_rate("plain_given.py", *(f"{name}:{tensors}" for name, tensors in LIGHT.items()))
    rate = many.summary["cases"] / many.cpu
    yield f"CPU time against the bare loop: {bare / rate:.2f}x ({rate:,.0f} and {bare:,.0f} cases per CPU second)"
    yield f"cases against a plain @given test: {rate / plain:.1f}x ({plain:,.0f} per CPU second)"
    growth = f"{many.peak / few.peak - 1:+.1%} from {CASES // 10:,} to {CASES:,} cases"
    yield f"memory of a job, with its campaign's process: {many.peak / 1e9:.2f} GB, {growth}"


def jobs(folder: Path) -> Iterator[str]:
    rates: dict[int, list[float]] = {1: [], 2: []}
    for turn, count in enumerate((1, 2, 2, 1)):  # in this order, a drift of the machine cancels
        with on_cores(count):
            run = timed(*RUN_LIGHT, "--time", 30, "--jobs", count, "--db", folder / f"jobs{turn}.db").summary
        rates[count].append(run["cases"] / run["seconds"])
    one, two = map(median, rates.values())
    yield f"two jobs against one: {two / one:.2f}x ({two:,.0f} and {one:,.0f} cases a second)"


def scheduler(folder: Path) -> Iterator[str]:
    """With a number of cases, the operators simply take turns. Each run starts from an empty database."""

    def findings(seed: int, *options: object) -> int:
        db = folder / f"scheduler{seed}-{len(options)}.db"
        return int(timed("run", "--time", "2m", "--jobs", 2, "--seed", seed, "--db", db, *options).summary["findings"])

    with on_cores(2):
        pairs = [(findings(seed), findings(seed, "--cases", MAX_CASES)) for seed in SEEDS]
    counts = "; ".join(f"{ours} and {turns}" for ours, turns in pairs)
    yield f"findings in 2 minutes against round-robin: {median(a / b for a, b in pairs):.2f}x ({counts})"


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

    with on_cores(1), Pair(*TARGETS) as pair:
        for op in Random(1).sample(list(OPERATORS.values()), 100):
            fuzz(Timing(pair, KnownFindings(op)), 1, 400)
    yield f"minimizing a finding that is no crash: {median(seconds):.2f} s, the median of {len(seconds)}"


def main() -> None:
    parts = {each.__name__: each for each in (throughput, jobs, first, minimizing, scheduler)}
    if strange := set(sys.argv[1:]) - parts.keys():
        sys.exit(f"There is no part {min(strange)!r}.\n{__doc__}")
    with tempfile.TemporaryDirectory() as folder:
        set_hypothesis_home_dir(folder)
        for name in sys.argv[1:] or parts:
            for line in parts[name](Path(folder)):
                print(line, flush=True)


if __name__ == "__main__":
    main()
