import pytest
from msgspec.structs import replace

from fuzzer.execution.starting import start_pair
from fuzzer.findings.cause import cause_of
from fuzzer.findings.known import KnownFindings
from fuzzer.search.fuzzing import tried_batches
from fuzzer.search.loop import Loop
from fuzzer.targets.graphs.modes import CONSTANT, FIRST, IN_EVAL_MODE, OTHER_ARGUMENT, OTHER_VALUES, UNDER_NO_GRAD
from fuzzer.targets.target import parse_pair
from strategies.catalogue import lookup
from strategies.catalogue.math.elementwise import one_tensor
from strategies.errors import UnavailableError
from strategies.model.modes import Mode
from strategies.model.operator import Operator
from tests.cases import case, index, t
from tests.commands import opfuzz, opfuzz_json, run_script
from tests.engine import exit_code, findings_of, investigated, unittest_passes


def planted(source):
    return Operator("planted", "test", one_tensor, torch="x.clone()", paddle=source, method=False)


HEALTHY = planted("x.clone()")


@pytest.fixture(scope="module")
def static():
    with start_pair(*parse_pair("paddle-static:cpu", None)) as pair:
        yield pair


@pytest.mark.slow
def test_a_campaign_compares_with_eager_paddle_and_its_exports_reproduce(tmp_path):
    options = ("--subject", "paddle-static:cpu", "--ops", "sum", "--cases", 400, "--seed", 1, "--jobs", 1)
    summary = opfuzz_json("run", *options, cwd=tmp_path)
    assert summary["cases"] == 400
    assert summary["compared"] > 300
    first, *_ = found = opfuzz_json("findings", cwd=tmp_path)
    assert {(each["op"], each["reference"]) for each in found} == {("sum", "paddle:cpu")}
    for format in ("script", "unittest"):
        [written] = opfuzz_json("export", first["id"], "--format", format, "--out", tmp_path, cwd=tmp_path)
        assert run_script(written["path"]).returncode == 1
    assert "to_static" in opfuzz("export", first["id"], "--format", "markdown", "--out", "-", cwd=tmp_path).stdout


@pytest.mark.slow
def test_a_fault_under_an_unknown_dimension_is_one_finding_that_says_so(static, tmp_path):
    op = planted(
        "paddle.zeros_like(x) if list(getattr(x, 'shape'))[:1] == [-1] else x.clone()"
    )  # hidden from the tracer
    [found] = [each for each in findings_of(static, op, cases=60) if each.kind == "value"]
    assert f"mode:{FIRST}" in found.facts_by_key
    assert found.case.elements == 1
    assert (exit_code(tmp_path, op, found), exit_code(tmp_path, HEALTHY, found)) == (1, 0)
    assert not unittest_passes(tmp_path, op, found)
    assert unittest_passes(tmp_path, HEALTHY, found)


def test_a_graph_that_infers_another_shape_than_it_returns_is_a_finding(static):
    op = planted("y = x.clone()\nif not paddle.in_dynamic_mode():\n    y.set_shape([7])\ny")
    found = investigated(static, op, case("planted", x=t([1, 2])))
    assert found.kind == "shape"
    assert "infers shape [7] and returns" in found.title


@pytest.mark.slow
def test_a_crash_in_a_graph_is_gone_for_its_script_once_mended(static, tmp_path):
    op = planted("import ctypes\nx.clone() if paddle.in_dynamic_mode() else ctypes.string_at(0)")
    found = investigated(static, op, case("planted", x=t([1, 2]), grad=True))
    assert (found.kind, exit_code(tmp_path, op, found), exit_code(tmp_path, HEALTHY, found)) == ("crash", 1, 0)


def test_a_crash_that_eager_mode_has_too_is_not_the_graphs(static):
    assert investigated(static, planted("import ctypes\nctypes.string_at(0)"), case("planted", x=t([1]))) is None


