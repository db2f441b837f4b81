from random import Random

import pytest

from fuzzer.execution.starting import start_pair
from fuzzer.findings.cause import cause_of
from fuzzer.targets.target import parse_pair
from strategies.catalogue import lookup
from tests.cases import case, index, t, z
from tests.commands import opfuzz, opfuzz_json, run_script
from tests.conftest import missing
from tests.engine import exit_code, finding_in, findings_of
from tests.fuzzer.targets.graphs.test_static import planted
from tests.servers import ROOT

pytestmark = pytest.mark.slow

PYTHON = ROOT / ".venv-lite" / "bin" / "python"


@pytest.fixture(scope="module")
def subject():
    if not PYTHON.exists():
        missing("needs `make lite`")
    return f"paddle-lite:cpu@{PYTHON}"


@pytest.fixture(scope="module")
def lite(subject):
    with start_pair(*parse_pair(subject, None)) as pair:
        yield pair


def test_a_campaign_reports_an_abort_and_not_an_operator_that_lite_lacks(subject, tmp_path):
    options = ("--subject", subject, "--ops", "tanh,erfinv,any", "--cases", 75, "--seed", 1, "--jobs", 1)
    opfuzz_json("run", *options, uncompared=["erfinv"], cwd=tmp_path)
    coverage = {each["name"]: each for each in opfuzz_json("ops", "--coverage", "--op", "tanh,erfinv", cwd=tmp_path)}
    assert coverage["tanh"]["valid_compared"] > 5
    assert coverage["erfinv"]["absent"]
    assert opfuzz_json("findings", "--op", "erfinv", cwd=tmp_path) == []
    crash, *_ = opfuzz_json("findings", "--op", "any", "--kind", "crash", cwd=tmp_path)
    assert "Check failed" in opfuzz("show", crash["id"], cwd=tmp_path).stdout
    [written] = opfuzz_json("export", crash["id"], "--out", tmp_path, cwd=tmp_path)
    assert run_script(written["path"], PYTHON).returncode == 1
    assert run_script(written["path"]).returncode == 125


def test_unique_runs_with_each_subset_of_its_outputs(lite):
    op, asked = lookup("unique"), dict.fromkeys(("return_index", "return_inverse", "return_counts"), True)
    subsets = lite.backends[0].modes.of_call(op, case("unique", x=t([3, 1, 3]), **asked), Random(0), 4)
    assert len({each.modes for each in subsets}) == 15
    for outcome in lite.run_all(op, subsets, "subject"):
        assert [each.values.tolist() for each in outcome.outputs] == [[1, 3], [1, 0], [1, 0, 1], [1, 2]]


def test_outputs_that_are_only_right_together_are_not_mixed_with_paddles(lite):
    call = case("topk", x=t([1, 3, 2]), k=2, sorted=False)
    assert lite.backends[0].modes.of_call(lookup("topk"), call, Random(0), 2) == [call]


def test_a_question_that_python_answers_is_no_model(lite):
    assert [lite.backends[0].has(lookup(name)) for name in ("is_floating_point", "isnan")] == [False, True]


def test_each_element_of_a_bool_result_is_read(lite):
    call = case("greater_than", x=t([[1, 5], [5, 1]]), y=t([[3, 3], [3, 3]]))
    [outcome] = lite.run_all(lookup("greater_than"), [call], "subject")
    assert outcome.outputs[0].values.tolist() == [[False, True], [True, False]]


def test_refusing_what_eager_mode_reads_out_of_bounds_is_no_finding(lite):
    assert finding_in(lite, case("gather", x=z(0), index=index([0]))) is None


def test_results_that_lose_rank_0_share_a_cause(lite):
    one, other = (cause_of(finding_in(lite, case(name, x=t([1])))) for name in ("mean", "prod"))
    assert one == other


def test_what_lite_lacks_is_no_crash(lite):
    [no_operator] = lite.run_all(lookup("erfinv"), [case("erfinv", x=t([0.5]))], "subject")
    [no_kernel] = lite.run_all(lookup("abs"), [case("abs", x=t([1], "int64"))], "subject")
    assert (no_operator.reading.excuse, no_kernel.reading.excuse) == ("no function", "no kernel")


def test_a_fault_in_the_model_is_one_finding(lite, tmp_path):
    op = planted("paddle.sin(x) if x.ndim > 1 and not paddle.in_dynamic_mode() else paddle.tanh(x)")
    [found] = [each for each in findings_of(lite, op, cases=40) if each.kind == "value"]
    assert "rank>=2" in found.facts_by_key
    assert found.case.elements == 1
    assert [exit_code(tmp_path, each, found, PYTHON) for each in (op, planted("paddle.tanh(x)"))] == [1, 0]


def test_without_its_environment_it_says_how_to_build_one(tmp_path):
    done = opfuzz("run", "--subject", "paddle-lite:cpu", "--ops", "tanh", cwd=tmp_path)
    assert done.returncode == 3
    assert "make lite" in done.stderr
    assert "Traceback" not in done.stderr
