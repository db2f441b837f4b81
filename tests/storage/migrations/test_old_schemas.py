"""What a release has stored stays readable. Each released schema keeps a dump here, as it was written then."""

import ast
import sqlite3
from contextlib import ExitStack, closing
from importlib import import_module
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import inspect, select

import opfuzz
from fuzzer.explanation.rank import Rank
from fuzzer.export.script import script
from fuzzer.triggers.fact import Fact
from fuzzer.triggers.facts import facts
from opfuzz.actions.details import load_details
from opfuzz.formats.check_results import line_results
from storage.campaigns.digest import load_digest
from storage.campaigns.status import campaign_status
from storage.copying import copy_rows
from storage.database import Database
from storage.findings import life
from storage.schema import upgrade
from storage.tables.base import Base
from storage.tables.campaigns import CampaignRow
from storage.tables.findings import FindingRow
from storage.tables.spec import Big, Check, Diff, Fuzz, Trace
from strategies.catalogue import OPERATORS
from strategies.draw.fanout import single_cases
from tests.commands import opfuzz_json
from tests.rows import finish, shards_in, take
from workers.planning.dispatch import reclaim

HERE = Path(__file__).parent
RELEASED = ("0005", "0010")
TYPED_FACTS = import_module("storage.migrations.versions.0006_shard_kinds_and_typed_facts")


def restored(schema, path, changes=""):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((HERE / f"schema_{schema}.sql").read_text() + changes)
    return path


@pytest.fixture(params=RELEASED)
def schema(request):
    return request.param


@pytest.fixture
def old_db(schema, tmp_path):
    return restored(schema, tmp_path / "old.db")


@pytest.fixture
def migrated(database_url, tmp_path):
    """Opens a dump, with some changes, on SQLite and on PostgreSQL."""
    with ExitStack() as stack:

        def opened(schema, changes=""):
            path = restored(schema, tmp_path / "old.db", changes)
            with Database(str(path), migrate=False) as old, Database(database_url, migrate=False) as new:
                new.write(upgrade, new.name, schema)
                with old.reading() as source, new.writing() as target:
                    copy_rows(source.connection(), target.connection())
            return stack.enter_context(Database(database_url))

        yield opened


def specs_in(database):
    return database.read(lambda session: session.scalars(select(CampaignRow.spec).order_by(CampaignRow.id)).all())


def test_each_old_database_ends_up_with_todays_columns(old_db):
    with Database(str(old_db)) as database, database.reading() as session:
        tables = inspect(session.connection())
        columns = {name: {each["name"] for each in tables.get_columns(name)} for name in Base.metadata.tables}
    assert columns == {name: set(table.columns.keys()) for name, table in Base.metadata.tables.items()}


def test_each_old_finding_shows_and_exports(old_db):
    findings = opfuzz.findings(db=old_db)
    assert {finding.kind for finding in findings} >= {"crash", "value", "gradient", "rejects", "dtype"}
    with Database(str(old_db)) as database:
        for finding in findings:
            details = load_details(database, finding.id)
            call = next(line for line in finding.call.splitlines() if line.startswith("out = "))
            assert call in details.source("subject")
            assert sum(seen.hits for seen in details.history) == finding.hits
            assert ast.parse(script(details.op, details.finding, finding.id, details.last_build)).body


@pytest.mark.slow
def test_a_new_campaign_adds_its_hits_to_an_old_finding(old_db):
    [before] = opfuzz.findings("cumprod", kind="dtype", db=old_db)
    opfuzz.run("cumprod", cases=1500, seed=5, db=old_db)
    [after] = opfuzz.findings("cumprod", kind="dtype", db=old_db)
    assert after.id == before.id
    assert after.hits > before.hits


def test_an_old_campaign_and_an_old_triage_still_read(old_db):
    with Database(str(old_db)) as database:
        assert database.read(campaign_status, 1).cases == database.read(load_digest, 1).summary.cases == 20000
        reported = load_details(database, 1)
    assert (reported.summary.url, reported.changes[0].note) == ("https://example.com/issues/1", "Sent upstream.")
    assert reported.replays[0].stands


@pytest.mark.slow
def test_the_build_in_use_is_the_same_one_after_an_upgrade(tmp_path):
    db = restored("0010", tmp_path / "old.db", "UPDATE builds SET files = 'of fewer bytes' || id")
    with closing(sqlite3.connect(db)) as connection:
        [before] = connection.execute("SELECT count(*) FROM builds").fetchall()
    opfuzz.run("cumprod", cases=50, seed=5, db=db)
    with closing(sqlite3.connect(db)) as connection:
        assert connection.execute("SELECT count(*) FROM builds").fetchall() == [before]


def test_old_findings_have_ranks_and_groups(old_db):
    findings = opfuzz.findings(db=old_db)
    ranks = {finding.kind: finding.rank for finding in findings}
    assert ranks["crash"] in (Rank.IN_MODELS, Rank.CRASH_ON_INVALID_INPUT)
    assert ranks["dtype"] == Rank.REFUSAL_OR_DTYPE
    assert all(finding.family and finding.basis and finding.ops == [finding.op] for finding in findings)
    assert all(finding.cause and 0 < finding.group <= finding.id for finding in findings)


