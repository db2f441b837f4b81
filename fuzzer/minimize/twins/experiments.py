"""The cases that have been run to explain one finding, and what they show."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

from msgspec import msgpack

from fuzzer.explanation.evidence import shows
from fuzzer.findings.finding import Finding
from fuzzer.findings.variants import ORDINARY_KINDS
from fuzzer.findings.wrong_numbers import is_numerical
from fuzzer.minimize.replay import Replayer
from fuzzer.minimize.shape_passes import highest_rank
from fuzzer.minimize.twins.needs import Need, Passing, needs_shown
from fuzzer.oracle.symptom import symptom_of
from fuzzer.oracle.verdict import Failure, Trial
from fuzzer.triggers.description import EXPLICIT, LIKELY, PLAIN, SHAPE, VALUES, describe
from fuzzer.triggers.differences import differences
from fuzzer.triggers.fact import Fact
from fuzzer.triggers.facts import facts
from strategies.model.case import Case

FAILURES = {"crash": 32, "hang": 8}  # each of these costs a process
FAILURES_ON_A_DEVICE = 6  # where a process takes seconds to start
MOST_EFFORT = 2500  # which is under a second
AT_ONCE = 24  # cases, between two looks at what has been spent
UNTRIABLE = {*ORDINARY_KINDS, "broken", "grad", "int32_index", "ties"} - {"form", "view"}
SPECIAL_VALUE = re.compile(
    r"NaN|.?inf|an infinity|-0|an imaginary|the dtype|a (0|subnormal|fraction|True|value (near|that f))"
)
CHANCE = 0.02  # that a plain trait tells failing from passing cases so well for no reason
LUCKY = 0.2  # passing cases for each that fails


class Experiments:
    """`rivals` are the operator's other findings."""

    def __init__(self, replayer: Replayer, finding: Finding, rivals: Collection[Finding]) -> None:
        self.replayer, self.op, self.finding, self.minimal = replayer, replayer.op, finding, finding.case
        self._rivals, failure = rivals, finding.failure
        self._failures_left = FAILURES.get(failure.verdict.kind, math.inf)
        costs_a_process = failure.at_fault.ended_its_process or failure.at_fault.sticky
        if costs_a_process and not finding.target(finding.side).on_cpu:
            self._failures_left = FAILURES_ON_A_DEVICE
        self._can_afford_more = replayer.pair.allowance(MOST_EFFORT)
        self._tried = {msgpack.encode(finding.case)}
        self.failing = [(finding.case, describe(self.op, finding.case))]
        self.failures, self.twins = list[Trial](), list[Passing]()
        self.fresh_failures, self.fresh = 0, list[Passing]()  # of cases that were drawn anew: the rest have passed
        self.varied = Counter[str]()  # by aspect: the cases that differ in it from a failing one, and fail too
        self.dispensable = set[str]()  # the keys of facts without which a fresh case has failed alike

    def change(
        self, base: Case, offered: Iterable[Case], is_wanted: Callable[[str, str], bool] = lambda *_: True
    ) -> list[Case]:
        """Runs those that differ from the failing `base` in one thing, and gives those that still fail.

        `is_wanted` is asked with a change's aspect and words.
        """
        op, changed = self.op, list[tuple[Case, str, str]]()
        least_rank = min(op.arguments.rank, highest_rank(base)) if op.arguments.rank > 1 else 0
        for case in map(op.conform, offered):
            key = msgpack.encode(case)
            if key in self._tried or not op.can_spell(case) or highest_rank(case) < least_rank:
                continue
            found = list(differences(op, base, case).items())
            if len(found) == 1 and is_wanted(*found[0]) and self.replayer.can_run(case):
                self._tried.add(key)
                changed.append((case, *found[0]))
        failing, results = [], self.run([case for case, _, _ in changed])
        for (case, aspect, words), (trial, fails) in zip(changed, results, strict=False):
            if fails:
                self.varied[aspect] += 1
                failing.append(case)
            elif fails is not None:
                is_plainer = aspect == "dtype" or not facts(op, base).keys() <= facts(op, case).keys()
                self.twins.append(Passing(base, trial, aspect, words, describe(op, case), is_plainer))
        return failing

    def run(self, cases: Sequence[Case], *, unrelated: bool = False) -> list[tuple[Trial, bool | None]]:
        """Like `judge`, and those that fail then refute each need that they lack."""
        results = self.judge(cases, unrelated=unrelated)
        for trial in (trial for trial, fails in results if fails):
            self.failing.append((trial.case, describe(self.op, trial.case)))
            self.failures.append(trial)
            self.varied.update(list(differences(self.op, self.minimal, trial.case)) if unrelated else ())
        return results

    def judge(self, cases: Sequence[Case], *, unrelated: bool) -> list[tuple[Trial, bool | None]]:
        """As many as it can afford, each with whether it fails, as `shows` answers.

        An `unrelated` case is no edit of one that fails. So it counts only with the very same symptom.
        """
        failure, results = self.finding.failure, []
        while cases and self._failures_left > 0 and self._can_afford_more():
            size = int(min(AT_ONCE, self._failures_left))
            chunk, cases = cases[:size], cases[size:]
            for trial in self.replayer.try_all(failure, chunk):
                fails, own = shows(self.op, failure, self._rivals, trial), trial.failure_like(failure.verdict)
                if unrelated and own and not _look_alike(own, failure):
                    fails = None
                results.append((trial, fails))
                self._failures_left -= bool(fails or trial.subject.died or trial.reference.died)
        return results

    def allow(self, failures: int) -> None:
        self._failures_left = max(self._failures_left, failures)
        self._can_afford_more = self.replayer.pair.allowance(MOST_EFFORT // 4)

    def needs(self) -> list[Need]:
        failing = [description for _, description in self.failing]
        needs = needs_shown(failing, self.twins, self._is_credible)
        if not self.are_enough(needs):  # then a trait is missing from the description, and odd ones stand in for it
            needs = needs_shown(failing, self.twins, lambda each: self._is_credible(each) and _is_well_shown(each))
        passing = [each for each in self.fresh if all(need.is_met(each.description) for need in needs)]
        return needs + needs_shown(failing, passing, lambda each: self._is_no_chance(each, len(passing)))

    def unaccounted(self, needs: Sequence[Need]) -> list[Passing]:
        """The minimal case's twins that meet all of them."""
        accounted = {id(twin) for need in needs for twin in need.twins}
        return [each for each in self.twins if each.base is self.minimal and id(each) not in accounted]

    def are_enough(self, needs: Sequence[Need]) -> bool:
        """A few fresh cases pass by luck."""
        passing = sum(all(need.is_met(each.description) for need in needs) for each in self.fresh)
        return not self.unaccounted(needs) and passing <= max(1, LUCKY * self.fresh_failures)

    def nearest_twin(self, need: Need) -> Passing:
        def distance(twin: Passing) -> int:
            return twin.base is not self.minimal if twin.aspect else len(differences(self.op, self.minimal, twin.case))

        return min(need.witnesses, key=distance)

    def _is_no_chance(self, need: Need, passing: int) -> bool:
        """Fisher's exact test, for a trait that all fresh failures have and some of the `passing` fresh cases lack."""
        failing = self.fresh_failures
        chance = math.comb(failing + passing - len(need.twins), failing) / math.comb(failing + passing, failing)
        return chance * need.oddness**4 < CHANCE and (need.trait.scale, need.trait.aspects) != ("amount", VALUES)

    def untried_facts(self) -> list[Fact]:
        """Those of the minimal case without which no case has either failed or passed."""
        own = {key: each for key, each in self.finding.facts_by_key.items() if each.kind not in UNTRIABLE}
        untried = own.keys() - self.dispensable
        for case in (*(each.case for each in self.twins), *(case for case, _ in self.failing)):
            if not (untried := untried & facts(self.op, case).keys()):
                break
        return [own[key] for key in sorted(untried)]

    def _is_credible(self, need: Need) -> bool:
        """Many odd traits hold by chance for a few cases, so such a one must have outlived some changes."""
        trait, own, bases = need.trait, self.finding.facts_by_key, {id(each.base) for each in need.witnesses}
        if id(self.minimal) not in bases and len(bases) < 2:
            return False
        if all(each.is_a_stand_in for each in need.witnesses):
            return trait.oddness <= PLAIN or need.words.startswith(EXPLICIT)
        outlived = sum(
            self.varied[each]
            for each in {*trait.aspects, *(SHAPE if "rank" in trait.aspects or not trait.aspects else ())}
        )
        has_odd_sizes = "tiny" in own or ("large" in own and "inf" not in own)
        if trait.aspects == VALUES and has_odd_sizes:
            return True
        if trait.scale != "amount":
            return need.oddness < LIKELY or outlived >= need.oddness
        # A small difference of any cause is within the tolerance at some size.
        return outlived > 0 and not (trait.aspects == VALUES and is_numerical(self.finding.failure))


def _is_well_shown(need: Need) -> bool:
    """Sizes, bounds and ordinary values are no needs then, since their twins may have passed by luck."""
    if need.trait.aspects == VALUES:
        return bool(SPECIAL_VALUE.match(need.words))
    if need.trait.aspects == SHAPE and "element" in need.words:
        return False
    return need.oddness < LIKELY and need.trait.scale != "amount"


def _look_alike(one: Failure, other: Failure) -> bool:
    have_numbers = one.wrong_values[0].size and other.wrong_values[0].size
    if have_numbers and (one.verdict.position, is_numerical(one)) != (other.verdict.position, is_numerical(other)):
        return False
    return symptom_of(one).fits(symptom_of(other))
