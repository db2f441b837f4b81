"""A campaign's cases and findings over time."""

from msgspec import Struct
from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from storage.campaigns.status import CampaignSummary, campaign_summary
from storage.tables.base import clock
from storage.tables.campaigns import CampaignRow, SampleRow
from storage.tables.locks import try_lock

# Samples thin out as a campaign ages: a night has some 300.
SHORTEST_GAP, GAP_PER_AGE = 2.0, 0.02
_LAST = select(func.coalesce(func.max(SampleRow.seconds), 0.0)).where(SampleRow.campaign_id == CampaignRow.id)
_WITH_ITS_LAST_SAMPLE = select(CampaignRow, _LAST.scalar_subquery()).where(CampaignRow.id == bindparam("campaign"))


class Sample(Struct, frozen=True):
    seconds: float
    cases: int
    findings: int  # met so far
    new_findings: int


def sample_if_due(session: Session, campaign: int) -> None:
    row, last = session.execute(_WITH_ITS_LAST_SAMPLE, {"campaign": campaign}).one()
    age = ((row.ended or clock(session)) - row.started).total_seconds()
    if age - last >= max(SHORTEST_GAP, last * GAP_PER_AGE) and try_lock(session, "sample", campaign):
        now = campaign_summary(session, campaign)
        counts = {"cases": now.cases, "findings": now.findings, "new_findings": now.new_findings}
        session.add(SampleRow(campaign_id=campaign, seconds=now.seconds, **counts))


def load_samples(session: Session, now: CampaignSummary) -> list[Sample]:
    """With its start, and with how it stands `now`."""
    columns = select(*(getattr(SampleRow, name) for name in Sample.__struct_fields__))
    stored = columns.where(SampleRow.campaign_id == now.campaign, SampleRow.seconds < now.seconds).order_by("seconds")
    between = (Sample(*row) for row in session.execute(stored))
    return [Sample(0, 0, 0, 0), *between, Sample(now.seconds, now.cases, now.findings, now.new_findings)]
