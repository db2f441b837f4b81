"""Does it fail again?"""

import pytest

from fuzzer.execution.sandbox import POISON
from fuzzer.minimize.recurrence import fails_again
from fuzzer.oracle.verdict import Failure
from tests.cases import case, planted, t

UNDER_THE_USUAL_POISON = f"ctypes.string_at((y := paddle.empty([9])).data_ptr(), 1)[0] == {POISON ^ 0xFF}"


@pytest.mark.parametrize(
    ("when", "unless", "answer", "runs"),
    [
        ("True", "always", "always", 2),
        ("False", "never", "never", 2),
        (UNDER_THE_USUAL_POISON, "always", "sometimes", 2),
        ("False", "always", "never", 1),
        ("True", "never", "always", 1),
    ],
)
def test_it_runs_until_the_question_is_answered(pair, when, unless, answer, runs):
    [trial] = pair.try_batch(planted("x + 1"), [case("planted", x=t([1]))])
    again = fails_again([pair], planted("x + 1", when), Failure(trial, trial.verdicts[0]), unless)
    assert again.answer == answer
    assert len(again.trials) == runs
    assert (again.failure is None) == (answer == "never")
