"""The calls that have ended a program's process, and do so alone too. Later programs step around their likes.

A link is probed once, with a gradient for each operand. A program may give it other values, and fewer gradients.
"""

from collections import defaultdict

from fuzzer.oracle.programs.alone import Values, calls_alone
from fuzzer.oracle.verdict import Trial
from strategies.model.case import Case, Program
from strategies.model.program import PASSES

Likeness = tuple[str, bool, bool, int, tuple[str, ...]]


class FatalCalls:
    def __init__(self) -> None:
        self._by_operator: dict[str, set[Likeness]] = defaultdict(set)

    def note(self, trial: Trial) -> None:
        if trial.alone and (trial.subject.died or trial.reference.died):
            self._by_operator[trial.alone.op].add(_likeness(trial.alone))

    def are_in(self, program: Program) -> bool:
        places = [place for place, step in enumerate(program.steps) if step.call.op in self._by_operator]
        if not places:
            return False
        passes = {False, any(step.role in PASSES for step in program.steps)}
        stand_ins: Values = [{}] * len(program.steps)
        calls = (call for backward in passes for call, *_ in calls_alone(program, places, stand_ins, backward=backward))
        return any(_likeness(call) in self._by_operator[call.op] for call in calls)


def _likeness(call: Case) -> Likeness:
    return call.dtype, any(not each.size for _, each in call.tensors), call.grad, call.order, call.frozen
