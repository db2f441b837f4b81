import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable

import opfuzz
from tests.cases import case, t
from tests.conftest import ROOT


def test_every_public_name_loads():
    assert [getattr(opfuzz, name).__name__ for name in opfuzz.__all__] == opfuzz.__all__


def test_findings_are_typed_records(campaign_db):
    [finding] = opfuzz.findings("cumprod", kind="dtype", db=campaign_db)
    assert isinstance(finding, opfuzz.FindingSummary)
    assert (finding.op, finding.subject, finding.reference) == ("cumprod", "paddle:cpu", "torch:cpu")


def test_bad_input_raises_before_anything_starts(tmp_path):
    with pytest.raises(opfuzz.InputError, match="Did you mean 'cumsum'"):
        opfuzz.run("cumsun", db=tmp_path / "a.db")
    assert list(tmp_path.iterdir()) == []


def test_a_property_shrinks_to_a_real_bug_and_explains_it():
    @given(opfuzz.cases("cumprod", dtypes="int32"))
    def agrees(drawn):
        opfuzz.assert_agrees(drawn)

    with pytest.raises(AssertionError, match="int32 stays int32 instead of int64") as failure:
        agrees()
    assert "out = paddle.cumprod(x)" in str(failure.value)


def test_a_crash_fails_the_assertion_and_spares_the_process():
    with pytest.raises(AssertionError, match="dies of SIGFPE"):
        opfuzz.assert_agrees(case("remainder", x=t([4], "int64"), y=t([[0]], "int64")))
    assert opfuzz.assert_agrees(case("remainder", x=t([4], "int64"), y=t([[3]], "int64"))) is None


def test_a_case_that_was_not_compared_does_not_pass():
    with pytest.raises(opfuzz.UnavailableError, match="not compared, because the subject has no kernel"):
        opfuzz.assert_agrees(case("nn.functional.relu", x=t([1], "float16")))

    @given(st.integers(1, 9))
    def agrees(value):
        opfuzz.assert_agrees(case("nn.functional.relu", x=t([value], "float16")))

    with pytest.raises(Unsatisfiable):
        agrees()


def test_drawn_cases_that_both_sides_refuse_are_no_passing_examples():
    @given(st.integers(2, 9))
    def agrees(length):
        opfuzz.assert_agrees(case("reshape", x=t([1]), shape=(length,)))

    with pytest.raises(Unsatisfiable):
        agrees()


def test_a_property_over_all_dtypes_draws_those_that_have_a_kernel():
    drawn = set()

    @given(opfuzz.cases("nn.functional.softplus"))
    def note(each):
        drawn.add(each.dtype)

    note()
    assert "float32" in drawn
    assert "bool" not in drawn


def test_an_intended_difference_passes():
    assert opfuzz.assert_agrees(case("sign", x=t([[1, np.nan]]))) is None


@pytest.mark.slow
def test_the_examples_in_the_docs_run_under_default_settings(tmp_path):
    campaign, prop = re.findall(r"```python\n(.*?)```", (ROOT / "docs/calls.md").read_text(), re.DOTALL)
    done = subprocess.run([sys.executable, "-c", campaign], cwd=tmp_path, capture_output=True, text=True)
    assert "int32 stays int32" in done.stdout, done.stderr
    (tmp_path / "test_mine.py").write_text(prop)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--hypothesis-seed=1"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "1 passed" in done.stdout, done.stdout
