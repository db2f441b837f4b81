"""A device that a plugin adds to Paddle."""

import threading

import pytest

from fuzzer.execution import room
from fuzzer.execution.sandbox import PATIENT, Conditions
from fuzzer.execution.starting import start_pair
from fuzzer.targets.target import parse_pair
from strategies.catalogue import lookup
from strategies.errors import UnavailableError
from tests.cases import HEALTHY, case, respelled, t
from tests.commands import opfuzz, opfuzz_json, run_script
from tests.devices import python_with_toy_device

pytestmark = pytest.mark.slow

ONE = case("planted", x=t([1]))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    python_with_toy_device(folder := tmp_path_factory.mktemp("toy"))
    return folder


@pytest.fixture(scope="module")
def toy(folder):
    with start_pair(*parse_pair(f"paddle:toy:1@{folder}/python", None)) as pair:
        yield pair


@pytest.fixture
def switch(folder):
    yield lambda name: (folder / name).touch() or folder / name
    for name in ("full", "faulty"):
        (folder / name).unlink(missing_ok=True)


def test_tensors_lie_on_the_device_that_is_named_and_the_reference_is_the_cpu(toy):
    where = respelled(HEALTHY, paddle="paddle.to_tensor([ord(each) for each in str(x.place)])")
    [trial] = toy.try_batch(where, [ONE])
    places = ["".join(map(chr, each.outputs[0].values)) for each in (trial.subject, trial.reference)]
    assert places == ["Place(Toy:1)", "Place(cpu)"]


def test_a_fault_of_the_device_is_found_filtered_and_exported(folder, switch, tmp_path):
    fault = switch("faulty")
    run = ("run", "--subject", f"paddle:toy@{folder}/python", "--ops", "abs,neg", "--only", "float32")
    opfuzz_json(*run, "--cases", 4000, "--seed", 1, cwd=tmp_path)
    found = opfuzz_json("findings", "--device", "toy", "--kind", "value", cwd=tmp_path)
    assert {(each["subject"], each["reference"], each["elements"]) for each in found} == {
        ("paddle:toy", "paddle:cpu", 17)
    }
    [written] = opfuzz_json("export", found[0]["id"], cwd=tmp_path)
    assert run_script(tmp_path / written["path"], f"{folder}/python").returncode == 1
    fault.unlink()
    assert run_script(tmp_path / written["path"], f"{folder}/python").returncode == 0


def test_a_case_waits_for_a_full_device(toy, switch):
    threading.Timer(6, switch("full").unlink).start()
    [trial] = toy.try_batch(lookup("abs"), [case("abs", x=t(range(5000)))], PATIENT)
    assert trial.compared
    assert trial.verdicts == ()


def test_a_device_that_stays_full_is_named_and_is_no_finding(toy, switch, monkeypatch):
    monkeypatch.setattr(room, "WAIT_SECONDS", 1)
    switch("full")
    with pytest.raises(UnavailableError, match=r"the device of target paddle:toy:1\S+ is full"):
        toy.run_one_side(HEALTHY, [ONE], "subject", PATIENT)


def test_a_case_that_asks_a_free_device_for_too_much_is_to_blame(toy):
    """Paddle is slow to give up, and on a busy machine the usual time caps would end it first."""
    unlimited = Conditions(cpu_seconds=60, stall_seconds=120)
    [outcome] = toy.run_one_side(respelled(HEALTHY, paddle="paddle.zeros([1 << 31])[:1]"), [ONE], "subject", unlimited)
    assert (outcome.status, outcome.error) == ("crashed", "CustomDevice error, the error code is : 2")


def test_a_device_that_the_build_lacks_is_named_beside_those_it_has(folder, tmp_path):
    done = opfuzz("run", "--subject", f"paddle:npu@{folder}/python", cwd=tmp_path)
    assert done.returncode == 3
    assert "finds no device npu, only cpu, toy." in done.stderr
