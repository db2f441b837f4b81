"""When two minimal cases are one bug."""

import numpy as np
import pytest

from fuzzer.findings.merging import merge
from tests.cases import backward, case, index, planted, t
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
    merged = merge([old], new)
    assert (merged.signature, merged.covers(new.failure, new.facts_by_key)) == (old.signature, True)


def test_gross_errors_on_large_and_on_tiny_values_stay_apart(pair):
    large, tiny = "(abs(v) > 1e6) & (abs(v) < 1e30)", "(abs(v) < 1e-4) & (v != 0)"
    op = planted("x * 0 + 9", f"x.dtype == paddle.float32 and (({large}) | ({tiny})).any()")
    assert sorted("large" in finding.facts_by_key for finding in findings_of(pair, op)) == [False, True]
