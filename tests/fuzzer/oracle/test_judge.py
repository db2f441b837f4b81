import dataclasses
from itertools import islice, permutations

import numpy as np
import pytest
from msgspec.structs import replace
from numpy import inf, nan

from fuzzer.oracle.arbitration import arbitrate
from fuzzer.oracle.judge import judge
from strategies.catalogue import OPERATORS, lookup
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import fan_out
from strategies.model.case import Array
from tests.cases import backward, case, index, number, planted, respelled, t, z


def symptoms(pair, call, op=None):
    [trial] = pair.try_batch(op or lookup(call.op), [call])
    return [
        verdict.kind if verdict.side == "subject" else f"{verdict.kind} of the reference" for verdict in trial.verdicts
    ]


@pytest.mark.parametrize(
    ("call", "kinds"),
    [
        (case("cumprod", x=t([-5, 1], "int32"), dim=0), ["dtype"]),
        (case("cumprod", x=t([2**30, 8], "int32"), dim=0), ["dtype"]),
        (case("rad2deg", x=t([1], "int16")), ["dtype", "value"]),
        (case("remainder", x=t([4], "int64"), y=t([[0]], "int64")), ["crash"]),
        (case("gcd", x=t(-inf, "float64"), y=t(nan, "float64")), ["hang"]),
        (case("fmax", x=t([2**55 + 6], "int64"), y=t([1], "int64")), ["value"]),
        (case("logsumexp", x=t([inf]), axis=0), ["value"]),
        (case("argmax", x=t([-1, nan, 2])), ["value"]),
        (case("isclose", x=t(1), y=t([1, 2])), ["rejects"]),
        (case("cumsum", x=t([1]), axis=2**32, broken="axis"), ["accepts"]),
        (case("unique", x=z(0, 1)), ["shape"]),
        (case("prod", x=t([0]), grad=True), ["gradient"]),
        (case("prod", x=t([2, 3], "int64"), grad=True), ["gradient"]),
        (case("kthvalue", x=t(1), k=1, grad=True), ["gradient"]),
        (case("cosh", x=t([89] * 32)), ["value of the reference"]),
        (
            case("divide", x=number(1e-308, "float64"), y=t([5e-324], "float64"), form="operator"),
            ["value of the reference"],
        ),
    ],
    ids=lambda value: getattr(value, "op", ""),
)
def test_real_bugs_get_their_kind(pair, call, kinds):
    assert symptoms(pair, call) == kinds


