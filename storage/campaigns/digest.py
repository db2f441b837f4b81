"""What a campaign came to, fixed at the moment it ended."""

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from fuzzer.footprints.coverage import ChangedCode
from fuzzer.oracle.kinds import EFFECTS
from storage.campaigns.footprints import changed_code
from storage.campaigns.status import CampaignStatus, campaign_status, net_changes
from storage.findings.queries import summaries
from storage.findings.ranking import UNJUDGED, grouped
from storage.tables.campaigns import CampaignRow, PairRow, ShareRow
from storage.tables.findings import OPEN, ChangeRow, FindingRow, SightingRow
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
        """As people read them: the gravest first, and no finding as new that another list has."""
        elsewhere = {entry.id for entry in (*self.broke, *self.changed, *self.fixed)}
        new = [entry for entry in self.new if entry.id not in elsewhere]
        return {
            "broke": self.broke,
            "regressed": self.regressed,
            "reopened": self.reopened,
            "changed": self.changed,
            "new": new,
            "fixed": self.fixed,
            "withdrawn": self.withdrawn,
        }


def by_cause(entries: list[Entry]) -> list[list[Entry]]:
    groups: dict[int, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.group, []).append(entry)
    return list(groups.values())


def store_digest(session: Session, campaign: CampaignRow) -> None:
    session.flush()

    def entries(*conditions: ColumnElement[bool]) -> list[Entry]:
        members = (member for group in grouped(summaries(session, *conditions)) for member in group.members)
        return [msgspec.convert(member, Entry, from_attributes=True) for member in members]

    moved = net_changes(session, [campaign.id])[campaign.id]
    sighted = select(SightingRow.finding_id).filter_by(campaign_id=campaign.id)
    unjudged = FindingRow.status.in_(UNJUDGED)
    by_effect = {each: entries(FindingRow.id.in_(sighted.filter_by(effect=each)), unjudged) for each in EFFECTS}
    changed = entries(FindingRow.id.in_(select(ChangeRow.finding_id).filter_by(campaign_id=campaign.id)))
    shares = session.scalars(select(ShareRow).filter_by(campaign_id=campaign.id)).all()
    operators, compared = {share.op for share in shares}, {share.op for share in shares if share.compared}
    tried = {share.op for share in shares if share.cases}
    pairs = session.scalars(select(PairRow).filter_by(campaign_id=campaign.id).order_by(PairRow.number)).all()
    digest = Digest(
        campaign=campaign.id,
        new=entries(FindingRow.first_campaign_id == campaign.id, unjudged),
        regressed=[entry for entry in changed if moved.get(entry.id) == "regressed"],
        fixed=by_effect["fixed"] or [entry for entry in changed if moved.get(entry.id) == "fixed"],
        reopened=[entry for entry in changed if moved.get(entry.id) in set(OPEN) - {"regressed"}],
        withdrawn=[entry for entry in changed if moved.get(entry.id) == "withdrawn"],
        broke=by_effect["broke"],
        changed=by_effect["changed"],
        changes=[each.shortened(MOST_FUNCTIONS) for pair in pairs if (each := changed_code(session, pair))],
        coverage=Coverage(len(operators), len(tried), len(compared), sorted(operators - compared)),
        summary=campaign_status(session, campaign.id),
    )
    campaign.digest = msgspec.json.encode(digest).decode()


def load_digest(session: Session, campaign: int) -> Digest:
    stored = existing(session, CampaignRow, campaign).digest
    if stored is None:
        raise InputError(f"campaign {campaign} has no digest yet, because it has not ended.")
    try:
        return msgspec.json.decode(stored, type=Digest)
    except msgspec.DecodeError as error:
        raise InputError(f"the digest of campaign {campaign} is damaged in the database: {error}") from None
