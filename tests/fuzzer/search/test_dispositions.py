import pytest

from fuzzer.search.dispositions import in_words, not_compared
from strategies.catalogue import lookup
from tests.cases import case, respelled, t
from tests.engine import fuzz

ONE = t([1])


@pytest.mark.parametrize(
    ("op", "call", "reason", "error"),
    [
        (lookup("erfinv"), case("erfinv", x=t([1], "complex64")), "the subject has no kernel", "not registered"),
        (respelled("sin", paddle="paddle.sinn({x})"), case("sin", x=ONE), "the subject lacks the function", "sinn"),
        (respelled("sin", torch="import torhc\n{x}"), case("sin", x=ONE), "the reference lacks the function", "torhc"),
        (respelled("sin", torch="{x}[5]"), case("sin", x=ONE), "only the reference raises", "index 5"),
        (respelled("sin", paddle="{x}[5]"), case("sin", x=ONE), "the case is a failure", "IndexError"),
        (respelled("sin", paddle="1 / 0", torch="1 / 0"), case("sin", x=ONE), "both sides raise", "by zero"),
        (lookup("sum"), case("sum", x=ONE, axis=3, broken="axis"), "the input is invalid on purpose", "Error"),
    ],
)
def test_a_case_that_is_not_compared_says_why(pair, op, call, reason, error):
    [trial] = pair.try_batch(op, [call])
    assert in_words(not_compared(trial).key) == reason
    assert error in not_compared(trial).error


def test_the_reasons_account_for_every_case(pair):
    tally = fuzz(pair, lookup("amax"), cases=1500).tally
    assert tally.compared + tally.uncompared.total() == tally.cases
    assert len(tally.uncompared) >= 2
    assert tally.examples.keys() == tally.uncompared.keys()
