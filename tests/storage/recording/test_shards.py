"""What a shard writes."""

from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace

from fuzzer.search.support import Support
from fuzzer.search.tally import Tally
from opfuzz.actions.details import read_records
from storage.campaigns.status import campaign_summary
from storage.database import Database
from storage.findings.queries import Filters, find
from storage.recording.shards import ShardRecorder
from tests.rows import builds, recorder, start, take


def results(finding, hits):
    tally, support = Tally(cases=100, compared=80), Support()
    tally.hits[finding.signature], support.refused["bool"] = hits, 4
    return tally, support, 1.0


def test_a_finding_is_in_the_database_before_its_shard_ends(database, finding):
    recorder(database).record(finding)
    assert [(row.title, row.hits) for row in database.read(find, Filters())] == [(finding.title, 1)]
    assert recorder(database).known() == [finding]


def test_a_shard_that_runs_twice_counts_once(database, finding):
    taken = take(database, start(database))
    ShardRecorder(database, taken, builds()).record(finding)  # a try that dies
    for _ in range(2):
        shard = ShardRecorder(database, taken, builds())
        shard.record(finding)
        shard.finish(*results(finding, hits=7))
    summary = database.read(campaign_summary, 1)
    assert (summary.cases, summary.compared, summary.findings, summary.new_findings) == (100, 80, 1, 1)
    assert database.read(find, Filters())[0].hits == 7
    assert shard.briefing().support.refused == {"bool": 4}


def test_a_later_build_adds_to_the_history(database, finding):
    for version, hits in (("3.0.0", 3), ("3.3.1", 5)):
        shard = recorder(database, version=version)
        shard.record(finding)
        shard.finish(*results(finding, hits))
    [(row, history, *_)] = read_records(database, [1])
    assert row.hits == 8
    assert [(seen.campaign, seen.subject, seen.hits) for seen in history] == [
        (1, "paddle 3.0.0 cpu", 3),
        (2, "paddle 3.3.1 cpu", 5),
    ]
    assert database.read(campaign_summary, 2).new_findings == 0


def test_writers_that_meet_one_bug_at_once_store_one_row(database, database_url, finding):
    campaign, taken = start(database), []
    for _ in range(12):
        taken.append(take(database, campaign, *taken))

    def meet(each):
        with Database(database_url) as own:
            shard = ShardRecorder(own, each, builds())
            stored = shard.record(replace(finding, signature=f"as named by shard {each.number}"))
            shard.finish(*results(stored, hits=2))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(meet, taken))
    assert [row.hits for row in database.read(find, Filters())] == [24]
