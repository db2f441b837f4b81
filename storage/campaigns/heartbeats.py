"""Who is alive. The database knows it, so the answer does not depend on the broker."""

import socket
import uuid
from dataclasses import dataclass, field
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from storage.tables.base import clock
from storage.tables.campaigns import HeartbeatRow

LOCAL_QUEUE = "local."  # how the queue of an `opfuzz run` begins, which no message ever goes to
LEASE_SECONDS = 15.0  # of silence, after which a process counts as dead and its shard as lost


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
        session.merge(
            HeartbeatRow(
                id=self.id,
                role=self.role,
                name=self.name,
                host=socket.gethostname(),
                queues=list(self.queues),
                slots=self.slots,
                alive_until=clock(session) + self.lease,
            )
        )

    def end(self, session: Session) -> None:
        session.execute(delete(HeartbeatRow).filter_by(id=self.id))


def alive(session: Session) -> list[HeartbeatRow]:
    living = select(HeartbeatRow).where(HeartbeatRow.alive_until > clock(session))
    return list(session.scalars(living.order_by(HeartbeatRow.name)))