@pytest.mark.parametrize(
    ("call", "paddle"),
    [
        pytest.param(case("sum", x=t([1]), axis=3, broken="axis"), "", id="both refuse"),
        pytest.param(case("exp", x=t([1], "bool")), "", id="no kernel"),
        pytest.param(case("bitwise_and", x=z(0, dtype="int64"), y=z(0, dtype="int32")), "", id="no kernel, empty"),
        pytest.param(
            case(
                "multi_label_margin_loss", input=z(0, 1, dtype="int32"), label=index(np.zeros((0, 1))), reduction="sum"
            ),
            "",
            id="the reference takes the dtype only when empty",
        ),
        pytest.param(case("max_pool2d", x=z(1, 1, 0, 2), kernel_size=2, padding=(1, 1, 0, 1)), "", id="an empty side"),
        pytest.param(case("max_pool3d", x=z(1, 1, 1, 1, 1), kernel_size=(2, 1, 1), padding=1), "", id="only padding"),
        pytest.param(case("sin", x=t([1])), "paddle.not_in_this_release(x)", id="absent"),
        pytest.param(case("unique", x=z(0, 3), axis=1), "", id="the reference's own limit"),
        pytest.param(case("cumsum", x=t([1], "int32"), axis=0, form="inplace"), "", id="in place, another dtype"),
        pytest.param(case("sum", x=t([1e4, 1e-3, -1e4])), "x[0] + x[2] + x[1]", id="cancellation"),
        pytest.param(case("sum", x=t([3e38, 3e38, -3e38])), "x[0] + x[2] + x[1]", id="overflow on the way"),
        pytest.param(case("tan", x=t([1.5707964])), "paddle.tan(x + 1e-7)", id="near a pole"),
        pytest.param(case("pow", x=t([2**55], "int64"), y=number(3)), "x * 0 + 1", id="integer overflow"),
        pytest.param(case("cast", x=t([nan]), dtype="int32"), "paddle.ones([1], 'int32')", id="NaN as an integer"),
        pytest.param(case("argmax", x=t([2, 1, 2])), "paddle.to_tensor(2)", id="another index among ties"),
        pytest.param(case("max", x=t([2, 2]), grad=True), "", id="gradient among ties"),
        pytest.param(case("abs", x=t([0]), grad=True), "x * 1", id="gradient at a kink"),
        pytest.param(
            case("sqrt", x=t([-1, inf]), grad=True), "x.sqrt().detach() + (x > 9).astype('float32')", id="no derivative"
        ),
        pytest.param(
            case("scatter", x=t([0]), index=index([0, 0]), updates=t([1, 2])), "updates[:1]", id="writes collide"
        ),
        pytest.param(case("cumsum", x=t([1, 2], "int32"), grad=True), "", id="a right integer gradient"),
        pytest.param(
            case("hypot", x=t(3.385), y=t(np.resize([0, 0.17, 2.9, 0], 2050)), grad=True), "", id="a long gradient sum"
        ),
        pytest.param(
            case("cumsum", x=t([0.1] * 1025)), "paddle.to_tensor(x.numpy().cumsum())", id="a plain float32 loop"
        ),
        pytest.param(
            case("unique", x=t([5, 3, 5]), return_index=True),
            "x.unique(), paddle.to_tensor([1, 2])",
            id="a later place",
        ),
        pytest.param(
            case("signal.stft", x=z(0, 4), n_fft=4, center=False, pad_mode="unknown", broken="mode"),
            "",
            id="the reference refuses for another reason",
        ),
        pytest.param(
            case("linalg.pinv", x=t([[1, 1, 2], [1, 5, 1], [2, 1, 9]]), hermitian=True, grad=True),
            "",
            id="a gradient that differs only outside the symmetric matrices",
        ),
        pytest.param(
            case("polar", x=t([np.finfo(float).max], "float64"), y=t([2**24])),
            "",
            id="a modulus past the largest float",
        ),
        pytest.param(case("sin", x=t(nan, "bfloat16")), "", id="the bits of a NaN"),
        pytest.param(case("cdist", x=t([[nan]]), y=t([[1]]), p="inf"), "", id="a NaN that is passed on"),
        pytest.param(case("pdist", x=t([[nan], [1]]), p=0.0), "", id="a NaN that counts as a difference"),
        pytest.param(
            backward(case("linalg.cov", x=t([1, -1000]), aweights=t([1, 2]))), "", id="terms that cancel for any input"
        ),
        pytest.param(
            backward(case("linalg.cov", x=t([1, 7]), aweights=t([1, 0.1])), order=2, seed=16),
            "",
            id="a second derivative that both sides round",
        ),
        pytest.param(
            case("isin", x=t([-1, -1]), test_x=t(range(1, 13)), assume_unique=True), "", id="a broken promise"
        ),
        pytest.param(
            case("multi_label_soft_margin_loss", input=t([[1, 2]]), label=t([[1]])), "", id="labels of another shape"
        ),
        pytest.param(case("sparse.sum", x=t([[1], [-0.5]]), dtype="int64"), "", id="fractions, summed as integers"),
        pytest.param(case("sparse.sum", x=t([[1, 2**63 - 1]], "int64"), dtype="float64"), "", id="a sum in float64"),
        pytest.param(case("scale", x=t([2**24 + 1], "int64")), "", id="a large integer through a mapping"),
    ],
)
def test_noise_is_no_finding(pair, call, paddle):
    assert symptoms(pair, call, respelled(call.op, paddle=paddle) if paddle else lookup(call.op)) == []


@pytest.mark.parametrize(
    ("call", "paddle", "kinds"),
    [
        pytest.param(case("exp", x=t([3])), "x.exp() * 1.0001", ["value"], id="off by 1e-4"),
        pytest.param(
            case("exp", x=t([3], "float64")),
            "x.astype('float32').exp().astype('float64') * (1 + 2e-7)",
            ["value"],
            id="float64",
        ),
        pytest.param(case("round", x=t([0.5])), "paddle.floor(x + 0.5)", ["value"], id="exact at a step"),
        pytest.param(case("nextafter", x=t([1]), y=t([2])), "x.clone()", ["value"], id="one unit of an exact operator"),
        pytest.param(
            case("add", x=t([2**55], "int64"), y=t([1], "int64")), "x + 0", ["value"], id="integers are exact"
        ),
        pytest.param(
            case("sum", x=t(np.ones(1025), "bfloat16")),
            "x.astype('float32').sum().clip(max=256).astype('bfloat16')",
            ["value"],
            id="a bfloat16 accumulator, which stops at 256",
        ),
        pytest.param(case("argmax", x=t([2, 1, 2])), "paddle.to_tensor(1)", ["value"], id="an index outside the ties"),
        pytest.param(case("argsort", x=t([1, 1])), "paddle.to_tensor([0, 0])", ["value"], id="no permutation"),
        pytest.param(case("argsort", x=t([1, 1]), stable=True), "paddle.to_tensor([1, 0])", ["value"], id="not stable"),
        pytest.param(
            case("divide", x=t([327], "int64"), y=t([80], "int64")), "x // y", ["dtype", "value"], id="behind a dtype"
        ),
        pytest.param(case("abs", x=t([2]), grad=True), "x.detach() * 2 - x", ["gradient"], id="gradient"),
        pytest.param(
            case("cumsum", x=t([1, 2], "int64"), grad=True),
            "x.detach().cumsum() + x - x.detach()",
            ["gradient"],
            id="integer gradient",
        ),
        pytest.param(
            case("unique", x=t([5, 3, 5]), return_index=True),
            "x.unique(), paddle.to_tensor([0, 1])",
            ["value"],
            id="a wrong place",
        ),
        pytest.param(
            case("divide", x=t([2e38], "complex64"), y=t(0.5, "float64")),
            "x.astype('complex128') * 2",
            ["dtype"],
            id="only the narrower dtype overflows",
        ),
        pytest.param(case("neg", x=t([1]), form="inplace"), "-x", ["mutation"], id="in place, unchanged"),
        pytest.param(case("logsumexp", x=t([1], "float32")), "x.sum().astype('float64')", ["dtype"], id="dtype alone"),
    ],
)
def test_a_subtle_lie_is_caught(pair, call, paddle, kinds):
    assert symptoms(pair, call, respelled(call.op, paddle=paddle)) == kinds


