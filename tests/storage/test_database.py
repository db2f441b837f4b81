import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone

import pytest
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from msgspec.structs import replace
from sqlalchemy import text

from fuzzer.search.support import Support
from fuzzer.search.tally import Tally
from storage.campaigns.status import campaign_summary
from storage.database import HEAD, VERSION_TABLE, Database
from storage.findings.queries import Filters, find, finding_with_history
from storage.recording.shards import ShardRecorder
from storage.tables.base import Base
from strategies.errors import UnavailableError
from tests.commands import OPFUZZ
from tests.rows import builds, recorder, start, take


def results(finding, hits):
    tally, support = Tally(cases=100, compared=80), Support()
    tally.hits[finding.signature], support.refused["bool"] = hits, 4
    return tally, support, 1.0


def test_the_migrations_build_exactly_the_models(database):
    config = Config()
    config.set_main_option("script_location", "storage:migrations")
    assert ScriptDirectory.from_config(config).get_heads() == [HEAD]
    with database.reading() as session:
        context = MigrationContext.configure(session.connection(), opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, Base.metadata) == []


def test_a_finding_is_in_the_database_before_its_shard_ends(database, finding):
    recorder(database).record(finding)
    assert [(row.title, row.hits) for row in database.read(find, Filters())] == [(finding.title, 1)]
    assert recorder(database).known()[0] == [finding]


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
    assert shard.known()[1].refused == {"bool": 4}


def test_a_later_build_adds_to_the_history(database, finding):
    for version, hits in (("3.0.0", 3), ("3.3.1", 5)):
        shard = recorder(database, version=version)
        shard.record(finding)
        shard.finish(*results(finding, hits))
    row, history = database.read(finding_with_history, 1)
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


def test_search_text_is_no_pattern(database, finding):
    recorder(database).record(replace(finding, title="cumprod: 100% wrong"))
    matches = {text: len(database.read(find, Filters(search=text))) for text in ("0% W", "1%g", "1_0", "' OR 1=1 --")}
    assert matches == {"0% W": 1, "1%g": 0, "1_0": 0, "' OR 1=1 --": 0}


def test_a_nul_or_half_a_character_is_stored_and_searched_as_text(database, finding):
    recorder(database).record(replace(finding, title="before\0after"))
    assert [each.title for each in database.read(find, Filters(search="E\0A"))] == ["before after"]
    assert database.read(find, Filters(search="\udc80")) == []


def test_processes_that_open_a_new_database_at_once_migrate_it_once(database_url):
    command = [*OPFUZZ, "migrate", "--db", database_url]
    assert [each.wait() for each in [subprocess.Popen(command) for _ in range(3)]] == [0, 0, 0]


def test_moments_compare_across_time_zones(database, finding):
    recorder(database).record(finding)
    east = datetime.now(timezone(timedelta(hours=9)))
    assert database.read(find, Filters(since=east - timedelta(minutes=5)))[0].first_seen.tzinfo == UTC
    assert not database.read(find, Filters(since=east + timedelta(minutes=5)))


def test_a_database_from_a_newer_release_is_refused_untouched(database, database_url):
    with database.writing() as session:
        session.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    with pytest.raises(UnavailableError, match="newer opfuzz"):
        Database(database_url)
    with database.reading() as session:
        assert session.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}")) == "9999"


def test_a_file_that_is_no_database_is_refused_untouched(tmp_path):
    (path := tmp_path / "notes.txt").write_text("my notes\n" * 100)
    with pytest.raises(UnavailableError, match="not a database"):
        Database(str(path))
    assert path.read_text() == "my notes\n" * 100
