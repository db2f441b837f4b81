"""What has changed since the previous campaign, who is at work, and how many findings were open each night."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

from msgspec import Struct
from sqlalchemy import ColumnElement, case, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session, defer

from storage.campaigns.heartbeats import alive
from storage.campaigns.status import CampaignStatus, campaign_status, campaign_statuses, latest_campaigns
from storage.findings.paging import Page, load_page
from storage.findings.queries import Filters
from storage.findings.ranking import SETTLED, UNJUDGED
from storage.tables.base import now
from storage.tables.campaigns import CampaignRow
from storage.tables.dialects import epoch_of
from storage.tables.findings import ChangeRow, FindingRow
from storage.tables.lookup import existing
from storage.tables.spec import Check, Drawing

NIGHTS, SHOWN_LINES, SHOWN_CAMPAIGNS, CHOICES = 60, 12, 10, 50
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


class Choice(Struct, frozen=True):
    campaign: int
    name: str | None
    started: datetime
    seconds: float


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
    night: CampaignStatus | None = None  # where the latest campaign only ran on its side
    choices: list[Choice] = []  # for `after`


def load_overview(session: Session, after: int | None = None) -> Overview:
    """What has changed `after` that campaign, where 0 is the beginning. By default, after the one before the night.

    A check of traced calls is no night's work, so it counts as the latest campaign only if there is no other.
    """
    newest_first = select(CampaignRow).order_by(CampaignRow.is_a(Check), CampaignRow.id.desc())
    recent = session.scalars(newest_first.options(defer(CampaignRow.digest)).limit(CHOICES)).all()
    night, previous, since = _night(recent) if recent else None, None, None
    if night and after is None:
        earlier = newest_first.filter_by(name=night.name).where(CampaignRow.is_a(Drawing), CampaignRow.id < night.id)
        previous = session.scalar(earlier.limit(1))
        since = min(previous.ended, night.started) if previous and previous.ended else night.started
    elif after:
        previous = existing(session, CampaignRow, after)
        since = previous.ended or previous.started
    else:
        since = session.scalar(select(func.min(CampaignRow.started)))

    def first_page(**filters: Any) -> Page:
        return load_page(session, Filters(**filters).conditions(), 1, SHOWN_LINES, grouped=True)

    statuses = dict(session.execute(select(FindingRow.status, func.count()).group_by(FindingRow.status)).all())
    return Overview(
        latest=campaign_status(session, recent[0].id) if recent else None,
        previous=previous.id if previous else None,
        since=since,
        new=first_page(since=since or now(), statuses=UNJUDGED),
        regressed=first_page(statuses=["regressed"], changed_since=since or now()),
        fixed=first_page(statuses=["fixed"], changed_since=since or now()),
        statuses=statuses,
        nights=open_by_night(session, sum(count for status, count in statuses.items() if status not in SETTLED)),
        live=load_live(session),
        night=campaign_status(session, night.id) if night and night is not recent[0] else None,
        choices=[Choice(each.id, each.name, each.started, _seconds(each)) for each in recent if each.ended],
    )


def _night(recent: Sequence[CampaignRow]) -> CampaignRow:
    """The latest campaign, unless it is a short one on the side of a longer one that ran within a day before it."""
    night = recent[0]
    for each in recent[1:]:
        is_near = (each.ended or each.deadline or each.started) > recent[0].started - DAY
        is_another_sort = isinstance(each.spec, Drawing) and (each.name is None or each.name != night.name)
        if is_near and is_another_sort and _seconds(each) > 2 * max(_seconds(night), 1):
            night = each
    return night


def _seconds(row: CampaignRow) -> float:
    return ((row.ended or row.deadline or now()) - row.started).total_seconds()


def load_live(session: Session) -> Live:
    beats, slots = {}, Counter[str]()
    for beat in alive(session):
        beats[beat.name] = beat
        slots[beat.name] += beat.slots
    unended = campaign_statuses(session, latest_campaigns(session, SHOWN_CAMPAIGNS, running=True))
    local = set(session.scalars(select(CampaignRow.id).filter_by(ended=None, is_local=True)))
    return Live(
        [each for each in unended if each.workers or each.campaign not in local],  # or was killed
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
        return (epoch_of(session, column) - int(start.timestamp())) // int(DAY.total_seconds())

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
