"""Prometheus metrics. They are read from the database at each scrape, so they cover every worker."""

from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from storage.database import Database
from storage.reports.overview import load_live
from storage.tables.campaigns import CampaignRow, ShardRow
from storage.tables.findings import FindingRow


class Metrics(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[GaugeMetricFamily]:
        with self._database.reading() as session:
            live, by = load_live(session), (FindingRow.status, FindingRow.kind)
            findings = session.execute(select(*by, func.count()).group_by(*by)).all()
            shards = session.execute(select(ShardRow.state, func.count()).group_by(ShardRow.state)).all()
            last_end = session.scalar(select(func.max(CampaignRow.ended)))
        workers = [each for each in live.workers if each.role == "worker"]
        cases = [(str(each.campaign), each.name or "", each.cases) for each in live.running]
        for name, meaning, labels, rows in (
            ("findings", "Stored findings.", ["status", "kind"], findings),
            ("shards", "Shards that wait, run, or are set aside.", ["state"], shards),
            ("campaigns_running", "Campaigns that have not ended.", [], [(len(live.running),)]),
            ("campaign_cases", "Cases so far of each running campaign.", ["campaign", "name"], cases),
            ("workers", "Living workers.", [], [(len(workers),)]),
            ("worker_slots", "Their slots.", [], [(sum(each.slots for each in workers),)]),
            ("last_campaign_end_timestamp_seconds", "0 if none has ended.", [], [(last_end and last_end.timestamp(),)]),
        ):
            family = GaugeMetricFamily(f"opfuzz_{name}", meaning, labels=labels)
            for *values, number in rows:
                family.add_metric(values, number or 0)
            yield family
