"""Starts campaigns on their schedules. The database knows which turns are taken, so a second beat is safe."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

from cronsim import CronSim
from sqlalchemy.orm import Session

from storage.campaigns.lifecycle import Plan, has_had_turn, start_campaign
from storage.campaigns.status import campaign_status
from storage.database import Database
from storage.tables.base import clock
from storage.tables.locks import lock
from strategies.errors import InputError
from workers.service.interpreters import plan_queues

LATEST_START = timedelta(minutes=15)  # after its turn, for a beat that was down, or a campaign that ran over

log = logging.getLogger("opfuzz")


@dataclass(frozen=True)
class Schedule:
    name: str
    cron: str
    zone: ZoneInfo
    make_plan: Callable[[], Plan]  # each night has its own seed

    def turns(self, after: datetime) -> Iterator[datetime]:
        """In UTC. As in Debian's cron, a fixed time that the clocks skip or repeat comes once."""
        turns = (turn.astimezone(UTC) for turn in CronSim(self.cron, after.astimezone(self.zone)))
        return (turn for turn in turns if turn > after)

    def due(self, now: datetime) -> datetime | None:
        return max(takewhile(lambda turn: turn <= now, self.turns(now - LATEST_START)), default=None)


def start_on_workers(session: Session, plan: Plan, scheduled: datetime | None = None) -> int:
    return start_campaign(session, plan, plan_queues(plan), scheduled)


class Beat:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._put_off: dict[str, datetime] = {}  # the turn of each name that the log has said so of

    def tick(self, schedules: Sequence[Schedule]) -> list[int]:
        """Starts the campaigns that are due, and gives their ids."""
        now, started = self._database.read(clock), []
        for schedule in schedules:
            turn = schedule.due(now)
            if turn is None or self._database.read(has_had_turn, schedule.name, turn):
                continue
            try:
                campaign = self._database.write(_start, schedule, turn)
            except InputError as error:
                if self._put_off.get(schedule.name) != turn:
                    self._put_off[schedule.name] = turn
                    log.warning("%s does not start: %s", schedule.name, error)
                continue
            if campaign:
                started.append(campaign)
                log.info("Started campaign %d, %s", campaign, schedule.name)
                for warning in self._database.read(campaign_status, campaign).warnings:
                    log.warning("Campaign %d: %s", campaign, warning)
        return started


def _start(session: Session, schedule: Schedule, turn: datetime) -> int | None:
    lock(session, "campaign", schedule.name)
    return None if has_had_turn(session, schedule.name, turn) else start_on_workers(session, schedule.make_plan(), turn)
