"""The pairs of sandboxes that a slot keeps between shards. Starting one takes as long as several shards."""

import gc
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fuzzer.execution.builds import Builds, start_targets
from fuzzer.execution.pair import Pair
from fuzzer.targets.target import Target

IDLE_SECONDS = 300  # after which the memory, and the GPU, go back to the machine


class WarmPairs:
    def __init__(self, most: int, interrupted: Callable[[], bool]) -> None:
        self._most, self._interrupted = most, interrupted
        self._lock = threading.Lock()
        # Each with the times of its start and of its last use. The least recently used comes first.
        self._idle: dict[tuple[Target, ...], tuple[Pair | Builds, float, float]] = {}

    @contextmanager
    def borrow(self, targets: tuple[Target, ...], max_age: float) -> Iterator[Pair | Builds]:
        """A pair that is older than `max_age` is replaced: the framework may have been upgraded since it loaded."""
        with self._lock:
            pair, started, _ = self._idle.pop(targets, (None, 0.0, 0.0))
            while len(self._idle) >= self._most:
                self._idle.pop(next(iter(self._idle)))[0].close()
        if pair is None or time.monotonic() - started > max_age:
            if pair:
                pair.close()
            started = time.monotonic()
            pair = start_targets(targets, self._interrupted)
        try:
            yield pair
        except BaseException:
            pair.close()  # it may be in the middle of a batch
            raise
        with self._lock:
            self._idle[targets] = pair, started, time.monotonic()

    def close(self, idle_for: float = 0.0) -> None:
        with self._lock:
            idle = [targets for targets, (_, _, used) in self._idle.items() if time.monotonic() - used >= idle_for]
            for targets in idle:
                self._idle.pop(targets)[0].close()
            if idle:
                gc.collect()  # breakpoints are freed with their last sandbox, and an idle slot would never collect it
