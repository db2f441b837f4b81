"""Who is alive. The database knows it, so the answer does not depend on the broker."""

import json
import socket
import uuid
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlalchemy import Text, bindparam, cast, delete, func, select, update
from sqlalchemy.orm import Session

from storage.tables.base import clock
from storage.tables.campaigns import HeartbeatRow, ShardRow

LEASE_SECONDS = 15.0  # of silence, after which a process counts as dead and its shard as lost
LOCAL_LEASE_SECONDS = 60.0  # of a local run, which nobody else could take over

# Every slot runs these every few seconds, so they are built once and load no rows.
_RENEW = update(HeartbeatRow).where(HeartbeatRow.id == bindparam("own")).returning(HeartbeatRow.id)
_ON_THE_QUEUE = select(func.count()).where(
    HeartbeatRow.alive_until > bindparam("now"), cast(HeartbeatRow.queues, Text).contains(bindparam("queue"))
)
_HOLDERS = select(ShardRow.holder).where(ShardRow.holder.is_not(None))
_IDLE_ON_THE_QUEUE = _ON_THE_QUEUE.where(HeartbeatRow.id.not_in(_HOLDERS))


@dataclass(frozen=True)
class Heartbeat:
    role: str
    name: str
    queues: tuple[str, ...] = ()
    slots: int = 1
    lease_seconds: float = LEASE_SECONDS
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def lease(self) -> timedelta:
        return timedelta(seconds=self.lease_seconds)

    def renew(self, session: Session) -> None:
        until = clock(session) + self.lease
        if not session.connection().scalar(_RENEW, {"own": self.id, "alive_until": until}):
            own = {"id": self.id, "role": self.role, "name": self.name, "slots": self.slots, "alive_until": until}
            session.add(HeartbeatRow(**own, host=socket.gethostname(), queues=list(self.queues)))

    def end(self, session: Session) -> None:
        session.execute(delete(HeartbeatRow).filter_by(id=self.id))


def alive(session: Session) -> list[HeartbeatRow]:
    living = select(HeartbeatRow).where(HeartbeatRow.alive_until > clock(session))
    return list(session.scalars(living.order_by(HeartbeatRow.name)))


def last_heard(session: Session, queue: str, started: datetime) -> datetime:
    """Of a local run that has fallen silent."""
    own = cast(HeartbeatRow.queues, Text).contains(json.dumps(queue))
    until = session.scalar(select(func.max(HeartbeatRow.alive_until)).where(own))
    return max(until - timedelta(seconds=LOCAL_LEASE_SECONDS), started) if until else started


def count_alive(session: Session) -> int:
    return session.scalars(select(func.count()).where(HeartbeatRow.alive_until > clock(session))).one()


def count_slots(session: Session, queue: str) -> int:
    """A local run counts as one."""
    return session.scalars(_ON_THE_QUEUE, {"now": clock(session), "queue": json.dumps(queue)}).one()


def has_an_idle_slot(session: Session, queue: str) -> bool:
    return bool(session.scalar(_IDLE_ON_THE_QUEUE, {"now": clock(session), "queue": json.dumps(queue)}))


def forget_the_silent(session: Session) -> None:
    silent = select(HeartbeatRow.id).where(HeartbeatRow.alive_until <= clock(session)).correlate(None)
    gone = delete(HeartbeatRow).where(HeartbeatRow.id.in_(silent.with_for_update(skip_locked=True)))
    session.execute(gone, execution_options={"synchronize_session": False})
