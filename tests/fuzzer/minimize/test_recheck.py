"""A replay says "gone" only where it could have seen the bug."""

import dataclasses

import pytest

from fuzzer.minimize.investigate import investigate
from fuzzer.minimize.recheck import replay
from fuzzer.minimize.replay import Replayer
from fuzzer.oracle.verdict import Failure
from strategies.catalogue import OPERATORS
from tests.cases import HEALTHY, SEGFAULT, case, planted, t

WRONG, NARROW, FLAT = "x + 1", "x.astype('int64')", "x.reshape([])"
RAISES, ABSENT, NO_KERNEL = "x[9]", "paddle.no_such_function(x)", "x.astype('bool').exp()"


@pytest.fixture
def replayed(pair, monkeypatch):
    def run(before, after, x=None):
        [trial] = pair.try_batch(before, [case("planted", x=x or t([1]))])
        finding = investigate(Replayer(pair, before), Failure(trial, trial.verdicts[0]))
        monkeypatch.setitem(OPERATORS, "planted", after)
        return replay(pair, finding)

    return run


@pytest.mark.parametrize(
    ("before", "after", "result", "reason"),
    [
        (WRONG, "x + 2", "stands", ""),
        (WRONG, "x.clone()", "gone", ""),
        (WRONG, NARROW, "gone", ""),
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
    assert (outcome.result, reason in outcome.reason, bool(outcome.reason)) == (result, True, bool(reason))


def test_a_change_in_the_reference_is_no_fix(replayed):
    wrong = planted(WRONG, "x.dtype == paddle.float32")
    assert "same as before" in replayed(wrong, dataclasses.replace(wrong, torch="x + 1")).reason


def test_a_fix_that_misses_a_dtype_leaves_the_finding_with_a_case_in_that_dtype(replayed):
    before = planted(WRONG, "x.dtype in (paddle.float32, paddle.float64)")
    outcome = replayed(before, planted(WRONG, "x.dtype == paddle.float64"))
    assert (outcome.result, outcome.successor.case.dtype) == ("stands", "float64")
    assert replayed(before, HEALTHY).result == "gone"
