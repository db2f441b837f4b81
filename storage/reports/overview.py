"""What has changed since the previous campaign, who is at work, and how many findings were open each night."""

from collections import Counter
from datetime import date, datetime, time, timedelta
from typing import Any

from msgspec import Struct
from sqlalchemy import BigInteger, ColumnElement, case, cast, extract, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from storage.campaigns.heartbeats import LOCAL_QUEUE, alive
from storage.campaigns.status import CampaignStatus, campaign_status, campaign_statuses, latest_campaigns
from storage.findings.paging import Page, load_page
from storage.findings.ranking import SETTLED
from storage.tables.base import now
from storage.tables.campaigns import CampaignRow
from storage.tables.findings import ChangeRow, FindingRow

NIGHTS, SHOWN_LINES, SHOWN_CAMPAIGNS = 60, 12, 10
DAY = timedelta(days=1)


class Worker(Struct, frozen=True):
    name: str
    role: str  # worker, beat or run
    host: str
    queues: list[str]
    slots: int


class Live(Struct, frozen=True):
    running: list[CampaignStatus]
    workers: list[Worker]


class Night(Struct, frozen=True):
    night: date  # it runs from noon of this day to the next, in the server's time zone
    open: int  # at its end, or now


class Overview(Struct, frozen=True):
    latest: CampaignStatus | None
    previous: int | None  # the campaign after which changes count
    since: datetime | None
    new: Page
    regressed: Page
    fixed: Page
    statuses: dict[str, int]
    nights: list[Night]
    live: Live


def load_overview(session: Session) -> Overview:
    """A check of traced calls is no night's work, so it counts as the latest campaign only if there is no other."""
    newest_first = select(CampaignRow).order_by(CampaignRow.max_elements.is_not(None), CampaignRow.id.desc()).limit(1)
    latest, previous, since = session.scalar(newest_first), None, None
    if latest:
        earlier = newest_first.filter_by(name=latest.name, max_elements=None).where(CampaignRow.id < latest.id)
        previous = session.scalar(earlier)
        since = min(previous.ended, latest.started) if previous and previous.ended else latest.started

    def first_page(*conditions: ColumnElement[bool]) -> Page:
        return load_page(session, conditions, 1, SHOWN_LINES, grouped=True)

    def moved_to(status: str) -> Page:
        moves = select(ChangeRow.finding_id).where(ChangeRow.new == status, ChangeRow.old != status)
        return first_page(FindingRow.status == status, FindingRow.id.in_(moves.where(ChangeRow.at >= (since or now()))))

    statuses = dict(session.execute(select(FindingRow.status, func.count()).group_by(FindingRow.status)).all())
    return Overview(
        latest=campaign_status(session, latest.id) if latest else None,
        previous=previous.id if previous else None,
        since=since,
        new=first_page(FindingRow.first_seen >= (since or now()), FindingRow.status.not_in(("intended", "duplicate"))),
        regressed=moved_to("regressed"),
        fixed=moved_to("fixed"),
        statuses=statuses,
        nights=open_by_night(session, sum(count for status, count in statuses.items() if status not in SETTLED)),
        live=load_live(session),
    )


def load_live(session: Session) -> Live:
    beats, slots = {}, Counter[str]()
    for beat in alive(session):
        beats[beat.name] = beat
        slots[beat.name] += beat.slots
    unended = campaign_statuses(session, latest_campaigns(session, SHOWN_CAMPAIGNS, running=True))
    return Live(
        [each for each in unended if each.workers or not each.pairs[0].queue.startswith(LOCAL_QUEUE)],  # or was killed
        [Worker(name, beat.role, beat.host, beat.queues, slots[name]) for name, beat in beats.items()],
    )


def open_by_night(session: Session, open_now: int) -> list[Night]:
    """Goes back from now, and undoes each night's new findings and changes of status."""
    if (oldest := session.scalar(select(func.min(FindingRow.first_seen)))) is None:
        return []
    tonight = _night_of(now())
    first = max(min(_night_of(oldest), tonight) - DAY, tonight - (NIGHTS - 1) * DAY)
    start = datetime.combine(first, time(12)).astimezone()

    def night(column: InstrumentedAttribute[datetime]) -> ColumnElement[Any]:
        return (cast(extract("epoch", column), BigInteger) - int(start.timestamp())) // int(DAY.total_seconds())

    def is_open(status: InstrumentedAttribute[str]) -> ColumnElement[int]:
        return case((status.in_(SETTLED), 0), else_=1)

    born, changed = night(FindingRow.first_seen).label("born"), night(ChangeRow.at).label("changed")
    recent = FindingRow.first_seen >= start
    births = select(born, func.count()).where(recent, FindingRow.status.not_in(SETTLED)).group_by("born")
    gained = Counter(dict(session.execute(births).all()))
    opened = is_open(ChangeRow.new) - is_open(ChangeRow.old)
    changes = select(case((recent, born), else_=-1).label("born"), changed, func.sum(opened))
    changes = changes.join_from(ChangeRow, FindingRow).where(ChangeRow.at >= start, opened != 0)
    for birth, change, net in session.execute(changes.group_by("born", "changed")):
        gained[change] += net
        gained[birth] -= net  # it counts above as what it is now, not as what it was born
    nights = []
    for number in range((tonight - first).days, -1, -1):
        nights.append(Night(first + number * DAY, open_now))
        open_now -= gained[number]
    return nights[::-1]


def _night_of(moment: datetime) -> date:
    return (moment.astimezone() - DAY / 2).date()
