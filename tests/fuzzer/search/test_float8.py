"""8-bit floats, on the real libraries."""

import pytest
from numpy import inf, nan

from strategies.catalogue import lookup
from strategies.model.dtypes import FLOAT8, convert
from tests.cases import case, planted, t
from tests.engine import exit_code, finding_in, findings_of, unittest_passes

E4M3 = FLOAT8[0]


@pytest.mark.parametrize("dtype", FLOAT8)
def test_both_libraries_round_as_a_case_does(pair, dtype):
    x = t([sign * 1.07**power for power in range(-200, 90) for sign in (1, -1)])
    [trial] = pair.try_batch(lookup("cast"), [case("cast", x=x, dtype=dtype)])
    results = [side.outputs[0].values.tolist() for side in (trial.subject, trial.reference)]
    assert results == [convert(x.values, dtype).tolist()] * 2


def test_a_fault_in_one_of_them_is_found_and_its_trigger_names_it(pair):
    op = planted("(-x.astype('float32')).astype(x.dtype)", "'e5m2' in str(x.dtype)", exact=True, only_moves=True)
    assert [each.trigger.dtypes for each in findings_of(pair, op, cases=600)] == [("float8_e5m2",)]


def test_a_nan_that_a_cast_loses_is_a_finding_whose_exports_fail(pair, tmp_path):
    op, finding = lookup("cast"), finding_in(pair, case("cast", x=t([1, nan]), dtype=E4M3))
    assert finding.title.startswith("cast: 448 instead of nan")
    assert exit_code(tmp_path, op, finding) == 1
    assert not unittest_passes(tmp_path, op, finding)


def test_what_overflows_is_not_judged(pair):
    [trial] = pair.try_batch(lookup("cast"), [case("cast", x=t([1e6, inf]), dtype="float8_e5m2")])
    assert trial.subject != trial.reference
    assert trial.verdicts == ()


@pytest.mark.parametrize(("name", "values", "runs"), [("t", [1], True), ("t", [nan], False), ("sin", [1], False)])
def test_only_values_that_a_cast_can_make_go_to_an_operator_that_moves_them(pair, name, values, runs):
    assert pair.can_run(lookup(name), case(name, x=t(values, E4M3))) == runs
