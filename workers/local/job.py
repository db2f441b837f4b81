"""A job: one process with warm sandboxes for each pair, which runs the shards that it reads from stdin.

The end of stdin is the order to stop. So a job ends when its campaign does, even if that was killed outright.
"""

import contextlib
import math
import os
import queue
import shutil
import sys
import tempfile
import threading
import time
import traceback

import msgspec
from hypothesis.configuration import set_hypothesis_home_dir

from fuzzer.execution.builds import Builds, start_targets
from fuzzer.execution.opinions import OtherLibraries
from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import Interrupted
from fuzzer.execution.selftest import ignores_autocast
from storage.database import Database
from strategies.errors import InputError, OpfuzzError, is_of_the_machine, unexpected
from workers.local.messages import Failed, Order, Ready, Report, Setup
from workers.shard import ShardDone, run_shard, tune_garbage_collector
from workers.watching import index_for_a_gate

GRACE_SECONDS = 2.0  # after the order to stop, to finish minimizing a failure


class Orders:
    """Reads stdin in a thread, so that its end is noticed in the middle of a shard."""

    def __init__(self) -> None:
        self.lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._ended = self._due = math.inf
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        for line in sys.stdin.buffer:
            self.lines.put(line)
        self._ended = time.monotonic()
        self.lines.put(b"")

    def allow(self, seconds: float | None) -> None:
        """For the next shard."""
        self._due = math.inf if seconds is None else time.monotonic() + seconds

    def should_stop(self) -> bool:
        return time.monotonic() > min(self._ended, self._due)

    def grace_is_over(self) -> bool:
        return time.monotonic() > min(self._ended, self._due) + GRACE_SECONDS

    def is_abandoned(self) -> bool:
        return time.monotonic() > self._ended + GRACE_SECONDS


def report(message: Report) -> None:
    try:
        os.write(sys.stdout.fileno(), msgspec.json.encode(message) + b"\n")
    except BrokenPipeError:
        raise Interrupted from None


def serve(setup: Setup, orders: Orders) -> None:
    if setup.core is not None:
        os.sched_setaffinity(0, {setup.core})
    with contextlib.ExitStack() as stack:
        database = stack.enter_context(Database(setup.database, migrate=False, connections=1))
        database.keep_waiting = lambda: not orders.is_abandoned()
        others = OtherLibraries(orders.grace_is_over)
        started = (start_targets(targets, orders.grace_is_over, others) for targets in setup.pairs)
        pairs = [stack.enter_context(contextlib.closing(each)) for each in started]
        for each in pairs:  # before the campaign's clock starts
            index_for_a_gate(setup.spec, each, database)
        tune_garbage_collector()
        report(_ready([each.side_by_side if isinstance(each, Builds) else each for each in pairs]))
        for line in iter(orders.lines.get, b""):
            order, done = msgspec.json.decode(line, type=Order), ShardDone(0, ())
            orders.allow(order.seconds_left)
            with contextlib.suppress(Interrupted):  # it may yet have findings to explain
                done = run_shard(order.shard, pairs[order.shard.pair], database, orders.should_stop, is_local=True)
            report(done)


def _ready(pairs: list[Pair]) -> Ready:
    idle = dict.fromkeys(str(box.ready()) for pair in pairs for box in pair.sandboxes.values() if ignores_autocast(box))
    builds = [build for pair in pairs for build in pair.builds.values()]
    return Ready(
        tuple(tuple(build.name_among(builds) for build in pair.builds.values()) for pair in pairs),
        tuple(tuple(target.settings for target in pair.targets.values()) for pair in pairs),
        tuple(f"autocast has no effect on {build}: a product of float32s stays float32." for build in idle),
    )


def main() -> None:
    orders = Orders()
    if not (first := orders.lines.get()):
        return
    setup = msgspec.json.decode(first, type=Setup)
    tempfile.tempdir = setup.folder
    set_hypothesis_home_dir(setup.folder)  # or it writes .hypothesis/ wherever the user happens to be
    try:
        serve(setup, orders)
    except OpfuzzError as error:
        report(Failed(str(error), isinstance(error, InputError)))
    except Exception as error:
        if not is_of_the_machine(error):
            traceback.print_exc()
        report(Failed(unexpected(error)))
    finally:
        shutil.rmtree(setup.folder, ignore_errors=True)


if __name__ == "__main__":
    with contextlib.suppress(Interrupted):
        main()
    os._exit(0)  # the reading thread may hold stdin's lock, which a normal exit would wait for
