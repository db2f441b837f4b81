import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from fuzzer.minimize.recheck import Replay
from fuzzer.search.support import Support
from fuzzer.search.tally import Tally
from fuzzer.targets.versions import age
from storage.campaigns.digest import load_digest
from storage.campaigns.lifecycle import close_campaign
from storage.findings import life
from storage.findings.builds import is_older, name_of, stored_build
from storage.findings.decisions import decide
from storage.findings.queries import Filters, find
from storage.recording.shards import ShardRecorder, record_replay
from storage.tables.campaigns import BuildRow
from storage.tables.findings import DecisionRow, FindingRow
from strategies.errors import InputError
from tests.rows import builds, recorder, start, take

URL = "https://example.com/issues/1"


@pytest.fixture
def stored(database, finding):
    """Finding 1, seen on 3.1.0."""
    recorder(database, "3.1.0").record(finding)
    return database


def replay(database, result, version, commit="abc"):
    return database.write(record_replay, 1, Replay(result, "no GPU" * (result == "unknown")), builds(version, commit))


def triage(database, status, finding=1, note="", url=None, of=None):
    decision = DecisionRow(summary="", findings=0)
    with database.writing() as session:
        decide(session, {(row := session.get_one(FindingRow, finding)): life.Ruling(status, note, url, of)}, decision)
    return row


def statuses(database):
    return [each.status for each in database.read(find, Filters())]


@pytest.mark.parametrize(
    ("steps", "status", "reason"),
    [
        ([("gone", "3.10.0")], "fixed", ""),
        ([("gone", "3.1.1.dev20261224")], "fixed", ""),
        ([("gone", "0.0.0")], "fixed", ""),
        ([("gone", "3.1.0", "a later commit")], "fixed", ""),
        ([("gone", "3.1.0rc1")], "new", "is older than paddle 3.1.0"),
        ([("gone", "3.1.0")], "new", "this very build"),
        ([("unknown", "3.2.0")], "new", "no GPU"),
        ([("stands", "3.3.0"), ("gone", "3.2.0")], "new", "is older than paddle 3.3.0"),
        ([("gone", "3.2.0"), ("stands", "3.1.0")], "new", ""),
        ([("gone", "3.2.0"), ("stands", "3.2.0")], "new", ""),
        ([("withdrawn", "3.1.0")], "withdrawn", ""),
        ([("withdrawn", "3.1.0"), ("stands", "3.2.0")], "new", ""),
        ([("gone", "3.2.0"), ("gone", "3.3.0")], "fixed", ""),
        ([("gone", "3.2.0"), ("stands", "3.3.0")], "regressed", ""),
        ([("gone", "3.2.0"), ("stands", "3.3.0"), ("gone", "3.2.0")], "regressed", "is older than"),
        ([("gone", "3.2.0"), ("stands", "3.3.0"), ("gone", "3.4.0")], "fixed", ""),
    ],
)
def test_a_replay_moves_a_finding_as_far_as_it_proves(stored, steps, status, reason):
    *_, (final, why) = (replay(stored, *step) for step in steps)
    assert final == status
    assert reason in why
    assert bool(why) == bool(reason)
    assert statuses(stored) == [status]


@pytest.mark.parametrize(("version", "status"), [("3.1.0", "withdrawn"), ("3.2.0", "fixed")])
def test_another_spelling_that_passes_on_the_same_build_withdraws_it(stored, version, status):
    assert stored.write(record_replay, 1, Replay("gone", respelled=True), builds(version, "abc")) == (status, "")


@pytest.mark.parametrize("status", ["intended", "duplicate"])
def test_a_replay_leaves_a_judgement_alone(stored, status):
    triage(stored, status)
    assert replay(stored, "gone", "3.2.0")[0] == status


@pytest.mark.parametrize(("version", "status"), [("3.0.0", "new"), ("3.1.0", "regressed")])
def test_a_finding_marked_fixed_by_hand_is_open_again_and_regresses_on_a_build_that_is_not_older(
    stored, version, status
):
    triage(stored, "fixed")
    assert replay(stored, "stands", version)[0] == status


@pytest.mark.parametrize(("version", "status"), [("3.1.0", "reported"), ("3.2.0", "reported"), ("3.3.0", "regressed")])
def test_a_campaign_that_meets_a_fixed_finding_opens_it(stored, finding, version, status):
    triage(stored, "reported", url=URL)
    replay(stored, "gone", "3.2.0")
    triage(stored, None, note="a note does not hide which build fixed it")
    shard = recorder(stored, version)
    assert shard.known() == []
    shard.record(finding)
    assert statuses(stored) == [status]


def test_a_campaign_that_only_tries_a_build_moves_no_status(stored, finding):
    replay(stored, "gone", "3.2.0")
    ShardRecorder(stored, take(stored, start(stored, records=False)), builds("3.3.0")).record(finding)
    assert statuses(stored) == ["fixed"]


