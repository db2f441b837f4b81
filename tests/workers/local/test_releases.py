"""Bugs that older Paddle releases had are found there, and are not reported on the release that fixed them."""

import pytest

from tests.commands import opfuzz, opfuzz_json, run_script

pytestmark = pytest.mark.slow

# The operator, the release that has the bug, and how its finding reads.
BUGS = {
    "cumsum": ("3.0.0", lambda f: f["kind"] == "dtype" and "int32 stays int32 instead of int64" in f["title"]),
    "unique": ("3.0.0", lambda f: "SIGSEGV" in f["title"] and f["elements"] == 0 and "axis=" in f["call"]),
    "divide": (
        "2.6.2",
        lambda f: f["kind"] == "value" and "with an integer dtype" in f["title"] and "rounding_mode" not in f["call"],
    ),
}
CASES = 4000


def matching(op, folder, *options):
    summary = opfuzz_json("run", "--ops", op, "--cases", CASES, "--seed", 3, *options, cwd=folder)
    assert (summary["state"], summary["cases"]) == ("finished", CASES)
    return list(filter(BUGS[op][1], opfuzz_json("findings", cwd=folder)))


@pytest.mark.parametrize("op", BUGS)
def test_an_old_bug_is_found_and_its_script_tells_the_releases_apart(op, old_paddle, tmp_path):
    subject = old_paddle(BUGS[op][0])
    found = matching(op, tmp_path, "--subject", subject)
    assert found
    [written] = opfuzz_json("export", found[0]["id"], "--out", tmp_path, cwd=tmp_path)
    assert run_script(written["path"], subject.partition("@")[2]).returncode == 1
    assert run_script(written["path"]).returncode == 0


@pytest.mark.parametrize("op", BUGS)
def test_a_fixed_bug_is_not_reported(op, tmp_path):
    assert matching(op, tmp_path) == []


def test_an_api_that_a_release_lacks_is_absent_and_no_finding(old_paddle, tmp_path):
    done = opfuzz("run", "--ops", "compat.sort", "--cases", 2000, "--subject", old_paddle("3.0.0"), cwd=tmp_path)
    assert done.returncode == 0
    assert "was compared, because the subject lacks the function" in done.stderr
    [coverage] = opfuzz_json("ops", "--coverage", "--op", "compat.sort", cwd=tmp_path)
    assert opfuzz_json("findings", cwd=tmp_path) == []
    assert coverage["absent"]
    assert coverage["valid"] == 0
