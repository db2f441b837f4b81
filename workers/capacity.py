"""How many jobs or slots a machine has room for."""

import os
from collections.abc import Sequence
from contextlib import closing

from fuzzer.execution.sandbox import Sandbox, physical_memory
from fuzzer.targets.target import Target

JOB_BYTES = 1 << 30  # a job with its two sandboxes, or one more pair of them
FOOTPRINT_BYTES = 400 << 20  # of a job: a build's index, and the copy of its code that has breakpoints
FEWEST_WARM_PAIRS = 4


def default_jobs(big_bytes: int = 0, threads: int = 1, pairs: int = 1) -> int:
    """As many as the cores that this process may use can run at once, as far as memory allows."""
    job_bytes = pairs * JOB_BYTES + (big_bytes or FOOTPRINT_BYTES)
    return max(1, min(len(os.sched_getaffinity(0)) // threads, physical_memory() // job_bytes))


def warm_pairs(slots: int) -> int:
    """How many each of a worker's slots may keep."""
    return max(physical_memory() // (slots * JOB_BYTES), FEWEST_WARM_PAIRS)


def devices_for(targets: Sequence[Target]) -> int:
    """How many devices the jobs can spread over. 0 if all run on the CPU."""
    counts = [1 if ":" in target.device else _count(target) for target in targets if not target.on_cpu]
    return min(counts, default=0)


def _count(target: Target) -> int:
    with closing(Sandbox(target, check_heap=False)) as sandbox:
        sandbox.ready()
        return sandbox.devices
