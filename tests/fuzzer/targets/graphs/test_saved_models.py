"""The predictor and ONNX. The faults are real ones of Paddle 3.3.1 and Paddle2ONNX 2.1."""

import sys
from random import Random

import numpy as np
import psutil
import pytest
from msgspec.structs import replace

from fuzzer.execution.judging.attribution import turns_invalid
from fuzzer.execution.opinions import OtherLibraries
from fuzzer.execution.starting import start_pair
from fuzzer.findings.cause import cause_of
from fuzzer.minimize.investigate import investigate
from fuzzer.minimize.replay import Replayer
from fuzzer.oracle.verdict import Failure
from fuzzer.search.dispositions import Disposition, not_compared
from fuzzer.search.programs.batches import learn_pattern
from fuzzer.targets.graphs import modes
from fuzzer.targets.target import parse_pair
from strategies.catalogue import lookup
from strategies.draw.shapes import Tiny
from strategies.model.modes import Mode
from strategies.model.program import count_calls
from strategies.programs.patterns import draw_pattern
from tests.cases import case, number, respelled, t
from tests.engine import exit_code, finding_in, unittest_passes
from tests.programs import program, step, tried

pytestmark = pytest.mark.slow

F = "nn.functional."


@pytest.fixture(scope="module")
def others():
    return OtherLibraries(lambda: False)


@pytest.fixture(scope="module")
def onednn(others):
    with start_pair(*parse_pair("paddle-inference:cpu+onednn", None), others=others) as pair:
        yield pair


@pytest.fixture(scope="module")
def onnx(others):
    if sys.version_info >= (3, 13):
        pytest.skip("Paddle2ONNX has no wheel for this Python")
    with start_pair(*parse_pair("paddle-onnx:cpu", None), others=others) as pair:
        yield pair


def trial_of(pair, call, *chosen):
    return pair.try_batch(lookup(call.op), [replace(call, modes=chosen)])[0]


def test_a_finding_names_its_pass_and_its_exports_reproduce(onednn, tmp_path):
    found = finding_in(onednn, case("hypot", x=t([3], "float64"), y=t([4], "float64")))
    assert found.observed.passes == found.trigger.needs[-1:] == ("elementwise_act_onednn_fuse_pass",)
    assert str(cause_of(found)) == "a wrong value in elementwise_act_onednn_fuse_pass"
    mended = respelled("hypot", paddle="(x * x + y * y) ** 0.5")
    assert (exit_code(tmp_path, lookup("hypot"), found), exit_code(tmp_path, mended, found)) == (1, 0)
    assert not unittest_passes(tmp_path, lookup("hypot"), found)


@pytest.mark.parametrize("weights", [("y",), ("x", "y")])
def test_weights_are_parameters_that_python_operators_take(onednn, weights):
    call = case("subtract", form="operator", x=t([5]), y=t([1, 2]))
    trial = trial_of(onednn, call, *(Mode(modes.WEIGHT, name) for name in weights))
    assert trial.subject.outputs[0].values.tolist() == [4, 3]


def test_a_fault_of_a_predictors_second_run_needs_an_earlier_call(onednn):
    call = case(f"{F}conv2d", x=t([[[[1]], [[2]]]]), weight=t([[[[1]]], [[[2]]]]), groups=2)
    op, other = lookup(call.op), call.with_args({"weight": t([[[[3]]], [[[5]]]])})
    first, second = onednn.try_batch(op, [other, call])
    found = investigate(Replayer(onednn, op), Failure(second, *second.verdicts))
    assert (first.verdicts, found.case.modes) == ((), (modes.OTHER_VALUES,))


def test_a_pass_fuses_only_calls_whose_values_stay_in_the_graph(onednn):
    one = t(np.ones((1, 1, 1, 1)))
    steps = step(f"{F}conv2d", "y1", x="x1", weight="x2"), step(f"{F}leaky_relu", "y2", x="y1")
    shown, hidden = (tried(onednn, program(*steps, modes=each, x1=one, x2=one)) for each in ((), (modes.HIDDEN,)))
    assert shown.compared
    assert [each.kind for each in hidden.verdicts] == ["crash"]


