import subprocess
import sys

import pytest

from fuzzer.execution.sandbox import Conditions, Interrupted
from fuzzer.execution.starting import start_pair
from fuzzer.minimize.replay import TRACED
from fuzzer.targets.target import Target, parse_target
from strategies.catalogue import lookup
from strategies.errors import UnavailableError
from tests.cases import NEGATIVE, SEGFAULT, case, planted, respelled, t, z
from tests.interpreters import python_with

GOOD, BAD = case("planted", x=t([1])), case("planted", x=t([-1]))


@pytest.mark.parametrize(
    ("fault", "status", "error"),
    [
        (SEGFAULT, "crashed", "SIGSEGV"),
        ("os.abort()", "crashed", "SIGABRT"),
        ("os._exit(7)", "crashed", "exit code 7"),
        ("[ctypes.memset(x.data_ptr(), 1, 5), x.clone()][1]", "crashed", "memory corruption"),
        ("any(iter(int, 1))", "hung", "never returns"),
        ("time.sleep(600)", "hung", "never returns"),
        ("bytearray(3 << 30)", "hung", "passes the memory cap"),
    ],
)
def test_a_death_costs_one_case_and_names_it(pair, fault, status, error):
    op = planted(fault, NEGATIVE)
    outcomes = pair.run_one_side(op, [GOOD, GOOD, BAD, GOOD], "subject", Conditions(cpu_seconds=0.2, stall_seconds=1))
    assert [outcome.status for outcome in outcomes] == ["returned", "returned", status]
    assert outcomes[-1].error == error
    assert pair.run_one_side(op, [GOOD], "subject")[0].outputs[0].values.tolist() == [1]


def test_a_child_that_waits_for_a_lock_that_nobody_can_free_has_hung_however_long_it_may_stall(pair):
    def waiting(timeout):
        op = planted(f"[(lock := __import__('threading').Lock()).acquire(), lock.acquire(timeout={timeout}), x][2]")
        return pair.run_one_side(op, [GOOD], "subject", Conditions(stall_seconds=1e6))[0].status

    assert (waiting(-1), waiting(0.2)) == ("hung", "returned")


def test_a_sandbox_works_on_after_a_wait_for_it_was_interrupted(pair, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pair.sandboxes["subject"], "interrupted", lambda: True)
        with pytest.raises(Interrupted):
            pair.run_one_side(planted("[time.sleep(0.2), x * 7][1]"), [GOOD] * 2, "subject")
    [outcome] = pair.run_one_side(planted("x * 2"), [GOOD], "subject")
    assert outcome.outputs[0].values.tolist() == [2]


def test_what_a_call_prints_stays_off_the_wire(pair):
    noisy = planted("[os.write(1, b'junk\\n' * 99999), os.write(2, b'\\xff\\0'), x.clone()][2]")
    assert [outcome.status for outcome in pair.run_one_side(noisy, [GOOD, GOOD], "subject")] == ["returned"] * 2


def test_core_dumps_are_off(pair):
    op = planted("paddle.to_tensor(__import__('resource').getrlimit(4))")
    assert pair.run_one_side(op, [GOOD], "subject")[0].outputs[0].values.tolist() == [0, 0]


def test_a_real_crash_has_its_native_stack(pair):
    [outcome] = pair.run_one_side(lookup("mode"), [case("mode", x=z(0, 3), axis=0)], "subject", TRACED)
    assert outcome.error == "SIGFPE"
    assert "phi::ModeKernel" in outcome.stack


@pytest.mark.parametrize("side", ["subject", "reference"])
@pytest.mark.parametrize(("layout", "strides"), [("transposed", [1, 2]), ("sliced", [9, 3]), ("expanded", [0, 1])])
def test_a_layout_is_real_inside_the_framework(pair, side, layout, strides):
    op = planted("paddle.to_tensor(x.strides)")
    op = respelled(op, torch="torch.tensor(x.stride())")
    [outcome] = pair.run_one_side(op, [case("planted", x=t([[1, 2, 3], [4, 5, 6]], layout=layout))], side)
    assert outcome.outputs[0].values.tolist() == strides


def test_no_child_collects_what_its_server_has_imported_late(pair):
    """A full collection of that would pass the cap on CPU time, in each new child and at the same case."""
    importing, counting = (
        planted("__import__('xmlrpc.server') and x"),
        planted("x * len(__import__('gc').get_objects())"),
    )
    pair.run_one_side(importing, [GOOD], "subject")
    [outcome] = pair.run_one_side(counting, [GOOD], "subject", Conditions(fresh=True))
    assert outcome.outputs[0].values[0] < 500


def test_the_main_process_never_imports_a_framework():
    modules = "opfuzz.cli, opfuzz.api.running, opfuzz.api.properties, workers.local.job, workers.service.app"
    check = f"import sys, {modules}; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout.split()
    assert "fuzzer.execution.sandbox" in modules
    assert not {"paddle", "torch"} & set(modules)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import sys; sys.modules['paddle'] = None", "cannot import its framework"),
        ("import os; os.write(2, b'no licence'); os._exit(1)", "ended: no licence"),
        (
            "import paddle; make = paddle.to_tensor; paddle.to_tensor = lambda v: make(v * 0)",
            "values change on the way",
        ),
    ],
)
def test_a_broken_target_is_refused_with_its_cause(tmp_path, code, message):
    with pytest.raises(UnavailableError, match=message):
        start_pair(Target("paddle", "cpu", python_with(tmp_path, code)), parse_target("torch"))
