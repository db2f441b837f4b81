"""Real servers for a worker, on this machine."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.servers import PostgreSQL, Processes, Redis


@contextmanager
def running_service() -> Iterator[tuple[Processes, PostgreSQL]]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.callback((postgresql := PostgreSQL()).remove)
        stack.callback((redis := Redis(folder)).stop)
        processes = Processes(folder, {"OPFUZZ_DB": postgresql.new_database(), "OPFUZZ_BROKER": redis.url})
        stack.callback(processes.close)
        yield processes, postgresql