def test_a_pattern_chains_the_links_of_its_stages(onednn):
    random = Random(1)
    stages = learn_pattern(onednn, random, "float32")
    drawn = list(filter(None, (draw_pattern(Tiny(random), stages, gradients=False) for _ in range(20))))
    assert len(drawn) > 10
    assert max(map(count_calls, drawn)) > 3


def test_what_the_plain_graph_gets_wrong_is_not_the_predictors(onednn):
    call = case(f"{F}channel_shuffle", x=t(np.ones((1, 2, 1, 1))), groups=2)
    trial = trial_of(onednn, call, Mode(modes.LATER, "x"))
    assert trial.verdicts == ()
    assert not_compared(trial).disposition is Disposition.INHERITED


def test_a_fault_of_saving_is_named_for_the_predictor_and_is_not_the_exporters(onednn, onnx):
    call = case("add", form="operator", x=t([1]), y=number(1, "float32"))  # the last addition is dropped
    assert finding_in(onednn, call).observed.passes == (modes.RELOADED.words,)
    assert trial_of(onnx, call).inherited


def test_eager_mode_is_blamed_where_pytorch_sides_with_the_graph(onednn):
    [verdict] = trial_of(onednn, case(f"{F}softmax", x=t(np.nan))).verdicts
    assert verdict.side == "reference"
    assert np.isnan(verdict.expected.values)


def test_two_pairs_ask_one_pytorch(onednn, onnx):
    valid, invalid = (case("add", x=t([1, 2]), y=t(y)) for y in ([1, 2], [1, 2, 3]))
    assert turns_invalid(onednn, lookup("add"), valid, invalid)
    sandboxes = psutil.Process().children()
    assert turns_invalid(onnx, lookup("add"), valid, invalid)
    assert psutil.Process().children() == sandboxes


@pytest.mark.parametrize(
    ("call", "excuse"),
    [
        (case("digamma", x=t([1])), "no function"),
        (case(f"{F}softplus", x=t([1]), beta=2), "no call"),
        (case("abs", x=t([1], "int16")), "no kernel"),
        (case("cast", x=t([1]), dtype="bfloat16"), "no kernel"),
        (case(f"{F}conv1d", x=t([[[1]]], "float64"), weight=t([[[1]]], "float64")), "no kernel"),
    ],
)
def test_what_the_exporter_or_the_runtime_lacks_is_no_finding(onnx, call, excuse):
    trial = trial_of(onnx, call)
    assert (trial.verdicts, trial.subject.reading.excuse) == ((), excuse)


def test_a_window_of_nothing_but_padding_has_no_right_maximum(onnx):
    call = case("nn.functional.max_pool2d", x=t([[[[1]]]]), kernel_size=1, padding=(1, 0, 0, 0))
    trial = trial_of(onnx, call)
    assert trial.subject.outputs != trial.reference.outputs
    assert trial.verdicts == ()


def test_an_overflow_of_eager_modes_own_formula_is_not_the_exporters(onnx):
    large = t([1e20] * 16)  # the squares overflow, of which eager mode makes NaN and ONNX an infinity
    assert trial_of(onnx, case("hypot", x=large, y=large)).inherited


def test_a_wrong_export_is_a_finding_whose_script_reproduces(onnx, tmp_path):
    op = lookup(f"{F}gelu")
    found = finding_in(onnx, case(op.name, x=t([1]), approximate=True))
    assert found.side == "subject"
    assert "approximate=True" in found.trigger.needs
    assert exit_code(tmp_path, op, found) == 1


def test_minimizing_does_not_end_in_an_invalid_call_that_eager_mode_takes(onnx):
    statistics = {"running_mean": t([1, 2]), "running_var": t([1, 2])}
    call = case(f"{F}batch_norm", x=t(np.ones((2, 3, 2))), data_format="NHWC", use_global_stats=False, **statistics)
    minimal = finding_in(onnx, call).case.args
    assert minimal["data_format"] == "NHWC"
    assert minimal["running_mean"].shape == minimal["running_var"].shape == minimal["x"].shape[-1:]
