"""A shard is a small, repeatable piece of a campaign, and running one is a plain function call."""

import gc
import time
from collections.abc import Callable

from fuzzer.loop import OperatorFuzzer
from fuzzer.pair import Pair
from fuzzer.recheck import replay
from fuzzer.sandbox import Interrupted
from fuzzer.tally import Tally
from storage import evidence
from storage.database import Database
from storage.recording import ShardRecorder
from storage.shards import Shard
from strategies.catalogue import lookup
from workers.messages import ShardDone


def run_shard(
    shard: Shard, pair: Pair, database: Database, should_stop: Callable[[], bool] = lambda: False
) -> ShardDone:
    """One that is stopped counts as far as it came. One that fails keeps its findings, and its next try counts."""
    started, recorder = time.monotonic(), ShardRecorder(database, shard, pair.builds)
    known, before = recorder.known()
    fuzzer = OperatorFuzzer(pair, lookup(shard.op), known, before.copy(), recorder.record, recorder.rules())

    def finish() -> None:
        recorder.finish(fuzzer.tally, fuzzer.support.since(before), time.monotonic() - started)

    try:
        if shard.cases:
            fuzzer.run(shard.seed, shard.cases, should_stop)
        else:
            _recheck(pair, recorder, fuzzer.tally, should_stop)
    except Interrupted:
        finish()
        raise
    finish()
    return ShardDone(fuzzer.tally.cases, tuple(f"#{row.id} {row.kind} {row.title}" for row in recorder.created))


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
