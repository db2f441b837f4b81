"""A second night on a changed operator. Each has a bug from the start, whose trigger covers the regression too."""

import pytest
from msgspec.structs import replace

from fuzzer.execution.starting import start_pair
from fuzzer.export.script import script
from fuzzer.findings import witnesses
from fuzzer.findings.known import KnownFindings
from fuzzer.minimize.recheck import replay
from fuzzer.search import fuzzing
from fuzzer.search.loop import Loop
from fuzzer.search.regressions import replay_witnesses
from fuzzer.targets.target import parse_target
from strategies.catalogue import lookup
from tests.cases import SEGFAULT, case, planted, respelled, t
from tests.commands import run_script
from tests.engine import investigated, unittest_passes
from tests.interpreters import python_with

SHRINK = "nn.functional.hardshrink"
NO_KERNEL = "if x.dtype == paddle.float64: raise RuntimeError('The kernel with key (CPU) is not registered.')\n{call}"


def night(pair, op, known=(), before=None, cases=1200):
    """The findings, and the witnesses, after one more campaign."""
    before = before or witnesses.Testimony()
    loop = Loop(pair, KnownFindings(op, known))
    loop.witnesses = witnesses.Witnesses(op, replay_witnesses(loop, before, lambda: False))
    fuzzing.fuzz(loop, before.campaign, cases)
    found = loop.known.by_signature
    return list(found.values()), witnesses.Testimony(before.campaign + 1, frozenset(found), tuple(loop.witnesses.kept))


def regressions(pair, op, changed):
    known, testimony = night(pair, op)
    found, after = night(pair, changed, known, testimony, cases=0)
    assert [each for each in found if not each.passed_in] == known
    again, _ = night(pair, changed, found, after, cases=0)
    assert again == found
    return [each for each in found if each.passed_in == 1]


def test_a_wrong_value_inside_a_known_trigger_is_a_new_finding_whose_case_passed_before(pair):
    op = lookup(SHRINK)
    changed = respelled(op, paddle="paddle.nn.functional.hardshrink({x}, {threshold} / 2)")
    [finding] = [each for each in regressions(pair, op, changed) if each.kind == "value"]
    assert finding.case.elements == 1
    assert pair.try_batch(op, [finding.case])[0].verdicts == ()


def test_an_unchanged_operator_has_no_regression(pair):
    assert regressions(pair, lookup(SHRINK), lookup(SHRINK)) == []


def test_a_lost_kernel_is_a_finding_that_stands_until_the_kernel_is_back(pair, monkeypatch):
    op, changed = lookup("erf"), respelled("erf", paddle=NO_KERNEL)
    [finding] = regressions(pair, op, changed)
    assert (finding.kind, finding.case) == ("rejects", case("erf", x=t([1], "float64")))
    assert replay(pair, finding).result != "stands"
    monkeypatch.setitem(op.spellings, "paddle", NO_KERNEL)
    assert replay(pair, finding).result == "stands"


def test_a_lost_gradient_is_a_finding(pair):
    [finding] = regressions(pair, lookup("erf"), respelled("erf", paddle="{call}.detach()"))
    assert (finding.kind, finding.case.elements) == ("gradient", 1)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["erf", "floor"])  # the second one's gradient is 0
def test_the_exports_of_a_lost_gradient_fail_until_it_is_back(pair, tmp_path, name):
    right, detached = lookup(name), respelled(name, paddle="{call}.detach()")
    [finding] = regressions(pair, right, detached)
    for op, is_fixed in ((detached, False), (right, True)):
        assert unittest_passes(tmp_path, op, finding) == is_fixed
        (path := tmp_path / "reproducer.py").write_text(script(op, finding, 1, "this build"))
        assert run_script(path).returncode == (not is_fixed)


@pytest.mark.slow
def test_a_crash_beside_a_known_one_is_reported_though_its_cases_are_skipped(pair):
    known = planted("os.abort()", "(v == -1).any()")
    changed = planted(f"os.abort() if (v == -1).any() else {SEGFAULT}", "(v < 0).any()")
    [finding] = regressions(pair, known, changed)
    assert finding.failure.at_fault.error == "SIGSEGV"


def test_a_stored_witness_that_is_no_valid_case_is_dropped_and_never_run(pair):
    op = lookup("erf")
    _, testimony = night(pair, op, cases=50)
    first, *others = testimony.witnesses
    forged = replace(first, trial=replace(first.trial, case=replace(first.trial.case, alias="abort()")))
    _, after = night(pair, op, (), replace(testimony, witnesses=(forged, *others)), cases=0)
    assert after.witnesses == tuple(others)


def test_a_failure_inside_two_triggers_hits_the_finding_that_goes_wrong_alike(pair):
    doubles, zeroes = planted("x * 2", "x.ndim > 1"), planted("x * 0", "x.dtype == paddle.float32")
    findings = [investigated(pair, op, case("planted", x=t([[3]]))) for op in (doubles, zeroes)]
    for op, finding in zip((doubles, zeroes), findings, strict=True):
        [trial] = pair.try_batch(op, [case("planted", x=t([[5]]))])
        assert (
            KnownFindings(op, findings).covering(replace(finding.failure, trial=trial, verdict=trial.verdicts[0]))
            == finding
        )


def test_an_ignored_dtype_argument_is_no_hit_of_the_intended_promotion(pair):
    op = respelled("sum", paddle="paddle.sum({x}, {axis}, None, {keepdim})")
    by_design = investigated(pair, op, case("sum", x=t([1], "int8")))
    [trial] = pair.try_batch(op, [asked := case("sum", x=t([1], "int8"), dtype="float32")])
    finding = investigated(pair, op, asked)
    assert by_design.intended
    assert not finding.intended
    assert KnownFindings(op, [by_design]).covering(replace(finding.failure, trial=trial)) is None


@pytest.mark.slow
def test_what_a_reference_of_the_same_library_has_is_not_unsupported(tmp_path):
    python = python_with(tmp_path, "import paddle\ndel paddle.erf")
    with start_pair(parse_target(f"paddle:cpu@{python}"), parse_target("paddle:cpu")) as pair:
        [trial] = pair.try_batch(lookup("erf"), [case("erf", x=t([1]))])
    assert [verdict.kind for verdict in trial.verdicts] == ["rejects"]
