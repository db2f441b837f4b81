"""When two failures are one bug, and when a common bug must not swallow a rare one."""

from itertools import permutations

import pytest

from fuzzer.findings.known import KnownFindings
from fuzzer.findings.merging import merge
from fuzzer.oracle.verdict import Failure
from tests.cases import NEGATIVE, backward, case, planted, respelled, t
from tests.engine import findings_of, investigated
from tests.stored import stored

FLOAT16, FLOAT32, FLOAT64 = (f"x.dtype == paddle.float{bits}" for bits in (16, 32, 64))
VIEW, ORDINARY = "not x.is_contiguous()", "np.isfinite(v).all() and x.size"
ZERO_GRADIENT = "paddle.where(paddle.ones(x.shape, 'bool'), x.detach(), x)"


@pytest.mark.parametrize(
    "names",
    [
        pytest.param(("pool by padding", "pool by stride"), id="by padding or by stride"),
        pytest.param(("pool of -inf", "pool of NaN"), id="one telltale result"),
        pytest.param(("hardshrink", "hardshrink by threshold"), id="an option for a value"),
        pytest.param(("gather below", "gather past int32"), id="one missing check"),
        pytest.param(("var by correction", "var by unbiased"), id="one promotion rule"),
        pytest.param(("conv2d", "conv2d backward"), id="a forward pass that is right by luck"),
    ],
)
def test_two_ways_to_one_bug_are_one_finding_that_covers_both(names):
    for old, new in permutations(map(stored, names)):
        merged = merge([old], new)
        assert merged.signature == old.signature
        assert merged.includes(old)
        assert merged.includes(new)


def test_another_bug_never_takes_a_signature_that_is_in_use():
    old, new = stored("pool by padding"), stored("pool of -inf")
    assert merge([old], new) == new
    assert merge([old], new, taken={new.signature}).signature not in (old.signature, new.signature)


@pytest.mark.parametrize(
    ("fault", "when", "needs"),
    [
        pytest.param(
            "x * 0 + 9",
            f"{FLOAT32} and ({NEGATIVE} or (v == 0).any())",
            [{"negative"}, {"zero"}],
            id="one wrong value for two sorts of input",
        ),
        pytest.param(
            "x * 0 + 9",
            f"{FLOAT32} and (((abs(v) > 1e6) & (abs(v) < 1e30)) | ((abs(v) < 1e-4) & (v != 0))).any()",
            [{"large"}, {"tiny"}],
            id="gross errors on large and on tiny values",
        ),
        pytest.param(
            "[][0] if not x.size else int('')",
            FLOAT32,
            [set(), {"empty"}],
            id="an error on empty input, where all input raises another",
        ),
        pytest.param(
            "int('')",
            f"not x.size or ({FLOAT64} and {VIEW})",
            [{"empty"}, {"view"}],
            id="one error for two sorts of input",
        ),
        pytest.param(
            ZERO_GRADIENT,
            f"not x.stop_gradient and {ORDINARY} and (({FLOAT32} and x.size > 16) or ({FLOAT64} and {VIEW}))",
            [{"many"}, {"view"}],
            id="a zero gradient on large tensors and on views",
        ),
        pytest.param(
            "x + 1",
            f"{FLOAT32} and {ORDINARY} and (x.size > 8 or ({VIEW} and x.size > 1))",
            [set(), {"view"}],
            id="a bug of small views beside one from nine elements on",
        ),
        pytest.param(
            "x + 1",
            f"{ORDINARY} and ({FLOAT32} or ({FLOAT64} and {VIEW}))",
            [set(), {"view"}],
            id="a rare bug that minimizing could turn into the common one",
        ),
    ],
)
def test_a_common_bug_does_not_swallow_a_rare_one(pair, fault, when, needs):
    telling = {"negative", "zero", "large", "tiny", "empty", "view", "many"}
    found = [finding.facts_by_key.keys() & telling for finding in findings_of(pair, planted(fault, when))]
    assert sorted(found, key=sorted) == sorted(needs, key=sorted)


def test_a_wrong_dtype_is_a_hit_where_the_reference_answers_only_without_gradients(pair):
    paddle, torch = "x.astype('float32')", "assert not x.requires_grad\nx.to(torch.float64)"
    op = respelled("cast", paddle=paddle, torch=torch)
    plain = case("cast", x=t([1], "float64"), dtype="float64")
    known = KnownFindings(op, [investigated(pair, op, plain)])
    [trial] = pair.try_batch(op, [backward(plain)])
    assert not trial.compared
    assert known.covering(Failure(trial, trial.verdicts[0]))
