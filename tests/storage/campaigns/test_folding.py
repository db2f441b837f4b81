import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from msgspec.structs import replace
from sqlalchemy import insert, select, update

from fuzzer.minimize.recheck import Replay
from fuzzer.search.dispositions import ABSENT
from fuzzer.search.support import Support
from fuzzer.search.tally import Distances, Tally
from opfuzz.actions.details import load_details
from opfuzz.web.pages import Site
from opfuzz.web.static_site import write_site
from storage.campaigns import folding
from storage.campaigns.digest import load_digest
from storage.campaigns.lifecycle import close_campaign
from storage.campaigns.news import news_of
from storage.campaigns.samples import load_samples
from storage.campaigns.status import campaign_status, campaign_statuses
from storage.findings import life
from storage.findings.queries import Filters, find, operator_counts
from storage.findings.rules import rule_uses
from storage.recording.shards import ShardRecorder, record_replay
from storage.reports import coverage
from storage.reports.alignment import load_alignment
from storage.reports.coverage import load_coverage
from storage.reports.heat_map import load_heat_map
from storage.tables.base import now
from storage.tables.campaigns import CampaignRow, DistancesRow, SampleRow, ShareRow
from storage.tables.findings import SightingRow
from storage.tables.spec import Check
from storage.tables.totals import FOLDED, BuildTotalsRow, CampaignTotalsRow
from strategies.errors import InputError
from tests.rows import builds, start, take

NEW_BUILDS, ONE_BUILD = [f"3.{minor}.0" for minor in range(1, 7)], ["3.1.0"] * 6


@pytest.fixture
def night(database, finding):
    """Runs a campaign of two operators, of which the second compares nothing."""

    def run(version, *, meets=True, replay=None, **options):
        campaign = start(database, ("cumprod", "sign"), **options)
        first = take(database, campaign)
        for shard in (first, take(database, campaign, first)):
            recorder = ShardRecorder(database, shard, builds(version))
            tally, support = (
                Tally(cases=5, uncompared=Counter({min(ABSENT): 5}), examples={min(ABSENT): "no"}),
                Support(),
            )
            if shard.op == "cumprod":
                tally = Tally(cases=10 * campaign, compared=campaign, valid=2 * campaign, valid_compared=campaign)
                tally.distances["float32", False] = Distances(results=100, identical=campaign, worst=1.5)
                support.returned["float32"] = support.reference_returned["float32"] = support.refused["int8"] = campaign
                if meets:
                    recorder.record(finding)
                    tally.hits[finding.signature] = campaign
                if replay:
                    recorder.record_replay(1, Replay(replay))
            recorder.finish(tally, support, 1.0)
        database.write(close_campaign, campaign, "finished")
        return campaign

    return run


@pytest.fixture
def fold(database, monkeypatch):
    """Folds all but so many of the latest campaigns."""

    def run(but):
        monkeypatch.setattr(folding, "SETTLED_AFTER", timedelta())
        monkeypatch.setattr(folding, "KEPT_FOR", timedelta())
        monkeypatch.setattr(folding, "KEPT_CAMPAIGNS", but)
        database.write(folding.fold_old_campaigns)

    return run


def column(database, query):
    return database.read(lambda session: session.scalars(query).all())


def folded(database):
    return sorted(column(database, FOLDED))


def answers(database):
    campaigns = column(database, select(CampaignRow.id).order_by(CampaignRow.id))
    with database.reading() as session:
        return {
            "statuses": [replace(each, folded=False) for each in campaign_statuses(session, campaigns)],
            "digests": [load_digest(session, each) for each in campaigns],
            "met": [find(session, Filters(campaign=each)) for each in campaigns],
            "alignment": [load_alignment(session, each) for each in (None, *campaigns)],
            "operators": operator_counts(session),
            "coverage": load_coverage(session, None),
            "heat": {op: heat.dtypes for op, heat in load_heat_map(session, None, None).operators.items()},
            "rules": rule_uses(session),
        }


