"""A shard is a small, repeatable piece of a campaign, and running one is a plain function call."""

from collections.abc import Callable

from fuzzer.loop import OperatorFuzzer
from fuzzer.pair import Pair
from fuzzer.support import Support
from storage.database import Database
from storage.recording import ShardRecorder
from strategies.catalogue import lookup
from workers.messages import Shard, ShardDone


def run_shard(
    shard: Shard, pair: Pair, database: Database, should_stop: Callable[[], bool] = lambda: False
) -> ShardDone:
    """However it ends, what it has found and counted so far is stored."""
    recorder = ShardRecorder(database, shard.campaign, shard.number, pair.targets.values(), pair.builds.values())
    fuzzers: dict[str, tuple[OperatorFuzzer, Support]] = {}
    try:
        for name in shard.operators:
            known, support = recorder.known(name)
            fuzzer = OperatorFuzzer(pair, lookup(name), known, support.copy(), recorder.record)
            fuzzers[name] = fuzzer, support
            fuzzer.run(shard.seed, shard.cases, should_stop)
    finally:
        recorder.finish({name: (each.tally, each.support.since(before)) for name, (each, before) in fuzzers.items()})
    cases = sum(each.tally.cases for each, _ in fuzzers.values())
    return ShardDone(cases, tuple(f"#{row.id} {row.kind} {row.title}" for row in recorder.created))
