"""Faults of a device: on a simulated one."""

import re
import signal
import subprocess
import sys
import time
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

from fuzzer.execution.deaths import death, device_fault
from fuzzer.execution.environment import sandbox_environment, variables_for
from fuzzer.execution.interpreters import python_of
from fuzzer.execution.sandbox import PATIENT, Sandbox
from fuzzer.execution.selftest import examine
from fuzzer.execution.starting import start_pair
from fuzzer.export.isolation import FRESH_BYTE
from fuzzer.export.script import script
from fuzzer.export.unit_test import unit_test
from fuzzer.targets.outcome import Outcome
from fuzzer.targets.paddle.library import PADDLE
from fuzzer.targets.target import Target, parse_pair, parse_target
from fuzzer.targets.torch.library import TORCH
from opfuzz.inputs.settings import interpreters
from storage.campaigns.lifecycle import Plan
from storage.database import Database
from storage.tables.spec import Fuzz
from tests.cases import HEALTHY, LENIENT, SEGFAULT, case, planted, respelled, t, z
from tests.commands import run_script
from tests.engine import exit_code, fuzz, investigated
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


@pytest.mark.parametrize(
    ("statement", "status", "error"),
    [
        (f"torch.fault({ILLEGAL!r})", "crashed", ILLEGAL),
        (f"raise RuntimeError({LAUNCH!r})", "crashed", LAUNCH),
        (f"torch.fault({ASSERT!r})", "raised", "RuntimeError: device-side assert triggered"),
    ],
)
def test_a_fault_lands_on_its_case_and_spares_the_next(simulated, statement, status, error):
    op = on_gpu(statement)
    outcomes = simulated.run_one_side(op, [GOOD, EMPTY, GOOD], "subject")
    assert [(each.status, each.error) for each in outcomes] == [("returned", ""), (status, error)]
    assert simulated.run_one_side(op, [GOOD], "subject")[0].status == "returned"


def test_an_ordinary_error_keeps_the_child(simulated):
    outcomes = simulated.run_one_side(on_gpu("raise ValueError('no')"), [EMPTY, GOOD], "subject")
    assert [each.status for each in outcomes] == ["raised", "returned"]


@pytest.mark.slow
def test_a_launch_error_becomes_one_crash_within_three_processes_and_its_script_shows_it(simulated, tmp_path):
    noting = f"print(torch.state['owner'], file=open('{tmp_path}/children', 'a'), flush=True)"
    op = on_gpu(noting, "True", on_gpu(f"raise RuntimeError({LAUNCH!r})"))
    simulated.run_one_side(op, [GOOD], "subject")
    fuzzer = fuzz(simulated, op, 300)
    assert fuzzer.tally.cases == 300
    assert len(set((tmp_path / "children").read_text().split())) <= 1 + 3
    [finding] = fuzzer.known.by_signature.values()
    assert finding.kind == "crash"
    assert finding.subject == "torch:cuda"
    assert finding.case.args["x"].shape == (0,)
    assert LAUNCH in finding.title
    for version, code in ((op, 1), (HEALTHY, 0)):
        (path := tmp_path / "script.py").write_text(script(version, finding, 1, "this build"))
        assert run_script(path, simulated.targets["subject"].python).returncode == code


def test_an_assertion_on_invalid_input_is_a_refusal_and_is_soon_stepped_around(simulated):
    op = on_gpu(f"torch.fault({ASSERT!r})", "not -max(x.ndim, 1) <= {axis} < max(x.ndim, 1)", LENIENT)
    fuzzer = fuzz(simulated, op, 2500)
    assert (fuzzer.known.by_signature, fuzzer.tally.cases) == ({}, 2500)
    assert fuzzer.tally.skipped > 30


@pytest.mark.slow
def test_a_gpu_runs_the_usual_kernels_or_the_deterministic_ones_and_never_tf32(simulated):
    flags = "torch.backends.cudnn.allow_tf32, torch.are_deterministic_algorithms_enabled()"
    op = respelled(HEALTHY, torch=f"torch.tensor([{flags}, __import__('os').environ['NVIDIA_TF32_OVERRIDE'] == '0'])")
    with start_pair(*parse_pair(f"torch:cuda+deterministic@{simulated.targets['subject'].python}", "numpy")) as steady:
        outcomes = [each.run_one_side(op, [GOOD], "subject")[0] for each in (simulated, steady)]
    assert [each.outputs[0].values.tolist() for each in outcomes] == [[False, False, True], [False, True, True]]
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
    error = Outcome("crashed", error="OSError: (External) CUDA error(719), unspecified launch failure. \n  [Hint: ...]")
    refusal = device_fault(error, "Error: gather.cu.h:60 Assertion `i < n` failed. The index is out of bounds", PADDLE)
    assert refusal.status == "raised"
    assert refusal.sticky
    assert device_fault(error, "", PADDLE).error == "CUDA error(719), unspecified launch failure"


