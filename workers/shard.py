"""A shard is a small, repeatable piece of a campaign, and running one is a plain function call."""

import gc
import math
import time
from collections.abc import Callable

from msgspec import Struct

from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import Interrupted
from fuzzer.minimize.recheck import replay
from fuzzer.search.big import BigFuzzer
from fuzzer.search.check import check_lines
from fuzzer.search.fuzzing import fuzz
from fuzzer.search.known import KnownFindings
from fuzzer.search.loop import Loop
from fuzzer.search.schedule import seconds_allowed
from fuzzer.search.tally import Tally
from storage.campaigns.shards import Shard
from storage.database import Database
from storage.findings import evidence
from storage.recording.checks import ChunkRecorder
from storage.recording.shards import ShardRecorder
from storage.tables.campaigns import ShardKind
from strategies.catalogue import lookup
from strategies.model.operator import Operator


class ShardDone(Struct, frozen=True, tag=True):
    cases: int
    created: tuple[str, ...]  # a line for each new finding


def run_shard(
    shard: Shard, pair: Pair, database: Database, should_stop: Callable[[], bool] = lambda: False
) -> ShardDone:
    """One that is stopped counts as far as it came. One that fails keeps its findings, and its next try counts."""
    if shard.kind == ShardKind.CHECK:
        return _check(shard, pair, database, should_stop)
    started, recorder = time.monotonic(), ShardRecorder(database, shard, pair.builds)
    findings, before = recorder.known()
    loop = Loop(pair, KnownFindings(lookup(shard.op), findings, recorder.record, recorder.rules()), before.copy())

    def finish() -> None:
        recorder.finish(loop.tally, loop.support.since(before), time.monotonic() - started)

    try:
        if shard.kind == ShardKind.RECHECK:
            _recheck(pair, recorder, loop.tally, should_stop)
        else:
            _fuzz(shard, loop, recorder, should_stop)
    except Interrupted:
        finish()
        raise
    finish()
    return _done(loop.tally.cases, recorder)


def _fuzz(shard: Shard, loop: Loop, recorder: ShardRecorder, should_stop: Callable[[], bool]) -> None:
    started, campaign, tally = time.monotonic(), recorder.campaign(), loop.tally
    if campaign.big_bytes:
        BigFuzzer(loop, campaign.big_bytes).run(shard.seed, shard.cases, should_stop)
        return
    allowed = math.inf if campaign.cases_budget else seconds_allowed(shard.cases)

    def has_had_enough() -> bool:
        return should_stop() or (tally.cases > 0 and time.monotonic() - started - tally.minimizing > allowed)

    fuzz(loop, shard.seed, shard.cases, has_had_enough, recorder.seeds())


def _check(shard: Shard, pair: Pair, database: Database, should_stop: Callable[[], bool]) -> ShardDone:
    recorder, loops = ChunkRecorder(database, shard, pair.builds), {}
    task, rules = recorder.assignment(), recorder.rules()

    def loop_for(op: Operator) -> Loop:
        known = recorder.findings_of(op.name) if op.name in task.ops_with_findings else []
        loops[op.name] = Loop(pair, KnownFindings(op, known, recorder.record, rules))
        return loops[op.name]

    lines = check_lines(task.lines, task.max_elements, task.seed, loop_for, should_stop)
    recorder.finish_chunk(lines, {op: (loop.tally, loop.support) for op, loop in loops.items()})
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
