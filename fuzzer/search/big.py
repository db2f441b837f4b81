"""Fuzzes one operator on big tensors. A run takes up to a minute, so each step here spends as few as it can."""

from collections.abc import Callable, Iterator
from itertools import islice
from random import Random

from msgspec.structs import replace

from fuzzer.findings.finding import Finding
from fuzzer.minimize.call_passes import plainer_arguments
from fuzzer.minimize.investigate import explained, name_finding
from fuzzer.minimize.replay import Replayer
from fuzzer.minimize.shape_passes import fewer_axes, shorter_axes
from fuzzer.minimize.value_passes import plainer_fills
from fuzzer.oracle.verdict import Failure, Trial
from fuzzer.search.loop import Loop
from fuzzer.search.support import dtype_label
from fuzzer.triggers.fact import worth_saying
from fuzzer.triggers.facts import facts
from fuzzer.triggers.trigger import Clause, Trigger
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import Filler, Variant
from strategies.draw.tiling import (
    INDEX_LIMIT,
    SATURATION,
    bytes_needed,
    can_tile,
    copies_within,
    in_copies,
    with_recipe,
    written_out,
)
from strategies.model.case import Case
from strategies.model.dtypes import DTYPES

# Sums of these values never cancel, so any large error is the kernel's.
VALUE_CLASS = "positive"
DTYPES_BY_SIZE = {
    2 * SATURATION: ("float32",) * 6 + ("float16", "complex64", "int32", "int64", "uint8", "bool"),
    INDEX_LIMIT + SATURATION: ("int8", "uint8", "bool", "int16", "float16", "int32", "float32"),
}
PAST_THE_INDEX_LIMIT = 0.1  # of the draws. Such a case takes 64 times as long.
FRUITLESS_SKETCHES = 300  # in a row, after which the operator has no big case within the budget
PROBE_COPIES = 3
CLOSE_ENOUGH = 0.02  # to the size at which a failure begins
SIMPLER_TRIES = 24


