"""What a finding says of itself: who is off and by how much, what sets it off, what it repeats, and how grave it is."""

import dataclasses

import numpy as np
import pytest

from benchmarks.mutations import MUTATIONS
from benchmarks.planted import campaign, mutated_python, shortcoming
from fuzzer.findings.causes import causes
from fuzzer.findings.finding import absorb
from fuzzer.findings.rank import Rank, rank
from fuzzer.oracle.blame import Error, blame
from strategies.catalogue import lookup
from tests.cases import backward, case, index, planted, t, z
from tests.engine import finding_in, findings_of, investigated, unittest_passes

F = "nn.functional."


def pooled(name, x, **options):
    return case(F + name, x=t(x), kernel_size=1, **options)


def test_blame_has_both_sides_errors_against_float64(pair):
    op = dataclasses.replace(lookup("exp"), paddle="x.exp() * 1.001")
    found = blame(investigated(pair, op, case("exp", x=t([1]))).failure)
    assert (found.at_fault, found.against) == ("subject", "the reference's result in float64")
    assert found.subject == Error(pytest.approx(np.e / 1000, rel=1e-3), pytest.approx(1e-3, rel=1e-3))
    assert 0 < found.reference.relative < 1e-7


def test_the_test_of_a_symmetric_matrixs_gradient_passes_after_the_fix(pair, tmp_path):
    right = lookup("linalg.eigvalsh")
    lopsided = "paddle.linalg.eigvalsh(x + (x - x.detach()).triu(1))"
    found = investigated(
        pair, op := dataclasses.replace(right, paddle=lopsided), case(right.name, x=t([[1, 2], [2, 5]]), grad=True)
    )
    assert found.failure.verdict.expected.values == pytest.approx(found.failure.result("reference").values, rel=1e-5)
    assert [unittest_passes(tmp_path, each, found) for each in (op, right)] == [False, True]


def test_the_slope_in_a_triangle_that_is_never_read_does_not_turn_the_blame(pair):
    lower_twice = "paddle.linalg.eigvalsh(x.detach() + (x - x.detach()) * paddle.to_tensor([[1.0, 0], [4, 1]]))"
    op = dataclasses.replace(lookup("linalg.eigvalsh"), paddle=lower_twice)
    [trial] = pair.try_batch(op, [case(op.name, x=t([[1, 2], [2, 5]]), grad=True)])
    assert [verdict.symptom for verdict in trial.verdicts] == [("gradient", "subject")]


def test_an_integer_is_off_by_its_exact_distance(pair):
    found = blame(finding_in(pair, case("fmax", x=t([2**53 + 1], "int64"), y=t([1], "int64"))).failure)
    assert (found.subject.absolute, found.reference.absolute, "no rounding" in found.against) == (1, 0, True)


@pytest.mark.parametrize(
    ("name", "torch", "grad", "against"),
    [
        ("exp", "x.exp() * (1.01 if x.dtype == torch.float32 else 1)", False, "in float64"),
        ("floor", "x.floor() + (x.dtype == torch.float32)", False, "form or dtype"),
        ("exp", "x.exp().detach() + (x - x.detach())", True, "finite differences"),
    ],
)
def test_pytorch_can_be_the_one_at_fault(pair, name, torch, grad, against):
    finding = investigated(pair, dataclasses.replace(lookup(name), torch=torch), case(name, x=t([1]), grad=grad))
    found = blame(finding.failure)
    assert (found.at_fault, against in found.against, "torch" in finding.title) == ("reference", True, True)
    assert found.reference.absolute > 0.01 > 1e-6 > found.subject.absolute


def test_planted_mutations_are_each_one_finding_with_the_right_trigger(tmp_path):
    chosen = [each for each in MUTATIONS if each.op in ("sin", "cumsum", "exp", "cos", "frac", "log", "nanmean")]
    found = campaign(tmp_path / "planted.db", f"torch:cpu@{mutated_python(tmp_path)}", chosen, cases=3000, seed=1)
    assert [shortcoming(each, found[each.op]) for each in chosen] == [""] * 7
    assert shortcoming(chosen[0], found["cumsum"]) == "wrong trigger"
    assert {"layout", "higher rank", "larger size", "values"} <= set(found["sin"][0].trigger.any_of)


def test_a_default_that_a_failure_needs_is_named(pair):
    op = dataclasses.replace(lookup("sum"), paddle="{call} + (0 if {keepdim} else 1)")
    trigger = investigated(pair, op, case("sum", x=t([1]))).trigger
    assert ("keepdim=False" in trigger.needs, "axis" in trigger.any_of) == (True, True)


def test_a_rule_that_minimizing_has_mended_is_no_need(pair):
    x, y = t([-(2**63), 1], "int64"), t([-1], "int64")
    assert "broken:shape" not in finding_in(pair, case("remainder", x=x, y=y, broken="shape")).facts_by_key


