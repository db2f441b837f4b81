"""Cuts a campaign into shards, one operator each."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from workers.messages import Shard

# The first round is short, so that every operator is tried early. Later ones grow, to spread the cost of a shard.
FIRST_CASES, MOST_CASES = 400, 6400


@dataclass
class _Share:
    cases_left: int | None
    rounds: int = 0
    seconds: float = 0.0
    running: int = 0


class Planner:
    """Gives the next shard to the operator that has had the least time, so that one that hangs cannot eat the night.

    With a number of cases, each operator has a fixed share, and its shards run one after another. Each then starts from
    what the one before it learned, so the findings depend neither on timing nor on the number of jobs.
    """

    def __init__(self, campaign: int, operators: Sequence[str], seed: int, cases: int | None) -> None:
        self._campaign, self._seed, self._planned = campaign, seed, 0
        order = Random(seed).sample(operators, len(operators))
        self._shares = {
            op: _Share(None if cases is None else cases // len(order) + (place < cases % len(order)))
            for place, op in enumerate(order)
        }

    def next(self) -> Shard | None:
        """None if there is nothing to do until a shard ends."""
        free = [
            op
            for op, share in self._shares.items()
            if share.cases_left is None or (share.cases_left and not share.running)
        ]
        if not free:
            return None
        op = min(free, key=lambda op: (self._shares[op].running, self._shares[op].seconds))
        share = self._shares[op]
        cases = min(FIRST_CASES << min(share.rounds, 16), MOST_CASES, share.cases_left or MOST_CASES)
        seed = Random(f"{self._seed} {share.rounds}").getrandbits(63)
        share.rounds, share.running, self._planned = share.rounds + 1, share.running + 1, self._planned + 1
        if share.cases_left is not None:
            share.cases_left -= cases
        return Shard(self._campaign, self._planned, (op,), seed, cases)

    def ended(self, shard: Shard, seconds: float, *, retire: bool = False) -> None:
        """`retire` gives its operators no more shards."""
        for op in shard.operators:
            share = self._shares[op]
            share.seconds, share.running = share.seconds + seconds, share.running - 1
            if retire:
                share.cases_left = 0
