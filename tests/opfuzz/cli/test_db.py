"""Backups, moves between databases, and commands that must leave a database alone."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from msgspec.structs import replace
from sqlalchemy import select

import opfuzz as api
from opfuzz.actions.backups import back_up, copy_database
from opfuzz.actions.choosing import Choice
from opfuzz.actions.triaging import parse_triage
from opfuzz.web.static_site import write_site
from storage.database import Database
from storage.tables.base import Base
from strategies.errors import InputError, UnavailableError
from tests.commands import opfuzz, opfuzz_json
from tests.mounts import opfuzz_on, read_only
from tests.rows import recorder, start, take

OLD_DUMP = Path(__file__).parents[2] / "storage/migrations/schema_0005.sql"
READS = [("findings",), ("show", 1), ("export", 1, "--out", "-"), ("ops",), ("campaign", "list"), ("owners",)]


def contents(url):
    with Database(str(url), read_only=True) as database, database.reading() as session:
        tables = Base.metadata.sorted_tables
        return {table.name: sorted(session.execute(select(table)), key=repr) for table in tables}


def files_in(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


def mark_as_duplicate(database):
    database.write(parse_triage(None, "the same", None, 3, None).apply, Choice([1]))


@pytest.fixture
def old_db(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript(OLD_DUMP.read_text())
    return tmp_path / "old.db"


def test_a_backup_has_the_decisions_that_a_plain_copy_loses_during_a_run(db, tmp_path):
    with Database(str(db)) as running:
        mark_as_duplicate(running)
        shutil.copy(db, tmp_path / "plain.db")
        done = opfuzz_json("db", "backup", tmp_path / "backup.db", "--db", db)
    assert contents(tmp_path / "backup.db") == contents(db) != contents(tmp_path / "plain.db")
    assert done["findings"] == len(api.findings(db=db))
    with pytest.raises(InputError, match="a backup replaces nothing"):
        back_up(str(db), str(tmp_path / "plain.db"))


def test_a_backup_keeps_an_older_schema(old_db, tmp_path):
    assert back_up(str(old_db), str(tmp_path / "backup.db")).schema == "0005"
    assert contents(tmp_path / "backup.db") == contents(old_db)


def test_a_database_moves_to_postgresql_and_back_and_goes_on_counting(db, postgresql, finding, tmp_path):
    with Database(str(db)) as database:
        mark_as_duplicate(database)
        first = take(database, campaign := start(database, "abc"))
    Database(url := postgresql.new_database()).close()
    opfuzz_json("db", "copy", "--to", url, "--db", db)
    assert contents(url) == contents(db)
    with pytest.raises(InputError, match="is not empty"):
        copy_database(str(db), url)
    with Database(url) as database:
        second = take(database, campaign, first)
        recorder(database, version="4.0").record(replace(finding, signature="new", subject="paddle:cuda"))
    copy_database(url, back := str(tmp_path / "back.db"))
    assert {**contents(back), "campaigns": None} == {**contents(url), "campaigns": None}
    with Database(back) as database:
        assert first.number < second.number < take(database, campaign, first, second).number


@pytest.mark.parametrize("args", READS, ids=str)
def test_a_read_command_works_on_a_read_only_mount(db, args):
    done = opfuzz_on(read_only(db.parent), *args, "--db", db)
    assert done.returncode == 0, done.stderr
    assert done.stdout or args == ("owners",), done.stderr


def test_a_command_that_writes_says_that_the_mount_is_read_only(db):
    done = opfuzz_on(read_only(db.parent), "triage", 1, "--status", "fixed", "--db", db)
    assert done.returncode == 3
    assert "is read-only, and this command writes" in done.stderr


def test_reading_changes_no_file_whether_it_is_current_older_empty_or_missing(db, old_db, tmp_path):
    (tmp_path / "empty.db").touch()
    before = files_in(tmp_path)
    found = [bool(api.findings(db=path)) for path in (db, old_db, tmp_path / "empty.db", tmp_path / "missing.db")]
    assert (found, files_in(tmp_path)) == ([True, True, False, False], before)


def test_reading_creates_no_table_on_postgresql(postgresql):
    url = postgresql.new_database()
    assert api.findings(db=url) == []
    with psycopg.connect(url) as connection:
        assert connection.execute("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'").fetchone() == (0,)


def test_a_reader_sees_a_database_that_is_created_later_and_cannot_write_to_it(database_url):
    with Database(database_url, read_only=True) as reader, Database(database_url) as writer:
        start(writer)
        assert not reader.exists
        assert reader.read(lambda session: 1) == 1
        assert reader.exists
        with pytest.raises(UnavailableError, match=r"read-?only"):
            start(reader)


@pytest.mark.parametrize("options", [{}, {"read_only": True}], ids=["to write", "to read"])
def test_the_database_of_another_program_is_refused_untouched(tmp_path, options):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        connection.execute("CREATE TABLE customers (name)")
    before = files_in(tmp_path)
    with pytest.raises(InputError, match="belongs to another program: it has customers"):
        Database(str(tmp_path / "shop.db"), **options)
    assert files_in(tmp_path) == before


def test_a_finding_of_a_removed_plugin_is_shown_and_stops_no_export(db, tmp_path):
    [gone] = api.findings("cumprod", kind="dtype", db=db)
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("UPDATE findings SET op = 'my_scan' WHERE id = ?", [gone.id])
        renamed = """replace(json, '"op":"cumprod"', '"op":"my_scan"')"""
        connection.execute(f"UPDATE evidence SET json = {renamed} WHERE finding_id = ?", [gone.id])
    shown = opfuzz("show", gone.id, "--db", db)
    assert shown.returncode == 0
    assert gone.call.splitlines()[-1] in shown.stdout
    done = opfuzz("export", "--all", "--json", "--db", db, "--out", tmp_path / "out")
    assert {each["id"] for each in json.loads(done.stdout)} == {each.id for each in api.findings(db=db)} - {gone.id}
    assert f"the plugin with my_scan is not installed: #{gone.id}." in done.stderr
    assert "whose plugin is not installed" in opfuzz("export", gone.id, "--db", db, "--out", "-").stderr
    with Database(str(db), read_only=True) as database:
        write_site(database, tmp_path / "site")
    assert "so this call cannot be shown" in (tmp_path / f"site/finding-{gone.id}.html").read_text()
