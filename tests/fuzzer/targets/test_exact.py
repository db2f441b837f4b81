"""Arbitrary precision as the reference, and as the judge between two libraries."""

import math

import pytest

from fuzzer.execution.starting import start_pair
from fuzzer.targets.exact.formulas import OF_ONE, OF_TWO
from fuzzer.targets.target import parse_pair
from strategies.catalogue import lookup
from tests.cases import backward, case, respelled, t
from tests.engine import exit_code, finding_in

SIGMOID = "nn.functional.sigmoid"


@pytest.fixture(scope="module")
def exact():
    with start_pair(*parse_pair("torch:cpu", "exact:cpu")) as pair:
        yield pair


@pytest.mark.parametrize("name", [*OF_ONE, *OF_TWO])
def test_each_formula_and_its_slope_agree_with_pytorch_on_plain_numbers(exact, name):
    op = lookup(name)
    x = t([1.25, 2.5] if name == "acosh" else [0.25, 0.75], "float64")
    call = backward(case(name, **dict(zip(op.arguments.positional, (x, t([1.5, 0.5], "float64")), strict=False))))
    [trial] = exact.try_batch(op, [call])
    for part in ("outputs", "gradients"):
        for ours, theirs in zip(getattr(trial.reference, part), getattr(trial.subject, part), strict=True):
            assert ours.values == pytest.approx(theirs.values, rel=1e-7)
    assert trial.verdicts == ()


def test_a_tail_that_both_libraries_lose_is_a_finding(exact, pair, tmp_path):
    call = backward(case(SIGMOID, x=t([45], "float64")))
    assert pair.try_batch(lookup(SIGMOID), [call])[0].verdicts == ()
    [trial] = exact.try_batch(lookup(SIGMOID), [call])
    assert trial.subject.gradients[0].values.tolist() == [0]
    assert 1 <= trial.reference.gradients[0].values[0] / math.exp(-45) <= 8  # times the upstream gradient
    found = finding_in(exact, call)
    assert (found.kind, found.side, exit_code(tmp_path, lookup(SIGMOID), found)) == ("gradient", "subject", 1)


@pytest.mark.parametrize(
    "call",
    [
        case("atan2", x=t([0]), y=t([0])),
        case("i0e", x=t([0])),
        case("nn.functional.tanhshrink", x=t([0])),
        case("sin", x=t([1e30])),
        case("log", x=t([-1, 0, 1])),
    ],
    ids=["a jump", "a kink", "a flat point", "a huge angle", "no real result"],
)
def test_where_there_is_no_slope_or_no_result_nothing_is_wrong(exact, call):
    [trial] = exact.try_batch(lookup(call.op), [backward(call)])
    assert (trial.compared, trial.verdicts) == (True, ())


def test_the_true_result_settles_which_library_is_wrong(pair):
    """The reference is wrong in every dtype and layout, so none of its own results would tell."""
    [trial] = pair.try_batch(respelled("sin", torch="torch.sin({x}) * 1.25"), [case("sin", x=t([1, 2]))])
    assert [(each.kind, each.side) for each in trial.verdicts] == [("value", "reference")]
