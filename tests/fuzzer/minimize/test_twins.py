"""What twins show a failure to need."""

import math
import sys

import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmarks.faults.mutations import MUTATIONS
from benchmarks.planted import campaign, mutated_python, shortcoming
from fuzzer.minimize.replay import Replayer
from fuzzer.minimize.twins.needs import roundest
from fuzzer.minimize.twins.search import with_twins
from fuzzer.oracle.verdict import Failure
from fuzzer.triggers.description import describe
from fuzzer.triggers.differences import differences
from strategies.catalogue import OPERATORS, lookup
from strategies.draw.fanout import single_cases
from strategies.model.case import Tensor
from tests.cases import backward, case, planted, respelled, t
from tests.engine import finding_in, investigated

F = "nn.functional."


@pytest.mark.slow
def test_planted_mutations_are_each_one_finding_with_the_right_trigger(tmp_path):
    chosen = [each for each in MUTATIONS if each.op in ("sin", "cumsum", "exp", "cos", "asinh", "log", "nanmean")]
    found = campaign(tmp_path / "planted.db", f"torch:cpu@{mutated_python(tmp_path)}", chosen, cases=3000, seed=1)
    assert [shortcoming(each, found[each.op]) for each in chosen] == [""] * 7
    assert shortcoming(chosen[0], found["cumsum"]) == "wrong trigger"
    assert {"layout", "rank", "size", "values"} <= set(found["sin"][0].trigger.any_of)


@pytest.mark.parametrize(
    ("call", "needs"),
    [
        (case(F + "hardshrink", x=t([0.5])), {"|x| equal to threshold"}),
        (backward(case(F + "group_norm", x=t([[[1, 2]]]), num_groups=1)), {"no weight"}),
        (
            case(F + "affine_grid", theta=t([[[1, 2, 3], [4, 5, 6]]]), out_shape=(1, 1, 1, 2)),
            {"a side of 1 in out_shape"},
        ),
        (case(F + "log_softmax", x=t([1, 100])), {"a gap above 64 along the axis"}),
        (
            backward(case("min", x=t(np.arange(1, 9).reshape(1, 1, 2, 2, 2)), axis=(3, 2))),
            {"x of rank 5 or more", "several axes in axis"},
        ),
        (case(F + "conv1d", x=t([[[1]]]), weight=t([[[1, 2]]]), padding="SAME", dilation=2), {"padding='SAME'"}),
        (
            backward(case(F + "batch_norm", x=t([[1]]), running_mean=t([2]), running_var=t([1]), weight=t([1]))),
            {"the gradient of weight", "no bias"},
        ),
        (
            case(
                "Tensor.__getitem__",
                x=t([1, 2]),
                item=(None, Tensor("bool", (2,), b"\1\1", role="mask")),
                form="method",
            ),
            {"None before a mask"},
        ),
        (
            case("vision.ops.nms", boxes=t([[1, 2, 3, 4], [5, 6, 7, 8]]), iou_threshold=0.3, scores=t([1, 2]), top_k=1),
            {"a top_k that shortens the result"},
        ),
        (backward(case("linalg.eigvalsh", x=t(np.arange(1, 9).reshape(2, 2, 2)))), {"a batch of matrices"}),
        (backward(case("prod", x=t([0.5]), dtype="int64")), {"an integer dtype as dtype="}),
        (
            case(F + "max_pool2d", x=t([[[[1]]]]), kernel_size=2, padding=1, ceil_mode=True),
            {"a window that starts after the input's end"},
        ),
        (case(F + "layer_norm", x=t([1]), normalized_shape=(1,)), {"a member of normalized_shape for every axis"}),
        (case("repeat_interleave", x=t([1]), repeats=0), {"repeats=0"}),
    ],
    ids=lambda value: getattr(value, "op", ""),
)
def test_a_trigger_states_the_condition(pair, call, needs):
    finding = finding_in(pair, call)
    assert needs <= set(finding.trigger.needs)
    assert "..." not in finding.title
    assert finding.twins
    for twin in finding.twins:
        [trial] = pair.try_batch(lookup(call.op), [twin.case])
        assert not trial.failure_like(finding.failure.verdict), twin.change


def test_a_threshold_is_found_by_bisection(pair):
    op = planted("x * 0", "x.dtype == paddle.float32 and ((v > 5000) & (v < np.inf)).any()")
    trigger = investigated(pair, op, case(op.name, x=t([1e9]))).trigger
    assert trigger.needs[0] == "float32"
    assert "x above 5,000" in trigger.needs


@given(st.floats(allow_nan=False), st.floats(allow_nan=False))
@example(1.0, sys.float_info.max)
@example(-math.inf, -sys.float_info.max / 1.5)
@example(sys.float_info.max, math.inf)
def test_a_rounded_bound_still_parts_the_two_values(passing, failing):
    assume(-sys.float_info.max < failing > passing)
    assert passing <= roundest(passing, failing) < failing


