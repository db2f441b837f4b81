"""What was written against a release keeps working, and what it stored opens whole."""

import io
import os
import subprocess
import tarfile
from pathlib import Path

import pytest

from opfuzz.actions.details import load_details
from storage.database import Database
from tests.commands import opfuzz_json
from tests.plugins import install_plugin
from tests.releases.surface import surface
from tests.servers import ROOT

HERE = Path(__file__).parent
SCHEMAS = {"2185b16": "0005", "c1587e6": "0010"}  # by each release's commit
WITHDRAWN = {line for line in (HERE / "withdrawn.txt").read_text().splitlines() if not line.startswith("#")}


@pytest.mark.slow
@pytest.mark.parametrize("release", SCHEMAS)
def test_its_commands_json_routes_python_api_and_stored_findings_are_all_there(release, tmp_path):
    promised = set((HERE / f"{release}.txt").read_text().splitlines())
    kept = surface(ROOT / f"tests/storage/migrations/schema_{SCHEMAS[release]}.sql", tmp_path)
    assert sorted(promised - kept) == sorted(promised & WITHDRAWN)


@pytest.mark.slow
@pytest.mark.parametrize("plugin", sorted(HERE.glob("plugin_*.py")), ids=lambda path: path.stem)
def test_a_plugin_written_for_it_runs(plugin, tmp_path, monkeypatch):
    install_plugin(plugin.read_text(), tmp_path, monkeypatch)
    opfuzz_json("run", "--ops", "old.*", "--cases", 1800, "--seed", 1, "--jobs", 1)
    compared = {each["name"]: each["compared"] for each in opfuzz_json("ops", "--op", "old.*")}
    assert len(compared) == 6
    assert min(compared.values()) > 50, compared
    assert opfuzz_json("findings", "--op", "old.wrong", "--kind", "value")


@pytest.fixture(params=SCHEMAS)
def released(request, tmp_path):
    """The environment in which `opfuzz` is that release."""
    archive = subprocess.run(["git", "archive", request.param], capture_output=True, cwd=ROOT)
    if archive.returncode:
        pytest.skip("needs a clone with its history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path / "release")
    return os.environ | {"PYTHONPATH": str(tmp_path / "release")}


def identity(finding):
    return finding.op, finding.kind, finding.detail, frozenset(finding.essential_facts)


@pytest.mark.slow
def test_a_run_on_its_database_adds_hits_and_no_copies(released, database_url):
    ops = "cumprod,clip,fmax,isclose,argmax,logsumexp,nn.functional.avg_pool1d,nn.functional.prelu"
    run = ("run", "--ops", ops, "--cases", 8000, "--seed", 1, "--db", database_url)
    opfuzz_json(*run, env=released)
    before = opfuzz_json("findings", "--db", database_url, env=released)
    assert len(before) >= 12
    stored = before[0].keys() - {"rank", "group", "cause"}  # each release works those out anew
    migrated = opfuzz_json("findings", "--db", database_url)
    assert [[each[key] for key in stored] for each in migrated] == [[each[key] for key in stored] for each in before]
    opfuzz_json(*run)
    after = opfuzz_json("findings", "--db", database_url)
    kept, added = after[: len(before)], after[len(before) :]
    assert [each["id"] for each in kept] == [each["id"] for each in before]
    # A seed draws other cases than it did, so a rare bug may be missed, or met for the first time.
    assert sum(new["hits"] > old["hits"] for old, new in zip(before, kept, strict=True)) >= 0.8 * len(before)
    # Others were taken for hits of a finding with another symptom. None of them is what an old one already says.
    with Database(database_url) as database:
        old, new = ([load_details(database, each["id"]).finding for each in rows] for rows in (kept, added))
    assert {identity(each) for each in new}.isdisjoint(map(identity, old))
    assert len(added) <= 0.3 * len(before)
    assert {each["call"] for each in added}.isdisjoint(each["call"] for each in before)
