from itertools import islice

import pytest

from fuzzer.drawing import draw_sketches
from fuzzer.outcome import lacks_api
from fuzzer.render import validate
from strategies.catalogue import OPERATORS, lookup, select
from strategies.dtypes import DTYPES
from strategies.errors import InputError
from strategies.fanout import fan_out
from tests.cases import case, index, number, planted, t


def test_the_catalogue_has_at_least_150_operators():
    assert len(OPERATORS) >= 150


@pytest.mark.parametrize("typed", ["divide", "DIVIDE", "paddle.divide", "paddle.Tensor.__truediv__", "Tensor.divide_"])
def test_any_api_name_finds_its_operator(typed):
    assert lookup(typed).name == "divide"


def test_patterns_and_lists_select_each_operator_once():
    assert [op.name for op in select("cumm*, cummax,sin")] == ["sin", "cummax", "cummin"]


@pytest.mark.parametrize(
    ("typed", "message"),
    [("cumsun", "Did you mean 'cumsum'"), ("zz*", "no operator matches"), (" , ", "no operator is named")],
)
def test_a_wrong_name_is_refused(typed, message):
    with pytest.raises(InputError, match=message):
        select(typed)


def test_each_method_and_in_place_form_that_paddle_has_is_declared(pair):
    spellings = [
        (op, f"paddle.{owner}{op.name}{end}")
        for op in OPERATORS.values()
        for owner in ("", "Tensor.")
        for end in ("", "_")
    ]
    checks = ", ".join(f"hasattr({api.rpartition('.')[0]}, {api.rpartition('.')[2]!r})" for _, api in spellings)
    [outcome] = pair.run_one_side(planted(f"paddle.to_tensor([{checks}])"), [case("planted", x=t([1]))], "subject")
    offered = [spelling for spelling, has in zip(spellings, outcome.outputs[0].values, strict=True) if has]
    undeclared = [api for op, api in offered if api not in op.apis and not (api.endswith("_") and op.inplace)]
    assert undeclared == ["paddle.Tensor.concat", "paddle.Tensor.stack"]  # these take a list, which has no such method


@pytest.mark.parametrize("op", OPERATORS.values(), ids=OPERATORS)
def test_each_form_exists_and_valid_cases_are_compared(pair, op):
    """Holds the declaration to the installed frameworks: its names, its mapping, and its arguments' validity."""
    dtype = "int32" if op.family == "bitwise" or op.name in ("gcd", "lcm") else "float32"
    dtype = "complex64" if op.name in ("real", "imag") else dtype
    others, trials = set(DTYPES) - {dtype}, []
    for sketch, _ in islice(draw_sketches(op, 0), 25):
        cases = [each for _, each in fan_out(op, sketch, others) if all(o.dtype == dtype for o in each.operands)]
        for each in cases:
            validate(op, each)
        if cases and not sketch.broken:
            trials += pair.try_until_death(op, cases)
    assert {trial.case.form for trial in trials} == set(op.forms)
    assert not [trial.subject.error for trial in trials if lacks_api(trial.subject.error)]
    assert sum(trial.reference.status == "returned" for trial in trials) > 0.6 * len(trials)
    assert any(trial.compared and not trial.verdicts for trial in trials)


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
    [trial] = pair.try_until_death(lookup(call.op), [call])
    assert [output.values.tolist() for output in trial.reference.outputs] == expected
    assert not trial.verdicts