def test_an_abort_in_a_free_after_a_fault_is_that_fault():
    log = "terminate called\n  what():  (External) CUDA error(700), an illegal memory access was encountered. \n"
    assert death(-signal.SIGABRT, False, log, PADDLE).error.startswith("CUDA error(700), an illegal memory access")
    assert death(-signal.SIGABRT, False, f"Assertion `i < n` failed.\n{log}", PADDLE).status == "raised"


@pytest.mark.parametrize(
    ("library", "error"),
    [
        (TORCH, "RuntimeError: cuDNN error: CUDNN_STATUS_NOT_SUPPORTED. This error may appear if you passed"),
        (TORCH, "RuntimeError: CUDA error: CUBLAS_STATUS_NOT_SUPPORTED when calling `cublasGemmEx( handle`"),
        (TORCH, "NotImplementedError: Could not run 'aten::_logcumsumexp.out' with arguments from the 'CUDA' backend."),
        (PADDLE, "OSError: (External) CUDNN error(9), CUDNN_STATUS_NOT_SUPPORTED."),
        (PADDLE, "OSError: (External) CUDNN error(3002), CUDNN_STATUS_NOT_SUPPORTED_SHAPE."),
        (PADDLE, "OSError: (External) CUBLAS error(15)."),
    ],
)
def test_a_library_that_declines_a_call_has_no_kernel_for_it(library, error):
    assert not re.search(library.errors.device_errors, error)
    assert library.errors.read(Outcome("raised", error=error)).refuses_dtype


def test_a_cpu_target_sees_no_gpu_and_a_gpu_target_waits_for_no_memory(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3")
    cpu, gpu = (sandbox_environment(Target("paddle", each), {}, check_heap=False) for each in ("cpu", "cuda"))
    assert (cpu["CUDA_VISIBLE_DEVICES"], gpu["CUDA_VISIBLE_DEVICES"]) == ("", "3")
    assert gpu["FLAGS_gpu_allocator_retry_time"] == "0"


@pytest.mark.slow
@pytest.mark.parametrize(("device", "chosen"), [("cpu", "cpu"), ("cuda:1", "gpu:1")])
def test_the_first_predictor_is_made_on_the_targets_device(tmp_path, device, chosen):
    noting = f"""
    state["device"] = "gpu:0"
    create = paddle.inference.create_predictor
    paddle.inference.Config.enable_use_gpu = lambda *_: None
    paddle.inference.create_predictor = lambda c: print(state["device"], file=open("{tmp_path}/log", "a")) or create(c)
class Finder"""
    python = python_with(tmp_path, SIMULATED_PADDLE_GPU.replace("\nclass Finder", noting))
    with closing(Sandbox(Target("paddle-inference", device, python), check_heap=False)) as sandbox:
        sandbox.ready()
    assert set((tmp_path / "log").read_text().split()) == {chosen}


@pytest.mark.slow
def test_fresh_memory_on_a_gpu_holds_the_byte_of_the_batch_and_exports_have_the_settings(tmp_path):
    subject = parse_target(f"paddle:cuda+deterministic@{python_with(tmp_path, SIMULATED_PADDLE_GPU)}")
    unwritten = "x + paddle.get_flags('FLAGS_alloc_fill_value')['FLAGS_alloc_fill_value']"
    op = respelled(HEALTHY, paddle=unwritten, torch="x.clone()")
    with start_pair(subject, Target("torch", "cpu")) as pair:
        finding = investigated(pair, op, GOOD)
    assert (finding.kind, finding.failure.actual.values.tolist()) == ("unstable", [1 + FRESH_BYTE])
    assert exit_code(tmp_path, op, finding, subject.python) == 1
    assert run_script(tmp_path / "script.py").returncode == 125
    (tmp_path / "test_it.py").write_text(test := unit_test(op, finding, 1, "this build"))
    assert "OK (skipped=" in run_script(tmp_path / "test_it.py").stderr
    for name, value in {"NVIDIA_TF32_OVERRIDE": 0, "FLAGS_cudnn_deterministic": 1}.items():
        assert f'"{name}": "{value}"' in test
        assert variables_for(subject)[name] == str(value)  # which a bug report sets


def test_results_that_vary_by_rounding_alone_are_steady_on_a_gpu(simulated):
    for noise, kind in (("1e-7", "value"), ("0.1", "unstable")):
        op = on_gpu(f"x = x + 5 + {noise} * 9 * __import__('random').random()", "True")
        assert investigated(simulated, op, GOOD).kind == kind


def test_a_machines_interpreters_serve_each_back_end_and_local_commands(simulated, monkeypatch):
    python = simulated.targets["subject"].python
    monkeypatch.setenv("OPFUZZ_PYTHONS", f"torch:cuda={python}")
    for name, expected in {"torch-compile:cuda": python, "torch:cuda": python, "torch:cpu": None}.items():
        assert interpreters(None).resolve(parse_target(name)).python == expected
        assert python_of(parse_target(name)) == (expected or sys.executable)
    assert examine(parse_target("torch:cuda"))[1] == 2
