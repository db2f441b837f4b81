"""`opfuzz check`, `run --from` and `export --format config`, on the real frameworks."""

import json
import re
import signal
import subprocess

import pytest

from storage.campaigns.chunks import outcome_counts
from storage.database import Database
from tests.commands import OPFUZZ, opfuzz, opfuzz_json
from tests.servers import ROOT, wait_until

KEEPS_INT32 = 'paddle.cumprod(Tensor([8, 1024, 128],"int32"), 1, )'
CRASHES = 'paddle.unsqueeze(Tensor([16, 512],"float32"), 4294967296, )'
LINES = [
    ('paddle.Tensor.__getitem__(Tensor([4, 8],"float32"), tuple(slice(None,None,None),0,), )', "match"),
    ('paddle.add(Tensor([2],"float32"), Tensor([3],"float32"), )', "match"),
    (KEEPS_INT32, "finding"),
    (CRASHES, "finding"),
    ('paddle.square(Tensor([2],"float16"), )', "unsupported"),
    ('paddle.abs(Tensor([2],"float8_e5m2"), )', "unsupported"),
    ('paddle.incubate.nn.functional.fused_bias_act(Tensor([2],"float32"), )', "unknown_op"),
    ('paddle.abs(Tensor([1000000000, 1000000000],"float32"), )', "too_large"),
    ("paddle.zeros(list[1000000000,1000000000,], )", "too_large"),
    ("paddle.arange(1000000000000000000, )", "too_large"),
    ("paddle.abs(" + "list[" * 10_000, "unreadable"),
    ("| <b>title</b> `\x1b[31m", "unreadable"),
    ('paddle.nn.functional.cross_entropy(Tensor([32, 10],"float32"), Tensor([32],"int64"), )', "match"),
]
COUNTS = {"match": 3, "finding": 2, "unsupported": 2, "unknown_op": 1, "too_large": 3, "unreadable": 2}
COUNTS |= {"unconfirmed": 0, "not_as_written": 0}
SAMPLES = ROOT.parent / "shared/apitest"


def results(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    """As Windows saves it, with comments and blank lines."""
    folder = tmp_path_factory.mktemp("check")
    text = "".join(f"{line}\r\n\r\n  # a comment\r\n" for line, _ in LINES)
    (folder / "calls.txt").write_bytes(text.encode("utf-8-sig"))
    return folder, opfuzz_json("check", "calls.txt", "--lines", "lines.jsonl", "--report", "report.md", cwd=folder)


def test_each_line_has_one_outcome_and_a_bad_one_stops_nothing(checked):
    folder, summary = checked
    lines = results(folder / "lines.jsonl")
    assert [(each["line"], each["outcome"]) for each in lines] == [(3 * i + 1, o) for i, (_, o) in enumerate(LINES)]
    assert (summary["outcomes"], summary["unchecked"], summary["state"]) == (COUNTS, 0, "finished")
    assert summary["lines"] == [each for each in lines if each["outcome"] != "match"]
    assert (lines[-2]["file"], lines[-2]["column"]) == ("calls.txt", 1)
    assert lines[1]["note"].startswith("both refuse it")


def test_a_model_sized_failure_is_minimized_to_a_handful_of_elements(checked):
    findings = opfuzz_json("findings", cwd=checked[0])
    assert {(each["op"], each["kind"]) for each in findings} >= {("cumprod", "dtype"), ("unsqueeze", "crash")}
    assert max(each["elements"] for each in findings) <= 4


def test_the_report_is_a_table_by_api_with_its_findings(checked):
    report = (checked[0] / "report.md").read_text()
    assert "| **all** | 13 | 3 | 2 | 2 | 1 | 3 | 2 |" in report
    assert "| `paddle.cumprod` | 1 | 0 | 1 | 0 | 0 | 0 | 0 |" in report
    assert f"`{CRASHES}`" in report


@pytest.mark.slow
def test_an_exported_line_meets_its_finding_again(checked):
    folder = checked[0]
    [finding] = opfuzz_json("findings", "--kind", "dtype", cwd=folder)
    line = opfuzz("export", finding["id"], "--format", "config", "--out", "-", cwd=folder).stdout
    assert re.fullmatch(r'paddle\.cumprod\(Tensor\(\[1\],"int32"\), .*\)\n', line)
    done = opfuzz("check", "-", "--fail-on", "any", input=line, cwd=folder)
    assert done.returncode == 1
    assert f"(stdin):1: finding (paddle.cumprod): #{finding['id']}" in done.stdout


@pytest.mark.slow
def test_a_typed_call_and_the_cap(tmp_path):
    summary = opfuzz_json("check", "cumprod(Tensor([3, 4], 'int32'), dim=0)", "--max-elements", 11, cwd=tmp_path)
    assert [each["note"] for each in summary["lines"]] == ["it has more than 11 elements"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["paddle.abs(Tensor([2]"], "column 22"),
        (["absent.txt"], "absent.txt: No such file"),
        (["empty.txt"], "there is no call in empty.txt"),
        (["empty.txt", "--report", "./empty.txt"], "cannot write"),
        (["empty.txt", "--max-elements", 10**9], "--max-elements"),
        ([], "give either"),
        (["paddle.abs(paddle.to_tensor([[1], [2, 3]]))"], "column 12: the rows of a tensor must have one length"),
        (["empty.json"], "empty.json is not what `export --format json` writes"),
    ],
)
def test_bad_input_is_refused_before_anything_is_stored(tmp_path, args, cause):
    (tmp_path / "empty.txt").write_text("# nothing\n")
    (tmp_path / "empty.json").write_text('{\n  "case": {"op": "abs", "args": {}}\n}')
    done = opfuzz("check", *args, cwd=tmp_path)
    assert done.returncode == 2
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert {path.stem for path in tmp_path.iterdir()} == {"empty"}


