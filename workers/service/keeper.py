"""What each slot and each beat does in the background: say that it is alive, and keep all campaigns moving."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from random import Random

from sqlalchemy.orm import Session

from storage.campaigns.heartbeats import Heartbeat, count_alive
from storage.database import Database
from strategies.errors import OpfuzzError
from workers.digests.webhook import post_due_digests
from workers.planning.dispatch import Message, dispatch, reclaim
from workers.service.broker import Broker

PULSES_PER_LEASE = 5

log = logging.getLogger("opfuzz")


class Keeper:
    """The pulse has a thread of its own, so that a slow broker or webhook cannot make the process look dead."""

    def __init__(
        self,
        database: Database,
        broker: Broker,
        heartbeat: Heartbeat,
        on_pulse: Callable[[Session], None] = lambda _: None,
        on_sweep: Callable[[], None] = lambda: None,
    ) -> None:
        self._database, self._broker, self._heartbeat = database, broker, heartbeat
        self._on_pulse, self._on_sweep = on_pulse, on_sweep
        self._interval = heartbeat.lease_seconds / PULSES_PER_LEASE
        self._closing = threading.Event()
        self._pulsed, self._trusts_silence_from = time.monotonic(), 0.0
        self._complaint = ""
        self._keepers = 1
        database.keep_waiting = lambda: not self._closing.is_set()

    def start(self) -> None:
        random = Random()  # Hypothesis seeds and watches the shared one while a shard runs
        # The more keepers there are, the less often each sweeps.
        for duty, pause in (
            (self._pulse, lambda: self._interval),
            (self._sweep, lambda: self._interval * self._keepers * random.uniform(0.25, 1)),
        ):
            threading.Thread(target=self._repeat, args=(duty, pause), daemon=True).start()

    def close(self) -> None:
        self._closing.set()
        with suppress(OpfuzzError):  # its heartbeat then runs out by itself
            self._database.write(self._heartbeat.end)

    def dispatch(self, most: int | None = None) -> None:
        self._send(self._database.write(dispatch, most))

    def _repeat(self, duty: Callable[[], None], pause: Callable[[], float]) -> None:
        while not self._closing.is_set():
            try:
                duty()
            except OpfuzzError as error:
                self._complain(error)
            except Exception:
                log.exception("A fault in opfuzz")
            self._closing.wait(pause())

    def _pulse(self) -> None:
        def renew(session: Session) -> None:
            if not self._closing.is_set():
                self._heartbeat.renew(session)
                self._on_pulse(session)

        self._database.write(renew)
        if self._was_cut_off():
            self._trusts_silence_from = time.monotonic() + self._heartbeat.lease_seconds
        self._pulsed = time.monotonic()

    def _was_cut_off(self) -> bool:
        return time.monotonic() - self._pulsed > self._heartbeat.lease_seconds / 2

    def _sweep(self) -> None:
        def sweep(session: Session) -> list[Message]:
            self._keepers = max(count_alive(session), 1)
            # While the database is down no worker can renew its lease, so afterwards each gets one more lease period.
            if not self._was_cut_off() and time.monotonic() > self._trusts_silence_from:
                reclaim(session)
            return dispatch(session)

        self._send(self._database.write(sweep))
        post_due_digests(self._database)
        self._on_sweep()

    def _send(self, messages: list[Message]) -> None:
        try:
            self._broker.send(messages)
        except OpfuzzError as error:
            self._complain(error)
        else:
            self._complaint = "" if messages else self._complaint

    def _complain(self, error: OpfuzzError) -> None:
        """Once, however long the trouble lasts."""
        if str(error) != self._complaint:
            self._complaint = str(error)
            log.warning("%s", error)
