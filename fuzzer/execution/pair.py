"""A subject and a reference, side by side: runs cases on both and has them judged."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Self

import numpy as np
from msgspec.structs import replace

from fuzzer.codegen.rendering import Rendering
from fuzzer.execution.attribution import Attribution, OtherLibraries, Run
from fuzzer.execution.sandbox import PATIENT, ROUTINE, Conditions, Sandbox, physical_memory
from fuzzer.execution.selftest import unusable_layouts
from fuzzer.oracle.arbitration import Presumption, presume_nothing, presuming
from fuzzer.oracle.effects import is_suspect, lost_beside_the_reference, outcomes_differ
from fuzzer.oracle.judge import judge, plainly_agree
from fuzzer.oracle.mirror import judge_in_a_mirror, judge_program_in_a_mirror
from fuzzer.oracle.precision import with_precision
from fuzzer.oracle.programs.judge import judge_program
from fuzzer.oracle.second_looks.inner import unless_inner
from fuzzer.oracle.second_looks.itself import against_itself
from fuzzer.oracle.second_looks.written import unless_misread
from fuzzer.oracle.tolerance import coarsest
from fuzzer.oracle.verdict import SIDES, Inquiry, Side, T, Trial
from fuzzer.targets.location import Watched
from fuzzer.targets.outcome import Outcome
from fuzzer.targets.render import as_laid_out, render
from fuzzer.targets.target import Build, Target
from strategies.catalogue import step_operator
from strategies.draw.tiling import bytes_needed
from strategies.model.call_forms import WRITING_FORMS
from strategies.model.case import Case
from strategies.model.operator import Operator
from strategies.model.program import ProgramKind

BATCH_ELEMENTS = 1 << 21  # more at once would bring a child near its cap on memory
SECONDS_PER_ELEMENT = 1e-7  # of a big case
WATCHED_LOG_BYTES = 1 << 21  # each kernel logs about a kilobyte


def _one_batch(cases: Sequence[Case]) -> Sequence[Case]:
    """The first cases, as many as fit one batch. A big case runs alone."""
    size = 0
    for place, case in enumerate(cases):
        size += case.elements
        if size > BATCH_ELEMENTS or case.recipe:
            return cases[: max(place, 1)]
    return cases


def _for(batch: Sequence[Case], conditions: Conditions) -> Conditions:
    if not (recipe := batch[0].recipe):
        return conditions
    seconds = PATIENT.cpu_seconds + SECONDS_PER_ELEMENT * batch[0].elements
    return dataclasses.replace(conditions, cpu_seconds=seconds, stall_seconds=10 + 4 * seconds, memory=recipe.memory)


def operator_of(op: Operator, case: Case) -> Operator:
    """Judging a program or a layer takes runs of its calls alone, in the same batches."""
    if op.inner and case.op == op.inner.op.name:
        return op.inner.op
    return step_operator(case.op) if isinstance(op, ProgramKind) and not case.steps else op


def _with_lost_support(op: Operator, trial: Trial) -> Trial:
    if trial.verdicts or trial.case.form in WRITING_FORMS:  # of those, the reference runs only the plain call
        return trial
    return replace(trial, verdicts=lost_beside_the_reference(op, trial)) if is_suspect(trial) else trial


class Pair:
    """It starts its two sandboxes, unless it shares ones that are already `started`. `exactly` is as for a sandbox."""

    def __init__(
        self,
        subject: Target,
        reference: Target,
        interrupted: Callable[[], bool] = lambda: False,
        started: Mapping[Side, Sandbox] | None = None,
        *,
        exactly: bool = False,
        others: OtherLibraries | None = None,
    ) -> None:
        self.backends = subject.backend, reference.backend
        self.sandboxes: dict[Side, Sandbox] = {}
        self._other_libraries = others or OtherLibraries(interrupted)
        self._attribution: Attribution | None = None
        try:
            for side, target in zip(SIDES, (subject, reference), strict=True):
                check_heap = side == "subject" or self.shares_kernels or subject.framework == reference.framework
                self.sandboxes[side] = (
                    started[side] if started else Sandbox(target, interrupted, check_heap=check_heap, exactly=exactly)
                )
            self.builds: dict[Side, Build] = {side: sandbox.ready() for side, sandbox in self.sandboxes.items()}
            self.targets: dict[Side, Target] = {side: sandbox.target for side, sandbox in self.sandboxes.items()}
            self.autocast = coarsest(*filter(None, (subject.autocast, reference.autocast)))
            self._has_views = all(target.has_views for target in self.targets.values())
            self._are_twins = self.builds["subject"].is_twin_of(self.builds["reference"])
            self._succeeds_the_reference = self.builds["subject"].may_succeed(self.builds["reference"])
            self._is_alone = not started  # a comparison of builds reports what has changed, wherever it lies
            if self.shares_kernels and self._is_alone:
                self._attribution = Attribution(self.sandboxes, self._other_libraries)
            self._unusable = set.union(*map(unusable_layouts, self.sandboxes.values()))
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self.sandboxes:
            self.sandboxes.popitem()[1].close()
        self._other_libraries.close()

    @property
    def shares_kernels(self) -> bool:
        """Whether the reference is the subject's eager mode. A fault that both have is then none of the subject's."""
        return self.backends[0].eager == self.backends[1].name

    @property
    def suspect(self) -> Side:
        """The side that is blamed for a difference unless an experiment clears it."""
        subject, reference = (backend.library.authority for backend in self.backends)
        return "reference" if subject > reference else "subject"

    @property
    def _sides_that_run_lines(self) -> list[Side]:
        return [side for side, target in self.targets.items() if target.library.runs_lines]

    def allowance(self, effort: int) -> Callable[[], bool]:
        """Says whether any of so much `Sandbox.effort`, counted from now, is left."""
        limit = self._effort() + effort
        return lambda: self._effort() < limit

    def _effort(self) -> int:
        return sum(sandbox.effort for sandbox in self.sandboxes.values())

    def narrowed(self, op: Operator, case: Case) -> Case:
        subject, reference = self.backends
        return reference.narrowed(op, subject.narrowed(op, case))

    def can_run(self, op: Operator, case: Case) -> bool:
        subject, reference = self.backends
        if case.steps:
            return subject.takes_program(case) and reference.takes_program(case) and self.can_build(case)
        return (
            op.takes_dtypes_of(case) and subject.takes(op, case) and reference.takes(op, case) and self.can_build(case)
        )

    def can_build(self, case: Case) -> bool:
        if case.recipe and bytes_needed(case) > physical_memory():
            return False
        if case.upstream == "expanded" and not self._has_views:  # it has other values than a contiguous one
            return False
        if case.float8 and not self._can_build_float8(case):
            return False
        return not self._unusable or all((t.dtype, t.layout) not in self._unusable for _, t in case.tensors)

    def _can_build_float8(self, case: Case) -> bool:
        """Such an operand is made by a cast, and not every library's keeps a NaN."""
        has_nan = any(np.isnan(each.values).any() for each in case.operands if each.dtype in case.float8)
        return not has_nan and self._unusable.isdisjoint((dtype, "contiguous") for dtype in case.float8)

    def turns_invalid(self, op: Operator, before: Case, after: Case) -> bool:
        """Eager Paddle takes much that is invalid. So where it is a graph's reference, another library is asked."""
        if not self._attribution:
            return False
        refuses = partial(self._attribution.other_library_refuses, op)
        return refuses(after) and not refuses(before)

    def refuse_if_reinstalled(self, side: Side) -> None:
        self.sandboxes[side].refuse_if_reinstalled()

    def rendering(self, op: Operator, case: Case, side: Side) -> Rendering:
        return render(operator_of(op, case), case, self.targets[side], as_subject=side == "subject")

    def run_one_side(
        self, op: Operator, cases: Sequence[Case], side: Side, conditions: Conditions = ROUTINE
    ) -> list[Outcome]:
        """The outcomes of one batch. It ends with the first death, or where it holds too many elements."""
        cases = _one_batch(cases)
        return self.sandboxes[side].run([self.rendering(op, case, side) for case in cases], _for(cases, conditions))

    def watch(self, op: Operator, case: Case, side: Side) -> Watched:
        """Runs the case once more, to see where it goes. A big one goes where its small one does."""
        if self.shares_kernels and self.targets[side].backend.watched_in_eager_mode:
            side = "reference"
        backend, sandbox = self.targets[side].backend, self.sandboxes[side]
        if not backend.can_be_watched:
            return Watched()
        function = case.alias or (*op.calls.names[case.form], op.name)[0]
        rendering = self.rendering(op, replace(case, recipe=None, repeat=1), side)
        [outcome] = sandbox.run(
            [rendering], Conditions(cpu_seconds=0.1, stall_seconds=0.5, fresh=True, watched=function)
        )
        operand = case.receiver[0] if case.operands else op.parameters.dtype
        return backend.library.read_watched(sandbox.log_tail(WATCHED_LOG_BYTES), outcome.error, operand)

    def passes(self, op: Operator, case: Case) -> list[str]:
        """Those that the subject runs on the case."""

        def log() -> str:
            self.run_one_side(op, [case], "subject", PATIENT)
            return self.sandboxes["subject"].log_tail()

        return self.backends[0].passes(log)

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
        runs = self._run_both(op, cases, conditions, side)
        judged = partial(self._judged, op, is_known=is_known)
        in_full = not conditions.of_one_failure
        trials = self._attribution.trials(op, runs, judged, in_full=in_full) if self._attribution else judged(runs)
        if self._succeeds_the_reference:
            trials = [_with_lost_support(op, trial) for trial in trials]
        # The reference runs a program's writes in a safer way. What that alone changes is no difference of two builds.
        if self._are_twins or (isinstance(op, ProgramKind) and self.backends[0] is self.backends[1]):
            trials = self._without_shared_faults(op, trials)
        return [trial if trial.case.ulps is None else with_precision(op, trial) for trial in trials]

    @np.errstate(all="ignore")
    def _judged(self, op: Operator, runs: list[Run], is_known: Presumption) -> list[Trial]:
        disputed = {place: run for place, run in enumerate(runs) if not plainly_agree(*run[1:])}
        is_mirrored = self.suspect == "reference"
        if isinstance(op, ProgramKind):
            of_program = judge_program_in_a_mirror if is_mirrored else partial(judge_program, is_known=is_known)
            judged = self.answer_all(op, {i: of_program(op, Trial(*run)) for i, run in disputed.items()})
            return [judged.get(place) or Trial(*run) for place, run in enumerate(runs)]
        arbiter, of_call = presuming(is_known), judge_in_a_mirror if is_mirrored else judge
        verdicts = self.answer_all(op, {i: of_call(op, *run, arbiter, self.autocast) for i, run in disputed.items()})
        trials = [Trial(*run, tuple(verdicts.get(place, ()))) for place, run in enumerate(runs)]
        if not self._is_alone:
            return trials
        answers = self.answer_all(op, {place: self._looked_into(op, trials[place]) for place in disputed})
        return [answers.get(place, trial) for place, trial in enumerate(trials)]

    def judged_again(self, op: Operator, trial: Trial) -> Trial:
        """By today's oracle, for outcomes that were stored."""
        return self._judged(op, [(trial.case, trial.subject, trial.reference)], presume_nothing)[0]

    def _looked_into(self, op: Operator, trial: Trial) -> Inquiry[Trial]:
        for side in self._sides_that_run_lines if trial.case.written else ():
            trial = yield from unless_misread(trial, side)
        if not (trial.verdicts or trial.misread) and self.backends[0].must_agree_with_itself and not self.autocast:
            trial = yield from against_itself(op, trial)
        return (yield from unless_inner(op, trial, self.autocast)) if op.inner and trial.verdicts else trial

    def _without_shared_faults(self, op: Operator, trials: list[Trial]) -> list[Trial]:
        """A wrong in-place call, say, that the reference gets wrong in the same way is no fault of the settings.

        A crash stays a finding, since the campaign must know of it to step around it.
        """
        for place, trial in enumerate(trials):
            blames_it = any(verdict.side == "subject" for verdict in trial.verdicts)
            if blames_it and not (trial.subject.died or trial.reference.died or trial.case.recipe):
                as_it_ran = as_laid_out(trial.case, self.targets["subject"])
                [outcome] = self.sandboxes["reference"].run([render(op, as_it_ran, self.targets["reference"])])
                if (outcome.status, outcome.stable_error) == (trial.subject.status, trial.subject.stable_error):
                    is_shared = not outcomes_differ(trial.subject, outcome)
                    trials[place] = replace(trial, verdicts=(), inherited=True) if is_shared else trial
        return trials

    def try_all(
        self, op: Operator, cases: Sequence[Case], conditions: Conditions = ROUTINE, side: Side = "subject"
    ) -> Iterator[Trial]:
        while cases:
            yield from (trials := self.try_batch(op, cases, conditions, side))
            cases = cases[len(trials) :]

    def _run_both(self, op: Operator, cases: Sequence[Case], conditions: Conditions, side: Side) -> list[Run]:
        cases = _one_batch(cases)
        # Both are rendered first, since a batch that is submitted must be collected.
        renderings = {each: [self.rendering(op, case, each) for case in cases] for each in self.sandboxes}
        terms = {each: _for(cases, conditions if each == side else ROUTINE) for each in self.sandboxes}
        if cases[0].recipe:  # one side after the other, so that the budget is spent once
            subject, reference = (box.run(renderings[each], terms[each]) for each, box in self.sandboxes.items())
        else:
            for each, sandbox in self.sandboxes.items():
                sandbox.submit(renderings[each], terms[each])
            subject, reference = (sandbox.collect() for sandbox in self.sandboxes.values())
        return list(zip(cases, subject, reference, strict=False))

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

    def run_all(self, op: Operator, cases: Sequence[Case], side: Side) -> list[Outcome]:
        outcomes: list[Outcome] = []
        while len(outcomes) < len(cases):
            outcomes += self.run_one_side(op, cases[len(outcomes) :], side)
        return outcomes