def many_lines(path, count):
    path.write_text("".join(f'paddle.cumprod(Tensor([{1 + i % 5}],"{d}"), 0)\n' for i, d in enumerate(dtypes(count))))
    return {**dict.fromkeys(COUNTS, 0), "match": count * 3 // 4, "finding": count // 4}


def dtypes(count):
    return ["float32", "float64", "int64", "int32"] * (count // 4)


@pytest.mark.slow
def test_a_killed_check_resumes_without_its_file_and_counts_each_line_once(tmp_path):
    counts = many_lines(tmp_path / "calls.txt", 12_000)
    with subprocess.Popen([*OPFUZZ, "check", "calls.txt", "--jobs=1"], stderr=subprocess.PIPE, cwd=tmp_path) as process:
        while b"Checking" not in process.stderr.readline():
            assert process.poll() is None
        with Database(str(tmp_path / "opfuzz.db")) as database:
            wait_until(lambda: database.read(outcome_counts, 1)[0]["match"])
            process.send_signal(signal.SIGKILL)
            assert database.read(outcome_counts, 1)[1] > 0
    (tmp_path / "calls.txt").unlink()
    summary = opfuzz_json("check", "--resume", 1, "--jobs", 1, cwd=tmp_path)
    assert (summary["campaign"], summary["outcomes"], summary["cases"]) == (1, counts, 12_000)
    assert [each["hits"] for each in opfuzz_json("findings", "--kind", "dtype", cwd=tmp_path)] == [3000]


def test_a_check_runs_on_the_celery_workers(service):
    counts = many_lines(service.folder / "calls.txt", 2000)
    service.start_worker("--jobs", 1)
    assert service.json("check", "calls.txt", "--workers")["outcomes"] == counts


@pytest.mark.slow
def test_seeds_lead_to_failures_that_their_own_lines_do_not_have(tmp_path):
    (tmp_path / "calls.txt").write_text('paddle.cumprod(Tensor([64, 512],"float32"), 1)\npaddle.nothing()\n')
    done = opfuzz("run", "--from", "calls.txt", "--cases", 1500, "--seed", 1, "--jobs", 1, cwd=tmp_path)
    assert "1 seed. Left out: 1 line" in done.stderr
    findings = opfuzz_json("findings", cwd=tmp_path)
    assert {each["op"] for each in findings} == {"cumprod"}
    assert any(each["kind"] == "dtype" and "int32" in each["call"] for each in findings)


@pytest.mark.slow
@pytest.mark.skipif(not SAMPLES.is_dir(), reason="needs PaddleAPITest's sample files in ../shared/apitest")
def test_real_files_parse_and_reach_verdicts(tmp_path):
    traces = SAMPLES.glob("*.txt")
    summary = opfuzz_json("check", *traces, "--max-elements", 5000, "--lines", "l.jsonl", cwd=tmp_path)
    assert summary["outcomes"]["unreadable"] == 0
    newer = {each["outcome"] for each in results(tmp_path / "l.jsonl") if each["file"].endswith("newer-forms.txt")}
    assert newer == {"match"}
    in_scope = [
        each["outcome"]
        for each in results(tmp_path / "l.jsonl")
        if each["outcome"] != "too_large" and not re.search(r"\.(sparse|incubate|vision|geometric)\.", each["api"])
    ]
    assert in_scope.count("unknown_op") <= len(in_scope) / 10 >= 300
