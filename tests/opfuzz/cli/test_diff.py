"""A diff, and a second night, of the installed Paddle and a copy with a few changes in its Python layer."""

import json
from xml.etree import ElementTree

import pytest

from storage.campaigns.witnesses import load_testimony
from storage.database import Database
from storage.tables.campaigns import BuildRow
from tests.commands import opfuzz, opfuzz_json, run_script
from tests.interpreters import python_with_own_paddle

CHANGES = """
_hardshrink, _cumprod, _erf = nn.functional.hardshrink, cumprod, erf
nn.functional.hardshrink = lambda x, threshold=0.5: _hardshrink(x, threshold / 2)

def cumprod(x=None, *args, **options):
    x = options.pop("input", x)
    return _cumprod(x.astype("int64") if x.dtype == int32 else x, *args, **options)

Tensor.cumprod = cumprod

def erf(x, **options):
    if x.dtype == float64:
        raise RuntimeError("The kernel with key (CPU, float64) of kernel `erf` is not registered.")
    return _erf(x, **options)
"""
RUN = ("--ops", "nn.functional.hardshrink,cumprod,erf,logsumexp", "--cases", 2000, "--seed", 1, "--jobs", 1)


@pytest.fixture(scope="module")
def head(watched, tmp_path_factory):
    return python_with_own_paddle(tmp_path_factory.mktemp("head"), {"__init__.py": CHANGES})


@pytest.mark.slow
def test_it_lists_what_the_head_broke_and_fixed_and_nothing_that_both_have(head, tmp_path):
    opfuzz_json("run", "--ops", "nn.functional.hardshrink", "--cases", 500, "--seed", 1, "--jobs", 1, cwd=tmp_path)
    known = {each["id"] for each in opfuzz_json("findings", "--kind", "value", cwd=tmp_path)}
    assert known  # its one fact, a fraction in x, covers the regression too

    diff = ("diff", "--base", "paddle:cpu", "--head", f"paddle:cpu@{head}", *RUN, "--fail-on", "broke")
    done = opfuzz(*diff, "--json", "--report", "diff.md", "--junit", "diff.xml", cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    found = json.loads(done.stdout)
    broke = {(each["op"], each["kind"]): each for each in found["broke"]}
    assert {("nn.functional.hardshrink", "value"), ("erf", "rejects")} <= broke.keys()
    assert known.isdisjoint(each["id"] for each in found["broke"])
    assert {op for op, _ in broke} == {"nn.functional.hardshrink", "erf"}
    assert ("cumprod", "dtype", "new") in {(each["op"], each["kind"], each["status"]) for each in found["fixed"]}
    assert "logsumexp" not in done.stdout

    for key in (("nn.functional.hardshrink", "value"), ("erf", "rejects")):
        [written] = opfuzz_json("export", broke[key]["id"], "--out", tmp_path, cwd=tmp_path)
        assert (run_script(written["path"], head).returncode, run_script(written["path"]).returncode) == (1, 0)
    assert f"| broke | {broke['erf', 'rejects']['id']} | rejects | `erf: " in (tmp_path / "diff.md").read_text()
    assert ElementTree.parse(tmp_path / "diff.xml").find("testsuite").get("failures") == str(len(found["broke"]))

    again = json.loads(opfuzz(*diff, "--record", "--json", cwd=tmp_path).stdout)
    assert ("cumprod", "dtype", "fixed") in {(each["op"], each["kind"], each["status"]) for each in again["fixed"]}
    assert again["new_findings"] == 0
    assert {each["id"] for each in again["broke"]} == {each["id"] for each in found["broke"]}


@pytest.mark.slow
def test_a_timed_diff_starts_with_the_cases_that_a_night_has_kept(tmp_path):
    opfuzz_json("run", "--ops", "atan", "--cases", 400, "--seed", 1, "--jobs", 1, cwd=tmp_path)
    key = {"op": "atan", "subject": "paddle:cpu", "reference": "torch:cpu"}
    with Database(str(tmp_path / "opfuzz.db")) as database:
        kept = database.read(lambda session: load_testimony(session, key, session.get(BuildRow, 1))).witnesses
    inputs = (each.trial.case.operands[0] for each in kept if each.trial.case.form == "function")
    values = max((each.values for each in inputs if each.dtype == "float32"), key=lambda each: len(set(each.flat)))
    refusal = (
        f"_atan = atan\natan = lambda x, **o: 1 / 0 if x.numpy().tobytes() == {values.tobytes()} else _atan(x, **o)"
    )
    head = python_with_own_paddle(tmp_path / "head", {"__init__.py": refusal})
    diff = "diff", "--base", "paddle:cpu", "--head", f"paddle:cpu@{head}", "--ops", "atan", "--seed", 2, "--jobs", 1
    assert [each["kind"] for each in opfuzz_json(*diff, "--time", 2, cwd=tmp_path)["broke"]] == ["rejects"]


def test_a_campaign_with_a_base_is_a_diff_on_the_workers(service, head, tmp_path):
    service.start_worker("--jobs", 1, "--python", f"change={head}")
    (tmp_path / "diff.toml").write_text('subject = "paddle:cpu@change"\nbase = "paddle:cpu"\n')
    done = service.call("campaign", "start", "--config", "diff.toml", *RUN, "--fail-on", "broke")
    assert done.returncode == 1, done.stderr
    digest = service.json("campaign", "digest")
    assert {each["op"] for each in digest["broke"]} == {"nn.functional.hardshrink", "erf"}
    assert {each["op"] for each in digest["fixed"]} == {"cumprod"}


@pytest.mark.slow
def test_a_later_night_fails_only_on_what_passed_before(head, tmp_path):
    def night(seed, subject):
        return opfuzz("run", *RUN, "--seed", seed, "--subject", subject, "--fail-on", "broke", cwd=tmp_path).returncode

    assert [night(1, "paddle:cpu"), night(2, "paddle:cpu"), night(3, f"paddle:cpu@{head}")] == [0, 0, 1]
    broke = {
        (each["op"], each["kind"]): each["id"] for each in opfuzz_json("campaign", "digest", cwd=tmp_path)["broke"]
    }
    assert {("nn.functional.hardshrink", "value"), ("erf", "rejects")} <= broke.keys()
    assert {op for op, _ in broke} == {"nn.functional.hardshrink", "erf"}
    assert "a case of it passed in campaign 2" in opfuzz("show", broke["erf", "rejects"], cwd=tmp_path).stdout


@pytest.mark.slow
def test_a_build_against_itself_passes_the_gate_whatever_bugs_it_has(tmp_path):
    ops = ("--ops", "logsumexp,gammainc,prod,remainder", "--cases", 2400, "--seed", 1, "--jobs", 1)
    done = opfuzz("diff", "--base", "paddle:cpu", "--head", "paddle:cpu", *ops, "--fail-on", "changed", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "### opfuzz diff: 0 broke, 0 fixed, 0 changed")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--base torch:cpu --head paddle:cpu", "use `opfuzz run`"),
        ("--base paddle --head paddle --fail-on new", "broke"),
        ("--base paddle --head paddle --junit no/such.xml", "cannot write"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(options, cause, tmp_path):
    done = opfuzz("diff", *options.split(), cwd=tmp_path)
    assert done.returncode == 2
    assert cause in done.stderr
    assert list(tmp_path.iterdir()) == []