def test_a_crash_on_a_call_that_eager_mode_refuses_is_the_graphs(static):
    op = planted("import ctypes\nx.reshape([7]) if paddle.in_dynamic_mode() else ctypes.string_at(0)")
    [trial] = static.try_batch(op, [case("planted", x=t([1]), broken="shape")])
    assert (trial.reference.status, [each.kind for each in trial.verdicts]) == ("raised", ["crash"])


def test_one_child_runs_many_graphs(static):
    calls = [replace(case("cos", x=t([1] * size), grad=True), modes=(Mode(FIRST, "x"),)) for size in range(1, 61)]
    assert [each.status for each in static.run_one_side(lookup("cos"), calls, "subject")] == ["returned"] * 60


def test_an_error_of_the_executor_is_told_without_the_python_stack(static):
    op = planted("paddle.gather(x, paddle.full([1], 9, 'int64'))")
    [outcome] = static.run_one_side(op, [case("planted", x=t([1, 2]))], "subject")
    assert outcome.status == "raised"
    assert "File " not in outcome.error
    assert "index" in outcome.error


def test_each_graph_that_is_right_runs_on_more_values(static):
    loop = Loop(static, KnownFindings(lookup("cos")))
    trials = [trial for batch in tried_batches(loop, 1, 100, lambda: False) for _, trial in batch]
    graphs = {(trial.case.dtype, trial.case.receiver[1].shape, trial.case.modes) for trial in trials}
    assert len(trials) == 100
    assert len(graphs) < 25


@pytest.mark.slow
def test_a_fault_of_the_primitives_is_theirs_alone(static, tmp_path):
    """Paddle 3.3.1 does not conjugate the derivative there."""
    op, call = lookup("log"), case("log", x=t([1j], "complex64"), grad=True)
    with start_pair(*parse_pair("paddle-static:cpu+prim", None)) as primitives:
        found = investigated(primitives, op, call)
    assert (found.kind, found.reference, static.try_batch(op, [call])[0].verdicts) == ("gradient", "paddle:cpu", ())
    assert exit_code(tmp_path, op, found) == 1


@pytest.mark.slow
def test_the_bytecode_tracer_gets_an_earlier_call_with_another_argument(tmp_path):
    """Paddle 3.3.1 then takes the number for a tensor."""
    op = lookup("nn.functional.max_unpool2d")
    call = case(op.name, x=t([[[[1]]]]), indices=index([[[[0]]]]), kernel_size=3, output_size=(1, 1))
    with start_pair(*parse_pair("paddle-static:cpu+sot", None)) as tracer:
        found = investigated(tracer, op, replace(call, modes=(OTHER_ARGUMENT,)))
    assert (found.case.modes, exit_code(tmp_path, op, found)) == ((OTHER_ARGUMENT,), 1)
    assert cause_of(found).place == "the tracing of a number as a tensor"


@pytest.mark.slow
def test_a_build_without_cinn_says_so():
    with pytest.raises(UnavailableError, match=r"built without CINN\. Install a build"):
        start_pair(*parse_pair("paddle-static:cpu+cinn", None))


def test_a_graph_that_was_first_called_under_no_grad_must_still_give_gradients(static):
    """Paddle 3.3.1 keeps the graph of that first call."""
    call = case("multiply", x=t([2]), y=t([3]), grad=True)
    earlier = [(OTHER_VALUES,), (IN_EVAL_MODE, OTHER_VALUES), (UNDER_NO_GRAD, OTHER_VALUES)]
    trials = static.try_batch(lookup("multiply"), [replace(call, modes=each) for each in earlier])
    assert [[each.kind for each in trial.verdicts] for trial in trials] == [[], [], ["gradient"]]
    assert "graph.eval()" in static.rendering(lookup("multiply"), trials[1].case, "subject").call


def test_a_constant_is_made_inside_the_graph(static):
    call = replace(case("add", x=t([1, 2]), y=t([3, 4])), modes=(Mode(CONSTANT, "y"),))
    assert "def forward(x):\n    y = paddle.to_tensor(" in static.rendering(lookup("add"), call, "subject").call
    [trial] = static.try_batch(lookup("add"), [call])
    assert (trial.subject.outputs[0].values.tolist(), trial.verdicts) == ([4, 6], ())
