"""A command loses no file of the user's, and shows no secret."""

import stat

import pytest

from storage.database import Database
from tests.commands import opfuzz, opfuzz_json
from tests.rows import start


def test_an_export_replaces_only_what_it_wrote_itself(db, tmp_path):
    export = "export", 1, 2, "--format", "json", "--out", tmp_path / "out", "--db", db
    edited, other = (tmp_path / each["path"] for each in opfuzz_json(*export))
    edited.write_text("mine")
    opfuzz_json("triage", 2, "--status", "confirmed", "--db", db)
    done = opfuzz(*export)
    assert done.returncode == 2
    assert f"kept {edited}, which opfuzz did not write" in done.stderr
    assert edited.read_text() == "mine"
    assert '"status": "confirmed"' in other.read_text()
    opfuzz_json(*export, "--force")
    assert edited.read_text().startswith("{")


def test_a_report_leaves_a_folder_with_another_index_as_it_is(campaign_db, tmp_path):
    (index := tmp_path / "index.html").write_text("my site")
    assert opfuzz("report", "--out", tmp_path, "--db", campaign_db).returncode == 2
    assert (list(tmp_path.iterdir()), index.read_text()) == ([index], "my site")


@pytest.mark.parametrize(
    "typed", ["host=db password=SECRET dbname=x", "dbname=x password='SECRET'", "postgresql:/me:SECRET@db/x"]
)
def test_a_servers_address_that_is_no_url_is_no_file_name(tmp_path, typed):
    done = opfuzz("run", "--db", typed, cwd=tmp_path)
    assert done.stderr.startswith("opfuzz: write a database server as a URL")
    assert "SECRET" not in done.stdout + done.stderr
    assert list(tmp_path.iterdir()) == []


def test_no_other_user_can_read_a_file_with_a_webhook(tmp_path):
    with Database(str(db := tmp_path / "live.db")) as database:
        start(database, webhook="https://chat.example.com/SECRET")
        opfuzz_json("db", "backup", tmp_path / "backup.db", "--db", db)
        holding = [path for path in tmp_path.iterdir() if b"SECRET" in path.read_bytes()]
        assert {path.name for path in holding} >= {"backup.db", "live.db-wal"}
        assert [path for path in (db, *holding) if path.stat().st_mode & stat.S_IRWXO] == []


@pytest.mark.parametrize("option", ["--report", "--lines"])
def test_no_result_is_written_over_the_database(db, option):
    done = opfuzz("check", "paddle.tanh(paddle.to_tensor([1.0]))", "--db", db, option, db)
    assert done.returncode == 2
    assert "it is the database" in done.stderr
    assert opfuzz_json("findings", "--db", db)
