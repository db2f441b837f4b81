import pytest
from msgspec.structs import replace

from fuzzer.execution.starting import start_pair
from fuzzer.findings.cause import cause_of
from fuzzer.findings.known import KnownFindings
from fuzzer.minimize.investigate import investigate
from fuzzer.minimize.recheck import recheck
from fuzzer.minimize.replay import Replayer
from fuzzer.targets.target import parse_pair
from strategies.catalogue.programs import actions
from strategies.model.program import KEEPS_COPIES, VIEWS, count_calls
from tests.cases import t
from tests.engine import exit_code, unittest_passes
from tests.interpreters import python_with_own_paddle
from tests.programs import LOST_WRITE, backward, copy_of, failure_of, program, step, track, view, write

LONG_WAY = program(
    track("x1"),
    step("cos", "y1", x="x1"),
    step("add", "y2", x="y1", y="x2"),
    step("transpose", "y3", role="view", x="y2", perm=(1, 0)),
    step("tanh", "y4", x="x2"),
    view("y3", "y5", 1),
    write("scale", "y5", scale=3.0),
    step("cumsum", "y6", x="y2", axis=0),
    backward("y6"),
    modes=(KEEPS_COPIES,),
    x1=t([[1, 2, 3], [4, 5, 6]]),
    x2=t([[7, 2, 3], [1, 5, 2]]),
)
# What a fix may do: refuse the backward pass of a layer whose saved tensor has changed.
CHECKS_VERSIONS = """
_save, _saved = PyLayerContext.save_for_backward, PyLayerContext.saved_tensor
def _save_with_versions(self, *tensors):
    _save(self, *tensors)
    self.versions = [each.inplace_version for each in tensors]
def _saved_unless_changed(self):
    if self.versions != [each.inplace_version for each in _saved(self)]:
        raise RuntimeError("Tensor used in gradient computation has been modified by an inplace operation")
    return _saved(self)
PyLayerContext.save_for_backward, PyLayerContext.saved_tensor = _save_with_versions, _saved_unless_changed
"""


def finding_of(pair, unsettled):
    return investigate(Replayer(pair, VIEWS), failure_of(pair, unsettled))


@pytest.fixture(scope="module")
def lost_write(pair):
    return finding_of(pair, LONG_WAY)


def test_a_program_is_cut_down_to_the_plainest_steps_of_its_roles(lost_write):
    assert lost_write.call.splitlines()[1:-1] == [
        "x1.stop_gradient = False",
        "y1 = x1 * 1",
        "y2 = y1[1:]",
        "y2.zero_()",
        "y1.sum().backward()",
    ]
    assert (count_calls(lost_write.case), lost_write.case.elements) == (3, 2)


def test_it_is_named_by_its_roles(lost_write):
    assert lost_write.trigger.needs == ("a write to a view, then a use of its base",)
    assert [each.split()[0] for each in lost_write.trigger.any_of] == ["call", "view", "write", "dtype"]


def test_other_operators_in_the_same_roles_are_hits_and_other_roles_are_not(pair, lost_write):
    known = KnownFindings(VIEWS, [lost_write])
    assert known.covering(failure_of(pair, LOST_WRITE)) == known.covering(failure_of(pair, LONG_WAY)) == lost_write
    steps = (track("x1"), copy_of("x1", "y1"), step(actions.COPIES[0], x="y1", y="x2"), backward("y1"))
    assert known.covering(failure_of(pair, program(*steps, x1=t([1]), x2=t([2])))) is None


def test_a_write_to_the_base_has_the_same_cause(pair, lost_write):
    steps = (*LOST_WRITE.steps[:3], write("Tensor.zero_", "y1"), backward("y2"))
    other = finding_of(pair, replace(LOST_WRITE, steps=steps))
    assert other.signature != lost_write.signature
    assert cause_of(other) == cause_of(lost_write)


def test_the_trigger_names_an_operator_that_no_other_can_replace(pair):
    found = finding_of(pair, program(step("abs", "y1", x="x1"), write("hypot", "y1", y="y1"), x1=t([-3, 2])))
    assert found.trigger.needs == ("hypot_ as the write", "one tensor given twice")
    assert count_calls(found.case) == 1
    assert any(each.name.endswith("hypot_") or "math.py" in str(each) for each in found.locations)


def test_its_exports_and_a_recheck_show_the_bug(pair, lost_write, tmp_path):
    assert exit_code(tmp_path, VIEWS, lost_write) == 1
    assert not unittest_passes(tmp_path, VIEWS, lost_write)
    assert recheck(pair, lost_write).result == "stands"


@pytest.mark.slow
def test_noticing_a_write_is_a_fix(pair, tmp_path):
    layer = step(next(iter(actions.LAYERS)), "y2", x="y1")
    steps = (track("x1"), copy_of("x1", "y1"), layer, write("add", "y1", y="x2"), backward("y2"))
    found = finding_of(pair, program(*steps, modes=(KEEPS_COPIES,), x1=t([1]), x2=t([5])))
    assert "a write to a tensor that the backward pass needs" in found.trigger.needs
    assert "custom layer" in cause_of(found).place
    fixed = python_with_own_paddle(tmp_path / "fixed", {"autograd/py_layer.py": CHECKS_VERSIONS})
    assert [exit_code(tmp_path, VIEWS, found), exit_code(tmp_path, VIEWS, found, fixed)] == [1, 0]
    with start_pair(*parse_pair(f"paddle:cpu@{fixed}", None)) as later:
        assert recheck(later, found).result == "gone"