@pytest.mark.parametrize(
    ("first", "second"),
    [
        pytest.param(
            case(F + "max_pool2d", x=t([[[[1]]]]), kernel_size=2, padding=1, ceil_mode=True),
            pooled("max_pool2d", [[[[1, 2]]]], stride=3, ceil_mode=True),
            id="by padding or by stride",
        ),
        pytest.param(
            pooled("max_pool2d", [[[[-np.inf]]]]),
            pooled("max_pool2d", [[[[np.nan]]]], return_mask=True),
            id="one telltale result",
        ),
        pytest.param(
            case(F + "hardshrink", x=t([0.5])),
            case(F + "hardshrink", x=t([2]), threshold=2.0),
            id="an option for a value",
        ),
        pytest.param(
            case("gather", x=t([1]), index=index([0]), axis=-2, broken="axis"),
            case("gather", x=t([1]), index=index([0]), axis=2**32, broken="axis"),
            id="one missing check",
        ),
        pytest.param(
            case("var", x=t([1], "complex64"), correction=0),
            case("var", x=t([1], "complex64"), unbiased=False),
            id="one promotion rule",
        ),
        pytest.param(
            case(F + "conv2d", x=t([[[[1]]]]), weight=t([[[[1], [2]]]]), padding="SAME", dilation=(2, 1)),
            backward(case(F + "conv2d", x=t([[[[1]]]]), weight=t([[[[0], [2]]]]), padding="SAME", dilation=(2, 1))),
            id="a forward pass that is right by luck",
        ),
    ],
)
def test_two_ways_to_one_bug_are_one_finding_that_covers_both(pair, first, second):
    old, new = finding_in(pair, first), finding_in(pair, second)
    merged = absorb([old], new)
    assert (merged.signature, merged.covers(new.failure, new.facts_by_key)) == (old.signature, True)


def test_gross_errors_on_large_and_on_tiny_values_stay_apart(pair):
    large, tiny = "(abs(v) > 1e6) & (abs(v) < 1e30)", "(abs(v) < 1e-4) & (v != 0)"
    op = planted("x * 0 + 9", f"x.dtype == paddle.float32 and (({large}) | ({tiny})).any()")
    assert sorted("large" in finding.facts_by_key for finding in findings_of(pair, op)) == [False, True]


INT64 = t([[2**24 + 1]], "int64"), t([[1]], "int64")


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (case("argwhere", x=t(1)), case("nonzero", x=t(1)), "the check at "),
        (
            case("cumprod", x=t([1], "int32")),
            case("vander", x=t([1], "int32")),
            "integer input keeps its dtype instead of widening",
        ),
        (
            case("matmul", x=INT64[0], y=INT64[1]),
            case("mm", x=INT64[0], y=INT64[1]),
            "matmul: lost digits of integer input",
        ),
        (case("sin", x=t([1], "int64"), form="out"), case("cos", x=t([1], "int64"), form="out"), "out= is left"),
        (case("linalg.eig", x=t([[np.nan, 1], [2, 3]])), case("linalg.eigvals", x=t([[np.inf] * 2] * 2)), "exit code"),
        (case("argmax", x=t([1, np.nan])), case("logsumexp", x=t([np.inf])), None),
        (case("mode", x=z(0, 1), axis=0), case("remainder", x=t(1, "int64"), y=t([0], "int64")), None),
    ],
    ids=lambda value: getattr(value, "op", ""),
)
def test_findings_share_a_cause_only_where_they_have_one(pair, first, second, cause):
    shared = set(causes(finding_in(pair, first))) & set(causes(finding_in(pair, second)))
    assert any(each.startswith(cause) for each in shared) if cause else not shared


def test_a_crash_is_known_by_its_native_frame_and_its_kernel(pair):
    finding = finding_in(pair, case("mode", x=z(0, 1), axis=0))
    assert (causes(finding)[0], finding.kernels) == (f"SIGFPE in {finding.failure.at_fault.stack[0]}", ("mode",))


def test_ranks_run_from_crashes_to_strictness(pair):
    in_order = [
        case("mode", x=z(0, 1), axis=0),
        case(F + "hardshrink", x=t([0.5])),
        case("kthvalue", x=t(1), k=1, grad=True),
        case("inner", x=t([1]), y=t([1])),
        case("view_as", x=z(0), other=z(0)),
        case("cumprod", x=t([1], "int32")),
        case("fmax", x=t([2**53 + 1], "int64"), y=t([1], "int64")),
        case("argmax", x=t([1, np.nan])),
        case("cumsum", x=t([1]), axis=2**32, broken="axis"),
    ]
    assert [rank(finding_in(pair, call)) for call in in_order] == list(Rank)
