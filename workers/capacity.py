"""How many jobs or slots a machine has room for."""

import os

from fuzzer.execution.sandbox import physical_memory

JOB_BYTES = 1 << 30  # a job with its two sandboxes


def default_jobs(big_bytes: int | None = None) -> int:
    """One for each core that this process may use, as far as memory allows."""
    return max(1, min(len(os.sched_getaffinity(0)), physical_memory() // (JOB_BYTES + (big_bytes or 0))))
