"""On the real libraries."""

import dataclasses

import numpy as np
import pytest

from fuzzer.execution.sandbox import PATIENT, ROUTINE
from fuzzer.footprints.breakpoints import NO_BLOCKS
from fuzzer.footprints.coverage import Ran
from fuzzer.footprints.lookout import Lookout
from fuzzer.minimize.replay import TRACED
from fuzzer.search.survey import survey, watching
from fuzzer.targets.render import render, render_expression
from fuzzer.targets.target import parse_target
from strategies.catalogue import lookup
from strategies.errors import UnavailableError
from tests.cases import backward, case, drawn, t

TANH = [case("tanh", x=t([0.5, 2], dtype)) for dtype in ("float32", "float32", "float64")]


def hits_of(sandbox, renderings, conditions=ROUTINE):
    lookout = Lookout.of(sandbox)
    return sandbox.run(renderings, lookout.conditions(conditions)), lookout.breakpoints.hits()


def entered(sandbox, blocks):
    ran = Ran(Lookout.of(sandbox).code.outline, {"op": blocks})
    return {(each.name, each.dtype) for each in ran.kernels() if each.ran}


@pytest.fixture
def sandbox(watched):
    Lookout.of(watched).breakpoints.set_all_but(NO_BLOCKS)
    return watched


def rendered(sandbox, cases):
    return [render(lookup(each.op), each, sandbox.target) for each in cases]


def test_each_case_gets_the_blocks_that_it_is_the_first_to_run(sandbox):
    _, hits = hits_of(sandbox, rendered(sandbox, [*TANH, backward(TANH[0])]))
    tanh = {place: {each for each in entered(sandbox, hits[place]) if "tanh" in each[0]} for place in (0, 2, 3)}
    assert tanh == {0: {("tanh", "float32")}, 2: {("tanh", "float64")}, 3: {("tanh_grad", "float32")}}
    _, again = hits_of(sandbox, rendered(sandbox, TANH), PATIENT)
    assert not any("tanh" in name for blocks in again.values() for name, _ in entered(sandbox, blocks))


def test_what_runs_between_two_watched_batches_is_still_new_to_the_second(sandbox):
    hits_of(sandbox, rendered(sandbox, TANH[:1]))
    sandbox.run(rendered(sandbox, TANH[2:]))
    assert ("tanh", "float64") in entered(sandbox, hits_of(sandbox, rendered(sandbox, TANH[2:]))[1][0])


@pytest.mark.parametrize("op", ["matmul", "sort", "nn.functional.gelu", "tril"])
def test_watching_changes_no_outcome(sandbox, op):
    cases = [each for each in drawn(op, 12) if each.elements and not each.broken and each.form == "function"]
    plain = sandbox.run(renderings := rendered(sandbox, cases), PATIENT)
    outcomes, hits = hits_of(sandbox, renderings, dataclasses.replace(ROUTINE, fresh=True))
    assert [(each.status, each.outputs, each.gradients) for each in outcomes] == [
        (each.status, each.outputs, each.gradients) for each in plain
    ]
    assert sum(map(len, hits.values())) > 1000


@pytest.mark.parametrize(
    ("source", "signal"),
    [('__import__("ctypes").string_at(0)', "SIGSEGV"), ('__import__("signal").raise_signal(5)', "SIGTRAP")],
)
def test_a_crash_keeps_its_signal_and_its_stack(sandbox, source, signal):
    crash = [render_expression(source, t([1]), sandbox.target)]
    [outcome], _ = hits_of(sandbox, crash, TRACED)
    assert (outcome.error, [outcome]) == (signal, sandbox.run(crash, TRACED))


def test_a_new_child_has_no_breakpoints(sandbox):
    mapped = 'paddle.to_tensor("opfuzz-code" in open("/proc/self/maps").read())'
    asking = [render_expression(mapped, t([1]), sandbox.target)]
    answers = [*hits_of(sandbox, asking)[0], *sandbox.run(asking, PATIENT)]
    assert [each.outputs[0].values.item() for each in answers] == [True, False]


@pytest.mark.parametrize(
    ("target", "kernel"),
    [("paddle-static:cpu", "transpose"), ("paddle-inference:cpu", "transpose"), ("paddle:cpu", "transpose_strided")],
)
def test_a_graph_runs_another_kernel_than_eager_mode(watched, target, kernel):
    with watching(parse_target(target)) as own:
        ran = survey(own, [(lookup("transpose"), [case("transpose", x=t([[1, 2], [3, 4]]), perm=(1, 0))])])
    assert {each.name for each in ran.kernels() if each.ran and each.name.startswith("transpose")} == {kernel}


def test_pytorch_is_watched_in_all_its_threads(watched):
    with watching(parse_target("torch:cpu+threads=2")) as own:
        large = case("tanh", x=t(np.linspace(-2, 2, 200_000)))
        [outcome], hits = hits_of(own, rendered(own, [large]), PATIENT)
        assert np.allclose(outcome.outputs[0].values, np.tanh(large.args["x"].values), atol=1e-6)
        assert ("tanh_kernel", None) in entered(own, hits[0])


def test_a_target_that_cannot_be_watched_says_why(watched, tmp_path, monkeypatch):
    with pytest.raises(UnavailableError, match="the back end numpy cannot be watched"), watching(parse_target("numpy")):
        pass
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    with (
        pytest.raises(UnavailableError, match=r"cannot be indexed: .*Not a directory"),
        watching(parse_target("paddle")),
    ):
        pass
