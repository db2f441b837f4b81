"""A pair is two sandboxes, side by side. It runs cases on both, and passes their trials through its stages."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from fuzzer.codegen.rendering import Rendering
from fuzzer.execution.opinions import OtherLibraries
from fuzzer.execution.sandbox import PATIENT, ROUTINE, Conditions, Sandbox, physical_memory
from fuzzer.oracle.arbitration import Presumption, presume_nothing
from fuzzer.oracle.tolerance import coarsest
from fuzzer.oracle.verdict import Inquiry, Side, T, Trial
from fuzzer.targets.backend import Backend
from fuzzer.targets.outcome import Outcome
from fuzzer.targets.render import render
from fuzzer.targets.target import Build, Target
from strategies.catalogue import step_operator
from strategies.draw.tiling import bytes_needed
from strategies.model.case import BigCall, Case
from strategies.model.operator import Operator
from strategies.model.program import ProgramKind

BATCH_ELEMENTS = 1 << 21  # more at once would bring a child near its cap on memory
SECONDS_PER_ELEMENT = 1e-7  # of a big call


class Batch(NamedTuple):
    """What a stage knows beside the trials."""

    pair: "Pair"
    op: Operator
    conditions: Conditions = ROUTINE
    is_known: Presumption = presume_nothing


# Gives a trial for each that it is given, with verdicts added or taken away. They are in `judging/`.
Stage = Callable[[Batch, list[Trial]], list[Trial]]


@dataclasses.dataclass(frozen=True, eq=False)
class Pair:
    """Several pairs may share sandboxes, to judge their outcomes in different ways."""

    sandboxes: Mapping[Side, Sandbox]
    stages: Sequence[Stage] = ()
    ulps: Callable[[Case], int] | None = (
        None  # the distance that a case is allowed, if results are compared bit for bit
    )
    tested: tuple[Side, ...] = ("subject",)  # these sides run a call as it is. Another runs its plain form.
    others: OtherLibraries | None = None  # for a second opinion

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for each in filter(None, (*self.sandboxes.values(), self.others)):
            each.close()

    @cached_property
    def builds(self) -> dict[Side, Build]:
        return {side: sandbox.ready() for side, sandbox in self.sandboxes.items()}

    @cached_property
    def targets(self) -> dict[Side, Target]:
        return {side: sandbox.target for side, sandbox in self.sandboxes.items()}

    @cached_property
    def backends(self) -> tuple[Backend, ...]:
        return tuple(target.backend for target in self.targets.values())

    @cached_property
    def autocast(self) -> str | None:
        return coarsest(*filter(None, (target.autocast for target in self.targets.values())))

    @property
    def shares_kernels(self) -> bool:
        """Whether the reference is the subject's eager mode. A fault that both have is then none of the subject's."""
        return self.backends[0].eager == self.backends[1].name

    @property
    def suspect(self) -> Side:
        """The side that is blamed for a difference unless an experiment clears it."""
        subject, reference = (backend.library.authority for backend in self.backends)
        return "reference" if subject > reference else "subject"

    def within(self, ulps: Callable[[Case], int] | None) -> "Pair":
        return self if ulps is self.ulps else dataclasses.replace(self, ulps=ulps)

    def allowance(self, effort: int) -> Callable[[], bool]:
        """Says whether any of so much `Sandbox.effort`, counted from now, is left."""
        limit = sum(each.effort for each in self.sandboxes.values()) + effort
        return lambda: sum(each.effort for each in self.sandboxes.values()) < limit

    def narrowed(self, op: Operator, case: Case) -> Case:
        subject, reference = self.backends
        return reference.limits.narrowed(op, subject.limits.narrowed(op, case))

    def can_run(self, op: Operator, case: Case) -> bool:
        subject, reference = self.backends
        return subject.takes(op, case) and reference.takes(op, case) and self.can_build(case)

    def can_build(self, case: Case) -> bool:
        if isinstance(case, BigCall) and bytes_needed(case) > physical_memory():
            return False
        return all(sandbox.can_build(case) for sandbox in self.sandboxes.values())

    def rendering(self, op: Operator, case: Case, side: Side) -> Rendering:
        """Judging a program or a layer takes runs of its calls alone, so a case may be of another operator."""
        own = op.inner.op if op.inner and case.op == op.inner.op.name else op
        own = step_operator(case.op) if isinstance(op, ProgramKind) and not case.steps else own
        return render(own, case, self.targets[side], as_subject=side in self.tested)

    def run_one_side(
        self, op: Operator, cases: Sequence[Case], side: Side, conditions: Conditions = ROUTINE
    ) -> list[Outcome]:
        """The outcomes of one batch. It ends with the first death, or where it holds too many elements."""
        cases = _one_batch(cases)
        return self.sandboxes[side].run([self.rendering(op, case, side) for case in cases], _for(cases, conditions))

    def run_all(self, op: Operator, cases: Sequence[Case], side: Side) -> list[Outcome]:
        outcomes: list[Outcome] = []
        while len(outcomes) < len(cases):
            outcomes += self.run_one_side(op, cases[len(outcomes) :], side)
        return outcomes

    def try_batch(
        self,
        op: Operator,
        cases: Sequence[Case],
        conditions: Conditions = ROUTINE,
        side: Side = "subject",
        is_known: Presumption = presume_nothing,
    ) -> list[Trial]:
        """The trials of one batch, at least one. It ends where a target dies, or where it holds too many elements.

        The cases after those have yet to run. `conditions` apply to `side`.
        """
        cases = _one_batch(cases)
        # Both are rendered first, since a batch that is submitted must be collected.
        renderings = {each: [self.rendering(op, case, each) for case in cases] for each in self.sandboxes}
        terms = {each: _for(cases, conditions if each == side else ROUTINE) for each in self.sandboxes}
        if terms[side].memory:  # one side after the other, so that the budget is spent once
            subject, reference = (box.run(renderings[each], terms[each]) for each, box in self.sandboxes.items())
        else:
            for each, sandbox in self.sandboxes.items():
                sandbox.submit(renderings[each], terms[each])
            subject, reference = (sandbox.collect() for sandbox in self.sandboxes.values())
        return judged(Batch(self, op, conditions, is_known), list(map(Trial, cases, subject, reference)))

    def try_all(
        self, op: Operator, cases: Sequence[Case], conditions: Conditions = ROUTINE, side: Side = "subject"
    ) -> Iterator[Trial]:
        while cases:
            yield from (trials := self.try_batch(op, cases, conditions, side))
            cases = cases[len(trials) :]

    def answer(self, op: Operator, inquiry: Inquiry[T]) -> T:
        return self.answer_all(op, {0: inquiry})[0]

    def answer_all(self, op: Operator, inquiries: dict[int, Inquiry[T]]) -> dict[int, T]:
        """Takes all inquiries to their end in step, so that their extra runs share batches."""
        verdicts, asked = {}, {}

        def advance(number: int, outcomes: list[Outcome] | None) -> None:
            try:
                asked[number] = next(inquiries[number]) if outcomes is None else inquiries[number].send(outcomes)
            except StopIteration as end:
                verdicts[number] = end.value

        for number in inquiries:
            advance(number, None)
        while asked:
            waiting, asked = asked, {}
            answers = {
                side: iter(
                    self.run_all(op, [case for to, cases in waiting.values() if to == side for case in cases], side)
                )
                for side in self.targets
            }
            for number, (side, cases) in waiting.items():
                advance(number, [next(answers[side]) for _ in cases])
        return verdicts


@np.errstate(all="ignore")
def judged(batch: Batch, trials: list[Trial]) -> list[Trial]:
    for stage in batch.pair.stages:
        trials = stage(batch, trials)
    return trials


def _one_batch(cases: Sequence[Case]) -> Sequence[Case]:
    """The first cases, as many as fit one batch. A big call runs alone."""
    size = 0
    for place, case in enumerate(cases):
        size += case.elements
        if size > BATCH_ELEMENTS or isinstance(case, BigCall):
            return cases[: max(place, 1)]
    return cases


def _for(batch: Sequence[Case], conditions: Conditions) -> Conditions:
    if not isinstance(big := batch[0], BigCall):
        return conditions
    seconds = PATIENT.cpu_seconds + SECONDS_PER_ELEMENT * big.elements
    return dataclasses.replace(
        conditions, cpu_seconds=seconds, stall_seconds=10 + 4 * seconds, memory=big.recipe.memory
    )
