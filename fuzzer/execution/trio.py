"""A base build, a head build and their reference, as pairs that share three sandboxes.

Each effect has a pair whose trials keep only the verdicts with that effect.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack

from fuzzer.codegen.rendering import Rendering
from fuzzer.execution.attribution import OtherLibraries
from fuzzer.execution.pair import Pair, operator_of
from fuzzer.execution.sandbox import ROUTINE, Conditions, Sandbox
from fuzzer.execution.sifted import Sifted
from fuzzer.oracle import effects
from fuzzer.oracle.arbitration import Presumption, presume_nothing
from fuzzer.oracle.kinds import Effect
from fuzzer.oracle.verdict import Side, Trial
from fuzzer.targets.render import render
from fuzzer.targets.target import Build, Target
from strategies.model.case import Case
from strategies.model.operator import Operator


class Trio(Pair):
    """As a pair it runs the head beside the base, and judges nothing: on most cases the two are alike to the bit."""

    def __init__(
        self, head: Target, base: Target, reference: Target | Sandbox, interrupted: Callable[[], bool]
    ) -> None:
        self._interrupted, self._closing = interrupted, ExitStack()
        self._restarts: list[Trio] = []
        try:
            new, old = self._start(head, check_heap=True), self._start(base, check_heap=True)
            self._judge = judge = (
                self._start(reference, check_heap=reference.library is head.library)
                if isinstance(reference, Target)
                else reference
            )
            super().__init__(head, base, started={"subject": new, "reference": old})
            of_head, of_base = self._of_builds = [
                Pair(each.target, judge.target, started={"subject": each, "reference": judge}) for each in (new, old)
            ]
            self.of_head = of_head
            self.by_effect: dict[Effect, Pair] = {
                "broke": Sifted(of_head.sandboxes, [of_base], effects.broken),
                "fixed": Sifted(of_base.sandboxes, [of_head], effects.fixed),
                "changed": Sifted(self.sandboxes, [of_head, of_base], effects.undecided),
            }
        except BaseException:
            self.close()
            raise

    def _start(self, target: Target, *, check_heap: bool) -> Sandbox:
        sandbox = Sandbox(target, self._interrupted, check_heap=check_heap)
        self._closing.callback(sandbox.close)
        return sandbox

    def close(self) -> None:
        self._closing.close()

    @property
    def judge(self) -> Build:
        return self._judge.ready()

    def restarts(self, count: int) -> Iterator["Trio"]:
        """The same builds in other fork servers, whose memory is laid out in other ways. They are kept for reuse."""
        for number in range(count):
            if number == len(self._restarts):
                again = Trio(self.targets["subject"], self.targets["reference"], self._judge, self._interrupted)
                self._restarts.append(self._closing.enter_context(again))
            yield self._restarts[number]

    def both_builds_fail(self, op: Operator, case: Case) -> bool:
        return all(pair.try_batch(op, [case])[0].verdicts for pair in self._of_builds)

    def rendering(self, op: Operator, case: Case, side: Side) -> Rendering:
        return render(operator_of(op, case), case, self.targets[side])

    def try_batch(
        self,
        op: Operator,
        cases: Sequence[Case],
        conditions: Conditions = ROUTINE,
        side: Side = "subject",
        is_known: Presumption = presume_nothing,
    ) -> list[Trial]:
        return [Trial(*run) for run in self._run_both(op, cases, conditions, side)]


def start_pair(
    targets: Sequence[Target], interrupted: Callable[[], bool], others: OtherLibraries | None = None
) -> Pair:
    """Of a subject and a reference, or of a head, a base and a reference."""
    first, second, *judge = targets
    return Trio(first, second, judge[0], interrupted) if judge else Pair(first, second, interrupted, others=others)
