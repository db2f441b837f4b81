"""Faults of a device: on a simulated one everywhere, and on a real one where there is one."""

import dataclasses
from pathlib import Path

import pytest

from fuzzer.execution.deaths import device_fault
from fuzzer.execution.pair import Pair
from fuzzer.export.script import script
from fuzzer.targets.paddle.library import PADDLE
from fuzzer.targets.target import Target
from opfuzz.inputs.settings import interpreters
from strategies.catalogue import lookup
from tests.cases import HEALTHY, LENIENT, case, index, t, z
from tests.commands import run_script
from tests.engine import fuzz
from tests.interpreters import SIMULATED_GPU, python_with

GOOD, EMPTY = case("planted", x=t([1])), case("planted", x=z(0))
ILLEGAL, LAUNCH = "CUDA error: an illegal memory access was encountered", "CUDA error: invalid configuration argument"
ASSERT = "CUDA error: device-side assert triggered"


def on_gpu(statement, when="not x.numel()", op=HEALTHY):
    """`statement` runs on the simulated GPU's side alone."""
    return dataclasses.replace(op, torch=f"if hasattr(torch, 'fault') and {when}: {statement}\n{op.torch}")


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    python = python_with(tmp_path_factory.mktemp("gpu"), SIMULATED_GPU)
    with Pair(Target("torch", "cuda:1", python), Target("torch", "cpu")) as pair:
        yield pair


@pytest.fixture(scope="module", params=["torch", "paddle"])
def real(request):
    """$OPFUZZ_PYTHONS names the CUDA builds. Where there is a GPU, one that does not start is a failure."""
    if not Path("/dev/nvidiactl").exists():
        pytest.skip("needs a GPU")
    with Pair(interpreters(None).resolve(Target(request.param, "cuda")), Target("torch", "cpu")) as pair:
        yield pair


@pytest.mark.parametrize(
    ("statement", "status", "error"),
    [
        (f"torch.fault({ILLEGAL!r})", "crashed", ILLEGAL),
        (f"raise RuntimeError({LAUNCH!r})", "crashed", LAUNCH),
        (f"torch.fault({ASSERT!r})", "raised", "RuntimeError: device-side assert triggered"),
    ],
)
def test_a_fault_lands_on_its_case_and_the_next_gets_a_new_child(simulated, statement, status, error):
    op = on_gpu(statement)
    outcomes = simulated.run_one_side(op, [GOOD, EMPTY, GOOD], "subject")
    assert [(each.status, each.error) for each in outcomes] == [("returned", ""), (status, error)]
    assert simulated.run_one_side(op, [GOOD], "subject")[0].status == "returned"


def test_an_ordinary_error_keeps_the_child(simulated):
    outcomes = simulated.run_one_side(on_gpu("raise ValueError('no')"), [EMPTY, GOOD], "subject")
    assert [each.status for each in outcomes] == ["raised", "returned"]


@pytest.mark.slow
def test_a_launch_error_becomes_one_crash_whose_script_shows_it(simulated, tmp_path):
    fuzzer = fuzz(simulated, op := on_gpu(f"torch.fault({LAUNCH!r})"), 600)
    [finding] = fuzzer.known.by_signature.values()
    assert (finding.kind, finding.subject, "empty" in finding.facts_by_key) == ("crash", "torch:cuda", True)
    assert LAUNCH in finding.title
    for version, code in ((op, 1), (HEALTHY, 0)):
        (path := tmp_path / "script.py").write_text(script(version, finding, 1, "this build"))
        assert run_script(path, simulated.targets["subject"].python).returncode == code


def test_an_assertion_on_invalid_input_is_a_refusal_and_is_soon_stepped_around(simulated):
    op = on_gpu(f"torch.fault({ASSERT!r})", "not -max(x.ndim, 1) <= {axis} < max(x.ndim, 1)", LENIENT)
    fuzzer = fuzz(simulated, op, 2500)
    assert (fuzzer.known.by_signature, fuzzer.tally.cases) == ({}, 2500)
    assert fuzzer.tally.skipped > 30


def test_a_gpu_target_runs_without_tf32_and_deterministically(simulated):
    flags = "torch.backends.cudnn.allow_tf32, torch.are_deterministic_algorithms_enabled()"
    source = f"torch.tensor([{flags}, __import__('os').environ['NVIDIA_TF32_OVERRIDE'] == '0'])"
    [outcome] = simulated.run_one_side(dataclasses.replace(HEALTHY, torch=source), [GOOD], "subject")
    assert outcome.outputs[0].values.tolist() == [False, True, True]
    assert str(simulated.builds["subject"]).endswith(" cuda")


def test_paddles_trap_after_an_assertion_is_a_refusal():
    error = "OSError: (External) CUDA error(719), unspecified launch failure. \n  [Hint: ...]"
    refusal = device_fault(error, "Error: gather.cu.h:60 Assertion `i < n` failed. The index is out of bounds", PADDLE)
    assert (refusal.status, refusal.sticky) == ("raised", True)
    assert device_fault(error, "", PADDLE).error == "CUDA error(719), unspecified launch failure"


def test_on_a_real_gpu_an_index_out_of_bounds_is_a_refusal_that_spares_the_next_case(real):
    op = lookup("index_select")
    calls = [case(op.name, x=t([1, 2]), index=index([each])) for each in (9, 1)]
    assert real.run_one_side(op, calls[:1], "subject")[0].status == "raised"
    assert real.run_one_side(op, calls[1:], "subject")[0].outputs[0].values.tolist() == [2]


def test_on_a_real_gpu_an_exact_operator_agrees_with_the_cpu(real):
    fuzzer = fuzz(real, HEALTHY, 1000)
    assert (fuzzer.known.by_signature, fuzzer.tally.compared) == ({}, 1000)
