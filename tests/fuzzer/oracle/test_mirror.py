"""With PyTorch as the subject and Paddle as the reference, the same library is blamed."""

import numpy as np
import pytest

from fuzzer.execution.starting import start_pair
from fuzzer.oracle.blame import blame
from fuzzer.targets.target import parse_pair
from strategies.catalogue import lookup
from tests.cases import backward, case, index, respelled, t
from tests.engine import finding_in


@pytest.fixture(scope="module")
def swapped():
    with start_pair(*parse_pair("torch:cpu", "paddle:cpu")) as pair:
        yield pair


def blamed(pair, op, call):
    [trial] = pair.try_batch(op, [call])
    return [(verdict.kind, pair.targets[verdict.side].framework) for verdict in trial.verdicts]


@pytest.mark.parametrize(
    ("call", "verdicts"),
    [
        (case("nn.functional.sigmoid", x=t([3.6j], "complex128")), [("value", "paddle")]),
        (case("cumprod", x=t([1], "int32"), dim=0), [("dtype", "paddle")]),
        (case("logsumexp", x=t([np.inf])), [("value", "paddle")]),
        (case("isin", x=t([1]), test_x=t(1)), [("shape", "paddle")]),
        (backward(case("kthvalue", x=t(1), k=1)), [("gradient", "paddle")]),
        (case("tanh", x=t([1])), []),
    ],
)
def test_real_bugs(pair, swapped, call, verdicts):
    assert [blamed(each, lookup(call.op), call) for each in (pair, swapped)] == [verdicts] * 2


def test_a_gradient_that_finite_differences_refute_is_pytorchs_either_way(pair, swapped):
    steeper = respelled("sin", torch="x.sin() + (x - x.detach())")
    call = backward(case("sin", x=t([1])))
    assert [blamed(each, steeper, call) for each in (pair, swapped)] == [[("gradient", "torch")]] * 2


def test_a_write_outside_a_tensor_that_only_the_reference_takes_is_no_refusal(swapped):
    lenient = respelled("Tensor.__setitem__", paddle="x * 1")
    outside = case(lenient.name, form="method", x=t([1, 2]), item=(index([-3]),), value=t([1]))
    assert ("rejects", "torch") not in blamed(swapped, lenient, outside)


def test_what_only_a_subject_is_asked_stays_its_own(swapped):
    changing = respelled("neg", torch="result = -x\nx.zero_()\nresult")
    assert blamed(swapped, changing, case("neg", x=t([1]))) == [("mutation", "torch")]


def test_the_finding_says_whose_result_is_the_truth_and_keeps_its_rule(swapped):
    found = finding_in(swapped, case("logsumexp", x=t([np.inf])))
    assert found.title.startswith("logsumexp: paddle nan instead of inf")
    assert blame(found.failure).against == "the subject's result in float64"
    assert finding_in(swapped, case("sign", x=t([np.nan]))).intended
