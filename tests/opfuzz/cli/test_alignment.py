"""Two nights bit for bit, on a Paddle whose `reciprocal` is two ulps off unless a flag is on."""

import json
import os

import pytest

from tests.commands import opfuzz, opfuzz_json, run_script
from tests.interpreters import python_with_own_paddle
from tests.web import serving

pytestmark = pytest.mark.slow

FLAG = "FLAGS_use_accuracy_compatible_kernel"
CHANGES = f"""
_reciprocal = reciprocal
def reciprocal(x, **options):
    out = _reciprocal(x, **options)
    if options or get_flags("{FLAG}")["{FLAG}"] or x.dtype != float32:
        return out
    values = out.numpy()
    bits = values.view("int32") + 2 * ((values != 0) & (values > -1e6) & (values < 1e6))
    return out + to_tensor((bits.astype("int32").view("float32") - values).reshape(values.shape)).nan_to_num()
"""
RECIPROCAL = ("--ops", "reciprocal", "--only", "float32", "--cases", 600, "--seed", 1)


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    return python_with_own_paddle(tmp_path_factory.mktemp("paddle"), {"__init__.py": CHANGES})


def test_the_table_follows_a_fix_from_night_to_night(python, database_url):
    db = ("--db", database_url)
    for ulps, findings in ((4, 0), (1, 1)):
        opfuzz_json("run", "--subject", f"paddle@{python}", *RECIPROCAL, "--ulps", ulps, *db)
        assert len(opfuzz_json("findings", "--kind", "precision", "--family", "elementwise", *db)) == findings
    [line] = [each for each in opfuzz_json("ops", "--ulps", *db) if not each["backward"]]
    assert (line["campaign"], line["op"], line["dtype"], line["worst"], line["nearer"]) == (
        2,
        "reciprocal",
        "float32",
        2,
        "reference",
    )
    assert 0 < line["share_before"] == line["identical_share"] < 1
    assert "0 of 1 aligned" in opfuzz("ops", "--ulps", *db).stdout

    opfuzz_json("run", "--subject", f"paddle@{python}", *RECIPROCAL, "--ulps", 0, *db, env=os.environ | {FLAG: "1"})
    with serving(database_url) as client:
        fixed, before = client.get("/api/alignment").json()
        forward = [each["identical_share"] for each in fixed["lines"] if not each["backward"]]
        assert (fixed["subject"], forward) == (f"paddle 3.3.1 cpu+{FLAG}=1", [1])
        assert [each["campaign"] for each in before["nights"]] == [1, 2]
        assert "Identical results in percent" in client.get("/alignment?table=1").text
        assert [client.get(f"/alignment?{query}").status_code for query in ("table=2", "campaign=9")] == [404, 404]


def test_a_diff_lists_what_a_flag_fixes_and_leaves_the_finding_open(python, tmp_path):
    sides = ("--base", f"paddle@{python}", "--head", f"paddle+{FLAG}=1@{python}")
    found = opfuzz_json("diff", *sides, *RECIPROCAL, "--ulps", 0, cwd=tmp_path)
    assert [(each["kind"], each["subject"], each["status"]) for each in found["fixed"]] == [
        ("precision", "paddle:cpu", "new")
    ]
    assert (found["broke"], found["changed"]) == ([], [])


def test_a_finding_keeps_its_settings_through_recheck_and_every_export(python, tmp_path):
    call, subject = 'paddle.reciprocal(Tensor([40], "float32"))', f"paddle+{FLAG}=0+threads=2@{python}"
    for ulps, outcome in ((4, "match"), (1, "finding")):
        assert opfuzz_json("check", call, "--subject", subject, "--ulps", ulps, cwd=tmp_path)["outcomes"][outcome] == 1
    [finding] = opfuzz_json("findings", "--kind", "precision", cwd=tmp_path)
    fixing = os.environ | {FLAG: "1"}
    [replayed] = opfuzz_json("recheck", finding["id"], "--subject", f"paddle@{python}", cwd=tmp_path, env=fixing)
    assert (replayed["result"], replayed["build"]) == ("stands", f"paddle 3.3.1 cpu+{FLAG}=0+threads=2")

    def export(format):
        return opfuzz("export", finding["id"], "--format", format, "--out", "-", cwd=tmp_path)

    assert f'os.environ["{FLAG}"] = "0"' in export("markdown").stdout
    assert json.loads(export("json").stdout)["subject"] == f"paddle:cpu+{FLAG}=0+threads=2"
    assert f"{FLAG}=0; threads=2" in export("config").stderr
    for format in ("script", "unittest"):
        (path := tmp_path / "exported.py").write_text(export(format).stdout)
        assert (run_script(path, python, env=fixing).returncode, run_script(path).returncode) == (1, 0)
