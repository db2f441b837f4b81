"""Faults of a device: on a simulated one everywhere, and on a real one where there is one."""

import re
import subprocess
import time
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

from fuzzer.execution.deaths import device_fault
from fuzzer.execution.sandbox import PATIENT
from fuzzer.execution.starting import start_pair
from fuzzer.export.script import script
from fuzzer.targets.outcome import Outcome
from fuzzer.targets.paddle.library import PADDLE
from fuzzer.targets.target import Target
from fuzzer.targets.torch.library import TORCH
from opfuzz.inputs.settings import interpreters
from storage.campaigns.lifecycle import Plan
from storage.database import Database
from storage.tables.spec import Fuzz
from strategies.catalogue import lookup
from tests.cases import HEALTHY, LENIENT, SEGFAULT, case, index, planted, respelled, t, z
from tests.commands import run_script
from tests.engine import fuzz
from tests.interpreters import SIMULATED_GPU, SIMULATED_PADDLE_GPU, python_with
from workers.local.campaign import LocalCampaign

GOOD, EMPTY = case("planted", x=t([1])), case("planted", x=z(0))
ILLEGAL, LAUNCH = "CUDA error: an illegal memory access was encountered", "CUDA error: invalid configuration argument"
ASSERT = "CUDA error: device-side assert triggered"


def on_gpu(statement, when="not x.numel()", op=HEALTHY):
    """`statement` runs on the simulated GPU's side alone."""
    return respelled(op, torch=f"if hasattr(torch, 'fault') and {when}: {statement}\n{op.spellings['torch']}")


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    python = python_with(tmp_path_factory.mktemp("gpu"), SIMULATED_GPU)
    with start_pair(Target("torch", "cuda:1", python), Target("torch", "cpu")) as pair:
        yield pair


@pytest.fixture(scope="module", params=["torch", "paddle"])
def real(request):
    """$OPFUZZ_PYTHONS names the CUDA builds. Where there is a GPU, one that does not start is a failure."""
    if not Path("/dev/nvidiactl").exists():
        pytest.skip("needs a GPU")
    with start_pair(interpreters(None).resolve(Target(request.param, "cuda")), Target("torch", "cpu")) as pair:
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
    fuzzer = fuzz(simulated, op := on_gpu(f"torch.fault({LAUNCH!r})"), 300)
    [finding] = fuzzer.known.by_signature.values()
    assert finding.kind == "crash"
    assert finding.subject == "torch:cuda"
    assert "empty" in finding.facts_by_key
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
    [outcome] = simulated.run_one_side(respelled(HEALTHY, torch=source), [GOOD], "subject")
    assert outcome.outputs[0].values.tolist() == [False, True, True]
    assert str(simulated.builds["subject"]).endswith(" cuda")


@pytest.mark.slow
def test_a_paddle_whose_import_starts_cuda_runs_and_survives_a_crash(tmp_path):
    python = python_with(tmp_path, SIMULATED_PADDLE_GPU)
    forking = "import os, paddle\nos.wait() if os.fork() else paddle.set_device('gpu')"
    assert "CUDA error(3)" in subprocess.run([python, "-c", forking], capture_output=True, text=True).stderr
    with start_pair(Target("paddle", "cuda:1", python), Target("numpy", "cpu")) as pair:
        outcomes = pair.run_all(planted(SEGFAULT, "x.size == 0"), [GOOD, EMPTY, GOOD, EMPTY, GOOD], "subject")
        assert [each.error for each in outcomes] == ["", "SIGSEGV", "", "SIGSEGV", ""]
        assert pair.sandboxes["subject"].devices == 2


def test_a_new_child_is_a_spare_that_started_before_it_was_needed(simulated):
    def started():
        op = respelled(HEALTHY, torch="torch.tensor(torch.state['owner'])")
        [outcome] = simulated.run_one_side(op, [GOOD], "subject", PATIENT)
        return psutil.Process(int(outcome.outputs[0].values))

    server = started().parent()
    waiting = {each.pid for each in server.children()}
    assert len(waiting) == 2
    assert started().pid in waiting
    for child in server.children():  # a spare that dies costs only its time
        child.kill()
    time.sleep(0.2)
    assert started().pid not in waiting


