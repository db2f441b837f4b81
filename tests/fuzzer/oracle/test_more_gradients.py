"""Gradients of integers, and third derivatives."""

import pytest

from fuzzer.findings.shown_code import backward_pass
from strategies.catalogue import lookup
from tests.cases import backward, case, respelled, t
from tests.engine import investigated

# It adds 0 to a result and to its first two derivatives, and 6 to the third.
THIRD_IS_OFF = "{call} + (x - x.detach()) * (x - x.detach()) * (x - x.detach())"


@pytest.mark.parametrize(
    ("call", "gradients"),
    [
        (case("unbind", x=t([1, 2], "int64")), [[2, 2]]),
        (case("multiply", x=t([3], "int32"), y=t([4], "int32")), [[8], [6]]),
    ],
)
def test_right_gradients_of_integers_pass(pair, call, gradients):
    [trial] = pair.try_batch(lookup(call.op), [backward(call)])
    assert not any(each.kind == "gradient" for each in trial.verdicts)
    assert [each.values.tolist() for each in trial.subject.gradients] == gradients


def test_a_wrong_gradient_of_integers_is_found_in_an_operator_that_only_moves_them(pair):
    doubled = respelled("flip", paddle="{call} * 2 - {call}.detach()")
    [trial] = pair.try_batch(doubled, [backward(case("flip", x=t([1, 2], "int64"), axis=(0,)))])
    assert [(each.kind, each.expected.values.tolist()) for each in trial.verdicts] == [("gradient", [5, 2])]


def test_a_wrong_third_derivative_needs_the_third_order_and_shows_three_passes(pair):
    op, call = respelled("sin", paddle=THIRD_IS_OFF), case("sin", x=t([0.5, 2], "float64"))
    trials = pair.try_batch(op, [backward(call, order=order) for order in (1, 2, 3)])
    assert [bool(each.verdicts) for each in trials] == [False, False, True]
    finding = investigated(pair, op, trials[2].case)
    assert "third_order" in finding.essential_facts
    shown = backward_pass(op, finding.failure.trial, "subject", pair.targets["subject"])
    assert sum("paddle.grad(" in line for line in shown) == 3


def test_an_integer_has_no_gradient_beside_a_float_or_at_a_higher_order():
    op, whole = lookup("multiply"), backward(case("multiply", x=t([3], "int32"), y=t([4], "int32")))
    calls = (whole, whole.with_args({"y": t([0.5])}), backward(whole, order=2))
    assert [list(op.differentiated(each, integers=True)) for each in calls] == [["x", "y"], ["y"], []]
