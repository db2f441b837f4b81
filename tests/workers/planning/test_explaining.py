"""When a campaign explains its findings, and which first."""

import pytest
from msgspec.structs import replace
from sqlalchemy import update

from fuzzer.search.support import Support
from fuzzer.search.tally import Tally
from storage.campaigns.lifecycle import stop_campaign
from storage.findings.ranking import LISTED_GROUPS
from storage.recording.shards import ShardRecorder
from storage.tables.campaigns import CampaignRow
from storage.tables.findings import FindingRow
from tests.rows import add_copies, builds, finish, start, take
from workers.planning.dispatch import settle


@pytest.fixture
def found(database, finding):
    """Starts a campaign whose first shard takes 4 s, and stores a finding that is not explained."""

    def campaign_with_it(*ops, **options):
        recording = ShardRecorder(database, take(database, campaign := start(database, *ops, **options)), builds())
        recording.record(replace(finding, to_explain=(finding.case,)))
        recording.finish(Tally(cases=1, compared=1), Support(), 4.0)
        return campaign

    return campaign_with_it


def explain(database, shard, seconds=0.0):
    recording = ShardRecorder(database, shard, builds())
    before = recording.to_explain()
    recording.finish_explaining(before, replace(before, to_explain=()), seconds)


def end_its_time(database):
    database.write(lambda session: session.execute(update(CampaignRow).values(deadline=CampaignRow.started)))


def test_explaining_waits_for_the_first_round_and_then_keeps_to_its_share(database, found):
    campaign = found(["cumprod", "a"], seconds=600)
    add_copies(database, {})
    other = take(database, campaign)
    assert other.kind == "fuzz"
    finish(database, other, 4.0)
    due = take(database, campaign)
    assert due.kind == "explain"
    explain(database, due, seconds=1.3)
    more = take(database, campaign)
    assert more.kind == "fuzz"
    finish(database, more, 1.0)
    assert take(database, campaign).finding == 2


def test_the_first_member_of_each_group_goes_first_and_then_the_rank_decides(database, found):
    campaign = found(seconds=600)
    database.write(lambda session: session.execute(update(FindingRow).values(rank=2)))
    add_copies(database, {"rank": 1, "group_id": 1}, {"rank": 5}, {"rank": 3}, {"rank": 1, "status": "intended"})
    shards = []
    for _ in range(5):
        shards.append(take(database, campaign, *shards))
    assert [each.finding for each in shards] == [2, 4, 3, 1, 5]


def test_with_a_number_of_cases_all_are_explained_once_the_search_is_over(database, found):
    campaign = found(cases=500)
    last = take(database, campaign)
    assert take(database, campaign, last) is None
    finish(database, last)
    assert database.write(settle)
    explain(database, take(database, campaign))
    assert take(database, campaign) is None
    assert not database.write(settle)


def test_after_its_time_a_campaign_explains_only_the_groups_that_it_lists(database, found):
    campaign = found(seconds=600)
    add_copies(database, *[{"rank": 9}] * LISTED_GROUPS, {"rank": 9, "group_id": 1})
    end_its_time(database)
    assert database.write(settle)
    shards = []
    while shard := take(database, campaign, *shards):
        shards.append(shard)
    assert sorted(each.finding for each in shards) == list(range(1, LISTED_GROUPS + 1))


def test_a_stopped_campaign_explains_nothing_more(database, found):
    database.write(stop_campaign, campaign := found(seconds=600))
    assert take(database, campaign) is None
    assert not database.write(settle)
