import pytest

from strategies.catalogue import lookup
from tests.cases import case, respelled, t
from tests.engine import investigated, unittest_passes


def test_the_test_of_a_symmetric_matrixs_gradient_passes_after_the_fix(pair, tmp_path):
    right = lookup("linalg.eigvalsh")
    lopsided = "paddle.linalg.eigvalsh(x + (x - x.detach()).triu(1))"
    found = investigated(
        pair, op := respelled(right, paddle=lopsided), case(right.name, x=t([[1, 2], [2, 5]]), grad=True)
    )
    assert found.failure.verdict.expected.values == pytest.approx(found.failure.result("reference").values, rel=1e-5)
    assert [unittest_passes(tmp_path, each, found) for each in (op, right)] == [False, True]
