"""Runs a command of opfuzz's, and measures all its processes."""

import contextlib
import json
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import psutil

from tests.commands import OPFUZZ
from tests.servers import family


class Timed(NamedTuple):
    summary: dict[str, Any]
    cpu: float  # seconds
    peak: int  # the most bytes of proportional set size


def memory_of(pid: int) -> int:
    """The bytes of a process and all below it. A page that they share counts once."""
    total = 0
    for process in family(pid):
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total


def timed(*args: object, opfuzz: Sequence[str] = OPFUZZ) -> Timed:
    before, peak = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), 0
    command = [*opfuzz, *map(str, args), "--json"]
    with tempfile.TemporaryFile() as out:
        with psutil.Popen(command, stdout=out, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                peak = max(peak, memory_of(process.pid))
                time.sleep(1)
        out.seek(0)
        return Timed(json.load(out), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, peak)


@contextlib.contextmanager
def on_cores(count: int) -> Iterator[None]:
    """For this process, and those that it starts."""
    every = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(every)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, every)
