"""What autocast may do is no finding, and what it may not is one."""

import pytest

from fuzzer.execution.selftest import ignores_autocast
from fuzzer.execution.starting import start_pair
from fuzzer.targets.target import parse_pair
from strategies.catalogue import lookup
from tests.cases import backward, case, respelled, t
from tests.engine import findings_of

THIRDS = case("matmul", x=t([[1 / 3, 2 / 3]]), y=t([[1 / 7], [3 / 7]]))


@pytest.fixture(scope="module")
def on_and_off():
    with start_pair(*parse_pair("torch:cpu+amp=float16", "torch:cpu")) as pair:
        yield pair


def faults(pair, op, call):
    return [verdict.fault for verdict in pair.try_batch(op, [call])[0].verdicts]


def test_a_product_comes_out_narrow_and_that_is_right(on_and_off):
    [trial] = on_and_off.try_batch(lookup("matmul"), [backward(THIRDS)])
    assert [each.outputs[0].dtype for each in (trial.subject, trial.reference)] == ["float16", "float32"]
    assert (trial.verdicts, [ignores_autocast(each) for each in on_and_off.sandboxes.values()]) == ((), [False, False])


@pytest.mark.parametrize("name", ["matmul", "linalg.cov", "nn.functional.bilinear", "nn.functional.conv1d"])
def test_neither_rounding_nor_overflow_on_the_way_is_a_finding(on_and_off, name):
    assert [each.title for each in findings_of(on_and_off, lookup(name), cases=1500)] == []


@pytest.mark.parametrize(
    ("fault", "kind"), [("r * 1.05", "value"), ("r / 0", "value"), ("r.double()", "dtype"), ("r[5]", "rejects")]
)
def test_more_than_that_is_one(on_and_off, fault, kind):
    op = respelled("matmul", torch=f"r = x @ y\n{fault} if torch.is_autocast_enabled('cpu') else r")
    assert faults(on_and_off, op, THIRDS) == [kind]
