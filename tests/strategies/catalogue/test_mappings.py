"""The sweep notices a wrong mapping, and mappings carry the differences between the libraries' conventions."""

import pytest

from strategies.catalogue import lookup
from tests.cases import case, index, number, respelled, t
from tests.strategies.catalogue.sweep import disagreements, valid_sketches


@pytest.mark.parametrize(
    ("name", "torch"),
    [
        ("sin", "torch.cos({x})"),
        ("subtract", "torch.sub({y}, {x}, alpha={alpha})"),
        ("kthvalue", "torch.kthvalue({x}, {k}, {axis})"),
        ("nn.functional.leaky_relu", "torch.nn.functional.leaky_relu({x})"),
        ("tanh", "torch.no_such_function({x})"),
        ("argmax", "torch.argmax({x}, {axis}).to({dtype})"),
        ("erfinv", "torch.erfinv({x}) * 2"),
    ],
    ids=[
        "another function",
        "swapped operands",
        "no keepdim",
        "no slope",
        "no function",
        "beside a known bug",
        "in the cases of a known bug",
    ],
)
def test_a_wrong_mapping_is_noticed(pair, name, torch):
    op = respelled(name, torch=torch)
    assert disagreements(pair, op, valid_sketches(op))


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (case("divide", x=t([327], "int64"), y=number(80), form="operator"), [[pytest.approx(4.0875)]]),
        (case("pow", x=number(-2), y=t([2], "int64"), form="operator"), [[4]]),
        (
            case("unique", x=t([[3, 1], [3, 2]]), return_index=True, return_inverse=True, return_counts=True),
            [[1, 2, 3], [1, 3, 0], [2, 0, 2, 1], [1, 1, 2]],
        ),
        (case("unique", x=t([[3, 1], [0, 2], [3, 1]]), return_index=True, axis=0), [[[0, 2], [3, 1]], [1, 0]]),
        (case("median", x=t([float("inf"), float("inf")])), [float("inf")]),
        (case("median", x=t([4, 1, 2, 8])), [3]),
        (case("median", x=t([7] * 9, "float64", "expanded"), axis=0), [7]),
        (case("prod", x=t([[[2, 3]], [[4, 5]]]), axis=(0, -1), keepdim=True), [[[[120]]]]),
        (case("sum", x=t([[1, 2]]), axis=()), [3]),
        (case("split", x=t([1, 2, 3, 4, 5, 6]), num_or_sections=2), [[1, 2, 3], [4, 5, 6]]),
        (case("scatter", x=t([5, 6]), index=index([0, 0]), updates=t([1, 2]), overwrite=False), [[3, 6]]),
        (case("trapezoid", y=t([float("inf"), 1, 1])), [float("inf")]),
        (case("copysign", x=t([3], "uint8"), y=t([1, 1], "uint8")), [[3, 3]]),
    ],
    ids=lambda value: getattr(value, "op", ""),
)
def test_a_mapping_carries_the_difference_in_convention(pair, call, expected):
    [trial] = pair.try_batch(lookup(call.op), [call])
    assert [output.values.tolist() for output in trial.reference.outputs] == expected
    assert not trial.verdicts


def test_a_submanifold_convolution_has_no_answer_if_its_padding_changes_the_size(pair):
    call = case("sparse.nn.functional.subm_conv2d", x=t([[[[1]]]]), weight=t([[[[1]]]]), padding=(0, 1))
    [trial] = pair.try_batch(lookup(call.op), [call])
    assert (trial.reference.status, trial.verdicts) == ("raised", ())