def test_a_failure_on_a_patch_that_was_only_tried_does_not_stop_a_release_from_fixing_it(stored):
    with stored.writing() as session:
        life.note_replay(
            session, session.get_one(FindingRow, 1), stored_build(session, builds("0.0.0")["subject"]), True
        )
    assert replay(stored, "gone", "3.2.0")[0] == "fixed"


def test_two_campaigns_on_two_builds_do_not_close_and_open_a_finding_by_turns(database, finding):
    def night(name, version):
        return ShardRecorder(database, take(database, start(database, name=name)), builds(version))

    (stable := night("stable", "3.1.0")).record(finding)
    stable.finish(Tally(cases=1), Support(), 1.0)
    night("nightly", "3.2.0").record_replay(1, Replay("gone"))
    assert statuses(database) == ["new"]
    database.write(close_campaign, 1, "finished")
    night("stable", "3.2.0").record_replay(1, Replay("gone"))
    assert statuses(database) == ["fixed"]


def test_two_builds_of_one_version_have_two_names(database):
    released = replace(builds()["subject"], files="aaaaaaaaaa")
    patched = replace(released, files="bbbbbbbbbb")
    assert str(database.write(stored_build, released)) == "paddle 3.3.1 cpu"
    assert database.read(name_of, patched) == "paddle 3.3.1 cpu (files bbbbbbbb)"
    database.write(stored_build, patched)
    assert database.read(name_of, released) == "paddle 3.3.1 cpu (files aaaaaaaa)"


def test_a_fixed_finding_does_not_swallow_another_bug_that_meets_its_trigger(stored, finding):
    replay(stored, "gone", "3.2.0")
    recorder(stored, "3.2.0").record(replace(finding, signature="another"))
    assert statuses(stored) == ["fixed", "new"]


@pytest.mark.parametrize(("met_again", "fixed"), [(False, [1]), (True, [])])
def test_a_digest_lists_a_fix_unless_the_same_night_disproved_it(stored, finding, met_again, fixed):
    shard = recorder(stored, "3.2.0")
    shard.record_replay(1, Replay("gone"))
    if met_again:
        shard.record(finding)
    stored.write(close_campaign, 2, "finished")
    digest = stored.read(load_digest, 2)
    assert ([entry.id for entry in digest.fixed], digest.regressed, digest.new) == (fixed, [], [])


def test_triage_keeps_its_history_and_the_url(stored):
    triage(stored, "confirmed", note="seen by hand\0")
    triage(stored, "reported", url=URL)
    replay(stored, "gone", "3.2.0")
    changes, replays = stored.read(life.life_story, 1)
    assert [(each.old, each.new, each.build) for each in changes] == [
        ("new", "confirmed", None),
        ("confirmed", "reported", None),
        ("reported", "fixed", "paddle 3.2.0 cpu"),
    ]
    assert changes[0].note == "seen by hand "
    assert stored.read(find, Filters())[0].url == URL
    assert not replays[0].stands


def test_a_duplicate_points_at_the_original_and_never_in_a_circle(stored, finding):
    for kind in ("shape", "mutation"):
        failure = replace(finding.failure, verdict=replace(finding.failure.verdict, kind=kind))
        recorder(stored).record(replace(finding, signature=kind, failure=failure))
    assert triage(stored, "duplicate", finding=2, of=1).duplicate_of == 1
    assert triage(stored, "duplicate", finding=3, of=2).duplicate_of == 1
    with pytest.raises(InputError, match="duplicate of itself"):
        triage(stored, "duplicate", finding=1, of=3)
    assert triage(stored, "confirmed", finding=2).duplicate_of is None


def test_a_person_outranks_a_rule_of_intended_differences(database, finding):
    intended = replace(finding, intended="documented")
    recorder(database).record(intended)
    assert statuses(database) == ["intended"]
    triage(database, "new")
    recorder(database).record(intended)
    assert statuses(database) == ["new"]


VERSIONS = st.sampled_from(["2.6.2", "3.0.0rc1", "3.0.0", "3.0.0+cpu", "3.10.0", "0.0.0", "unknown"]) | st.text(
    max_size=5
)


@given(st.lists(st.tuples(VERSIONS, st.sampled_from("ab")), min_size=2, max_size=2))
def test_of_two_builds_at_most_one_is_the_older(described):
    one, other = (BuildRow(id=n, version=version, commit=commit) for n, (version, commit) in enumerate(described))
    same = (age(one.version), one.commit) == (age(other.version), other.commit)
    assert is_older(one, other) + is_older(other, one) == (not same)


def test_a_build_whose_files_were_never_hashed_is_the_first_one_met_under_its_name(database):
    released = builds()["subject"]
    order = [released, replace(released, files="aa"), replace(released, files="bb"), replace(released, files="aa")]
    unhashed, first, patched, again = (database.write(stored_build, each) for each in order)
    assert unhashed.id == first.id == again.id != patched.id
    assert is_older(first, patched)
    assert not is_older(patched, first)
