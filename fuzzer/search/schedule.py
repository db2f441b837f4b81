"""Which operator runs next, and on how many cases. These are pure functions; the planner stores what they decide.

Every operator gets a small first round before any gets a second. After that, in a timed campaign, each has one share
of the time, and earns more by what it still yields. The next shard goes to the one that has had the least time for
each of its shares, so one that hangs cannot eat the night.

With a number of cases, the operators take turns, and the shards of each run one after another. Each then starts from
what the one before it learned, so the findings depend neither on timing nor on who runs them.
"""

import math
from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from fuzzer.explanation.model_operators import is_called_by_models
from strategies.catalogue import OPERATORS
from strategies.model.program import FAMILY

# Rounds grow, to spread the cost of a shard. With the opening ones, two cores reach every operator in two minutes.
FIRST_CASES, MOST_CASES = 400, 12_800
OPENING_CASES, OPENING_CASES_OF_A_DIFF = (64, 256), (32, 200)
ROUNDS_TO_COMPARE = 3  # an operator goes first until one of its cases is compared, for at most so many
BIG_CASES = 3
MOST_SECONDS_PER_CASE = 0.002  # five times what most operators take

# Seconds for each new finding that its operator is not charged. Most take less, and a layer's would hold up the rest.
FREE_MINIMIZING = 0.25
EXPLAINING = 0.15  # seconds, for each second of searching
OVERTIME = 60.0  # seconds at most, after a campaign's time, to explain the findings that it lists first

MOST_SHARES = 8  # of the time. Every operator has one, and earns another with each new finding.
# A kind of program draws on hundreds of operators. Three kinds then get about a seventh of a campaign.
OPERATORS_PER_KIND_OF_PROGRAM = 30
# A gain halves while the time that the operator has had grows fourfold. That time counts only up to the limit, so
# that old gains go on fading.
FADING, REMEMBERED_SECONDS = 0.5, 600.0
PAIR_SHARES = 5  # that a pair has in each campaign, whatever it finds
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
    """Functions come before classes, whose failures take longer to minimize. Of each, those that models call go first.

    Among those, the ones that have never run lead, and then the most promising. The seed orders equals.
    """

    def turn(name: str) -> tuple[bool, bool, float]:
        op = OPERATORS.get(name)
        is_class = op is not None and not op.calls.fits_a_graph
        return is_class, not is_called_by_models(name, op.family if op else ""), -gains.get(name, math.inf)

    return sorted(Random(seed).sample(operators, len(operators)), key=turn)


def divided(cases: int, operators: int) -> list[int]:
    """Each operator's cases, in the order of the first round."""
    each, left_over = divmod(cases, operators)
    return [each + 1 if place < left_over else each for place in range(operators)]


def within_the_campaign(wanted: Mapping[str, float], campaign_seconds: float) -> dict[str, float]:
    """The operators' head starts, in seconds, made to fit."""
    scale = min(MOST_FOR_HEAD_STARTS * campaign_seconds / max(sum(wanted.values()), 1), 1)
    return {op: seconds * scale for op, seconds in wanted.items()}


def has_had(spent: float, head_start: float, shares: float) -> float:
    """An operator's seconds for each of its shares. While it uses up its head start, this rises from -1 to 0."""
    return spent / head_start - 1 if spent < head_start else (spent - head_start) / shares


def pair_has_had(spent: float, last_spent: float, last_groups: int, *, shards: int) -> float:
    """The same for a pair, from the sums over its operators. Each of its unfinished `shards` counts as a second.

    It has a share for each group that it would have begun at the rate of its operators' last shards. The groups that it
    did begin would keep the night with a pair that was rich in its first hour.
    """
    return (spent + shards) / (PAIR_SHARES + (last_groups * spent / last_spent if last_spent else 0))


def shard_seed(campaign_seed: int, rounds: int) -> int:
    return Random(f"{campaign_seed} {rounds}").getrandbits(63)


def shard_cases(rounds: int, cases_left: int | None, head_start: float, *, diff: bool = False) -> int:
    if cases_left is not None:
        return min(FIRST_CASES << min(rounds, 16), MOST_CASES, cases_left)
    opening = OPENING_CASES_OF_A_DIFF if diff else OPENING_CASES
    if rounds < len(opening):  # one whose code has changed cannot wait for all the others
        return FIRST_CASES if head_start else opening[rounds]
    return min(FIRST_CASES << min(rounds - 1, 16), MOST_CASES)


def seconds_allowed(cases: int) -> float:
    """In a timed campaign a shard ends early after this long, not counting the minimizing of new findings."""
    return cases * MOST_SECONDS_PER_CASE
