"""A shard is a small, repeatable piece of a campaign, and running one is a plain function call."""

import gc
import math
import time
from collections.abc import Callable

from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import Interrupted
from fuzzer.minimize.recheck import replay
from fuzzer.search.big import BigFuzzer
from fuzzer.search.check import CallChecker, check_lines
from fuzzer.search.loop import OperatorFuzzer
from fuzzer.search.tally import Tally
from storage.campaigns.chunks import CALLS
from storage.campaigns.shards import Shard
from storage.database import Database
from storage.findings import evidence
from storage.recording.checks import ChunkRecorder
from storage.recording.shards import ShardRecorder
from strategies.catalogue import lookup
from strategies.model.operator import Operator
from workers.local.messages import ShardDone

# Five times what most operators take. In a timed campaign, a shard that is slower than this ends early.
MOST_SECONDS_PER_CASE = 0.002


def run_shard(
    shard: Shard, pair: Pair, database: Database, should_stop: Callable[[], bool] = lambda: False
) -> ShardDone:
    """One that is stopped counts as far as it came. One that fails keeps its findings, and its next try counts."""
    if shard.op == CALLS:
        return _check(shard, pair, database, should_stop)
    started, recorder = time.monotonic(), ShardRecorder(database, shard, pair.builds)
    known, before = recorder.known()
    setup = pair, lookup(shard.op), known, before.copy(), recorder.record, recorder.rules()
    campaign = recorder.campaign()
    fuzzer = BigFuzzer(campaign.big_bytes, *setup) if campaign.big_bytes else OperatorFuzzer(*setup)
    allowed = math.inf if campaign.cases_budget or campaign.big_bytes else shard.cases * MOST_SECONDS_PER_CASE

    def has_had_enough() -> bool:
        return should_stop() or (
            fuzzer.tally.cases > 0 and time.monotonic() - started - fuzzer.tally.minimizing > allowed
        )

    def finish() -> None:
        recorder.finish(fuzzer.tally, fuzzer.support.since(before), time.monotonic() - started)

    try:
        if shard.cases:
            fuzzer.run(shard.seed, shard.cases, has_had_enough, recorder.seeds())
        else:
            _recheck(pair, recorder, fuzzer.tally, should_stop)
    except Interrupted:
        finish()
        raise
    finish()
    return _done(fuzzer.tally.cases, recorder)


def _check(shard: Shard, pair: Pair, database: Database, should_stop: Callable[[], bool]) -> ShardDone:
    recorder, checkers = ChunkRecorder(database, shard, pair.builds), {}
    task, rules = recorder.assignment(), recorder.rules()

    def checker_for(op: Operator) -> CallChecker:
        known = recorder.findings_of(op.name) if op.name in task.ops_with_findings else []
        checkers[op.name] = CallChecker(pair, op, known, None, recorder.record, rules)
        return checkers[op.name]

    lines = check_lines(task.lines, task.max_elements, task.seed, checker_for, should_stop)
    recorder.finish_chunk(lines, {op: (checker.tally, checker.support) for op, checker in checkers.items()})
    return _done(len(lines), recorder)


def _done(cases: int, recorder: ShardRecorder) -> ShardDone:
    return ShardDone(cases, tuple(f"#{row.id} {row.kind} {row.title}" for row in recorder.created))


def _recheck(pair: Pair, recorder: ShardRecorder, tally: Tally, should_stop: Callable[[], bool]) -> None:
    for row in recorder.due_for_recheck():
        if should_stop():
            return
        recorder.record_replay(row.id, replay(pair, evidence.load(row)))
        tally.rechecked += 1


def tune_garbage_collector() -> None:
    """For a process that does nothing but run shards. A batch holds thousands of objects, and makes few cycles."""
    gc.freeze()
    gc.set_threshold(50_000)
