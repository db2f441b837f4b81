"""Short ways to put campaigns, workers and shards into a database."""

from sqlalchemy import insert, select

from fuzzer.search.support import Support
from fuzzer.search.tally import Tally
from fuzzer.targets.target import Build, Target
from storage.campaigns.heartbeats import Heartbeat
from storage.campaigns.lifecycle import Plan
from storage.campaigns.shards import Shard
from storage.recording.shards import ShardRecorder
from storage.tables.campaigns import CampaignRow, ShardRow
from storage.tables.findings import EvidenceRow, FindingRow, SightingRow
from storage.tables.spec import Fuzz
from workers.planning.planner import take_shard
from workers.service.beat import start_on_workers

TARGETS = Target("paddle", "cpu"), Target("torch", "cpu")


def builds(version="3.3.1", commit="abc"):
    return {"subject": Build("paddle", "cpu", version, commit), "reference": Build("torch", "cpu", "2.13.0", "def")}


def plan(ops=("cumprod",), *, pairs=(TARGETS,), seed=2**63 - 1, seconds=None, name=None, webhook=None, **options):
    return Plan(Fuzz(seed=seed, time=seconds, **options), list(ops), list(pairs), name=name, webhook=webhook)


def start(database, *ops, **options):
    return database.write(start_on_workers, plan(*ops, **options))


def take(database, campaign, *assigned):
    return database.write(take_shard, campaign, Heartbeat("run", "test", ("cpu",)), [each.number for each in assigned])


def recorder(database, version="3.3.1", commit="abc"):
    """For the first shard of a new campaign."""
    return ShardRecorder(database, take(database, start(database)), builds(version, commit))


def finish(database, shard, seconds=1.0, cases=None):
    ran = shard.cases if cases is None else cases
    tally = Tally(cases=ran, compared=ran, has_no_case=cases == 0)
    ShardRecorder(database, shard, builds()).finish(tally, Support(), seconds)


def shards_in(database, state):
    with database.reading() as session:
        rows = select(ShardRow, CampaignRow.spec).join(CampaignRow).where(ShardRow.state == state)
        return [Shard.of(*row) for row in session.execute(rows.order_by(ShardRow.number))]


def add_copies(database, *changes):
    """Of the first finding, each with some columns changed, and by default in a group of its own."""
    with database.writing() as session:
        row, evidence, sighting = (
            dict(session.execute(select(table.__table__)).mappings().first())
            for table in (FindingRow, EvidenceRow, SightingRow)
        )
        for number, changed in enumerate(changes, len(session.scalars(select(FindingRow.id)).all()) + 1):
            own = {"id": number, "signature": str(number), "group_id": number, "title": f"copy {number}"}
            session.execute(insert(FindingRow.__table__), row | own | changed)
            for table, copied in ((EvidenceRow, evidence), (SightingRow, sighting)):
                session.execute(insert(table.__table__), copied | {"finding_id": number})
