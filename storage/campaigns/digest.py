"""What a campaign came to, fixed at the moment it ended."""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from fuzzer.footprints.coverage import ChangedCode
from storage.campaigns.footprints import changed_code
from storage.campaigns.news import LISTS, news_of
from storage.campaigns.status import CampaignStatus, campaign_status
from storage.findings.queries import summaries
from storage.findings.ranking import grouped
from storage.tables.campaigns import CampaignRow, PairRow, ShareRow
from storage.tables.lookup import existing
from strategies.errors import InputError

MOST_FUNCTIONS = 100  # in each list of names


class Entry(Struct, frozen=True):
    id: int
    op: str
    kind: str
    title: str
    subject: str
    url: str | None
    group: int  # members stand together


class Coverage(Struct, frozen=True):
    operators: int
    tried: int
    compared: int  # those with a case that both sides returned, on any pair
    not_compared: list[str]


class Digest(Struct, frozen=True):
    campaign: int
    new: list[Entry]  # gravest first, without the intended ones
    regressed: list[Entry]
    fixed: list[Entry]
    coverage: Coverage
    summary: CampaignStatus
    broke: list[Entry] = []  # what passed in an earlier campaign, or on the base of a diff
    changed: list[Entry] = []  # only a diff has these
    reopened: list[Entry] = []  # were closed by another build than this one, which never had their fix
    withdrawn: list[Entry] = []
    changes: list[ChangedCode] = []  # of each subject whose build is new

    @property
    def lists(self) -> dict[str, list[Entry]]:
        """The gravest first. An earlier release stored some findings as new that another list has."""
        lists: dict[str, list[Entry]] = {name: getattr(self, name) for name in LISTS}
        elsewhere = {entry.id for name, entries in lists.items() if name != "new" for entry in entries}
        return lists | {"new": [entry for entry in self.new if entry.id not in elsewhere]}

    @property
    def counts(self) -> dict[str, int]:
        return {name: len(entries) for name, entries in self.lists.items()}


def by_cause(entries: list[Entry]) -> list[list[Entry]]:
    groups: dict[int, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.group, []).append(entry)
    return list(groups.values())


def store_digest(session: Session, campaign: CampaignRow) -> None:
    session.flush()

    def entries(condition: ColumnElement[bool]) -> list[Entry]:
        members = (member for group in grouped(summaries(session, condition)) for member in group.members)
        return [msgspec.convert(member, Entry, from_attributes=True) for member in members]

    news = news_of(session, campaign.id)
    lists: dict[str, Any] = {name: entries(news.condition(name)) for name in LISTS}
    shares = session.scalars(select(ShareRow).filter_by(campaign_id=campaign.id)).all()
    operators, compared = {share.op for share in shares}, {share.op for share in shares if share.compared}
    tried = {share.op for share in shares if share.cases}
    pairs = session.scalars(select(PairRow).filter_by(campaign_id=campaign.id).order_by(PairRow.number)).all()
    digest = Digest(
        campaign=campaign.id,
        **lists,
        changes=[each.shortened(MOST_FUNCTIONS) for pair in pairs if (each := changed_code(session, pair))],
        coverage=Coverage(len(operators), len(tried), len(compared), sorted(operators - compared)),
        summary=campaign_status(session, campaign.id),
    )
    campaign.digest = msgspec.json.encode(digest).decode()


def load_digest(session: Session, campaign: int) -> Digest:
    row = existing(session, CampaignRow, campaign)
    if row.digest is None:
        raise InputError(f"campaign {campaign} has no digest yet, because it has not ended.")
    try:
        digest = msgspec.json.decode(row.digest, type=Digest)
    except msgspec.DecodeError as error:
        raise InputError(f"the digest of campaign {campaign} is damaged in the database: {error}") from None
    counts = digest.counts
    return replace(digest, summary=replace(digest.summary, kind=row.spec.kind, news=counts, broke=counts["broke"]))
