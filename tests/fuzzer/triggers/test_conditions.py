import pytest

from fuzzer.triggers.conditions import Condition, phrases
from fuzzer.triggers.measures import Measure

RANK = Measure("rank", "x")


@pytest.mark.parametrize(
    ("ceiling", "said"), [(2, ["x of rank 2"]), (3, ["x of rank 2 or more", "x of rank 3 or less"])]
)
def test_a_floor_and_a_ceiling_at_one_count_are_said_once(ceiling, said):
    assert phrases([Condition(RANK, bound=2), Condition(RANK, negated=True, bound=ceiling)]) == said
