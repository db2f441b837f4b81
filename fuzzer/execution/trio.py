"""A base build, a head build and their reference, as pairs that share three sandboxes.

Each effect has a pair whose trials keep only the verdicts with that effect.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

from fuzzer.codegen.rendering import Rendering
from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import ROUTINE, Conditions, Sandbox
from fuzzer.execution.sifted import Sifted
from fuzzer.oracle import effects
from fuzzer.oracle.arbitration import Arbiter, arbitrate
from fuzzer.oracle.kinds import Effect
from fuzzer.oracle.verdict import Side, Trial
from fuzzer.targets.render import render
from fuzzer.targets.target import Target
from strategies.model.case import Case
from strategies.model.operator import Operator


class Trio(Pair):
    """As a pair it runs the head beside the base, and judges nothing: on most cases the two are alike to the bit."""

    def __init__(self, head: Target, base: Target, reference: Target, interrupted: Callable[[], bool]) -> None:
        self._arguments = head, base, reference, interrupted
        self._closing = ExitStack()
        try:
            new, old, judge = (self._start(target, interrupted) for target in (head, base, reference))
            super().__init__(head, base, started={"subject": new, "reference": old})
            of_head, of_base = (
                Pair(each.target, reference, started={"subject": each, "reference": judge}) for each in (new, old)
            )
            self.by_effect: dict[Effect, Pair] = {
                "broke": Sifted(of_head.sandboxes, [of_base], effects.broken),
                "fixed": Sifted(of_base.sandboxes, [of_head], effects.fixed),
                "changed": Sifted(self.sandboxes, [of_head, of_base], effects.undecided),
            }
        except BaseException:
            self.close()
            raise

    def _start(self, target: Target, interrupted: Callable[[], bool]) -> Sandbox:
        sandbox = Sandbox(target, interrupted, check_heap=target.library is self._arguments[0].library)
        self._closing.callback(sandbox.close)
        return sandbox

    def close(self) -> None:
        self._closing.close()

    def restarted(self) -> "Trio":
        """The same builds in new fork servers, whose memory is laid out in another way."""
        return Trio(*self._arguments)

    def rendering(self, op: Operator, case: Case, side: Side) -> Rendering:
        return render(op, case, self.targets[side])

    def try_batch(
        self,
        op: Operator,
        cases: Sequence[Case],
        conditions: Conditions = ROUTINE,
        side: Side = "subject",
        arbiter: Arbiter = arbitrate,
    ) -> list[Trial]:
        return [Trial(*run) for run in self._run_both(op, cases, conditions, side)]