def test_terms_that_cancel_exactly_may_leave_their_rounding(pair):
    for values in permutations([3, 1e10, 1]):
        assert symptoms(pair, case("cross", x=t(values), y=t(values))) == []


@pytest.mark.parametrize(("drawn", "found"), [("x.mean()", []), ("x.sum() * 9", ["value"])])
def test_a_random_result_with_fewer_axes_than_its_bounds_has_the_outermost(pair, drawn, found):
    op = planted(drawn, random=lambda args: (args.x.values - 1, args.x.values + 1))
    assert symptoms(pair, case("planted", x=t([1, 2])), respelled(op, torch="x.max()")) == found


def test_a_gradient_whose_huge_terms_cancel_may_lose_its_small_ones(pair):
    first = [[1e20, -1], [0.5, 0.5], [0.5, 0.5], [-1, -1], [0.5, -1]]
    second = [[0.5, 0.5], [1e20, 0.5], [-1, 0.5], [0.5, 0.5], [-1, 0.5]]
    layer = case(
        "nn.Conv2D",
        x=t(np.reshape([first, second], (2, 5, 2, 1)), "float64"),
        weight=t([[[[-1, 0.5], [-1, 0.5]]], [[[0.5, -1], [-1, 0.5]]]], "float64"),
        bias=t([0.5, -1], "float64"),
        padding=((0, 0), (0, 2), (2, 2), (0, 0)),
        data_format="NHWC",
    )
    [trial] = pair.try_batch(lookup(layer.op), [backward(layer, seed=7623)])
    assert abs(trial.subject.gradients[1].values - trial.reference.gradients[1].values).max() >= 1
    assert (trial.verdicts, trial.alone) == ((), None)


def test_without_a_kernel_the_reference_runs_in_a_wider_dtype(pair):
    lying = respelled(planted("x + 1"), torch="torch.linalg.inv(x.reshape(1, 1)).reshape(1)")
    assert symptoms(pair, case("planted", x=t([1], "float16")), lying) == ["value"]
    assert symptoms(pair, case("planted", x=t([1], "float16")), respelled(lying, paddle="1 / x")) == []


def test_a_crash_of_the_reference_counts(pair):
    op = respelled("sin", torch="__import__('ctypes').string_at(0)")
    assert symptoms(pair, case("sin", x=t([1])), op) == ["crash of the reference"]


def with_slope(slope, value="x * x"):
    """Source with the values of one expression and the gradient of another."""
    return f"({value}).detach() + ({slope}) - ({slope}).detach()"


@pytest.mark.parametrize(
    ("paddle", "torch", "order", "kinds"),
    [
        pytest.param(with_slope("x * x * 1.01"), "x * x", 1, ["gradient"], id="the subject's"),
        pytest.param("x * x", with_slope("x * x * 1.01"), 1, ["gradient of the reference"], id="the reference's"),
        pytest.param(with_slope("2 * x * x.detach()"), "x * x", 1, [], id="right at the first order"),
        pytest.param(with_slope("x * x + (x - x.detach()) ** 2"), "x * x", 2, ["gradient"], id="second order"),
    ],
)
def test_finite_differences_say_whose_gradient_is_wrong(pair, paddle, torch, order, kinds):
    op = respelled("square", paddle=paddle, torch=torch)
    assert symptoms(pair, backward(case("square", x=t([3, -2])), order=order, seed=7), op) == kinds


