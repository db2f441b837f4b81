"""Which side is off, and by how much."""

import numpy as np
import pytest

from fuzzer.oracle.blame import Error, blame
from tests.cases import case, respelled, t
from tests.engine import finding_in, investigated


def test_blame_has_both_sides_errors_against_float64(pair):
    op = respelled("exp", paddle="x.exp() * 1.001")
    found = blame(investigated(pair, op, case("exp", x=t([1]))).failure)
    assert (found.at_fault, found.against) == ("subject", "the reference's result in float64")
    assert found.subject == Error(pytest.approx(np.e / 1000, rel=1e-3), pytest.approx(1e-3, rel=1e-3))
    assert 0 < found.reference.relative < 1e-7


def test_the_slope_in_a_triangle_that_is_never_read_does_not_turn_the_blame(pair):
    lower_twice = "paddle.linalg.eigvalsh(x.detach() + (x - x.detach()) * paddle.to_tensor([[1.0, 0], [4, 1]]))"
    op = respelled("linalg.eigvalsh", paddle=lower_twice)
    [trial] = pair.try_batch(op, [case(op.name, x=t([[1, 2], [2, 5]]), grad=True)])
    assert [(verdict.fault, verdict.side) for verdict in trial.verdicts] == [("gradient", "subject")]


def test_float64_is_no_truth_for_an_integer_that_it_rounds(pair):
    found = blame(finding_in(pair, case("pow", x=t([507], "int64"), y=t([7], "int64"))).failure)
    assert (found.at_fault, found.subject.absolute) == ("subject", 507**7 - int(507.0**7))


def test_an_integer_is_off_by_its_exact_distance(pair):
    found = blame(finding_in(pair, case("fmax", x=t([2**53 + 1], "int64"), y=t([1], "int64"))).failure)
    assert found.subject.absolute == 1
    assert found.reference.absolute == 0
    assert "no rounding" in found.against


@pytest.mark.parametrize(
    ("name", "torch", "grad", "against"),
    [
        ("exp", "x.exp() * (1.01 if x.dtype == torch.float32 else 1)", False, "in float64"),
        ("floor", "x.floor() + (x.dtype == torch.float32)", False, "form or dtype"),
        ("exp", "x.exp().detach() + (x - x.detach())", True, "finite differences"),
    ],
)
def test_pytorch_can_be_the_one_at_fault(pair, name, torch, grad, against):
    finding = investigated(pair, respelled(name, torch=torch), case(name, x=t([1]), grad=grad))
    found = blame(finding.failure)
    assert found.at_fault == "reference"
    assert against in found.against
    assert "torch" in finding.title
    assert found.reference.absolute > 0.01 > 1e-6 > found.subject.absolute
