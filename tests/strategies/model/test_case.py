import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from strategies.catalogue import OPERATORS
from strategies.draw.fanout import single_cases
from strategies.model.case import Case
from strategies.model.dtypes import FINFO, convert, within_range
from tests.cases import case, index, t

any_case = st.sampled_from(list(OPERATORS.values())).flatmap(single_cases)


def through_json(original):
    return msgspec.json.decode(msgspec.json.encode(original), type=Case)


@given(any_case)
def test_a_case_survives_json_bit_for_bit(original):
    assert through_json(original) == original


def test_json_keeps_nan_and_the_sign_of_zero():
    values = through_json(case("sin", x=t([np.nan, -0.0], "bfloat16"))).args["x"].values
    assert np.isnan(values[0])
    assert np.signbit(values[1])


@pytest.mark.parametrize(
    ("value", "rounded"),
    [(257, 256), (259, 260), (1 + 2**-8 + 2**-20, 1 + 2**-7), (3.4e38, np.inf), (2**-133, 2**-133), (2**-135, 0)],
)
def test_bfloat16_rounds_to_the_nearest_and_ties_to_even(value, rounded):
    assert convert(value, "bfloat16") == rounded
    assert convert([-value], "bfloat16") == [-rounded]


def test_the_limits_of_bfloat16_are_bfloat16_values():
    assert convert(FINFO["bfloat16"], "bfloat16").tolist() == list(FINFO["bfloat16"])


@pytest.mark.parametrize(
    ("dtype", "values", "rounded"),
    [
        ("float8_e4m3fn", [17, 19, 1.3, 500, 2**-10, 1.5 * 2**-9], [16, 20, 1.25, 448, 0, 2**-8]),
        ("float8_e5m2", [9, 11, 500, 1e6, 2**-16], [8, 12, 512, 57344, 2**-16]),
    ],
)
def test_float8_rounds_to_the_nearest_and_saturates(dtype, values, rounded):
    assert convert(values, dtype).tolist() == rounded


def test_two_to_the_63_does_not_fit_int64():
    assert within_range(np.array([2.0**63, -(2.0**63), np.nan]), "int64").tolist() == [False, True, False]


def test_expanding_repeats_the_first_slice():
    assert t([[[1, 2], [3, 4]]], layout="expanded").values.tolist() == [[[1, 2], [1, 2]]]


def test_a_tensor_loses_a_layout_that_its_new_values_do_not_suit():
    assert t([1, 1], layout="expanded").holding([1, 2]).layout == "contiguous"
    assert t([[1, 2]], layout="transposed").holding([1, 2]).layout == "contiguous"


def test_a_call_without_a_tensor_of_data_has_no_in_place_form():
    assert not OPERATORS["exp"].can_spell(case("exp", form="inplace", x=index([1])))
