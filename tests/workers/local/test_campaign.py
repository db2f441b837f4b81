"""Whole campaigns: how they end, and what they repeat."""

import json
import re
import signal
import subprocess
import sys

import pytest

import opfuzz
from storage.findings.ranking import grouped
from strategies.catalogue import OPERATORS
from tests.commands import OPFUZZ, opfuzz_json, run_script
from tests.commands import opfuzz as run_opfuzz
from tests.servers import family, is_alive, wait_until

ENDING_SECONDS = 20  # generous, since other tests share the machine


@pytest.fixture
def running(tmp_path):
    """A campaign of an hour, on operators that hang and crash, once it has a finding."""
    db = tmp_path / "opfuzz.db"
    command = [*OPFUZZ, "run", "--ops", "gcd,prod,cumprod", "--time", "1h", "--jobs", "2", "--json", "--db", db]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, cwd=tmp_path) as process:
        try:
            while "Fuzzing" not in process.stderr.readline():
                assert process.poll() is None
            wait_until(lambda: opfuzz.findings(db=db), 90)
            yield process, db
        finally:
            process.kill()


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_a_signal_ends_a_run_keeps_its_findings_and_leaves_no_process(running, number):
    process, db = running
    everyone, found = family(process.pid), opfuzz.findings(db=db)
    assert len(everyone) >= 7
    process.send_signal(number)
    wait_until(lambda: not any(map(is_alive, everyone)), ENDING_SECONDS)
    assert {finding.id for finding in opfuzz.findings(db=db)} >= {finding.id for finding in found}
    assert "Traceback" not in process.stderr.read()
    assert {path.name for path in db.parent.iterdir()} <= {"opfuzz.db", "opfuzz.db-wal", "opfuzz.db-shm"}
    if number != signal.SIGKILL:
        summary = json.loads(process.stdout.read())
        assert (process.wait(), summary["state"]) == (0, "stopped")
        assert summary["cases"] > 0


@pytest.mark.slow
def test_a_run_outlives_a_killed_job_and_obeys_campaign_stop(running):
    process, db = running
    everyone = family(process.pid)
    everyone[0].children()[0].kill()
    while "a job was replaced" not in process.stderr.readline():
        assert process.poll() is None
    assert opfuzz_json("campaign", "stop", 1, "--db", db)["state"] == "stopped"
    assert json.loads(process.stdout.read())["state"] == "stopped"
    wait_until(lambda: not any(map(is_alive, everyone)), ENDING_SECONDS)


@pytest.mark.slow
def test_a_seed_and_a_number_of_cases_fix_the_findings_and_a_second_run_adds_only_hits(tmp_path):
    def run(db, jobs):
        summary = opfuzz.run("cumprod,clip,fmax,isclose", cases=4000, seed=9, jobs=jobs, db=tmp_path / db)
        return summary, {(f.title, f.call): f.hits for f in opfuzz.findings(db=tmp_path / db)}

    (first, found), (_, with_two_jobs), (second, again) = run("a.db", 1), run("b.db", 2), run("a.db", 2)
    assert (first.cases, first.state) == (4000, "finished")
    assert len(found) == first.new_findings >= 8
    assert found == with_two_jobs
    assert (second.findings, second.new_findings) == (len(found), 0)
    assert all(again[key] > hits for key, hits in found.items())


@pytest.mark.slow
def test_one_run_covers_several_pairs(tmp_path):
    subjects = ("--subject", "paddle:cpu", "--subject", "torch:cpu", "--reference", "numpy:cpu")
    summary = opfuzz_json("run", *subjects, "--ops", "sign,exp", "--cases", 600, "--seed", 1, "--jobs", 1, cwd=tmp_path)
    coverage = opfuzz_json("ops", "--op", "sign", "--coverage", cwd=tmp_path)
    assert summary["cases"] == 1200
    assert {each["subject"].split()[0]: each["cases"] for each in coverage} == {"paddle": 300, "torch": 300}


@pytest.mark.slow
@pytest.mark.skipif(sys.version_info >= (3, 13), reason="paddle2onnx has no wheel for this Python")
def test_a_warning_names_the_one_of_several_subjects_that_lacks_an_operator(tmp_path):
    subjects, db = ["paddle:cpu", "paddle-onnx:cpu"], tmp_path / "opfuzz.db"
    command = ["run", *(f"--subject={each}" for each in subjects), "--ops=digamma", "--cases=20", "--jobs=1"]
    printed = subprocess.run([*OPFUZZ, *command, "--db", db], capture_output=True, text=True).stderr
    assert re.findall(r"no case of digamma was compared on (\S+),", printed) == subjects[1:], printed


@pytest.mark.slow
def test_pytorch_against_itself_shows_nothing_but_its_own_crashes_and_faults_of_writing(tmp_path):
    run = ("run", "--subject", "torch:cpu", "--reference", "torch:cpu", "--cases", 42000, "--seed", 1)
    # In so few cases, an operator with few dtypes may draw none of them.
    summary = opfuzz_json(*run, uncompared=OPERATORS, cwd=tmp_path)
    assert summary["compared"] > 28000
    others = [finding for finding in opfuzz_json("findings", cwd=tmp_path) if finding["kind"] != "crash"]
    assert all("out=" in finding["title"] or finding["kind"] == "mutation" for finding in others)
    # Each is PyTorch's own: `out=` raises or writes nothing where the plain call is right, and `cov` zeroes its input.
    assert {finding["op"] for finding in others} <= {"diff", "fft.ihfftn", "where", "linalg.cov"}


@pytest.mark.slow
def test_a_run_explains_the_findings_that_it_lists_after_its_time_and_the_others_say_that_they_wait(tmp_path):
    """The first round outlasts the time, and these operators share kernels with bugs."""
    for seed in range(8, 13):  # how far a timed run gets depends on the machine
        db = tmp_path / f"{seed}.db"
        assert (
            run_opfuzz("run", "--ops", "*pool*", "--time", 3, "--jobs", 1, "--seed", seed, "--db", db).returncode == 0
        )
        found = opfuzz.findings(db=db)
        assert all(group.head.explained for group in grouped(found))
        if waiting := next((each for each in found if not each.explained), None):
            break
    assert "Needs: not explained yet." in run_opfuzz("show", waiting.id, "--db", db).stdout
    [written] = opfuzz_json("export", waiting.id, "--out", tmp_path, "--db", db)
    assert run_script(written["path"]).returncode == 1
    [rechecked] = opfuzz_json("recheck", waiting.id, "--db", db)
    shown = opfuzz_json("show", waiting.id, "--db", db)
    assert (shown["explained"], shown["title"]) == (True, rechecked["title"])
    assert shown["trigger"]["needs"]
