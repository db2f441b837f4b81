from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from fuzzer.footprints.changes import Changes
from fuzzer.search.schedule import MOST_SHARES
from fuzzer.search.support import Support
from fuzzer.search.tally import Tally
from fuzzer.targets.target import Target
from storage.campaigns.footprints import store_changes
from storage.database import Database
from storage.recording.shards import ShardRecorder
from tests.rows import TARGETS, builds, finish, recorder, start, take

OPERATORS = ["a", "b", "c"]


@pytest.fixture(scope="module")
def sqlite(tmp_path_factory):
    with Database(str(tmp_path_factory.mktemp("planner") / "opfuzz.db")) as database:
        yield database


def run_out(database, cases, jobs, random):
    campaign, running, shards = start(database, OPERATORS, seed=7, cases=cases), [], []
    while True:
        while len(running) < jobs and (shard := take(database, campaign, *running)):
            assert shard.op not in [other.op for other in running]
            running.append(shard)
            shards.append(shard)
        if not running:
            return shards
        finish(database, running.pop(random.randrange(len(running))), random.random())


@settings(max_examples=12)
@given(st.integers(1, 30_000), st.integers(2, 5), st.randoms())
def test_a_number_of_cases_fixes_the_shards_whatever_the_jobs_and_timing(sqlite, cases, jobs, random):
    alone, together = (run_out(sqlite, cases, count, random) for count in (1, jobs))
    assert sum(shard.cases for shard in together) == cases
    assert len({shard.number for shard in together}) == len(together)
    for op in OPERATORS:
        of_op = [[(s.seed, s.cases) for s in shards if s.op == op] for shards in (alone, together)]
        assert of_op[0] == of_op[1]


def test_a_slow_operator_gets_no_more_time_than_the_others(database):
    campaign, spent = start(database, OPERATORS), dict.fromkeys(OPERATORS, 0)
    for _ in range(42):
        shard = take(database, campaign)
        finish(database, shard, seconds := 10 if shard.op == "b" else 1)
        spent[shard.op] += seconds
    assert spent == {"a": 20, "b": 20, "c": 20}


def test_several_jobs_share_one_operator_in_a_timed_campaign(database):
    first = take(database, campaign := start(database, ["a"]))
    assert take(database, campaign, first).seed != first.seed


def test_an_operator_that_runs_no_case_gets_no_more_shards(database):
    finish(database, take(database, campaign := start(database, ["a"])), cases=0)
    assert take(database, campaign) is None


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_stored_findings_are_rechecked_before_anything_is_fuzzed(database, finding, seed):
    recorder(database).record(finding)
    campaign = start(database, ["a", "cumprod"], recheck=True, seed=seed, cases=2)
    recheck = take(database, campaign)
    other = take(database, campaign, recheck)
    assert [(each.op, each.cases) for each in (recheck, other)] == [("cumprod", 0), ("a", 1)]
    assert take(database, campaign, recheck, other) is None
    finish(database, recheck)
    assert take(database, campaign, other).cases == 1


def night(database, shards, findings_of=lambda op, number: ()):
    """Each shard takes a second. Gives the operators in the order in which they ran."""
    campaign, ran = start(database, ["a", "b", "cumprod"]), []
    for number in range(shards):
        recording = ShardRecorder(database, shard := take(database, campaign), builds())
        for finding in findings_of(shard.op, number):
            recording.record(finding)
        recording.finish(Tally(cases=1, compared=1), Support(), 1.0)
        ran.append(shard.op)
    return ran


def test_time_goes_to_what_still_yields_with_a_floor_for_all_and_the_next_night_remembers(database, finding):
    def another(op, number):
        """Regressions since different campaigns are never one finding."""
        return [replace(finding, passed_in=number + 1)] if op == finding.op else []

    ran = Counter(night(database, 60, another))
    assert ran["cumprod"] > 3 * max(ran["a"], ran["b"])
    assert min(ran.values()) >= 60 // (MOST_SHARES + 2)
    again = night(database, 12)
    assert again[0] == "cumprod"
    assert len(set(again[:3])) == 3
    assert again.count("cumprod") > 6


def test_a_new_finding_earns_time_and_minimizing_it_costs_none(database, finding):
    campaign = start(database, ["a", "cumprod"])
    for _ in range(2):
        recording = ShardRecorder(database, shard := take(database, campaign), builds())
        if shard.op == "cumprod":
            recording.record(finding)
        minimizing = 100.0 * (shard.op == "cumprod")
        recording.finish(Tally(cases=1, compared=1, minimizing=minimizing), Support(), 1.5 + minimizing * 1.01)
    assert take(database, campaign).op == "cumprod"


def test_operators_whose_code_has_changed_go_first_in_both_rounds_and_get_more_cases(database):
    first = take(database, campaign := start(database, "adefbc", seconds=600))
    database.write(store_changes, first, "new", Changes("3.0", [], [], []), {"b": 2.0, "c": 1.0})
    finish(database, first, 0.0)
    ran = []
    for _ in range(9):
        finish(database, shard := take(database, campaign), 0.7)
        ran.append((shard.op, shard.cases))
    assert first.op not in "bc"
    assert sorted(ran[:2]) == [("b", 400), ("c", 400)]
    assert [cases for _, cases in ran[2:5]] == [64] * 3
    assert [op for op, _ in ran[5:]] == ["b", "b", "c", first.op]


def test_every_operator_of_every_pair_has_a_round_before_any_has_a_second(database):
    campaign, ran = start(database, OPERATORS, pairs=[TARGETS, (Target("numpy", "cpu"), TARGETS[1])]), []
    for _ in range(7):
        shard = take(database, campaign)
        finish(database, shard, 100.0 if shard.pair else 0.01)
        ran.append((shard.pair, shard.op))
    assert set(ran[:6]) == {(pair, op) for pair in (0, 1) for op in OPERATORS}


def test_an_operator_that_has_compared_nothing_is_the_first_to_get_another_round(database):
    campaign = start(database, OPERATORS)
    for _ in OPERATORS:
        shard = take(database, campaign)
        tally = Tally(cases=9, compared=int(shard.op != "b"))
        ShardRecorder(database, shard, builds()).finish(tally, Support(), 9.0 if shard.op == "b" else 1.0)
    assert take(database, campaign).op == "b"
