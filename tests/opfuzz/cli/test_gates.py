"""Exit code 0 says that what was asked for was tested, and that nothing was found."""

import json
from xml.etree import ElementTree

import pytest

from tests.commands import opfuzz, opfuzz_json
from tests.plugins import install_plugin

SAME_BUILDS = "--base", "paddle:cpu", "--head", "paddle:cpu", "--seed", 1, "--jobs", 1
PLUGIN = """
from opfuzz.declare import kernel, lanes, one_tensor

OPERATORS = [{}]
"""
BREAKING_SIN = """
import sys
if "workers.local.job" in sys.orig_argv:
    from strategies.catalogue import lookup
    lookup("sin").conform = lambda case: 1 / 0
"""
LOWEST_BY_MINUS_ONE = "paddle.remainder(paddle.to_tensor([-9223372036854775808]), paddle.to_tensor([-1]))"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_in_utf16_is_refused_by_that_name(tmp_path, encoding):
    (tmp_path / "calls.txt").write_bytes('paddle.abs(Tensor([2],"float32"))\n'.encode(encoding))
    done = opfuzz("check", "calls.txt", "--fail-on", "any", cwd=tmp_path)
    assert done.stderr == "opfuzz: calls.txt: it is not saved as UTF-8, but as UTF-16. Save it as UTF-8.\n"
    assert done.returncode == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "code", "cause"),
    [
        ("paddle.abs(\nCalls of March", 2, "no line could be read"),
        ('paddle.square(Tensor([2],"float16"))\npaddle.nothing()', 3, "no call was compared"),
        ('Calls of March\npaddle.abs(Tensor([2],"float32"))', 0, ""),
    ],
)
def test_a_check_passes_only_if_it_compared_something(tmp_path, text, code, cause):
    done = opfuzz("check", "-", "--fail-on", "any", input=text, cwd=tmp_path)
    assert done.returncode == code
    assert cause in done.stderr


@pytest.mark.slow
def test_a_crash_that_a_graph_shares_with_eager_mode_fails_a_check_of_that_graph(tmp_path):
    done = opfuzz("check", LOWEST_BY_MINUS_ONE, "--subject", "paddle-static:cpu", "--fail-on", "any", cwd=tmp_path)
    assert "remainder: crashes (SIGFPE)" in done.stdout
    assert done.returncode == 1


@pytest.mark.slow
def test_a_diff_names_the_operators_without_a_case_everywhere_and_does_not_pass(tmp_path):
    files = "--report", "diff.md", "--junit", "diff.xml"
    gate = "--ops", "add,sin,cos", "--cases", 2, "--fail-on", "broke"
    done = opfuzz("diff", *SAME_BUILDS, *gate, *files, "--json", cwd=tmp_path)
    [left_out] = json.loads(done.stdout)["not_run"]
    assert done.returncode == 3
    assert f"1 operator had no case: {left_out}." in done.stderr
    assert f"**1 operator had no case:** `{left_out}`." in (tmp_path / "diff.md").read_text()
    assert ElementTree.parse(tmp_path / "diff.xml").find(f".//*[@classname='opfuzz.{left_out}']/skipped") is not None
    assert f"Not run: `{left_out}`." in opfuzz("campaign", "digest", cwd=tmp_path).stdout
    assert opfuzz_json("campaign", "status", cwd=tmp_path)["not_run"] == [left_out]


@pytest.mark.slow
def test_a_clean_diff_has_a_passing_test_for_each_operator(tmp_path):
    gate = "--ops", "sin,cos", "--cases", 400, "--fail-on", "broke", "--junit", "diff.xml"
    assert opfuzz_json("diff", *SAME_BUILDS, *gate, cwd=tmp_path)["not_run"] == []
    suite = ElementTree.parse(tmp_path / "diff.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["2", "0", "0"]


@pytest.mark.slow
def test_a_run_says_what_it_left_out_and_passes_only_if_it_is_no_gate(tmp_path):
    run = "run", "--ops", "sin,cos,tan", "--cases", 2, "--seed", 1, "--jobs", 1
    done = opfuzz(*run, cwd=tmp_path)
    assert "1 operator had no case: " in done.stdout
    assert (done.returncode, opfuzz(*run, "--fail-on", "broke", cwd=tmp_path).returncode) == (0, 3)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["paddle.nn.functional.hardswish({x}, beta=2)", "len(5)"])
def test_a_plugin_that_raises_on_every_case_was_not_tested(tmp_path, monkeypatch, source):
    declared = f'kernel("my.tanh", one_tensor, paddle="{source}", torch="{{x}}.tanh()")'
    install_plugin(PLUGIN.format(declared), tmp_path, monkeypatch)
    done = opfuzz("run", "--ops", "my.tanh", "--cases", 60, "--seed", 1, "--jobs", 1)
    assert "your operator my.tanh was not tested" in done.stderr
    assert "TypeError" in done.stderr
    assert done.returncode == 3


@pytest.mark.slow
def test_the_strategy_lanes_gives_a_kernel_its_axis(tmp_path, monkeypatch):
    declared = 'kernel("my.flip", lanes, paddle="{x}.flip({axis})", torch="{x}.flip({axis})")'
    install_plugin(PLUGIN.format(declared), tmp_path, monkeypatch)
    summary = opfuzz_json("run", "--ops", "my.flip", "--cases", 400, "--seed", 1, "--jobs", 1)
    assert summary["state"] == "finished"
    assert summary["compared"] > 200


@pytest.mark.slow
def test_an_exception_of_our_own_leaves_the_run_incomplete(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(BREAKING_SIN)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    done = opfuzz("run", "--ops", "sin,cos", "--cases", 200, "--jobs", 1, "--json")
    assert [json.loads(done.stdout)[key] for key in ("state", "not_run")] == ["incomplete", ["sin"]]
    assert "is incomplete. It set aside sin: a fault in opfuzz: ZeroDivisionError" in done.stderr
    assert done.returncode == 3


@pytest.mark.slow
def test_a_run_names_the_operators_that_compared_nothing(tmp_path):
    run = "run", "--ops", "tanh,real", "--only", "float32", "--cases", 40, "--seed", 1, "--jobs", 1
    assert opfuzz_json(*run, cwd=tmp_path)["not_compared"] == ["real"]