@pytest.mark.slow
def test_a_replay_explains_an_old_finding_and_keeps_its_id_and_status(tmp_path):
    db = restored("0005", tmp_path / "old.db")
    before = opfuzz.findings(["vander", "cumprod", "fmax"], db=db)
    opfuzz_json("recheck", *(each.id for each in before), "--db", db)
    after = opfuzz.findings(["vander", "cumprod", "fmax"], db=db)
    assert [(each.id, each.status, each.hits) for each in after] == [
        (each.id, each.status, each.hits) for each in before
    ]
    assert all(each.source for each in after if each.at_fault == "subject")
    with Database(str(db)) as database:
        small = (each for each in after if each.elements < 1000)
        assert all(load_details(database, each.id).finding.twins is not None for each in small)


def test_an_old_check_keeps_its_lines(old_db):
    with Database(str(old_db)) as database, database.reading() as session:
        outcomes = [each.outcome for each in line_results(session, 2)]
    assert outcomes == ["finding", "match", "unknown_op", "unreadable"]


def test_old_campaigns_get_their_specs(migrated, schema):
    assert specs_in(migrated(schema, "UPDATE campaigns SET jobs = 1"))[:3] == [
        Fuzz(jobs=1, seed=1, cases=20000),
        Check(jobs=1, seed=0, max_elements=4194304),
        Big(jobs=1, seed=1, cases=3, big=2 << 30),
    ]


def test_an_old_diff_and_an_old_trace_get_theirs(migrated):
    changes = """
        UPDATE campaigns SET diff_reference = 'torch:cpu', focus = '["empty"]', ulps = 0,
            seconds_budget = 1.5, cases_budget = NULL WHERE id = 1;
        UPDATE chunks SET file = '(recorded)';
    """
    assert specs_in(migrated("0010", changes))[:2] == [
        Diff(jobs=1, seed=1, time=1.5, only=("empty",), ulps=0, reference="torch:cpu"),
        Trace(jobs=1, max_elements=4194304),
    ]


def test_shards_that_were_waiting_get_their_kinds_and_chunks(migrated):
    database = migrated(
        "0005",
        """
        INSERT INTO shards (campaign_id, number, pair, op, seed, cases, state, failures, counted) VALUES
            (1, 1, 0, 'fmax', 7, 400, 'waiting', 0, '[]'),
            (1, 2, 0, 'fmax', 8, 0, 'waiting', 0, '[]'),
            (2, 3, 0, '(calls)', 9, 4, 'waiting', 0, '[]');
        """,
    )
    waiting = [(shard.kind, shard.seed, shard.chunk) for shard in shards_in(database, "waiting")]
    assert waiting == [("fuzz", 7, None), ("recheck", 8, None), ("check", 0, 9)]


def test_a_campaign_of_the_workers_goes_on_and_a_local_one_is_closed(migrated, schema):
    database = migrated(
        schema,
        """
        UPDATE campaigns SET state = 'running', ended = NULL, digest = NULL WHERE id IN (1, 3);
        UPDATE pairs SET queue = 'cpu' WHERE campaign_id = 1;
        UPDATE shares SET cases_left = 10 WHERE campaign_id = 1 AND op = 'fmax';
        """,
    )
    database.write(reclaim)
    assert database.read(campaign_status, 3).state == "stopped"
    finish(database, take(database, 1))
    assert database.read(campaign_status, 1).cases == 20010


@pytest.mark.slow
def test_a_check_that_was_stopped_is_resumed(migrated, schema):
    database = migrated(
        schema,
        """
        UPDATE campaigns SET state = 'stopped', max_elements = 1 WHERE id = 2;
        UPDATE chunks SET results = NULL, outcomes = '{}' WHERE campaign_id = 2;
        """,
    )
    resumed = opfuzz_json("check", "--resume", 2, "--jobs", 1, "--db", database.url_with_password)
    assert (resumed["state"], resumed["unchecked"]) == ("finished", 0)
    assert resumed["outcomes"]["too_large"] == 2


@pytest.mark.parametrize(("note", "status"), [("By a rule: An example.", "new"), ("by a rule: mine", "intended")])
def test_an_old_status_goes_with_its_rule_only_if_the_rule_set_it(migrated, note, status):
    database = migrated(
        "0010",
        f"""
        DELETE FROM changes WHERE finding_id = 3 AND id > 1;
        UPDATE changes SET note = '{note}' WHERE id = 1;
        UPDATE findings SET status = 'intended' WHERE id = 3;
        """,
    )
    with database.writing() as session:
        life.follow_rule(session, row := session.get_one(FindingRow, 3), "An example.", "")
        assert row.status == status


@given(st.sampled_from(list(OPERATORS.values())).flatmap(single_cases))
def test_a_stored_key_becomes_a_fact_with_that_key(case):
    keys = list(facts(OPERATORS[case.op], msgspec.structs.replace(case, modes=())))
    assert [msgspec.convert(TYPED_FACTS.fact_of(key), Fact).key for key in keys] == keys
