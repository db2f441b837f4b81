"""What the twins show a failure to need.

A need is a trait that every failing case has had, and that a twin lacks. So one failing case without it refutes it. Of
those that are left, the plainest that together account for all twins are said.
"""

import math
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

from fuzzer.oracle.verdict import Trial
from fuzzer.triggers.description import DTYPE, EXPLICIT, FORM, ODD, VALUES, Description, Trait
from fuzzer.triggers.facts import TINY
from strategies.model.case import INFINITY, MINUS_INFINITY, Case
from strategies.model.dtypes import ALL_DTYPES, CATEGORY

DTYPE_GROUPS = {"integer": "an integer dtype", "float": "a float dtype", "complex": "a complex dtype"}
POWERS_FROM = 1 << 15  # a power of two this large is written as one
MOST_NEEDS = 6
FAR_APART = 8  # times: a value that passes and one that fails, beyond which the bound is the one that passes
UNQUOTED = ("a tensor", INFINITY, MINUS_INFINITY)


class Passing(NamedTuple):
    base: Case  # which fails
    trial: Trial
    aspect: str  # in which they differ. Empty for a fresh case, which differs in many.
    change: str
    description: Description
    is_plainer: bool  # it lacks a fact of its base
    is_a_stand_in: bool = False  # it is a fresh case, and differs in more than its aspect

    @property
    def case(self) -> Case:
        return self.trial.case


class Need(NamedTuple):
    trait: Trait
    words: str
    twins: list[Passing]  # those that lack it
    oddness: float
    is_met: Callable[[Description], bool] = bool

    @property
    def witnesses(self) -> list[Passing]:
        """The twins that were changed in just what it speaks of."""
        return [
            each
            for each in self.twins
            if each.aspect in self.trait.aspects or not all((each.aspect, self.trait.aspects))
        ]


def needs_shown(
    failing: Sequence[Description], twins: Sequence[Passing], is_credible: Callable[[Need], bool]
) -> list[Need]:
    traits = dict.fromkeys(trait for each in (failing[0], *(twin.description for twin in twins)) for trait in each)
    offered = [need for trait in traits for need in _offered(trait, failing, twins) if need.words]
    offered = [need for need in offered if need.witnesses and is_credible(need)]
    chosen: list[Need] = []

    def worth(need: Need, beside: Sequence[Need]) -> float:
        accounted = {id(twin) for each in beside for twin in each.twins}
        new = [each for each in need.twins if id(each) not in accounted]
        # Many twins of one aspect say little more than one does.
        counts = Counter((each.aspect, id(each.base)) for each in new)
        has_a_witness = any(id(each) not in accounted for each in need.witnesses)
        return sum(count**0.5 for count in counts.values()) / need.oddness if has_a_witness else 0

    while len(chosen) < MOST_NEEDS and (best := max(offered, key=lambda each: worth(each, chosen), default=None)):
        if not worth(best, chosen):
            break
        chosen.append(best)
    for need in sorted(chosen, key=lambda each: -each.oddness):
        if not worth(need, rest := [each for each in chosen if each is not need]):
            chosen = rest
    chosen = _without_the_implied(_with_pairs_joined(chosen, offered))
    return sorted(chosen, key=lambda each: list(traits).index(each.trait))


def _with_pairs_joined(needs: list[Need], offered: Sequence[Need]) -> list[Need]:
    """One trait is plainer than two of its aspect, if it accounts for the twins of both."""
    for pair in combinations(needs, 2):
        twins = {id(twin) for each in pair for twin in each.twins}
        alike = (each for each in offered if each.trait.aspects == pair[0].trait.aspects == pair[1].trait.aspects)
        joining = [each for each in alike if each.oddness < ODD and twins <= set(map(id, each.twins))]
        if joining:
            rest = [each for each in needs if not any(each is one for one in pair)]
            return _with_pairs_joined([*rest, min(joining, key=lambda each: each.oddness)], offered)
    return needs


def _without_the_implied(needs: list[Need]) -> list[Need]:
    """What is said of an argument's value also says that it is given."""
    for given in [each for each in needs if each.words.startswith(EXPLICIT)]:
        rest = [each for each in needs if each is not given]
        if valued := next((each for each in rest if each.trait.aspects == given.trait.aspects), None):
            needs = [each._replace(twins=each.twins + given.twins) if each is valued else each for each in rest]
    return needs


def _offered(trait: Trait, failing: Sequence[Description], twins: Sequence[Passing]) -> Iterator[Need]:
    """A case without the trait's number or choice lacks something else, and meets the need."""
    seen = [each[trait] for each in failing if trait in each]

    def shown(is_met: Callable[[Description], bool], worded: Callable[[list[Passing]], Need]) -> Iterator[Need]:
        if lacking := [each for each in twins if not is_met(each.description)]:
            yield worded(lacking)._replace(is_met=is_met)

    if len(seen) < len(failing):
        return
    if trait.scale == "flag" and len(set(seen)) == 1:
        words, oddness = (trait.yes, trait.oddness) if seen[0] else (trait.no, trait.oddness + 0.1)
        yield from shown(lambda each: each.get(trait, False) == seen[0], partial(Need, trait, words, oddness=oddness))
    elif trait.scale == "choice":
        choices = list(dict.fromkeys(seen))
        yield from shown(lambda each: each.get(trait, choices[0]) in choices, partial(_choice, trait, choices))
    elif trait.scale != "flag":
        for sign in (1, -1):
            least = min(sign * each for each in seen)
            yield from shown(partial(_reaches, trait, sign, least), partial(_bound, trait, sign, least))


