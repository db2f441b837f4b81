import re

import pytest

from fuzzer.export.unit_test import unit_test
from strategies.catalogue import lookup
from tests.cases import case, index, respelled, t
from tests.engine import investigated, unittest_passes

SEGFAULT = "__import__('ctypes').string_at(0)"


@pytest.mark.slow
def test_after_a_crash_on_valid_input_only_the_right_result_is_a_fix(pair, tmp_path):
    right = lookup("neg")
    crashing, refusing, wrong = (respelled(right, paddle=each) for each in (SEGFAULT, "x.reshape([7])", "x * 1"))
    found = investigated(pair, crashing, case("neg", x=t([1])))
    assert not re.search("subprocess|LD_PRELOAD", unit_test(crashing, found, 1, "this build"))
    assert not unittest_passes(tmp_path, crashing, found)
    assert not unittest_passes(tmp_path, refusing, found)
    assert not unittest_passes(tmp_path, wrong, found)
    assert unittest_passes(tmp_path, right, found)


def test_a_test_checks_the_static_graph_too(pair, tmp_path):
    right = lookup("neg")
    found = investigated(pair, respelled(right, paddle="x * 1"), case("neg", x=t([1])))
    fixed_in_eager_mode = respelled(right, paddle="x * (-1 if paddle.in_dynamic_mode() else 1)")
    assert not unittest_passes(tmp_path, fixed_in_eager_mode, found)


def test_the_test_of_an_accepted_invalid_call_wants_an_exception(pair, tmp_path):
    lenient = respelled("Tensor.__setitem__", paddle="x * 1")
    call = case(lenient.name, form="method", broken="index", x=t([1]), item=(index([104]),), value=t([1]))
    found = investigated(pair, lenient, call)
    strict = respelled(lenient, paddle="x.reshape([7])")
    assert not unittest_passes(tmp_path, lenient, found)
    assert unittest_passes(tmp_path, strict, found)


def test_the_test_of_a_symmetric_matrixs_gradient_passes_after_the_fix(pair, tmp_path):
    right = lookup("linalg.eigvalsh")
    lopsided = "paddle.linalg.eigvalsh(x + (x - x.detach()).triu(1))"
    found = investigated(
        pair, op := respelled(right, paddle=lopsided), case(right.name, x=t([[1, 2], [2, 5]]), grad=True)
    )
    assert found.failure.verdict.expected.values == pytest.approx(found.failure.result("reference").values, rel=1e-5)
    assert not unittest_passes(tmp_path, op, found)
    assert unittest_passes(tmp_path, right, found)


def test_a_fix_of_the_minimal_case_alone_does_not_pass(pair, tmp_path):
    right = lookup("neg")
    found = investigated(pair, respelled(right, paddle="x * 1"), case("neg", x=t([1])))
    for_one_rank = respelled(right, paddle="x * (-1 if x.ndim == 1 else 1)")
    assert not unittest_passes(tmp_path, for_one_rank, found)
    assert unittest_passes(tmp_path, right, found)
