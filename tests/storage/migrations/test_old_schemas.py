"""What a release has stored stays readable. Each schema keeps a dump here, as it was written then."""

import ast
import sqlite3
from contextlib import closing
from importlib import import_module
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import inspect

import opfuzz
from fuzzer.explanation.rank import Rank
from fuzzer.export.script import script
from fuzzer.triggers.fact import Fact
from fuzzer.triggers.facts import facts
from opfuzz.actions.details import load_details
from opfuzz.formats.check_results import line_results
from storage.campaigns.digest import load_digest
from storage.campaigns.status import campaign_status
from storage.database import Database
from storage.schema import HEAD
from storage.tables.base import Base
from strategies.catalogue import OPERATORS
from strategies.draw.fanout import single_cases
from tests.commands import opfuzz_json
from tests.rows import shards_in

HERE = Path(__file__).parent
TYPED_FACTS = import_module("storage.migrations.versions.0006_shard_kinds_and_typed_facts")


@pytest.fixture(params=sorted(HERE.glob("schema_*.sql")), ids=lambda path: path.stem)
def old_db(request, tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript(request.param.read_text())
    return tmp_path / "old.db"


def test_the_current_schema_has_its_dump():
    assert (HERE / f"schema_{HEAD}.sql").exists()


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
            assert "\n".join(details.source("subject")).startswith(finding.call)
            assert sum(seen.hits for seen in details.history) == finding.hits
            assert ast.parse(script(details.op, details.finding, finding.id, details.last_build)).body


@pytest.mark.slow
def test_a_new_campaign_adds_its_hits_to_an_old_finding(old_db):
    [before] = opfuzz.findings("cumprod", kind="dtype", db=old_db)
    opfuzz.run("cumprod", cases=1500, seed=5, db=old_db)
    [after] = opfuzz.findings("cumprod", kind="dtype", db=old_db)
    assert (after.id, after.hits > before.hits) == (before.id, True)


def test_an_old_campaign_and_an_old_triage_still_read(old_db):
    with Database(str(old_db)) as database:
        assert database.read(campaign_status, 1).cases == database.read(load_digest, 1).summary.cases == 20000
        reported = load_details(database, 1)
    assert (reported.summary.url, reported.changes[0].note) == ("https://example.com/issues/1", "Sent upstream.")
    assert reported.replays[0].stands


@pytest.mark.slow
def test_the_build_in_use_is_the_same_one_after_an_upgrade(tmp_path):
    with closing(sqlite3.connect(db := tmp_path / "old.db")) as connection:
        connection.executescript((HERE / "schema_0010.sql").read_text())
        connection.executescript("UPDATE builds SET files = 'of fewer bytes' || id")
        [before] = connection.execute("SELECT count(*) FROM builds").fetchall()
    opfuzz.run("cumprod", cases=50, seed=5, db=db)
    with closing(sqlite3.connect(db)) as connection:
        assert connection.execute("SELECT count(*) FROM builds").fetchall() == [before]


def test_old_findings_have_ranks_and_groups(old_db):
    findings = opfuzz.findings(db=old_db)
    ranks = {finding.kind: finding.rank for finding in findings}
    assert (ranks["crash"] in (Rank.IN_MODELS, Rank.CRASH_ON_INVALID_INPUT), ranks["dtype"]) == (
        True,
        Rank.REFUSAL_OR_DTYPE,
    )
    assert all(finding.family and finding.basis and finding.ops == [finding.op] for finding in findings)
    assert all(finding.cause and 0 < finding.group <= finding.id for finding in findings)


@pytest.mark.slow
def test_a_replay_explains_an_old_finding_and_keeps_its_id_and_status(tmp_path):
    with closing(sqlite3.connect(db := tmp_path / "old.db")) as connection:
        connection.executescript((HERE / "schema_0005.sql").read_text())
    before = opfuzz.findings(["vander", "cumprod", "fmax"], db=db)
    opfuzz_json("recheck", *(each.id for each in before), "--db", db)
    after = opfuzz.findings(["vander", "cumprod", "fmax"], db=db)
    assert [(each.id, each.status, each.hits) for each in after] == [
        (each.id, each.status, each.hits) for each in before
    ]
    assert all(each.source for each in after if each.at_fault == "subject")
    with Database(str(db)) as database:
        small = (each for each in after if each.elements < 1000)
        assert all(load_details(database, each.id).finding.trigger.conditions for each in small)


def test_an_old_check_keeps_its_lines(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript((HERE / "schema_0003.sql").read_text())
    with Database(str(tmp_path / "old.db")) as database, database.reading() as session:
        outcomes = [each.outcome for each in line_results(session, 2)]
    assert outcomes == ["finding", "match", "unknown_op", "unreadable"]


def test_shards_that_were_waiting_get_their_kinds(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript((HERE / "schema_0005.sql").read_text())
        connection.executemany(
            "INSERT INTO shards (campaign_id, number, pair, op, seed, cases, state, failures, counted)"
            " VALUES (1, ?, 0, ?, 1, ?, 'waiting', 0, '[]')",
            [(1, "fmax", 400), (2, "fmax", 0), (3, "(calls)", 4)],
        )
        connection.commit()
    with Database(str(tmp_path / "old.db")) as database:
        assert [shard.kind for shard in shards_in(database, "waiting")] == ["fuzz", "recheck", "check"]


@given(st.sampled_from(list(OPERATORS.values())).flatmap(single_cases))
def test_a_stored_key_becomes_a_fact_with_that_key(case):
    keys = list(facts(OPERATORS[case.op], case))
    assert [msgspec.convert(TYPED_FACTS.fact_of(key), Fact).key for key in keys] == keys
