"""Which operator runs next, and on how many cases. These are pure functions; the planner stores what they decide.

In a timed campaign each operator has one share of the time, and earns more by what it still yields. The next shard
goes to the one that has had the least time for each of its shares, so one that hangs cannot eat the night.

With a number of cases, the operators take turns, and the shards of each run one after another. Each then starts from
what the one before it learned, so the findings depend neither on timing nor on who runs them.
"""

import math
from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from strategies.model.program import FAMILY

# The first round is short, so that every operator is tried early. Later ones grow, to spread the cost of a shard.
FIRST_CASES, MOST_CASES = 400, 12_800
FIRST_CASES_OF_A_DIFF = 200  # it has minutes, and must reach every operator in them
BIG_CASES = 3
MOST_SECONDS_PER_CASE = 0.002  # five times what most operators take

MOST_SHARES = 8  # of the time. Every operator has one, and earns another with each new finding.
# A kind of program draws on hundreds of operators. Three kinds then get about a seventh of a campaign.
OPERATORS_PER_KIND_OF_PROGRAM = 30
# A gain halves while the time that the operator has had grows fourfold. That time counts only up to the limit, so
# that old gains go on fading.
FADING, REMEMBERED_SECONDS = 0.5, 600.0
PAIR_SHARES = 5  # that a pair has in each campaign, whatever it finds
HEAD_STARTS = (2.0, 0.5, 0.1)  # seconds
MOST_FOR_HEAD_STARTS = 0.5  # of a campaign's time


class Yield(NamedTuple):
    """What an operator has earned on one pair, over all campaigns."""

    gain: float = 0.0
    seconds: float = 0.0

    @property
    def shares(self) -> float:
        return min(1 + self.gain, MOST_SHARES)

    def after(self, seconds: float, findings: int) -> "Yield":
        """After a shard that took so long, and made so many new findings."""
        faded = self.gain * (self.seconds / max(self.seconds + seconds, 1e-9)) ** FADING
        return Yield(faded + findings, min(self.seconds + seconds, REMEMBERED_SECONDS))


def weight(op: str) -> int:
    return OPERATORS_PER_KIND_OF_PROGRAM if op.startswith(f"{FAMILY}.") else 1


def first_round(operators: Sequence[str], seed: int, gains: Mapping[str, float]) -> list[str]:
    """The most promising come first, and before them those that have never run. The seed orders equals."""
    return sorted(Random(seed).sample(operators, len(operators)), key=lambda op: -gains.get(op, math.inf))


def divided(cases: int, operators: int) -> list[int]:
    """Each operator's cases, in the order of the first round."""
    each, left_over = divmod(cases, operators)
    return [each + 1 if place < left_over else each for place in range(operators)]


def head_starts(depths: Mapping[str, int], campaign_seconds: float) -> dict[str, float]:
    """Seconds for each operator whose code has changed, so many calls away from it."""
    wanted = {op: HEAD_STARTS[depth] for op, depth in depths.items()}
    scale = min(MOST_FOR_HEAD_STARTS * campaign_seconds / max(sum(wanted.values()), 1), 1)
    return {op: seconds * scale for op, seconds in wanted.items()}


def has_had(spent: float, head_start: float, shares: float) -> float:
    """An operator's seconds for each of its shares. They are below 0 until its head start is used up."""
    return spent - head_start if spent < head_start else (spent - head_start) / shares


def pair_has_had(spent: float, last_spent: float, last_groups: int, *, shards: int) -> float:
    """The same for a pair, from the sums over its operators. Each of its unfinished `shards` counts as a second.

    It has a share for each group that it would have begun at the rate of its operators' last shards. The groups that it
    did begin would keep the night with a pair that was rich in its first hour.
    """
    return (spent + shards) / (PAIR_SHARES + (last_groups * spent / last_spent if last_spent else 0))


def shard_seed(campaign_seed: int, rounds: int) -> int:
    return Random(f"{campaign_seed} {rounds}").getrandbits(63)


def shard_cases(rounds: int, cases_left: int | None, *, big: bool, diff: bool = False) -> int:
    wanted = BIG_CASES if big else (FIRST_CASES_OF_A_DIFF if diff else FIRST_CASES) << min(rounds, 16)
    return min(wanted, MOST_CASES, cases_left or MOST_CASES)


def seconds_allowed(cases: int) -> float:
    """In a timed campaign a shard ends early after this long, not counting the minimizing of new findings."""
    return cases * MOST_SECONDS_PER_CASE
