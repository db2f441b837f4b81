from hypothesis import given
from hypothesis import strategies as st

from workers.planner import Planner

OPERATORS = ["a", "b", "c"]


def plan(planner, jobs, random):
    running, shards = [], []
    while True:
        while len(running) < jobs and (shard := planner.next()):
            assert shard.operators not in [other.operators for other in running]
            running.append(shard)
            shards.append(shard)
        if not running:
            return shards
        planner.ended(running.pop(random.randrange(len(running))), random.random())


@given(st.integers(1, 50_000), st.integers(2, 5), st.randoms())
def test_a_number_of_cases_fixes_the_shards_whatever_the_jobs_and_timing(cases, jobs, random):
    alone, together = (plan(Planner(1, OPERATORS, 7, cases), count, random) for count in (1, jobs))
    assert sum(shard.cases for shard in together) == cases
    assert len({shard.number for shard in together}) == len(together)
    for op in OPERATORS:
        of_op = [[(s.seed, s.cases) for s in shards if s.operators == (op,)] for shards in (alone, together)]
        assert of_op[0] == of_op[1]


def test_a_slow_operator_gets_no_more_time_than_the_others():
    planner, spent = Planner(1, OPERATORS, 7, None), dict.fromkeys(OPERATORS, 0)
    for _ in range(210):
        [op] = (shard := planner.next()).operators
        planner.ended(shard, seconds := 10 if op == "b" else 1)
        spent[op] += seconds
    assert spent == {"a": 100, "b": 100, "c": 100}


def test_several_jobs_share_one_operator_in_a_timed_campaign():
    planner = Planner(1, ["a"], 7, None)
    assert planner.next().seed != planner.next().seed


def test_a_retired_operator_gets_no_more_shards():
    planner = Planner(1, ["a"], 7, None)
    planner.ended(planner.next(), 1, retire=True)
    assert planner.next() is None
