"""The Celery worker. Its main process checks the set-up and takes messages; each child process is a slot."""

import logging
import os
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from billiard.process import current_process
from celery import Celery, concurrency, signals
from hypothesis.configuration import set_hypothesis_home_dir

from fuzzer.execution.selftest import examine
from fuzzer.targets.registry import libraries_under_test
from fuzzer.targets.target import Target
from storage.campaigns.heartbeats import Heartbeat
from storage.database import Database
from storage.tables.base import MAX_ID
from strategies.errors import InputError, OpfuzzError, UnavailableError
from strategies.text import counted, without_passwords
from workers.capacity import default_jobs, warm_pairs
from workers.service.broker import TASK, Broker, make_app
from workers.service.interpreters import GPU_QUEUE, Interpreters, device_kind_of
from workers.service.slot import Slot
from workers.shard import tune_garbage_collector

log = logging.getLogger("opfuzz")


@dataclass(frozen=True)
class WorkerSettings:
    database: str
    broker: str
    interpreters: Interpreters
    lease_seconds: float


@contextmanager
def exiting_on_error() -> Iterator[None]:
    """Celery would print a traceback, and after one from a signal's handler it would carry on."""
    try:
        yield
    except OpfuzzError as error:
        print(f"opfuzz: {without_passwords(str(error))}", file=sys.stderr)
        sys.exit(error.exit_code)


def count_devices(interpreters: Interpreters, kind: str) -> int:
    """As the first framework that can use one sees them. Asking in this process would load that framework here."""
    causes = []
    for label in (None, *interpreters.labels):
        for framework in reversed(libraries_under_test()):
            target = Target(framework, kind, label)
            try:
                if kind in (target.backend.devices or [kind]):
                    return examine(interpreters.resolve(target))[1]
            except UnavailableError as error:
                causes.append(str(error).rstrip("."))
    raise UnavailableError(f"no usable {'GPU' if kind == 'cuda' else kind}: {'; '.join(causes)}.")


def worker_app(settings: WorkerSettings) -> Celery:
    app = make_app(settings.broker)
    app.conf.task_default_queue = "cpu"
    node = Node(settings, app)
    for signal, handler in (
        (signals.celeryd_init, node.note_options),
        (signals.worker_init, node.prepare),
        (signals.worker_ready, node.announce),
        (signals.worker_shutdown, node.clean_up),
        (signals.worker_process_init, node.open_slot),
        (signals.worker_process_shutdown, node.close_slot),
    ):
        signal.connect(handler, weak=False)

    @app.task(name=TASK)
    def run_shard(*numbers: object, **other: object) -> None:
        node.run(*numbers, **other)

    return app


class Node:
    """What the main process settles, and its children inherit. It holds no connection when they fork."""

    def __init__(self, settings: WorkerSettings, app: Celery) -> None:
        self._settings, self._app = settings, app
        self._name, self._devices, self._slots = "", 0, 0
        self._queues: tuple[str, ...] = ()
        self._concurrency_given = False
        self._slot: Slot | None = None

    def prepare(self, sender: Any, **_: object) -> None:
        with exiting_on_error():
            if concurrency.get_implementation(sender.pool_cls) is not concurrency.get_implementation("prefork"):
                raise InputError("a worker needs Celery's prefork pool, which is the default.")
            selected = self._app.amqp.queues
            bases = self._usable(list(selected.consume_from))
            with Broker(self._app.conf.broker_url) as broker:
                broker.check()
            Database(self._settings.database).close()
        self._queues = tuple(queue for base in bases for queue in self._settings.interpreters.queues(base))
        selected.select([*selected.consume_from, *self._queues])
        if not self._concurrency_given:
            sender.concurrency = self._devices or default_jobs()
        self._name, self._slots = sender.hostname, sender.concurrency
        self._folder = tempfile.TemporaryDirectory(prefix="opfuzz-")
        set_hypothesis_home_dir(self._folder.name)  # or it writes .hypothesis/ wherever the worker was started
        log.setLevel(logging.INFO)

    def _usable(self, queues: list[str]) -> list[str]:
        """Those of a device that this machine has. Beside one of them, a worker may listen on another program's."""
        usable, refusals = [], []
        for queue in queues:
            try:
                if queue != "cpu":
                    self._devices = count_devices(self._settings.interpreters, device_kind_of(queue))
                usable.append(queue)
            except OpfuzzError as error:
                if queue == GPU_QUEUE:
                    raise
                refusals.append(error)
        if not usable:
            raise refusals[0]
        for refusal in refusals:
            log.warning("A queue is not served: %s", refusal)
        return usable

    def note_options(self, options: dict[str, Any], **_: object) -> None:
        self._concurrency_given = bool(options.get("concurrency"))

    def announce(self, **_: object) -> None:
        log.info("Worker %s is ready: %s on %s", self._name, counted(self._slots, "slot"), ", ".join(self._queues))

    def clean_up(self, **_: object) -> None:
        self._folder.cleanup()

    def open_slot(self, **_: object) -> None:
        tune_garbage_collector()
        self._slot = Slot(
            Database(self._settings.database, migrate=False, connections=1),
            Broker(self._app.conf.broker_url),
            Heartbeat("worker", self._name, self._queues, lease_seconds=self._settings.lease_seconds),
            self._settings.interpreters,
            device=getattr(current_process(), "index", 0) % max(self._devices, 1),
            warm_pairs=warm_pairs(self._slots),
        )

    def close_slot(self, **_: object) -> None:
        if self._slot:
            self._slot.close()

    def run(self, *numbers: object, **other: object) -> None:
        match numbers:
            case (int(campaign), int(shard)) if (
                self._slot and not other and 0 < campaign <= MAX_ID and 0 < shard < 2**63
            ):
                try:
                    self._slot.run(campaign, shard)
                except OpfuzzError as error:  # its lease runs out, and it is tried again
                    log.warning("Campaign %d, shard %d: %s", campaign, shard, error)
            case _:
                log.warning("A message that names no shard was dropped.")


def run_worker(settings: WorkerSettings, queue: str, jobs: int | None) -> None:
    for name in ("CELERY_BROKER_URL", "CELERY_BROKER_READ_URL", "CELERY_BROKER_WRITE_URL"):
        os.environ.pop(name, None)  # another program's, which Celery would prefer to ours
    worker = worker_app(settings).Worker(
        hostname=f"{queue}-{os.getpid()}@{socket.gethostname()}",
        queues=[queue],
        concurrency=jobs,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    sys.exit(worker.exitcode)
