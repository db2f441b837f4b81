"""Runs variants of a failing case, and tells which of them fail in the same way."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import islice

from msgspec import msgpack
from msgspec.structs import replace

from fuzzer.execution.judging.attribution import turns_invalid
from fuzzer.execution.pair import BATCH_ELEMENTS, Batch, Pair, judged
from fuzzer.execution.sandbox import OTHER_POISON, PATIENT, ROUTINE, Conditions
from fuzzer.findings.witnesses import can_testify
from fuzzer.minimize.recurrence import HEAP_REPEATS
from fuzzer.oracle.programs.values import settling
from fuzzer.oracle.symptom import may_repeat, same_failure
from fuzzer.oracle.tolerance import coarsest, differing, rounding_tolerance
from fuzzer.oracle.verdict import OTHER, Failure, Side, Trial
from fuzzer.targets.graphs.modes import after_other_values
from fuzzer.targets.outcome import Outcome
from strategies.model.case import Case, Program
from strategies.model.operator import Operator

FRESH = dataclasses.replace(ROUTINE, fresh=True)
# Tells a hang from a large case that is merely slow, on which minimizing would spend half a minute for nothing.
UNHURRIED = dataclasses.replace(FRESH, cpu_seconds=0.35)
# Minimizing a hang pays this for each step, on cases that are ever smaller.
HASTY = dataclasses.replace(ROUTINE, cpu_seconds=0.015, stall_seconds=0.3)
# A damaged heap can block its process, where it would otherwise die.
HASTY_TO_STALL = dataclasses.replace(ROUTINE, stall_seconds=0.3)
HASTY_AND_FRESH = dataclasses.replace(HASTY_TO_STALL, fresh=True)
# A handler that needs the allocator's lock, while printing the stack of a crash inside the allocator, never ends.
TRACED = Conditions(cpu_seconds=1.5, stall_seconds=1.0, fresh=True, trace=True)
# The first candidate often succeeds, so chunks start small. A round trip costs about as much as two cases.
FIRST_CHUNK, LAST_CHUNK = 3, 24
MANY_TENSORS = 6  # such a case costs more than a round trip
# For minimizing one failure. Most take a twentieth of it, and a layer with dozens of weights would take minutes.
MOST_EFFORT = 30_000
MOST_PROCESSES = 80  # a crash takes about 20. Under a bug of memory, every second candidate may die of it.


class Explaining(Enum):
    """When the twins of a new finding are looked for."""

    AT_ONCE = auto()
    IN_HASTE = auto()  # with fewer experiments, since a gate must list dozens of broken operators within minutes
    LATER = auto()


class Replayer:
    def __init__(self, pair: Pair, op: Operator, explaining: Explaining = Explaining.AT_ONCE) -> None:
        self.pair, self.op, self.explaining = pair, op, explaining
        self.near_misses: list[Trial] = []  # the variants that passed
        self._can_afford_more = pair.allowance(MOST_EFFORT)
        subject = pair.backends[0]
        self._remembered: dict[bytes, Trial] | None = {} if subject.eager else None  # where each try takes a graph
        self._new_processes = 0
        self._traced: dict[bytes, Failure | None] = {}
        self._chunks = (FIRST_CHUNK, LAST_CHUNK)
        if subject.eager:
            self._chunks = (max(subject.budget.calls_per_graph // 3, 1), subject.budget.calls_per_graph)

    def can_run(self, case: Case) -> bool:
        return self.pair.can_run(self.op, case)

    def alone(self, failure: Failure, case: Case, conditions: Conditions = FRESH) -> Failure | None:
        """Runs the case in a new child, where nothing that ran before can have a part in it."""
        [trial] = self.pair.try_batch(self.op, [case], conditions, failure.verdict.side)
        return same_failure(failure, trial)

    def try_all(self, failure: Failure, cases: Sequence[Case]) -> Iterator[Trial]:
        for trial in self._trials(failure, self.settled(cases)):
            if can_testify(trial):
                self.near_misses.append(trial)
            yield trial

    def _trials(self, failure: Failure, cases: Sequence[Case]) -> Iterator[Trial]:
        conditions, known = HASTY if failure.verdict.kind == "hang" else ROUTINE, self._remembered
        if known is None:
            yield from self.pair.try_all(self.op, cases, conditions, failure.verdict.side)
            return
        stall_seconds = (HASTY_AND_FRESH if failure.at_fault.died else conditions).stall_seconds
        conditions = dataclasses.replace(conditions, stall_seconds=stall_seconds, of_one_failure=True)
        keys = list(map(msgpack.encode, cases))
        new = {key: case for key, case in zip(keys, cases, strict=True) if key not in known}
        trials = self.pair.try_all(self.op, list(new.values()), conditions, failure.verdict.side)
        for key in keys:
            yield known[key] if key in known else known.setdefault(key, next(trials))

    def settled(self, cases: Sequence[Case]) -> Sequence[Case]:
        """An edit of a program changes what its later steps are given, so the reference is asked what that now is."""
        asked = {place: settling(case) for place, case in enumerate(cases) if isinstance(case, Program)}
        answers = self.pair.answer_all(self.op, asked)
        return [answers.get(place, case) for place, case in enumerate(cases)]

    def first_failing(
        self,
        failure: Failure,
        candidates: Iterable[Case],
        unless: Callable[[Failure], object] = lambda _: False,
        *,
        presumed: bool = False,
    ) -> Failure | None:
        """A failure that is only `presumed` may be a difference that arbitration would excuse."""
        cases, (size, last) = filter(self.can_run, candidates), self._chunks
        size = 1 if self._remembered is None and len(failure.case.tensors) > MANY_TENSORS else size
        is_large = failure.case.elements >= BATCH_ELEMENTS // LAST_CHUNK
        try_all = self._suspects if presumed and self._remembered is None else self.try_all
        while self._can_go_on() and (chunk := list(islice(cases, 1 if is_large else size))):
            for trial in try_all(failure, chunk):
                found = same_failure(failure, trial)
                if found and trial.case.repeat > 1:  # the candidate before it may have done the damage
                    found = self.alone(failure, trial.case)
                if found and not (unless(found) or turns_invalid(self.pair, self.op, failure.case, found.case)):
                    return found
            size = min(2 * size, last)
        return None

    def _can_go_on(self) -> bool:
        return self._can_afford_more() and self._new_processes < MOST_PROCESSES

    def _suspects(self, failure: Failure, cases: Sequence[Case]) -> Iterator[Trial]:
        """The side at fault goes first, and the other runs only the cases that may still fail. None is arbitrated."""
        pair, op, side, fault = self.pair, self.op, failure.verdict.side, failure.verdict.fault
        conditions = HASTY if fault == "hang" else HASTY_TO_STALL if failure.at_fault.died else ROUTINE
        batch = Batch(pair, op, conditions, lambda kind, _: (kind, pair.suspect) == (fault, side))
        while cases:
            ran = list(zip(cases, pair.run_one_side(op, cases, side, conditions), strict=False))
            self._new_processes += ran[-1][1].ended_its_process
            cases, suspects = cases[len(ran) :], [each for each in ran if may_repeat(failure, *each)]
            others = pair.run_all(op, [case for case, _ in suspects], OTHER[side])
            trials = [
                Trial(case, own, other) if side == "subject" else Trial(case, other, own)
                for (case, own), other in zip(suspects, others, strict=True)
            ]
            yield from judged(batch, trials)

    def upheld(self, presumed: Failure) -> Failure | None:
        """With the verdict that arbitration gives it."""
        if not presumed.verdict.expected or self._remembered is not None:
            return presumed
        return same_failure(presumed, self.pair.try_batch(self.op, [presumed.case])[0])

    def confirmed(self, failure: Failure, history: Sequence[Case]) -> Failure | None:
        """Before it is minimized: a failure that may be the doing of the cases before it must come without them."""
        if failure.at_fault.ended_its_process:
            return self._confirmed_death(failure, history)
        if self.pair.backends[0].budget.values_per_graph > 1:  # if it needs a used graph, an earlier call stands in
            return self.alone(failure, failure.case) or self.alone(failure, after_other_values(failure.case))
        return failure

    def _confirmed_death(self, failure: Failure, history: Sequence[Case]) -> Failure | None:
        """The death, had again alone. If it does not recur, that of the earlier case that damaged the heap."""
        confirmed = self.alone(failure, failure.case)
        if confirmed or failure.verdict.kind == "hang":
            return confirmed
        suspects = [replace(case, repeat=HEAP_REPEATS) for case in (*history, failure.case)]

        def dies(cases: Sequence[Case]) -> bool:
            return self.pair.run_one_side(self.op, cases, failure.verdict.side, FRESH)[-1].status == "crashed"

        if not dies(suspects):
            return None
        while len(suspects) > 1:
            earlier, later = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
            suspects = earlier if dies(earlier) else later
        [trial] = self.pair.try_batch(self.op, suspects, PATIENT, failure.verdict.side)
        return Failure(trial, failure.verdict) if failure.verdict in trial.verdicts else None

    def with_stack(self, failure: Failure) -> Failure:
        # Where the allocator notices corruption has little to do with who caused it.
        outcome = failure.at_fault
        if failure.verdict.kind != "crash" or outcome.damages_the_heap or outcome.stack or outcome.harmless:
            return failure
        if (key := msgpack.encode(failure.case)) not in self._traced:
            self._traced[key] = self.alone(failure, failure.case, TRACED)
        return self._traced[key] or failure

    def first_failing_alone(
        self, failure: Failure, candidates: Iterable[Case], conditions: Conditions
    ) -> Failure | None:
        """Each try takes a new process."""
        for case in filter(self.can_run, candidates):
            if self._new_processes >= 2 * MOST_PROCESSES:
                break
            self._new_processes += 1
            if found := self.alone(failure, case, conditions):
                return found
        return None

    def varies(self, failure: Failure, side: Side) -> bool:
        """Whether that side's result changes with what fresh memory holds, or with what ran before."""
        if failure.trial.outcome(side).status != "returned" or self.op.results.random:
            return False
        conditions = dataclasses.replace(ROUTINE, poison=OTHER_POISON)
        outcomes = self.pair.run_one_side(self.op, [failure.case] * 3, side, conditions)
        first = failure.trial.outcome(side)
        others = (o for o in outcomes if not o.died and (o.outputs, o.gradients) != (first.outputs, first.gradients))
        return any(self.pair.targets[side].is_deterministic or _is_more_than_rounding(each, first) for each in others)


def _is_more_than_rounding(one: Outcome, other: Outcome) -> bool:
    ours, theirs = ([each for each in (*o.outputs, *(o.gradients or ())) if each] for o in (one, other))
    if [each.shape for each in ours] != [each.shape for each in theirs]:
        return True
    pairs = zip(ours, theirs, strict=True)
    return any(differing(a.values, b.values, rounding_tolerance(b.values, coarsest(b.dtype))).any() for a, b in pairs)
