"""What only a real GPU can show. `make test-gpu` runs it, on the CUDA builds that $OPFUZZ_PYTHONS names."""

from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from fuzzer.execution.interpreters import python_of
from fuzzer.execution.sandbox import OTHER_POISON, PATIENT, POISON, Sandbox
from fuzzer.execution.starting import start_pair
from fuzzer.targets.target import Target, parse_pair
from strategies.catalogue import lookup
from strategies.errors import UnavailableError
from tests.cases import HEALTHY, case, index, respelled, t
from tests.commands import opfuzz_json, run_script
from tests.engine import fuzz

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not Path("/dev/nvidiactl").exists(), reason="needs a GPU")]

GOOD, LIBRARIES = case("planted", x=t([1])), ("torch", "paddle")
GRAPHS = {"torch": "torch-compile", "paddle": "paddle-inference"}
COUNTING = {"torch": "torch.cuda.device_count()", "paddle": "paddle.device.cuda.device_count()"}


@cache
def has_cuda(library):
    """A CUDA build that does not start is a failure."""
    with closing(Sandbox(Target(library, "cuda"), check_heap=False)) as sandbox:
        try:
            return bool(sandbox.ready())
        except UnavailableError as error:
            if "built without CUDA" in str(error) or "No module named" in str(error):
                return False
            raise


@pytest.fixture(scope="module", params=LIBRARIES)
def library(request):
    return request.param if has_cuda(request.param) else pytest.skip(f"needs a CUDA build of {request.param}")


@pytest.fixture(scope="module")
def real(library):
    with start_pair(Target(library, "cuda"), Target("torch", "cpu")) as pair:
        yield pair


def result_of(pair, source, conditions=PATIENT):
    op = respelled(HEALTHY, **{pair.targets["subject"].library.name: source})
    return pair.run_one_side(op, [GOOD], "subject", conditions)[0]


def test_some_build_has_cuda():
    assert any(map(has_cuda, LIBRARIES))


def test_a_cpu_target_of_a_cuda_build_sees_no_gpu_and_takes_gradients_in_time(library):
    with start_pair(Target(library, "cpu", python_of(Target(library, "cuda"))), Target("numpy", "cpu")) as pair:
        assert result_of(pair, f"x * {COUNTING[library]}").outputs[0].values.tolist() == [0]
        assert pair.run_one_side(HEALTHY, [case("planted", x=t([1]), grad=True)], "subject")[0].gradients


def test_an_index_out_of_bounds_is_a_refusal_that_spares_the_next_case(real):
    op = lookup("index_select")
    calls = [case(op.name, x=t([1, 2]), index=index([each])) for each in (9, 1)]
    assert real.run_one_side(op, calls[:1], "subject")[0].status == "raised"
    assert real.run_one_side(op, calls[1:], "subject")[0].outputs[0].values.tolist() == [2]


def test_a_call_that_asks_for_a_terabyte_is_to_blame_and_no_hang(real, library):
    assert result_of(real, f"{library}.zeros([1 << 38])[:1]").error == "passes the memory cap"


@pytest.mark.parametrize("poison", [POISON, OTHER_POISON])
def test_memory_that_is_never_written_holds_the_poison(real, library, poison):
    outcome = result_of(real, f"{library}.empty([64], dtype={library}.uint8)", replace(PATIENT, poison=poison))
    assert set(outcome.outputs[0].values.tolist()) == {poison ^ 0xFF}


def test_a_product_has_all_the_digits_of_float32(real, library):
    source = f"{library}.full([64, 64], 1 + 2**-20) @ {library}.eye(64)"
    assert set(result_of(real, source).outputs[0].values.ravel().tolist()) == {1 + 2**-20}


def test_an_exact_operator_agrees_with_the_cpu(real):
    fuzzer = fuzz(real, HEALTHY, 1000)
    assert (fuzzer.known.by_signature, fuzzer.tally.compared) == ({}, 1000)


def test_a_graph_runs_on_the_gpu(library):
    with start_pair(*parse_pair(f"{GRAPHS[library]}:cuda", None)) as pair:
        [trial] = pair.try_batch(lookup("tanh"), [case("tanh", x=t([1, 2]))])
    assert (trial.compared, trial.verdicts) == (True, ())


@pytest.mark.parametrize("kernels", ["", "+deterministic"])
def test_a_campaign_compares_cases_and_the_script_of_its_first_finding_shows_it(library, kernels, tmp_path):
    subject, ops = f"{library}:cuda{kernels}", "matmul,cumsum,scatter,F.conv2d,F.softmax,linalg.svd,fft.fft"
    summary = opfuzz_json("run", "--subject", subject, "--ops", ops, "--time", "30s", "--seed", 1, cwd=tmp_path)
    assert (summary["state"], summary["not_compared"]) == ("finished", [])
    steady = (each for each in opfuzz_json("findings", cwd=tmp_path) if each["kind"] != "unstable")
    if first := next((each for each in steady if each["at_fault"] == "subject"), None):
        [exported] = opfuzz_json("export", first["id"], "--out", tmp_path / "scripts", cwd=tmp_path)
        done = run_script(exported["path"], python_of(Target(library, "cuda")))
        assert (done.returncode, "actual:" in done.stdout) == (1, True), done.stderr