class BigFuzzer:
    """It shares the loop's findings and counts, and runs its cases itself: no big case can afford a second run."""

    def __init__(self, loop: Loop, budget: int) -> None:
        """`budget` is the bytes that one side's process may hold."""
        self.loop, self.op, self.pair, self.budget = loop, loop.op, loop.pair, budget

    def run(self, seed: int, cases: int, should_stop: Callable[[], bool] = lambda: False) -> None:
        known, tally = self.loop.known, self.loop.tally
        for case in islice(self._cases(seed, should_stop), cases if can_tile(self.op) else 0):
            [trial] = self.pair.try_batch(self.op, [case])
            tally.cases += 1
            if trial.compared:
                tally.compared += 1
            if (failure := _failure_of(trial)) and (finding := known.covering(failure) or self._minimize(failure)):
                tally.hits[finding.signature] += 1

    def _cases(self, seed: int, should_stop: Callable[[], bool]) -> Iterator[Case]:
        random, fruitless = Random(seed), 0
        for sketch, _ in draw_sketches(self.op, seed):
            if (fruitless := fruitless + 1) > FRUITLESS_SKETCHES or should_stop():
                return
            size = (max if random.random() < PAST_THE_INDEX_LIMIT else min)(DTYPES_BY_SIZE)
            dtype = random.choice(DTYPES_BY_SIZE[size])
            small = Filler(self.op, sketch).case(Variant(dtype, VALUE_CLASS, dtype, self.op.forms[0]))
            if sketch.broken or small.form == "inplace" or not (case := with_recipe(small, self.budget, random)):
                continue
            case = in_copies(case, copies_within(case, size) + 1)
            if bytes_needed(case) <= self.budget and self.pair.can_build(case) and self._is_sound(case):
                fruitless = 0
                yield case

    def _is_sound(self, case: Case) -> bool:
        """In a few copies it must be valid and right, and its result must grow no faster than its inputs."""
        few = [written_out(in_copies(case, copies)) for copies in (1, PROBE_COPIES)]
        if dtype_label(self.op, case) in self.loop.support.unsupported() or any(self.op.conform(c) != c for c in few):
            return False
        trials = self.pair.try_batch(self.op, few)
        self.loop.support.note(self.op, trials[0])
        if not all(trial.compared and not trial.verdicts for trial in trials):
            return False
        one, more = (sum(array.size for array in trial.reference.outputs) for trial in trials)
        return more <= PROBE_COPIES * one + PROBE_COPIES**2

    def _minimize(self, failure: Failure) -> Finding | None:
        replayer = Replayer(self.pair, self.op)
        failure = _smallest(replayer, failure)
        if (simpler := self._simpler(replayer, failure)) is not failure:
            failure = _smallest(replayer, simpler)
        if not (confirmed := replayer.alone(failure, failure.case)):
            self.loop.tally.unconfirmed += 1
            return None
        found = name_finding(replayer, replayer.with_stack(confirmed), self._trigger(confirmed.case))
        return self.loop.known.add(explained(replayer, found))

    def _simpler(self, replayer: Replayer, failure: Failure) -> Failure:
        """Changes the small case under the recipe. It runs a quarter larger, since each has its own threshold."""
        size, tries = min(failure.case.largest * 5 // 4, max(DTYPES_BY_SIZE)), iter(range(SIMPLER_TRIES))

        def candidates(case: Case) -> Iterator[Case]:
            small, allowed = replace(case, recipe=None), facts(self.op, case).keys()
            for simplify in (plainer_arguments, fewer_axes, shorter_axes, plainer_fills):
                for simpler in map(self.op.conform, simplify(self.op, small)):
                    plainer = (
                        simpler != small and self.op.can_spell(simpler) and facts(self.op, simpler).keys() <= allowed
                    )
                    if plainer and (big := with_recipe(simpler, self.budget, Random(0))):
                        yield in_copies(big, copies_within(big, size) + 1)

        seen = [failure.case]
        while True:
            fresh = (c for c in candidates(failure.case) if c not in seen and bytes_needed(c) <= self.budget)
            for case, _ in zip(filter(self._is_sound, fresh), tries, strict=False):
                seen.append(case)
                if found := replayer.alone(failure, case):
                    failure = found
                    break
            else:
                return failure

    def _trigger(self, case: Case) -> Trigger:
        """Other dtypes are not tried. An index overflows in any of them, and an accumulator in its own."""
        found = facts(self.op, case)
        keys = tuple(key for key in ("big", "big_index") if key in found)
        of_the_small_case = facts(self.op, replace(case, recipe=None).map_tensors(lambda _, t: t.holding(1)))
        arguments = [fact for key, fact in worth_saying(found).items() if key in of_the_small_case and key != "ties"]
        dtypes, needs = DTYPES, [fact.phrase for fact in (found["big"], *arguments)]
        if "big_index" not in keys:
            dtypes, needs = (case.dtype,), [case.dtype, *needs]
        return Trigger((Clause(keys, dtypes),), tuple(needs), dtypes=(case.dtype,))


def _failure_of(trial: Trial) -> Failure | None:
    """Running out of time or memory, or being killed for it, only shows that the case was too big."""
    if any(outcome.status == "hung" or outcome.error == "SIGKILL" for outcome in (trial.subject, trial.reference)):
        return None
    return Failure(trial, trial.verdicts[-1]) if trial.verdicts else None


def _smallest(replayer: Replayer, failure: Failure) -> Failure:
    """Bisects the number of copies. It first tries both sides of each limit, where most such failures begin."""
    assert failure.case.recipe
    passes, fails = PROBE_COPIES, failure.case.recipe.copies
    guesses = [copies_within(failure.case, limit) + step for limit in (INDEX_LIMIT - 1, SATURATION) for step in (0, 1)]
    while guesses or fails - passes > max(CLOSE_ENOUGH * fails, 1):
        copies = guesses.pop(0) if guesses else max(round((passes * fails) ** 0.5), passes + 1)
        if not passes < copies < fails:
            continue
        if found := replayer.alone(failure, in_copies(failure.case, copies)):
            failure, fails = found, copies
        else:
            passes = copies
    return failure
