"""A slot is one process of a Celery worker. It runs the shards that messages name, one at a time."""

import logging
import math
import time

from sqlalchemy.orm import Session

from fuzzer.execution.sandbox import Interrupted
from storage.campaigns import shards
from storage.campaigns.heartbeats import Heartbeat
from storage.campaigns.shards import Claim, Shard
from storage.database import Database
from strategies.errors import OpfuzzError, is_of_the_machine, unexpected
from strategies.text import printable
from workers.service.broker import Broker
from workers.service.interpreters import Interpreters, parse_remote_target
from workers.service.keeper import Keeper
from workers.service.warm_pairs import IDLE_SECONDS, WarmPairs
from workers.shard import run_shard

GRACE_SECONDS = 5.0  # after the order to stop, to finish minimizing a failure
LONGEST_SECONDS = 60.0  # of a shard in a timed campaign
REST_SECONDS = 3.0  # after declining a shard, so that another slot gets it

log = logging.getLogger("opfuzz")


class Slot:
    def __init__(
        self,
        database: Database,
        broker: Broker,
        heartbeat: Heartbeat,
        interpreters: Interpreters,
        device: int,
        warm_pairs: int,
    ) -> None:
        self._database, self._heartbeat, self._interpreters, self._device = database, heartbeat, interpreters, device
        self._shard: Shard | None = None
        self._stop_at = math.inf
        self._pairs = WarmPairs(warm_pairs, lambda: time.monotonic() > self._stop_at + GRACE_SECONDS)
        self._keeper = Keeper(database, broker, heartbeat, self._renew_lease, lambda: self._pairs.close(IDLE_SECONDS))
        self._keeper.start()

    def close(self) -> None:
        self._keeper.close()
        self._pairs.close()

    def run(self, campaign: int, number: int) -> None:
        claim = self._database.write(shards.claim, campaign, number, self._heartbeat)
        if claim is None:
            return
        self._stop_at = time.monotonic() + (math.inf if claim.seconds_left is None else claim.seconds_left)
        self._shard = claim.shard
        try:
            able = self._attempt(claim)
        finally:
            self._shard = None
        self._keeper.dispatch(most=1)
        if not able:
            time.sleep(REST_SECONDS)

    def _attempt(self, claim: Claim) -> bool:
        """False if the fault lies with this worker, which cannot start the targets."""
        shard, write, pair = claim.shard, self._database.write, None
        try:
            remote = map(parse_remote_target, claim.targets)
            targets = tuple(self._interpreters.resolve(each, self._device) for each in remote)
            with self._pairs.borrow(targets, claim.campaign_age) as pair:
                if self._heartbeat.name in claim.declined_by:
                    write(shards.accept, shard, self._heartbeat)
                cut_at = math.inf if shard.is_repeatable else time.monotonic() + LONGEST_SECONDS
                done = run_shard(shard, pair, self._database, lambda: time.monotonic() > min(self._stop_at, cut_at))
            for line in done.created:
                log.info("Campaign %d found %s", shard.campaign, printable(line))
        except Interrupted:
            write(shards.hand_back, shard, self._heartbeat)
        except Exception as error:
            ours = not (isinstance(error, OpfuzzError) or is_of_the_machine(error))
            cause = str(error) if isinstance(error, OpfuzzError) else unexpected(error)
            log.warning("Campaign %d, %s: %s", shard.campaign, printable(shard.op), printable(cause), exc_info=ours)
            if pair is None:
                write(shards.decline, shard, self._heartbeat, cause)
                return False
            write(shards.fail, shard, self._heartbeat, cause)
        return True

    def _renew_lease(self, session: Session) -> None:
        shard = self._shard
        if shard and not shards.renew(session, shard, self._heartbeat) and shard is self._shard:
            self._stop_at = min(self._stop_at, time.monotonic())