@given(st.sampled_from(list(OPERATORS.values())).flatmap(lambda op: st.lists(single_cases(op), min_size=2, max_size=2)))
def test_any_two_cases_of_an_operator_are_described_and_told_apart(cases):
    op, (one, other) = OPERATORS[cases[0].op], cases
    assert describe(op, one)
    assert differences(op, one, one) == {}
    assert all(differences(op, one, other).values())


def test_a_twin_differs_in_one_thing_and_says_which(pair):
    op = planted("x * 0", "x.ndim == 2 and x.dtype == paddle.float64")
    finding = investigated(pair, op, case(op.name, x=t([[3, 4]], "float64")))
    assert set(finding.trigger.needs) == {"float64", "x of rank 2 or more", "x of rank 2 or less"}
    assert [len(differences(op, finding.case, each.case)) for each in finding.twins] == [1, 1, 1]
    assert {"float32", "x of shape [1]"} <= {each.change for each in finding.twins}


def test_what_cures_only_the_minimal_case_is_no_need(pair):
    op = respelled("sum", paddle="{call} + (0 if {keepdim} and x.size == 1 else 1)")
    trigger = investigated(pair, op, case("sum", x=t([1]))).trigger
    assert not [each for each in trigger.needs if "keepdim" in each]
    assert trigger.needs_more


def test_our_own_arguments_are_said_in_a_users_words():
    op, plain = lookup("to_tensor"), case("to_tensor", data=t([1]))
    assert list(differences(op, plain, plain.with_args({"given_as": "list"})).values()) == ["list as the data"]


def test_a_default_that_a_failure_needs_is_named(pair):
    op = respelled("sum", paddle="{call} + (0 if {keepdim} else 1)")
    trigger = investigated(pair, op, case("sum", x=t([1]))).trigger
    assert "keepdim=False" in trigger.needs
    assert "axis" in trigger.any_of


def test_a_precondition_that_minimizing_has_mended_is_no_need(pair):
    x, y = t([-(2**63), 1], "int64"), t([-1], "int64")
    assert "broken:shape" not in finding_in(pair, case("remainder", x=x, y=y, broken="shape")).facts_by_key


def test_what_no_case_can_do_without_is_only_a_possible_need(pair):
    op = respelled("sum", paddle="{call} + 1 if x.size == 0 else 1 / 0")
    finding = investigated(pair, op, case("sum", x=t([])))
    assert (finding.trigger.needs, finding.trigger.untried) == ((), ("empty x",))
    assert "May need: empty x." in finding.conditions_in_words


def test_the_parts_of_a_complex_number_are_varied_apart(pair):
    op = planted("x * 0", "x.is_complex() and bool((x.imag().abs() > 1e20).any())")
    needs = investigated(pair, op, case(op.name, x=t([1 + 1e30j], "complex128"))).trigger.needs
    assert [each for each in needs if each.startswith(("|x| above", "x above"))]


def test_a_dtype_that_is_too_coarse_to_show_the_error_is_no_twin(pair):
    op = respelled("sin", paddle="{call} * 1.0005 if x.is_floating_point() else {call}")
    finding = investigated(pair, op, case("sin", x=t([1])))
    assert not {"float16", "bfloat16"} & {each.case.dtype for each in finding.twins}
    assert not [each for each in finding.trigger.needs if "16" in each or "32" in each]


def test_a_bound_is_found_beside_a_boolean_operand(pair):
    op = respelled("add", paddle="x + y.astype(x.dtype) + (x > 50).astype(x.dtype)")
    [trial] = pair.try_batch(op, [call := case("add", x=t([70]), y=t([True], "bool"))])
    finding = replace(investigated(pair, op, call), failure=Failure(trial, trial.verdicts[-1]))
    finding = with_twins(Replayer(pair, op), finding, ())
    assert [each for each in finding.trigger.needs if "above 50" in each]


def test_an_argument_that_decides_a_layers_weights_is_a_need(pair):
    weights = (t(np.ones((3, 1))), t(np.ones((3, 1))), t(np.ones(3)))
    call = case("nn.GRU", x=t([[[1]]]), weights=weights, bias_hh_attr=False)
    assert finding_in(pair, call).trigger.needs == ("bias_hh_attr=False",)


def test_a_need_is_dropped_if_the_bug_comes_back_without_it(pair):
    op = planted("x * 0", "x.ndim == 2 or x.size > 2")
    needs = investigated(pair, op, case(op.name, x=t([[3]]))).trigger.needs
    assert not [each for each in needs if "rank" in each]


def test_it_says_which_axis_must_be_empty(pair):
    op = respelled("exp", paddle="{call}[None] if x.ndim == 2 and x.shape[0] and not x.shape[1] else {call}")
    needs = investigated(pair, op, case("exp", x=t(np.zeros((1, 0))))).trigger.needs
    assert [each for each in needs if "axis in x" in each]
