"""A finding's life across real releases: recheck, bisect and triage, as users type them."""

import platform
import re
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from tests.commands import opfuzz, opfuzz_json
from tests.interpreters import python_with, python_with_own_paddle
from tests.workers.local.test_releases import BUGS

RELAPSE = """
import paddle
cumsum = paddle.cumsum
paddle.__version__, paddle.cumsum = "3.4.0", lambda x, **options: cumsum(x, **options).astype(x.dtype)
"""


@pytest.fixture(scope="module")
def found_on_3_0(old_paddle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("old")
    opfuzz_json(
        "run",
        "--ops",
        "cumsum,unique,cumprod",
        "--cases",
        6000,
        "--seed",
        3,
        "--subject",
        old_paddle("3.0.0"),
        cwd=folder,
    )
    findings = opfuzz_json("findings", cwd=folder)
    ids = {op: next(f["id"] for f in findings if f["op"] == op and BUGS[op][1](f)) for op in ("cumsum", "unique")}
    return folder, ids | {"cumprod": next(f["id"] for f in findings if f["title"].startswith("cumprod: int32 stays"))}


@pytest.fixture
def ids(found_on_3_0, tmp_path, monkeypatch):
    shutil.copytree(found_on_3_0[0], tmp_path / "copy")
    monkeypatch.chdir(tmp_path / "copy")
    return found_on_3_0[1]


def statuses(ids):
    found = {each["id"]: each["status"] for each in opfuzz_json("findings")}
    return {op: found[number] for op, number in ids.items()}


def test_findings_of_3_0_are_fixed_on_3_3_and_one_comes_back(ids, old_paddle, tmp_path):
    assert f"#{ids['unique']} fixed on paddle 3.3.1 cpu" in opfuzz("recheck").stdout
    assert statuses(ids) == {"cumsum": "fixed", "unique": "fixed", "cumprod": "new"}

    [older] = opfuzz_json("recheck", ids["cumsum"], "--subject", old_paddle("3.0.0"))
    assert (older["result"], older["status"]) == ("stands", "fixed")

    relapse = f"paddle:cpu@{python_with(tmp_path / 'relapse', RELAPSE)}"
    done = opfuzz("run", "--ops", "cumsum", "--cases", 1, "--seed", 1, "--subject", relapse, "--fail-on", "new")
    assert (done.returncode, statuses(ids)["cumsum"]) == (1, "regressed")
    assert "fixed -> regressed on paddle 3.4.0 cpu" in opfuzz("show", ids["cumsum"]).stdout


def test_bisect_names_the_first_release_with_it_and_the_first_without(ids, old_paddle):
    result = opfuzz_json("bisect", ids["cumsum"], "--subject", "paddle:cpu", old_paddle("3.0.0"))
    assert [(each["version"], each["result"]) for each in result["releases"]] == [
        ("3.0.0", "stands"),
        ("3.3.1", "gone"),
    ]
    assert (result["first_with"], result["first_without"], statuses(ids)["cumsum"]) == ("3.0.0", "3.3.1", "new")


def test_an_absent_device_proves_nothing(ids, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with closing(sqlite3.connect("opfuzz.db")) as connection, connection:
        connection.execute("UPDATE findings SET subject = 'paddle:cuda'")
    [result] = opfuzz_json("recheck", ids["cumsum"])
    assert result["result"] == "unknown"
    assert result["status"] == "new"
    assert "target paddle:cuda cannot start" in result["reason"]
    [result] = opfuzz_json("recheck", ids["cumsum"], "--subject", "paddle:cpu")
    assert (result["status"], result["reason"]) == ("new", "it is a finding of paddle:cuda against torch:cpu")


def test_triage_changes_all_the_findings_named_or_none(db):
    def triage(*args):
        return opfuzz("triage", *args, "--db", db)

    assert triage(1, 9999, "--status", "confirmed").returncode == 2
    assert opfuzz_json("findings", "--status", "confirmed", "--db", db) == []
    assert triage("1,2", "--status", "Confirmed", "--note", "by \x1b[2Jhand").returncode == 0
    assert [each["id"] for each in opfuzz_json("findings", "--status", "confirmed", "--db", db)] == [1, 2]
    assert "-> confirmed. by  [2Jhand" in opfuzz("show", 2, "--db", db).stdout


WIDENING_CUMPROD = """
_narrow_cumprod = cumprod
def cumprod(x, *args, **options):
    return _narrow_cumprod(x if x.is_floating_point() or x.is_complex() else x.astype("int64"), *args, **options)
"""


@pytest.mark.slow
def test_an_uncommitted_fix_in_paddles_python_is_another_build(db, tmp_path):
    [finding] = opfuzz_json("findings", "--search", "cumprod: int32 stays", "--db", db)
    copy = python_with_own_paddle(tmp_path / "copy", {})
    patched = python_with_own_paddle(tmp_path / "patched", {"tensor/math.py": WIDENING_CUMPROD})
    recheck = ("recheck", finding["id"], "--fail-on", "stands", "--db", db, "--subject")
    assert opfuzz(*recheck, f"paddle:cpu@{copy}").returncode == 1
    before = opfuzz_json("show", finding["id"], "--db", db)
    [tried] = opfuzz_json(*recheck, f"paddle:cpu@{patched}")
    assert (tried["result"], tried["status"]) == ("gone", "new")
    assert re.fullmatch(r"paddle \S+ cpu \(files \w{8}\)", tried["build"])
    assert opfuzz_json("show", finding["id"], "--db", db) == before

    [recorded] = opfuzz_json(*recheck, f"paddle:cpu@{patched}", "--record")
    assert (recorded["result"], recorded["status"]) == ("gone", "fixed")
    [change] = opfuzz_json("show", finding["id"], "--db", db)["changes"]
    assert re.search(r"last failed on paddle \S+ cpu \(files \w{8}\)", change["note"])
    assert change["build"] == tried["build"]

    done = opfuzz("run", "--ops", "cumprod", "--cases", 1, "--fail-on", "new", "--db", db)
    assert opfuzz_json("show", finding["id"], "--db", db)["status"] == "new"
    assert done.returncode == 1
    assert finding["id"] in [each["id"] for each in opfuzz_json("campaign", "digest", "--db", db)["reopened"]]


MENDING_OUT = """
_bitwise_not = bitwise_not
def bitwise_not(x, out=None, name=None):
    result = _bitwise_not(x)
    return assign(result, out) if out is not None and {} else result
"""


@pytest.mark.slow
def test_a_fix_for_one_rank_is_no_fix(tmp_path):
    def build(name, when):
        return f"paddle:cpu@{python_with_own_paddle(tmp_path / name, {'__init__.py': MENDING_OUT.format(when)})}"

    budget = "--ops", "bitwise_not", "--cases", 800, "--seed", 1, "--jobs", 1
    opfuzz_json("run", *budget, cwd=tmp_path)
    [finding] = opfuzz_json("findings", "--kind", "value", "--search", "out=", cwd=tmp_path)
    narrow, right = build("narrow", "x.ndim == 1"), build("right", "True")
    diff = opfuzz_json("diff", "--base", "paddle:cpu", "--head", narrow, "--record", *budget, cwd=tmp_path)
    assert ([each["id"] for each in diff["changed"]][:1], diff["fixed"]) == ([finding["id"]], [])
    [result] = opfuzz_json("recheck", finding["id"], "--subject", narrow, "--record", cwd=tmp_path)
    assert (result["result"], result["status"]) == ("stands", "new")
    assert "bitwise_not(x, out=buffer)" in result["survivor"]
    [result] = opfuzz_json("recheck", finding["id"], "--subject", right, "--record", cwd=tmp_path)
    assert result["status"] == "fixed"


def test_a_report_names_the_python_and_numpy_of_the_build_at_fault(campaign_db):
    environment = f"Python {platform.python_version()}, NumPy {np.__version__}"
    for command in (("show", 1), ("export", 1, "--format", "markdown", "--out", "-")):
        assert environment in opfuzz(*command, "--db", campaign_db).stdout


def test_bisect_takes_several_findings(ids, old_paddle):
    results = opfuzz_json("bisect", ids["cumsum"], ids["cumprod"], "--subject", "paddle:cpu", old_paddle("3.0.0"))
    assert [(each["id"], [release["result"] for release in each["releases"]]) for each in results] == [
        (ids["cumsum"], ["stands", "gone"]),
        (ids["cumprod"], ["stands", "stands"]),
    ]
