"""What a trigger says."""

import pytest

from benchmarks.mutations import MUTATIONS
from benchmarks.planted import campaign, mutated_python, shortcoming
from tests.cases import case, respelled, t
from tests.engine import finding_in, investigated


@pytest.mark.slow
def test_planted_mutations_are_each_one_finding_with_the_right_trigger(tmp_path):
    chosen = [each for each in MUTATIONS if each.op in ("sin", "cumsum", "exp", "cos", "frac", "log", "nanmean")]
    found = campaign(tmp_path / "planted.db", f"torch:cpu@{mutated_python(tmp_path)}", chosen, cases=3000, seed=1)
    assert [shortcoming(each, found[each.op]) for each in chosen] == [""] * 7
    assert shortcoming(chosen[0], found["cumsum"]) == "wrong trigger"
    assert {"layout", "higher rank", "larger size", "values"} <= set(found["sin"][0].trigger.any_of)


def test_a_default_that_a_failure_needs_is_named(pair):
    op = respelled("sum", paddle="{call} + (0 if {keepdim} else 1)")
    trigger = investigated(pair, op, case("sum", x=t([1]))).trigger
    assert ("keepdim=False" in trigger.needs, "axis" in trigger.any_of) == (True, True)


def test_a_precondition_that_minimizing_has_mended_is_no_need(pair):
    x, y = t([-(2**63), 1], "int64"), t([-1], "int64")
    assert "broken:shape" not in finding_in(pair, case("remainder", x=x, y=y, broken="shape")).facts_by_key
