"""Makes the further runs that tell whose fault it is where a graph differs from its own eager mode."""

from collections.abc import Callable, Mapping

import numpy as np
from msgspec.structs import replace

from fuzzer.execution.sandbox import Sandbox
from fuzzer.oracle.graphs import (
    both_are_off,
    fails_too,
    is_open_to_opinion,
    overflows_in_promotion,
    with_a_second_opinion,
    without_its_excuse,
)
from fuzzer.oracle.verdict import Side, Trial
from fuzzer.targets.graphs.modes import up_to
from fuzzer.targets.outcome import Outcome
from fuzzer.targets.render import render
from fuzzer.targets.target import Target
from strategies.model.case import Case
from strategies.model.operator import Operator

Run = tuple[Case, Outcome, Outcome]


class OtherLibraries:
    """The sandboxes that give second opinions. Each starts when first asked, and pairs that take turns may share it."""

    def __init__(self, interrupted: Callable[[], bool]) -> None:
        self._interrupted = interrupted
        self._sandboxes: dict[Target, Sandbox] = {}

    def run(self, target: Target, op: Operator, case: Case) -> Outcome:
        if target not in self._sandboxes:
            self._sandboxes[target] = Sandbox(target, self._interrupted, check_heap=False)
        return self._sandboxes[target].run([render(op, case, target, as_subject=False)])[0]

    def close(self) -> None:
        while self._sandboxes:
            self._sandboxes.popitem()[1].close()


class Attribution:
    def __init__(self, sandboxes: Mapping[Side, Sandbox], others: OtherLibraries) -> None:
        self._subject, self._eager = sandboxes["subject"], sandboxes["reference"]
        self._backend = self._subject.target.backend
        self._others = others

    @np.errstate(all="ignore")
    def trials(
        self, op: Operator, runs: list[Run], judged: Callable[[list[Run]], list[Trial]], *, in_full: bool
    ) -> list[Trial]:
        """Unless `in_full`, no earlier stage is asked, which would double the cost of minimizing."""
        if self._backend.has_every_kernel:
            runs = [(case, without_its_excuse(ours, theirs), theirs) for case, ours, theirs in runs]
        # To judge a program that stops takes a graph for each of its calls, so its base is asked first.
        spared = [bool(run[0].steps and run[1].error) and self._is_inherited(op, Trial(*run), in_full) for run in runs]
        own = iter(judged([run for run, is_spared in zip(runs, spared, strict=True) if not is_spared]))
        return [
            Trial(*run, inherited=True) if is_spared else self._attributed(op, next(own), in_full)
            for run, is_spared in zip(runs, spared, strict=True)
        ]

    def _attributed(self, op: Operator, trial: Trial, in_full: bool) -> Trial:
        if not any(verdict.side == "subject" for verdict in trial.verdicts):
            return replace(trial, verdicts=()) if trial.verdicts and overflows_in_promotion(trial) else trial
        if both_are_off(trial) or self._is_inherited(op, trial, in_full):
            return replace(trial, verdicts=(), inherited=True)
        opinion = self._opinion(op, trial.case) if is_open_to_opinion(trial) else None
        return with_a_second_opinion(trial, opinion) if opinion else trial

    def other_library_refuses(self, op: Operator, case: Case) -> bool:
        opinion = None if case.steps else self._opinion(op, case)
        return bool(opinion and opinion.status == "raised" and not opinion.reading.excuse)

    def _opinion(self, op: Operator, case: Case) -> Outcome | None:
        other = Target(self._eager.target.backend.default_reference, "cpu")
        return None if other.library is self._backend.library else self._others.run(other, op, case)

    def _is_inherited(self, op: Operator, trial: Trial, in_full: bool) -> bool:
        """Eager mode runs the case as a subject would, so in its in-place form too. Then the earlier stages do."""
        bases = [(self._eager, trial.case)]
        bases += ((self._subject, up_to(stage, trial.case)) for stage in self._backend.inherits if in_full)
        outcomes = (sandbox.run([render(op, case, sandbox.target)])[0] for sandbox, case in bases)
        return not trial.reference.died and any(fails_too(op, trial, outcome) for outcome in outcomes)
