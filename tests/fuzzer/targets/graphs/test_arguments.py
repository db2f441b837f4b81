import pytest

from fuzzer.targets.graphs.arguments import with_a_parameter
from strategies.model.source import source


@pytest.mark.parametrize(
    ("call", "lifted", "value", "other"),
    [
        (["f(x, 2, keepdim=True)"], ["f(x, 2, keepdim=argument)"], True, False),
        (["f(x, [1, -2], mode='a')"], ["f(x, [1, -argument], mode='a')"], 2, 3),
        (["y = x * 0.5", "f(y)"], ["y = x * argument", "f(y)"], 0.5, 1.5),
    ],
)
def test_the_last_number_becomes_a_parameter(call, lifted, value, other):
    assert with_a_parameter(source(*call)) == (source(*lifted), value, other)


def test_a_call_without_numbers_has_none():
    assert with_a_parameter(source("f(x, 'mean', None)")) is None
