"""The builds that a diff compares: a head, a base and their reference, as pairs that share three sandboxes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing

from fuzzer.execution.judging.stages import BETWEEN_BUILDS, sifting
from fuzzer.execution.opinions import OtherLibraries
from fuzzer.execution.pair import Pair, Stage
from fuzzer.execution.sandbox import Sandbox
from fuzzer.execution.starting import start_pair, start_sandboxes
from fuzzer.oracle import effects
from fuzzer.oracle.kinds import Effect
from fuzzer.oracle.verdict import SIDES
from fuzzer.targets.target import Target


class Builds:
    def __init__(self, head: Sandbox, base: Sandbox, reference: Sandbox) -> None:
        self._head, self._base, self.reference = head, base, reference
        self._restarts: list[Builds] = []
        self._closing = ExitStack()
        # It judges nothing, since on most cases the two builds are alike to the bit.
        self.side_by_side = Pair({"subject": head, "reference": base}, tested=SIDES)
        self.of_head, self.of_base = _pair(head, reference), _pair(base, reference)
        self.by_effect: dict[Effect, Pair] = {
            "broke": _pair(head, reference, sifting(effects.broken, [self.of_base])),
            "fixed": _pair(base, reference, sifting(effects.fixed, [self.of_head])),
            "changed": _pair(head, base, sifting(effects.undecided, [self.of_head, self.of_base])),
        }

    def close(self) -> None:
        with self._closing, closing(self.side_by_side):
            self.reference.close()

    def restarts(self, count: int) -> Iterator["Builds"]:
        """The same builds in other fork servers, whose memory is laid out in other ways. They are kept for reuse."""
        for number in range(count):
            if number == len(self._restarts):
                head, base = start_sandboxes(
                    [(self._head.target, True), (self._base.target, True)], self._head.interrupted
                )
                self._restarts.append(again := Builds(head, base, self.reference))
                self._closing.enter_context(again.side_by_side)
            yield self._restarts[number]


def _pair(subject: Sandbox, reference: Sandbox, *more: Stage) -> Pair:
    return Pair({"subject": subject, "reference": reference}, (*BETWEEN_BUILDS, *more))


def start_targets(
    targets: Sequence[Target], interrupted: Callable[[], bool], others: OtherLibraries | None = None
) -> Pair | Builds:
    """A subject and a reference, or a head, a base and a reference."""
    first, second, *judge = targets
    if not judge:
        return start_pair(first, second, interrupted, others=others)
    checked = [(first, True), (second, True), (judge[0], judge[0].library is first.library)]
    return Builds(*start_sandboxes(checked, interrupted))
