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

from storage.campaigns.status import campaign_status
from storage.database import Database
from storage.findings.queries import Filters, find
from storage.schema import HEAD, VERSION_TABLE
from storage.tables.base import Base
from strategies.errors import InputError, UnavailableError
from tests.commands import OPFUZZ
from tests.rows import recorder, start


def test_the_migrations_build_exactly_the_models(database):
    config = Config()
    config.set_main_option("script_location", "storage:migrations")
    assert ScriptDirectory.from_config(config).get_heads() == [HEAD]
    with database.reading() as session:
        context = MigrationContext.configure(session.connection(), opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, Base.metadata) == []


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


def test_threads_can_each_create_a_database(tmp_path):
    def findings_of(number):
        with Database(str(tmp_path / f"{number}.db")) as database:
            return database.read(find, Filters())

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(findings_of, range(4))) == [[]] * 4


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


def test_a_damaged_spec_is_named(database):
    campaign = start(database)
    with database.writing() as session:
        session.execute(text("""UPDATE campaigns SET spec = '{"kind": "other"}'"""))
    with pytest.raises(InputError, match=r"spec of a campaign is damaged.*'other'"):
        database.read(campaign_status, campaign)