def test_a_gradient_that_is_wrong_only_beside_a_frozen_input_is_caught(pair):
    op = respelled("multiply", paddle=f"({with_slope('x * y * 2', 'x * y')}) if y.stop_gradient else x * y")
    call = case("multiply", x=t([3]), y=t([2]))
    assert [symptoms(pair, backward(call, frozen=frozen), op) for frozen in ((), ("y",))] == [[], ["gradient"]]


def test_any_slope_will_do_at_a_kink_or_a_tie(pair):
    tied = backward(case("maximum", x=t([2]), y=t([2])))
    assert symptoms(pair, tied, respelled("maximum", paddle="paddle.where(x >= y, x, y)")) == []
    at_the_edge = backward(case("nn.functional.relu6", x=t([6])))
    assert symptoms(pair, at_the_edge, respelled("nn.functional.relu6", paddle="x * 1")) == []


@pytest.mark.parametrize(
    ("paddle", "kinds"),
    [
        ("", []),
        ("paddle.rand({shape}) + 1", ["value"]),
        ("paddle.rand([2])", ["shape"]),
        ("paddle.rand({shape}, 'float64')", ["dtype"]),
    ],
)
def test_a_random_result_is_held_to_its_range_shape_and_dtype(pair, paddle, kinds):
    assert symptoms(pair, case("rand", shape=(5,)), respelled("rand", paddle=paddle)) == kinds


@pytest.mark.parametrize(("vectors", "kinds"), [("-v", []), ("v.flip(-1)", ["value"])])
def test_eigenvectors_may_differ_in_sign_but_must_be_eigenvectors(pair, vectors, kinds):
    op = respelled("linalg.eigh", paddle=f"w, v = paddle.linalg.eigh(x)\nw, {vectors}")
    assert symptoms(pair, case("linalg.eigh", x=t([[2, 1], [1, 5]])), op) == kinds


@pytest.mark.parametrize(("dtype", "value"), [("float32", nan), ("complex64", 1j), ("int8", -99), ("bool", 1)])
def test_an_operator_with_several_right_answers_is_judged_whatever_the_subject_returns(pair, dtype, value):
    unjudged = {op for op in OPERATORS.values() if op.results.equivalent or op.results.invariant}
    for op in list(unjudged):
        sketches = (dataclasses.replace(each, dtypes=("float32",)) for each, _ in islice(draw_sketches(op, 1), 10))
        calls = [call for sketch in sketches for _, call in fan_out(op, sketch, ())[:1]]
        for call, right in zip(calls, pair.run_all(op, calls, "reference"), strict=True):
            nonsense = tuple(Array.of(np.full(each.shape, value), dtype) for each in right.outputs)
            with np.errstate(all="ignore"):
                if pair.answer(op, judge(op, call, replace(right, outputs=nonsense), right, arbitrate)):
                    unjudged.discard(op)
    assert {op.name for op in unjudged} == set()


def test_a_misshapen_gradient_of_the_references_is_no_measure_of_the_subjects(pair):
    op, call = lookup("exp"), case("exp", x=t([1, 2]), grad=True)
    [right] = pair.run_all(op, [call], "reference")
    misshapen = replace(right, gradients=(Array.of([1, 2, 3], "float32"),))
    assert pair.answer(op, judge(op, call, right, misshapen, arbitrate)) == []
    assert [each.kind for each in pair.answer(op, judge(op, call, misshapen, right, arbitrate))] == ["gradient"]


def test_a_batch_of_large_results_is_taken_in_parts(pair):
    op, calls = lookup("ones"), [case("ones", shape=(1 << 20,))] * 8
    assert [trial.compared for trial in pair.try_batch(op, calls)] == [True] * 3
    assert len(pair.run_all(op, calls, "subject")) == 8


def test_the_rounding_of_a_saturated_gate_is_no_finding(pair):
    weights = (t([[1]]), t([[1]]), t([1]), t([2]))
    call = backward(case("nn.SimpleRNNCell", x=t([[1]]), weights=weights, states=(t([[2]]),)), order=2)
    assert symptoms(pair, call) == []


def test_a_formula_that_is_wrong_in_float64_too_is_not_excused_by_large_terms(pair):
    twice = respelled("add", paddle="x + y + (x - x.detach())")
    assert symptoms(pair, backward(case("add", x=t([1]), y=t([1e12]))), twice) == ["gradient"]


def test_a_gradient_that_is_wrong_in_float32_alone_is_not_excused_by_ordinary_terms(pair):
    steeper = respelled("add", paddle="x + y + (x - x.detach()) * (1e-4 if x.dtype == paddle.float32 else 0)")
    assert symptoms(pair, backward(case("add", x=t([1]), y=t([3]))), steeper) == ["gradient"]