@pytest.mark.parametrize("versions", [NEW_BUILDS, ONE_BUILD, [*NEW_BUILDS[:5], NEW_BUILDS[2]]])
def test_folding_changes_no_answer_however_often_it_runs(database, night, fold, versions):
    for number, version in enumerate(versions):
        night(version, meets=number not in (1, 5), ulps=0)
    before = answers(database)
    assert before["operators"]["cumprod"].cases == 210
    assert [len(each) for each in before["met"]] == [1, 0, 1, 1, 1, 0]
    assert all(status.warnings for status in before["statuses"])
    for kept in (4, 4, 1, 0):
        fold(but=kept)
        assert len(folded(database)) == 6 - kept
        assert answers(database) == before
    assert column(database, select(ShareRow.op).union(select(DistancesRow.op))) == []


def test_the_totals_of_a_campaign_are_stored_an_hour_after_its_end_and_its_detail_stays(database, night, monkeypatch):
    night("3.1.0", ulps=0)
    night("3.1.0")
    assert column(database, select(CampaignTotalsRow.campaign_id)) == []
    before = answers(database), database.read(load_coverage, 1)
    monkeypatch.setattr(folding, "SETTLED_AFTER", timedelta())
    database.write(folding.fold_old_campaigns)
    assert column(database, select(CampaignTotalsRow.folded)) == [False, False]
    assert (answers(database), database.read(load_coverage, 1)) == before
    assert not database.read(campaign_status, 1).folded


def test_the_end_of_a_campaign_folds_those_over_a_week_old_except_the_latest_seven_and_checks(database, night):
    for version in ["3.1.0"] * 10:
        night(version)
    assert folded(database) == []
    with database.writing() as session:
        session.execute(update(CampaignRow).where(CampaignRow.id != 2).values(ended=now() - timedelta(days=8)))
        session.execute(update(CampaignRow).filter_by(id=3).values(spec=Check()))
    night("3.1.0")
    assert folded(database) == [1, 4]


def test_a_history_keeps_its_ends_its_effects_and_all_its_hits(database, night, fold):
    for version in [*NEW_BUILDS, "3.7.0", "3.8.0"]:
        night(version)
    database.write(lambda session: session.execute(update(SightingRow).filter_by(campaign_id=2).values(effect="broke")))
    before = load_details(database, 1)
    fold(but=3)
    fold(but=1)
    after = load_details(database, 1)
    assert after.summary == before.summary
    assert after.history == [*before.history[:2], replace(before.history[5], hits=18, folded=3), *before.history[6:]]
    assert database.read(news_of, 2).listed == {1: "broke"}
    assert "and 3 earlier sightings" in Site(database, lambda *_, **__: "", served=True).finding(1)


def test_of_a_run_of_replays_the_ends_stay_and_so_does_one_on_a_build_that_was_never_fuzzed(database, night, fold):
    for minor in range(1, 10):
        night(f"3.{minor}.0", meets=minor == 1, replay="stands" if minor < 6 else "gone")
        if minor == 2:
            database.write(record_replay, 1, Replay("stands"), builds("3.0.0"))
    changes, _ = database.read(life.life_story, 1)
    fold(but=0)
    kept_changes, replays = database.read(life.life_story, 1)
    assert kept_changes == changes
    assert [(each.build.split()[1], each.stands) for each in replays] == [
        *(("3.1.0", True), ("3.0.0", True), ("3.5.0", True)),
        *(("3.6.0", False), ("3.9.0", False)),
    ]


