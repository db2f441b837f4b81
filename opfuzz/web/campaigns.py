"""Campaigns as the pages and the API give them."""

from msgspec import Struct
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from storage.campaigns.digest import Digest, load_digest
from storage.campaigns.samples import Sample, load_samples
from storage.campaigns.status import CampaignStatus, campaign_status, campaign_statuses
from storage.tables.campaigns import CampaignRow

PER_PAGE = 15


class CampaignPage(Struct, frozen=True):
    campaigns: list[CampaignStatus]  # newest first
    page: int
    pages: int


class Campaign(Struct, frozen=True):
    status: CampaignStatus
    samples: list[Sample]
    digest: Digest | None  # once it has ended


def load_campaigns(session: Session, page: int) -> CampaignPage:
    total = session.scalars(select(func.count(CampaignRow.id))).one()
    ids = select(CampaignRow.id).order_by(CampaignRow.id.desc()).offset((page - 1) * PER_PAGE).limit(PER_PAGE)
    listed = campaign_statuses(session, session.scalars(ids).all())
    return CampaignPage(listed, page, max(-(-total // PER_PAGE), 1))


def load_campaign(session: Session, campaign: int) -> Campaign:
    status = campaign_status(session, campaign)
    return Campaign(status, load_samples(session, status), load_digest(session, campaign) if status.ended else None)
