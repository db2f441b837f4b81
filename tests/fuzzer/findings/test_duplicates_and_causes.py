"""What a finding says of itself: who is off and by how much, what sets it off, what it repeats, and how grave it is."""

import numpy as np
import pytest

from fuzzer.explanation.causes import causes
from fuzzer.explanation.rank import Rank, rank
from fuzzer.findings.finding import absorb
from tests.cases import backward, case, index, planted, t, z
from tests.engine import finding_in, findings_of

F = "nn.functional."


def pooled(name, x, **options):
    return case(F + name, x=t(x), kernel_size=1, **options)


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
