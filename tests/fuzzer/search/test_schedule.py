import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzer.search.schedule import (
    MOST_SHARES,
    Yield,
    divided,
    first_round,
    pair_has_had,
    shard_cases,
    within_the_campaign,
)


@given(st.integers(0, 10**15), st.integers(1, 600))
def test_cases_are_divided_evenly_and_none_is_lost(cases, operators):
    parts = divided(cases, operators)
    assert sum(parts) == cases
    assert len(parts) == operators
    assert max(parts) - min(parts) <= 1


def test_operators_that_never_ran_go_first_and_then_the_most_promising():
    assert first_round(["a", "b", "c"], seed=1, gains={"a": 0.5, "c": 2.0}) == ["b", "c", "a"]


def test_a_gain_halves_while_the_time_grows_fourfold():
    assert Yield(4.0, 10.0).after(30.0, findings=0) == (pytest.approx(2.0), 40.0)
    assert Yield().after(1.0, findings=50).shares == MOST_SHARES


def test_a_pair_that_still_finds_goes_before_one_that_has_dried_up():
    dried_up, finding = pair_has_had(3000, 1500, 10, shards=0), pair_has_had(3000, 1500, 100, shards=0)
    assert pair_has_had(0, 0, 0, shards=1) < finding < pair_has_had(100, 100, 0, shards=0) < dried_up


def test_all_head_starts_fit_half_the_campaign():
    assert within_the_campaign({"own": 2.0, "near": 0.5}, 3600) == {"own": 2.0, "near": 0.5}
    assert sum(within_the_campaign(dict.fromkeys(range(800), 2.0), 60).values()) == pytest.approx(30)


def test_shards_grow_up_to_a_limit_and_the_last_takes_what_is_left():
    assert [shard_cases(rounds, None, 0) for rounds in (0, 1, 2, 3, 1000)] == [64, 256, 800, 1600, 12_800]
    assert [shard_cases(rounds, 1000, 0) for rounds in (0, 1, 2)] == [400, 800, 1000]


def test_functions_go_before_classes_and_of_each_those_that_models_call():
    in_order = ["matmul", "kthvalue", "nn.LSTM", "distribution.Beta"]
    assert first_round(in_order[::-1], seed=1, gains={"matmul": 0, "nn.LSTM": 0}) == in_order
