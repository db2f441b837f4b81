"""A finding's script and test fail while the fault stands, and pass once it is fixed."""

import numpy as np
import pytest

from fuzzer.export.isolation import ATTEMPTS
from strategies.catalogue import lookup
from tests.cases import FAULTS, HEALTHY, LENIENT, case, respelled, t
from tests.engine import exit_code, findings_of, investigated, unittest_passes


@pytest.mark.slow
@pytest.mark.parametrize("kind", FAULTS)
def test_a_fault_becomes_one_minimal_finding_whose_exports_fail_until_it_is_fixed(pair, tmp_path, monkeypatch, kind):
    monkeypatch.setitem(ATTEMPTS, "crash", 1)  # this one never hides
    op, needs = FAULTS[kind]
    [finding] = findings_of(pair, op)
    assert finding.kind == kind
    assert (
        needs <= set(finding.facts_by_key) <= needs | {"several", "sliced", "transposed", "expanded", "ties", "rank>=2"}
    )
    assert finding.case.elements <= (18 if kind == "unstable" else 4)
    assert exit_code(tmp_path, op, finding) == 1
    assert not unittest_passes(tmp_path, op, finding)
    assert exit_code(tmp_path, HEALTHY, finding) == 0
    assert unittest_passes(tmp_path, HEALTHY, finding)


@pytest.mark.slow
def test_accepting_a_broken_precondition_is_a_finding(pair, tmp_path):
    [finding] = findings_of(pair, LENIENT)
    assert (finding.kind, list(finding.facts_by_key)) == ("accepts", ["broken:axis"])
    strict = respelled(LENIENT, paddle="x.reshape([7])")
    assert exit_code(tmp_path, LENIENT, finding) == 1
    assert not unittest_passes(tmp_path, LENIENT, finding)
    assert exit_code(tmp_path, strict, finding) == 0
    assert unittest_passes(tmp_path, strict, finding)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("call", "title"),
    [
        (case("cummax", x=t(1), axis=0, grad=True), "backward raises IndexError"),
        (case("lerp", x=t([1]), y=t([2]), weight=t([0.5]), grad=True), "gradient is missing"),
        (case("sinc", x=t([np.nan], "complex64"), form="inplace"), "does not leave its result in x"),
        (case("linalg.eig", x=t([[np.nan, 1], [2, 3]])), "ends the process"),
        (case("cosh", x=t([89] * 32)), "cosh: torch "),
    ],
)
def test_the_rarer_forms_of_script_show_their_finding(pair, tmp_path, call, title):
    finding = investigated(pair, lookup(call.op), call)
    assert title in finding.title
    assert exit_code(tmp_path, lookup(call.op), finding) == 1
    assert finding.side == "reference" or not unittest_passes(tmp_path, lookup(call.op), finding)
