"""What has happened since the reader last looked, who is at work, and how many findings were open each night."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

from msgspec import Struct
from sqlalchemy import ColumnElement, case, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from storage.campaigns.heartbeats import alive
from storage.campaigns.news import LISTS, News, news_since, ran_since
from storage.campaigns.status import CampaignStatus, campaign_status, campaign_statuses, latest_campaigns
from storage.findings.paging import NO_LINES, Page, load_page
from storage.findings.ranking import SETTLED
from storage.tables.base import now
from storage.tables.campaigns import CampaignRow
from storage.tables.dialects import epoch_of
from storage.tables.findings import ChangeRow, FindingRow
from storage.tables.lookup import existing
from storage.tables.spec import Check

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
    kind: str


class Overview(Struct, frozen=True):
    latest: CampaignStatus | None
    previous: int | None  # the last campaign that had ended by then
    since: datetime | None
    broke: Page
    regressed: Page
    reopened: Page
    changed: Page
    new: Page
    fixed: Page
    withdrawn: Page
    campaigns: list[CampaignStatus]  # the latest of those that ran since then
    night: CampaignStatus | None  # the longest of them, where the latest is a short one on its side
    statuses: dict[str, int]
    nights: list[Night]
    live: Live
    choices: list[Choice]  # for `after`

    @property
    def lists(self) -> dict[str, Page]:
        return {name: getattr(self, name) for name in LISTS}


def load_overview(session: Session, after: int | None = None, read_at: datetime | None = None) -> Overview:
    """What has happened `after` that campaign, where 0 is the beginning. Else since `read_at`, or noon yesterday.

    A check is no night's work, so it counts as the latest campaign only if there is no other.
    """
    newest_first = select(CampaignRow).order_by(CampaignRow.is_a(Check), CampaignRow.id.desc())
    recent = session.scalars(newest_first.limit(CHOICES)).all()
    since = _start_after(session, after) if after is not None else read_at or _last_noon(recent)
    ids = select(CampaignRow.id).order_by(CampaignRow.id.desc())
    shown = campaign_statuses(session, session.scalars(ids.where(ran_since(since)).limit(SHOWN_CAMPAIGNS)).all())
    latest = next((each for each in shown if each.campaign == recent[0].id), None)
    longest = max(shown, key=lambda each: each.seconds, default=None)
    statuses = dict(session.execute(select(FindingRow.status, func.count()).group_by(FindingRow.status)).all())
    return Overview(
        latest=latest or (campaign_status(session, recent[0].id) if recent else None),
        previous=after or session.scalar(ids.where(~ran_since(since)).limit(1)),
        since=since if recent else None,
        **first_pages(session, news_since(session, since), SHOWN_LINES),
        campaigns=shown,
        night=longest if longest and latest and longest.seconds > 2 * max(latest.seconds, 1) else None,
        statuses=statuses,
        nights=open_by_night(session, sum(count for status, count in statuses.items() if status not in SETTLED)),
        live=load_live(session),
        choices=[
            Choice(each.id, each.name, each.started, _seconds(each), each.spec.kind) for each in recent if each.ended
        ],
    )


def first_pages(session: Session, news: News, lines: int) -> dict[str, Page]:
    filled = {"new", *news.listed.values()}
    return {
        name: load_page(session, [news.condition(name)], 1, lines, grouped=True) if name in filled else NO_LINES
        for name in LISTS
    }


def _start_after(session: Session, campaign: int) -> datetime:
    if not campaign:
        return session.scalar(select(func.min(CampaignRow.started))) or now()
    row = existing(session, CampaignRow, campaign)
    return row.ended or row.started


def _last_noon(recent: Sequence[CampaignRow]) -> datetime:
    """Of yesterday. If nothing has run since, that of the last night on which something did."""
    yesterday = _noon(now().astimezone().date() - DAY)
    if not recent or (recent[0].ended or recent[0].started) > yesterday:
        return yesterday
    return _noon(_night_of(recent[0].started))


def _noon(day: date) -> datetime:
    return datetime.combine(day, time(12)).astimezone()


def _seconds(row: CampaignRow) -> float:
    return ((row.ended or row.deadline or now()) - row.started).total_seconds()


def load_live(session: Session) -> Live:
    beats, slots = {}, Counter[str]()
    for beat in alive(session):
        beats[beat.name] = beat
        slots[beat.name] += beat.slots
    unended = campaign_statuses(session, latest_campaigns(session, SHOWN_CAMPAIGNS, running=True))
    return Live(
        [each for each in unended if each.workers or each.state == "running"],
        [Worker(name, beat.role, beat.host, beat.queues, slots[name]) for name, beat in beats.items()],
    )


def open_by_night(session: Session, open_now: int) -> list[Night]:
    """Goes back from now, and undoes each night's new findings and changes of status."""
    if (oldest := session.scalar(select(func.min(FindingRow.first_seen)))) is None:
        return []
    tonight = _night_of(now())
    first = max(min(_night_of(oldest), tonight) - DAY, tonight - (NIGHTS - 1) * DAY)
    start = _noon(first)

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
