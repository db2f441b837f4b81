from datetime import timedelta

import pytest
from sqlalchemy import select, update

from fuzzer.search.support import Support
from fuzzer.search.tally import Tally
from storage.campaigns.footprints import Watched, build_before, fold_footprints
from storage.campaigns.lifecycle import close_campaign
from storage.findings.builds import find_build
from storage.recording.shards import ShardRecorder
from storage.reports.code_coverage import load_code_coverage
from storage.tables.base import now
from storage.tables.campaigns import CampaignRow, ShareRow
from storage.tables.footprints import FootprintRow, OutlineRow
from strategies.errors import InputError, NotFoundError
from tests.outlines import footprint, outline
from tests.rows import builds, start, take


@pytest.fixture
def night(database):
    def run(version, *shards, head_start=0.0):
        """Each shard is its blocks, or why it was not watched."""
        campaign = start(database, seconds=600)
        for each in shards:
            seen = (
                each
                if isinstance(each, str)
                else Watched(version, outline(version).packed(), footprint(*each), head_start)
            )
            ShardRecorder(database, take(database, campaign), builds(version)).finish(
                Tally(cases=10), Support(), 0.1, seen
            )
        database.write(close_campaign, campaign, "finished")
        return campaign

    return run


def ran(database, campaign=None):
    found = database.read(load_code_coverage, campaign)
    return found.cases, {each.name: each.ran for each in found.kernels}


def age_all(database):
    database.write(lambda session: session.execute(update(CampaignRow).values(ended=now() - timedelta(days=3))))
    database.write(fold_footprints)


def test_a_campaign_has_what_its_shards_ran_and_a_build_what_its_campaigns_did(database, night):
    night("3.0", [5, 6])
    first, second = night("3.1", [0], [0, 1]), night("3.1", [0, 5])
    assert ran(database, first) == (20, {"cumprod": 2, "cumprod_grad": 0})
    assert ran(database, second) == (10, {"cumprod": 1, "cumprod_grad": 1})
    assert ran(database) == (30, {"cumprod": 2, "cumprod_grad": 1})
    with pytest.raises(NotFoundError, match="no campaign ran torch:cpu, only paddle:cpu"):
        database.read(load_code_coverage, None, "torch:cpu")


def test_cases_that_were_not_watched_are_named_with_the_reason(database, night):
    assert database.read(load_code_coverage, night("3.1", "it rained", [0])).note == (
        "Not watched: 10 cases of campaign 1, since it rained."
    )
    assert (
        database.read(load_code_coverage, night("3.1", "it rained")).note
        == "Campaign 2 was not watched, since it rained."
    )


def test_old_campaigns_leave_one_footprint_on_the_newest_build(database, night):
    for version, blocks in (("3.0", [5, 6]), ("3.1", [0]), ("3.1", [0, 1])):
        night(version, blocks)
    before = ran(database)
    for _ in range(2):
        age_all(database)
        assert ran(database) == before == (20, {"cumprod": 2, "cumprod_grad": 0})
    with database.reading() as session:
        assert (
            session.scalars(select(FootprintRow.outline)).all()
            == session.scalars(select(OutlineRow.key)).all()
            == ["3.1"]
        )
        assert build_before(session, find_build(session, builds("3.2")["subject"]))[1] == "3.1"
    assert "kept for 2 days" in database.read(load_code_coverage, 2).note


def test_a_shard_that_earns_a_head_start_puts_its_operator_first(database, night):
    night("3.1", [0], head_start=2.0)
    assert database.read(lambda session: session.scalar(select(ShareRow.seconds))) == pytest.approx(-0.95)


def test_a_damaged_footprint_is_named_and_stops_no_campaign(database, night):
    night("3.1", [0])
    database.write(lambda session: session.execute(update(FootprintRow).values(footprint=b"?")))
    with pytest.raises(InputError, match="damaged"):
        ran(database)
    age_all(database)
    night("3.1", [5])
    assert ran(database)[1] == {"cumprod": 0, "cumprod_grad": 1}
