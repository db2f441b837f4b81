"""A second opinion, from another library, on a case where the two sides differ."""

from collections.abc import Callable

from msgspec.structs import replace

from fuzzer.execution.sandbox import Sandbox
from fuzzer.targets.outcome import Outcome
from fuzzer.targets.render import render
from fuzzer.targets.target import Target
from strategies.model.case import Case, Program
from strategies.model.edits import relaid
from strategies.model.modes import AS_IN_TORCH
from strategies.model.operator import Operator

EXACT = Target("exact", "cpu")


class OtherLibraries:
    """Each sandbox starts when it is first asked. Pairs that take turns may share them."""

    def __init__(self, interrupted: Callable[[], bool]) -> None:
        self._interrupted = interrupted
        self._sandboxes: dict[Target, Sandbox] = {}

    def opinion(self, eager: Target, op: Operator, case: Case) -> Outcome | None:
        """That of the usual reference of `eager`. None if that is the same library, or the case is a program."""
        other = Target(eager.backend.default_reference, "cpu")
        if other.library is eager.library or isinstance(case, Program):
            return None
        return self._run(other, op, case)

    def exact(self, op: Operator, case: Case) -> Outcome | None:
        """None if arbitrary precision has no answer to such a case."""
        if type(case) is not Case or AS_IN_TORCH in case.modes or not EXACT.backend.has(op):
            return None
        plain = replace(relaid(case.in_form(op.forms[0]), "contiguous"), modes=())
        return self._run(EXACT, op, plain) if EXACT.backend.takes(op, plain) else None

    def _run(self, other: Target, op: Operator, case: Case) -> Outcome:
        if other not in self._sandboxes:
            self._sandboxes[other] = Sandbox(other, self._interrupted, check_heap=False)
        return self._sandboxes[other].run([render(op, case, other, as_subject=False)])[0]

    def close(self) -> None:
        while self._sandboxes:
            self._sandboxes.popitem()[1].close()