def _reaches(trait: Trait, sign: int, least: float, description: Description) -> bool:
    return trait not in description or not sign * description[trait] < least


def _bound(trait: Trait, sign: int, least: float, twins: list[Passing]) -> Need:
    """With the sign -1 it is a ceiling, and `least`, the outermost value that fails, is negated."""
    nearest, words = max(sign * each.description[trait] for each in twins), trait.yes if sign > 0 else trait.no
    if trait.scale == "count":  # few bugs need a tensor to be small
        return Need(trait, words.format(_number(sign * (nearest + 1))), twins, trait.oddness + (sign < 0) / 2)
    if trait.aspects == VALUES and least < -TINY:  # a large value hides any error, so a ceiling shows nothing
        return Need(trait, "", twins, ODD)
    is_close = not least - nearest > FAR_APART * min(abs(least), abs(nearest)) > 0
    bound = sign * (roundest(nearest, least) if is_close else nearest)
    return Need(trait, words.format(_number(bound)), twins, trait.oddness)


def _choice(trait: Trait, failing: list[Any], twins: list[Passing]) -> Need:
    passing = list(dict.fromkeys(each.description[trait] for each in twins))
    if all(each in (*ALL_DTYPES, None) for each in (*failing, *passing)):
        named, rest = _dtype_names(failing, passing), _dtype_names(passing, failing)
        is_negated = (len(rest) < len(named) > 2 and set(rest).isdisjoint(DTYPE_GROUPS.values())) or (
            len(named) > 1 and rest == ["bool"]
        )
        words = f"a dtype other than {' or '.join(rest)}" if is_negated else " or ".join(named)
        if rest == [DTYPE_GROUPS["complex"]] and len(named) > 1:
            words = "a real dtype"
        if trait != DTYPE:
            words = f"{trait.yes} in {words}" if trait.aspects == DTYPE.aspects else f"{words} as {trait.yes}="
        return Need(trait, words, twins, trait.oddness)
    is_negated = len(passing) < len(failing) > 1 and (len(failing) > 2 or len(passing) == 1)
    listed = passing if is_negated else failing
    if trait == FORM or not trait.yes:
        start, joint = ("neither ", " nor ") if is_negated and len(listed) > 1 else ("not " * is_negated, " or ")
        return Need(trait, start + joint.join(listed), twins, trait.oddness + (len(failing) > 1) / 4)
    shown = " or ".join(each if each in UNQUOTED else repr(_as_written(each)) for each in listed)
    is_a_number = any(type(each) in (int, float, tuple) for each in listed)
    # Numbers are too many for a list of those that were tried to say much, and most are not special.
    if is_a_number and (len(listed) > 1 or listed[0] not in (0, 1, ())):
        return Need(trait, "", twins, ODD)
    words = f"{trait.yes} other than {shown}" if is_negated else f"{trait.yes}={shown}"
    return Need(trait, words, twins, trait.oddness + 0.25 * is_negated)


def _as_written(value: object) -> object:
    return list(value) if type(value) is tuple else value


def _dtype_names(named: Collection[Any], rest: Collection[Any]) -> list[str]:
    """A category stands for its dtypes, if it has several of these and none of the rest."""
    dtypes = [dtype for dtype in ALL_DTYPES if dtype in named]
    counts, split = Counter(CATEGORY[dtype] for dtype in dtypes), {CATEGORY.get(dtype) for dtype in rest}
    whole = {category for category, count in counts.items() if count > 1} - split
    names = dict.fromkeys(DTYPE_GROUPS[CATEGORY[each]] if CATEGORY[each] in whole else each for each in dtypes)
    return [*names, *(["None"] if None in named else [])]


def _number(value: float) -> str:
    fraction, exponent = math.frexp(value)
    if abs(fraction) == 0.5 and abs(value) >= POWERS_FROM:
        return f"{'-' if value < 0 else ''}2^{exponent - 1}"
    return f"{value + 0:,.6g}"


def roundest(passing: float, failing: float) -> float:
    """The plainest number from a value that passes up to one that fails, which it never is."""
    low, high = sorted((passing, failing))

    def fits(number: float) -> bool:
        return low <= number <= high and number != failing

    if not math.isfinite(passing):
        passing = math.copysign(min(max(2 * abs(failing), 1), sys.float_info.max), passing)
        low, high = sorted((passing, failing))
    far = failing if math.isfinite(failing) else passing
    _, exponent = math.frexp(max(abs(far), abs(passing)))
    power = math.copysign(math.ldexp(0.5, exponent), far)
    candidates = [0, *([power] if abs(power) > 16 and high / low < 1.1 else [])] if low else [0]
    for digits in range(1, 17):
        candidates += [float(f"{each:.{digits}g}") for each in (passing, passing / 2 + far / 2, far)]
    return next(filter(fits, candidates), passing)
