import numpy as np
import pytest
from msgspec.structs import replace

from fuzzer.execution.starting import start_pair
from fuzzer.explanation.passes import needed_passes
from fuzzer.minimize.investigate import name_finding
from fuzzer.minimize.replay import Replayer
from fuzzer.oracle.verdict import Failure
from fuzzer.targets.graphs import modes
from fuzzer.targets.target import parse_pair
from fuzzer.triggers.trigger import Clause, Trigger
from strategies.catalogue import lookup
from strategies.model.modes import Mode
from tests.cases import case, respelled, t
from tests.engine import exit_code
from tests.programs import copy_of, program, tried, view, write

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def inductor():
    with start_pair(*parse_pair("torch-compile:cpu", None)) as pair:
        yield pair


def test_calls_share_a_graph_and_one_that_spoils_it_shows_its_own_error(inductor):
    op = respelled("clone", torch="x * 2 if len(x) != 2 or not torch.compiler.is_compiling() else x.view(7)")
    calls = [case("clone", x=t(np.arange(size) + shift)) for size in (1, 2, 3) for shift in (0, 1)]
    trials = inductor.try_batch(op, [*calls, replace(calls[-1], modes=(Mode(modes.FIRST, "x"),))])
    results = [[each.values.tolist() for each in trial.subject.outputs] for trial in trials]
    assert results == [[[0]], [[2]], [], [], [[0, 2, 4]], [[2, 4, 6]], [[2, 4, 6]]]
    assert [each.kind for trial in trials for each in trial.verdicts] == ["rejects"] * 2


def test_a_fault_of_the_vector_loop_needs_inductor_and_its_script_reproduces(inductor, tmp_path):
    """A real one of PyTorch 2.13."""
    op = lookup("remainder")
    [trial] = inductor.try_batch(op, [case(op.name, x=t([2] * 32), y=t([np.inf] * 32))])
    failure = Failure(trial, *trial.verdicts)
    assert needed_passes(inductor, op, failure) == ("Inductor",)
    found = name_finding(Replayer(inductor, op), failure, Trigger((Clause((), ("float32",)),)))
    assert exit_code(tmp_path, op, found) == 1


def test_a_wrong_in_place_form_that_eager_mode_has_too_is_not_the_compilers(inductor):
    op = respelled("clone", torch="x.add_(1) * 0")
    [trial] = inductor.try_batch(op, [case("clone", x=t([1]))])
    assert trial.subject.changed == ("x",)
    assert trial.verdicts == ()
    assert trial.inherited


def test_a_dtype_that_eager_mode_takes_only_in_an_empty_tensor_may_be_refused(inductor):
    [trial] = inductor.try_batch(lookup("bernoulli"), [case("bernoulli", x=t([], "complex128"))])
    assert (trial.subject.status, trial.reference.status, trial.verdicts) == ("raised", "returned", ())


def test_an_operand_that_overflows_the_results_dtype_blames_neither_side(inductor):
    call = case("subtract", x=t([10**10], "int64"), y=t([np.inf], "float16"))
    [trial] = inductor.try_batch(lookup("subtract"), [call])
    assert trial.subject.outputs != trial.reference.outputs
    assert trial.verdicts == ()


def test_a_program_writes_through_a_view_inside_the_graph(inductor):
    steps = copy_of("x1", "y1"), view("y1", "y2", 1), write("Tensor.zero_", "y2")
    trial = tried(inductor, program(*steps, x1=t([[1, 2], [3, 4]])))
    assert [[1, 2], [0, 0]] in [each.values.tolist() for each in trial.subject.outputs]
    assert (trial.subject.outputs, trial.verdicts) == (trial.reference.outputs, ())
