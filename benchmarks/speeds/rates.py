"""Cases a second, beside a bare loop over both frameworks and beside a plain Hypothesis test."""

import os
from collections.abc import Iterator, Sequence
from multiprocessing import get_context
from pathlib import Path
from statistics import median

from msgspec.structs import replace
from sqlalchemy import delete, select

from benchmarks.baselines.recording import TARGETS, bare_rate, baseline_rate, recording
from benchmarks.timing import on_cores, timed
from fuzzer.execution.starting import start_pair
from opfuzz.actions.backups import copy_database
from storage.campaigns.heartbeats import Heartbeat
from storage.campaigns.lifecycle import Plan, start_campaign
from storage.database import Database
from storage.findings import evidence
from storage.tables.campaigns import WitnessesRow
from storage.tables.findings import FindingRow
from storage.tables.spec import Fuzz
from strategies.catalogue import OPERATORS
from workers.planning.planner import take_shard
from workers.shard import run_shard

# One kernel on either side, under one name.
LIGHT = {
    **dict.fromkeys(("abs", "neg", "sign", "exp", "log", "sqrt", "sin", "tanh", "floor", "square", "isnan"), 1),
    **dict.fromkeys(("sum", "mean", "amax", "argmax"), 1),
    **dict.fromkeys(("add", "subtract", "multiply", "divide", "maximum", "minimum", "greater_equal"), 2),
}
CASES, SEED = 220_000, 7
RUN_LIGHT = ("run", "--ops", ",".join(LIGHT), "--seed", SEED)
EVERY_NTH, CASES_OF_EACH = 20, 2800  # of the catalogue. Those are three shards, which have every style.


def record(db: Path, operators: list[str], seed: int, cases: int) -> None:
    """The seed and the number of cases fix a campaign, so the one that is timed has the same cases."""
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    with Database(str(db)) as database, recording(start_pair(*TARGETS), db.with_suffix(".jsonl")) as pair:
        campaign = database.write(start_campaign, Plan(Fuzz(seed=seed, cases=cases), operators, [TARGETS]), ["here"])
        while shard := database.write(take_shard, campaign, Heartbeat("run", "benchmark", ("here",))):
            run_shard(shard, pair, database)


def beside_the_bare_loop(db: Path, night: Path, operators: list[str], seed: int, cases: int) -> tuple[float, str]:
    """The campaign is timed whole: its start, drawing, both sandboxes, the oracle, and SQLite.

    It has run once before, so its findings are known. The witnesses are dropped, since they count as no cases.
    """
    copy_database(str(night), str(db))
    with Database(str(db)) as database, database.writing() as session:
        for row in session.scalars(select(FindingRow).filter_by(explained=False)).all():
            evidence.store(session, row, replace(evidence.load(row), to_explain=()))
    (recording := get_context("fork").Process(target=record, args=(db, operators, seed, cases))).start()
    recording.join()
    with Database(str(db)) as database:
        database.write(lambda session: session.execute(delete(WitnessesRow)))
    with on_cores(1):
        run = timed("run", "--ops", ",".join(operators), "--seed", seed, "--cases", cases, "--no-recheck", "--db", db)
        bare = bare_rate(db.with_suffix(".jsonl"))
    db.with_suffix(".jsonl").unlink()
    rate, new = run.summary["cases"] / run.cpu, run.summary["new_findings"]
    return bare / rate, f"{rate:,.0f} and {bare:,.0f} cases per CPU second, {new} new findings"


def in_words(what: str, runs: list[tuple[float, str]]) -> str:
    each = "; ".join(f"{ratio:.2f}x: {figures}" for ratio, figures in runs)
    return f"{what}: {median(ratio for ratio, _ in runs):.2f}x the bare loop's CPU time ({each})"


def light(folder: Path, seeds: Sequence[int], night: Path) -> Iterator[str]:
    operators = [name for name in OPERATORS if name in LIGHT]
    runs = [beside_the_bare_loop(folder / f"light{seed}.db", night, operators, seed, CASES) for seed in seeds]
    yield in_words(f"{len(operators)} light operators", runs)


def catalogue(folder: Path, seeds: Sequence[int], night: Path) -> Iterator[str]:
    """Each seed has another twentieth of it."""
    runs = []
    for seed in seeds:
        operators = list(OPERATORS)[seed % EVERY_NTH :: EVERY_NTH]
        cases = len(operators) * CASES_OF_EACH
        runs.append(beside_the_bare_loop(folder / f"catalogue{seed}.db", night, operators, seed, cases))
    yield in_words("every twentieth operator", runs)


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
