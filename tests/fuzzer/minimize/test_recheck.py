"""A replay says "gone" only where it could have seen the bug."""

import pytest

from fuzzer.minimize.investigate import investigate
from fuzzer.minimize.recheck import NO_LONGER_HELD, recheck
from fuzzer.minimize.replay import Replayer
from fuzzer.oracle.verdict import Failure
from strategies.catalogue import OPERATORS
from tests.cases import HEALTHY, SEGFAULT, case, planted, respelled, t

WRONG, WIDE, FLAT = "x + 1", "x.astype('float64')", "x.reshape([])"
RAISES, ABSENT, NO_KERNEL = "x[9]", "paddle.no_such_function(x)", "x.astype('bool').exp()"


@pytest.fixture
def replayed(pair, monkeypatch):
    def run(before, after, x=None):
        [trial] = pair.try_batch(before, [case("planted", x=x or t([1]))])
        finding = investigate(Replayer(pair, before), Failure(trial, trial.verdicts[0]))
        monkeypatch.setitem(OPERATORS, "planted", after)
        return recheck(pair, finding)

    return run


@pytest.mark.parametrize(
    ("before", "after", "result", "reason"),
    [
        (WRONG, "x + 2", "stands", ""),
        (WRONG, "x.clone()", "gone", ""),
        (WRONG, WIDE, "gone", ""),
        (WRONG, FLAT, "unknown", "another failure hides it"),
        (WRONG, SEGFAULT, "unknown", "another failure hides it"),
        (WRONG, ABSENT, "unknown", "does not exist in this build"),
        (WRONG, NO_KERNEL, "unknown", "refuses the call"),
        (RAISES, "x.reshape([7])", "stands", ""),
        (RAISES, WRONG, "gone", ""),
        (SEGFAULT, "os.abort()", "stands", ""),
        (SEGFAULT, RAISES, "gone", ""),
        (SEGFAULT, ABSENT, "unknown", "does not exist in this build"),
    ],
)
def test_what_a_replay_concludes(replayed, before, after, result, reason):
    outcome = replayed(planted(before, "x.dtype == paddle.float32"), planted(after))
    assert outcome.result == result
    assert reason in outcome.reason
    assert bool(outcome.reason) == bool(reason)


def test_a_finding_that_a_corrected_mapping_no_longer_shows_is_withdrawn_and_not_fixed(replayed):
    wrong = planted(WRONG, "x.dtype == paddle.float32")
    outcome = replayed(wrong, respelled(wrong, torch="x + 1"))
    assert (outcome.result, outcome.reason) == ("withdrawn", NO_LONGER_HELD)


def test_a_replay_says_that_the_call_at_fault_is_spelled_in_another_way(replayed):
    outcome = replayed(planted(WRONG, "x.dtype == paddle.float32"), planted(WRONG, "False"))
    assert outcome.result == "gone"
    assert outcome.respelled


@pytest.mark.parametrize("fault", [RAISES, "x.flatten()[:1]", NO_KERNEL])
def test_a_fix_that_makes_the_other_cases_fail_in_another_way_proves_nothing(replayed, fault):
    outcome = replayed(planted(WRONG, "x.dtype == paddle.float32"), planted(fault, "x.size > 1"))
    assert outcome.result == "unknown"
    assert "its other cases" in outcome.reason


def test_a_refusal_is_fixed_though_other_dtypes_then_lack_a_kernel(replayed):
    assert replayed(planted(RAISES), planted(NO_KERNEL, "x.dtype != paddle.float32")).result == "gone"


@pytest.mark.parametrize("still_wrong", ["x.ndim != 1", "x.size > 1", "(v != 1).any()", "not x.is_contiguous()"])
def test_a_fix_of_the_minimal_case_alone_leaves_the_finding_with_another_case(replayed, still_wrong):
    floats = "x.dtype == paddle.float32"
    outcome = replayed(planted(WRONG, floats), planted(WRONG, f"{floats} and {still_wrong}"))
    assert outcome.result == "stands"
    assert outcome.successor.case.args["x"] != t([1])


def test_a_rarer_bug_that_the_fix_uncovers_does_not_keep_the_finding_open(replayed):
    floats = "x.dtype == paddle.float32"
    outcome = replayed(planted(WRONG, floats), planted("paddle.zeros_like(x)", f"{floats} and np.isnan(v).any()"))
    assert outcome.result == "gone"


@pytest.mark.slow
def test_a_crash_that_spares_some_servers_is_not_gone(replayed, tmp_path):
    spared = f"import os\nif not os.path.exists(path := '{tmp_path}/server'): open(path, 'w').write(str(os.getppid()))"
    by_chance = respelled(
        HEALTHY, paddle=f"{spared}\nimport ctypes\nx.clone() if open(path).read() == str(os.getppid()) else {SEGFAULT}"
    )
    assert replayed(planted(SEGFAULT), by_chance).result == "stands"


def test_a_fix_that_misses_a_dtype_leaves_the_finding_with_a_case_in_that_dtype(replayed):
    before = planted(WRONG, "x.dtype in (paddle.float32, paddle.float64)")
    outcome = replayed(before, planted(WRONG, "x.dtype == paddle.float64"))
    assert (outcome.result, outcome.successor.case.dtype) == ("stands", "float64")
    assert replayed(before, HEALTHY).result == "gone"
