"""Which operator runs next, and on how many cases. These are pure functions; the planner stores what they decide.

In a timed campaign each operator has one share of the time, and earns more by what it still yields. The next shard
goes to the one that has had the least time for each of its shares, so one that hangs cannot eat the night.

With a number of cases, the operators take turns, and the shards of each run one after another. Each then starts from
what the one before it learned, so the findings depend neither on timing nor on who runs them.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import NamedTuple

from strategies.model.program import FAMILY

# The first round is short, so that every operator is tried early. Later ones grow, to spread the cost of a shard.
FIRST_CASES, MOST_CASES = 400, 12_800
FIRST_CASES_OF_A_DIFF = 200  # it has minutes, and must reach every operator in them
BIG_CASES = 3
MOST_SECONDS_PER_CASE = 0.002  # five times what most operators take

# Each is worth this many more shares of the time than the one that every operator has.
PER_FINDING, PER_ERROR, PER_COMBINATION = 1.0, 0.1, 0.002
MOST_SHARES = 8
# A kind of program draws on hundreds of operators. Three kinds then get about a seventh of a campaign.
OPERATORS_PER_KIND_OF_PROGRAM = 30
# A gain halves while the time that the operator has had grows fourfold. That time counts only up to the limit, so
# that old gains go on fading.
FADING, REMEMBERED_SECONDS = 0.5, 600.0


class Yield(NamedTuple):
    """What an operator has earned on one pair, over all campaigns."""

    gain: float = 0.0
    seconds: float = 0.0

    @property
    def shares(self) -> float:
        return min(1 + self.gain, MOST_SHARES)

    def after(self, seconds: float, *, findings: int, errors: int, combinations: int) -> "Yield":
        """After a shard that took so long, and met so many of each for the first time."""
        faded = self.gain * (self.seconds / max(self.seconds + seconds, 1e-9)) ** FADING
        earned = PER_FINDING * findings + PER_ERROR * errors + PER_COMBINATION * combinations
        return Yield(faded + earned, min(self.seconds + seconds, REMEMBERED_SECONDS))


def weight(op: str) -> int:
    return OPERATORS_PER_KIND_OF_PROGRAM if op.startswith(f"{FAMILY}.") else 1


class Standing(NamedTuple):
    """An operator that could get the next shard."""

    op: str
    recheck_due: bool
    has_had: float  # rounds in a campaign with a number of cases, and otherwise seconds for each share
    place: int  # in the first round


def first_round(operators: Sequence[str], seed: int, gains: Mapping[str, float]) -> list[str]:
    """The most promising come first, and before them those that have never run. The seed orders equals."""
    return sorted(Random(seed).sample(operators, len(operators)), key=lambda op: -gains.get(op, math.inf))


def divided(cases: int, operators: int) -> list[int]:
    """Each operator's cases, in the order of the first round."""
    each, left_over = divmod(cases, operators)
    return [each + 1 if place < left_over else each for place in range(operators)]


def neediest(candidates: Iterable[Standing], running: Mapping[str, int]) -> Standing:
    """`running` counts each operator's unfinished shards, whose time is not known yet. Rechecks go before fuzzing."""

    def urgency(each: Standing) -> tuple[int, bool, float, int]:
        return running.get(each.op, 0), not each.recheck_due, each.has_had, each.place

    return min(candidates, key=urgency)


def shard_seed(campaign_seed: int, rounds: int) -> int:
    return Random(f"{campaign_seed} {rounds}").getrandbits(63)


def shard_cases(rounds: int, cases_left: int | None, *, big: bool, diff: bool = False) -> int:
    wanted = BIG_CASES if big else (FIRST_CASES_OF_A_DIFF if diff else FIRST_CASES) << min(rounds, 16)
    return min(wanted, MOST_CASES, cases_left or MOST_CASES)


def seconds_allowed(cases: int) -> float:
    """In a timed campaign a shard ends early after this long, not counting the minimizing of new findings."""
    return cases * MOST_SECONDS_PER_CASE