@pytest.mark.parametrize("shown_by", ["sightings", "replays"])
def test_a_build_on_which_only_a_deleted_row_showed_it_still_counts_as_having_it(database, night, fold, shown_by):
    night("3.1.0", replay="stands")
    for version in ("3.9.0", "3.2.0", "3.3.0", "3.4.0"):
        night(version, meets=shown_by == "sightings", replay="stands" if shown_by == "replays" else None)
    fold(but=0)
    details = load_details(database, 1)
    assert "3.9.0" not in str((details.history, details.replays))

    def passes_on(version):
        return database.write(record_replay, 1, Replay("gone"), builds(version))

    assert passes_on("3.5.0") == ("new", "paddle 3.5.0 cpu is older than paddle 3.9.0 cpu, which has it")
    assert passes_on("3.9.0") == ("new", "it has also failed on this very build, paddle 3.9.0 cpu")
    assert load_details(database, 1).replays[-1].stands == (shown_by == "replays")
    assert passes_on("3.10.0") == ("fixed", "")


def test_a_folded_campaign_has_its_coverage_unless_it_shares_its_builds(database, night, fold):
    for version in ("3.1.0", "3.2.0", "3.2.0", "3.2.0"):
        night(version)
    before = [database.read(load_coverage, campaign) for campaign in (1, 4)]
    fold(but=1)
    assert [database.read(load_coverage, campaign) for campaign in (1, 4)] == before
    with pytest.raises(InputError, match=r"campaign 2 is old.*`opfuzz campaign status 2` has its totals"):
        database.read(load_coverage, 2)


def test_a_reader_counts_a_campaign_once_that_is_folded_between_its_queries(database, night, fold, monkeypatch):
    for version in ONE_BUILD[:3]:
        night(version)
    before, read = database.read(load_coverage, None), coverage.folded_runs

    def read_and_fold(*args):
        runs = read(*args)
        fold(but=1)
        return runs

    monkeypatch.setattr(coverage, "folded_runs", read_and_fold)
    assert database.read(load_coverage, None) == before
    assert folded(database) == [1, 2]


def test_writers_that_fold_and_replay_at_once_count_each_campaign_once(database, night, fold):
    for version in NEW_BUILDS:
        night(version, replay="stands")
    before = answers(database)
    with ThreadPoolExecutor(4) as threads:
        work = [threads.submit(fold, but=0) for _ in range(3)]
        work += [threads.submit(database.write, record_replay, 1, Replay("stands"), builds(v)) for v in NEW_BUILDS]
    assert [each.exception() for each in work] == [None] * len(work)
    assert folded(database) == [1, 2, 3, 4, 5, 6]
    assert answers(database) == before


def test_damaged_totals_keep_no_campaign_from_ending(database, night, fold, caplog):
    night("3.1.0")
    night("3.1.0")
    fold(but=1)
    database.write(lambda session: session.execute(update(BuildTotalsRow).values(operators=b"damaged")))
    assert database.read(campaign_status, night("3.1.0")).state == "finished"
    assert folded(database) == [1]
    assert database.read(operator_counts)["cumprod"].cases == 60
    assert "Campaign 2 keeps its detail" in caplog.text


def test_a_chart_keeps_points_from_start_to_end(database, night, fold):
    night("3.1.0")
    samples = [{"seconds": 1000.0 + n, "cases": n, "findings": 1, "new_findings": 1} for n in range(-990, 200)]
    database.write(lambda session: session.execute(insert(SampleRow).values(campaign_id=1), samples))
    fold(but=0)
    kept = database.read(load_samples, replace(database.read(campaign_status, 1), seconds=1200))
    assert [each.seconds for each in kept] == [0, *range(99, 1200, 100), 1200]


def test_a_report_has_a_page_only_for_those_folded_campaigns_that_a_history_names(database, night, fold, tmp_path):
    for version in NEW_BUILDS:
        night(version)
    fold(but=1)
    write_site(database, tmp_path / "site")
    assert sorted(each.stem for each in (tmp_path / "site").glob("campaign-*")) == [
        f"campaign-{n}" for n in (1, 4, 5, 6)
    ]
    assert len(re.findall(r">campaign \d<", (tmp_path / "site" / "campaigns.html").read_text())) == 6