@pytest.mark.parametrize(
    ("device", "jobs", "used"), [("cuda", None, [0, 1]), ("cuda", 3, [0, 1, 0]), ("cuda:1", None, [1])]
)
@pytest.mark.slow
def test_a_run_has_a_job_for_each_gpu(simulated, tmp_path, monkeypatch, device, jobs, used):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(16)))
    subject = Target("torch", device, simulated.targets["subject"].python)
    plan = Plan(Fuzz(time=1, seed=1, jobs=jobs), ["cumsum"], [(subject, Target("torch", "cpu"))])
    with Database(str(tmp_path / "new.db")) as database:
        setups = LocalCampaign(plan, database)._setups
    assert [each("").pairs[0][0].device for each in setups] == [f"cuda:{number}" for number in used]


@pytest.mark.parametrize(
    ("library", "error", "is_full"),
    [
        (TORCH, "RuntimeError: cuDNN error: CUDNN_STATUS_EXECUTION_FAILED", False),
        (TORCH, "RuntimeError: cusolver error: CUSOLVER_STATUS_INTERNAL_ERROR, when calling `gesvdj`", False),
        (TORCH, "RuntimeError: cuFFT error: CUFFT_INTERNAL_ERROR", False),
        (TORCH, "RuntimeError: CUDA error: internal error when calling `cusparseSpMM`", False),
        (TORCH, "RuntimeError: CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`", True),
        (TORCH, "RuntimeError: cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED", True),
        (TORCH, "AcceleratorError: CUDA error: out of memory", True),
        (PADDLE, "OSError: (External) CUDNN error(3), CUDNN_STATUS_BAD_PARAM.", False),
        (PADDLE, "OSError: (External) CUSOLVER error(7).", False),
        (PADDLE, "OSError: (External) CUFFT error(5).", False),
        (PADDLE, "OSError: (External) CUSparse error(3).", False),
        (PADDLE, "OSError: (External) CURAND error(201).", False),
        (PADDLE, "OSError: (External) CURAND error(102).", True),
        (PADDLE, "OSError: (External) CUDA error(2), out of memory.", True),
    ],
)
def test_each_librarys_failure_is_a_fault_of_the_device_unless_it_is_full(library, error, is_full):
    assert re.search(library.errors.device_errors, error)
    assert library.errors.read(Outcome("crashed", error=error)).reading.out_of_memory == is_full


@pytest.mark.parametrize(
    ("library", "header", "before"),
    [
        (PADDLE, "paddle/phi/core/enforce.h", r'sout << "(CU\w* error\()"'),
        (TORCH, "ATen/cuda/Exceptions.h", r'"((?:CUDA|cu)[\w ]* error: )'),
    ],
)
def test_no_wording_in_a_frameworks_header_is_missed(library, header, before):
    wordings = set(re.findall(before, (Path(find_spec(library.name).origin).with_name("include") / header).read_text()))
    assert len(wordings) >= 7
    assert [each for each in wordings if not re.search(library.errors.device_errors, f"{each}1)")] == []


def test_paddles_trap_after_an_assertion_is_a_refusal():
    error = "OSError: (External) CUDA error(719), unspecified launch failure. \n  [Hint: ...]"
    refusal = device_fault(error, "Error: gather.cu.h:60 Assertion `i < n` failed. The index is out of bounds", PADDLE)
    assert refusal.status == "raised"
    assert refusal.sticky
    assert device_fault(error, "", PADDLE).error == "CUDA error(719), unspecified launch failure"


def test_on_a_real_gpu_an_index_out_of_bounds_is_a_refusal_that_spares_the_next_case(real):
    op = lookup("index_select")
    calls = [case(op.name, x=t([1, 2]), index=index([each])) for each in (9, 1)]
    assert real.run_one_side(op, calls[:1], "subject")[0].status == "raised"
    assert real.run_one_side(op, calls[1:], "subject")[0].outputs[0].values.tolist() == [2]


def test_on_a_real_gpu_a_call_that_asks_for_a_terabyte_is_to_blame(real):
    name = real.targets["subject"].library.name
    [outcome] = real.run_one_side(respelled(HEALTHY, **{name: f"{name}.zeros([1 << 38])[:1]"}), [GOOD], "subject")
    assert outcome.error == "passes the memory cap"


def test_on_a_real_gpu_an_exact_operator_agrees_with_the_cpu(real):
    fuzzer = fuzz(real, HEALTHY, 1000)
    assert (fuzzer.known.by_signature, fuzzer.tally.compared) == ({}, 1000)
