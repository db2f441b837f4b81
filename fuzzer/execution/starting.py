"""Starts the sandboxes of a pair, and tests them."""

from collections.abc import Callable
from contextlib import ExitStack, closing

from fuzzer.execution.judging.stages import AGAINST_EAGER_MODE, USUAL
from fuzzer.execution.opinions import OtherLibraries
from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import Sandbox
from fuzzer.execution.selftest import unusable_layouts
from fuzzer.oracle.verdict import Side
from fuzzer.targets.target import Target


def start_pair(
    subject: Target,
    reference: Target,
    interrupted: Callable[[], bool] = lambda: False,
    *,
    exactly: bool = False,
    others: OtherLibraries | None = None,
) -> Pair:
    """`exactly` is as for a sandbox."""
    is_its_eager_mode = subject.backend.eager == reference.framework
    checks_both = is_its_eager_mode or subject.framework == reference.framework
    first, second = start_sandboxes([(subject, True), (reference, checks_both)], interrupted, exactly=exactly)
    sandboxes: dict[Side, Sandbox] = {"subject": first, "reference": second}
    return Pair(
        sandboxes, AGAINST_EAGER_MODE if is_its_eager_mode else USUAL, others=others or OtherLibraries(interrupted)
    )


def start_sandboxes(
    targets: list[tuple[Target, bool]], interrupted: Callable[[], bool], *, exactly: bool = False
) -> list[Sandbox]:
    """Each target comes with whether its heap is checked. They start side by side, and none stays if one fails."""
    with ExitStack() as stack:
        sandboxes = [
            stack.enter_context(closing(Sandbox(target, interrupted, check_heap=check_heap, exactly=exactly)))
            for target, check_heap in targets
        ]
        for sandbox in sandboxes:
            sandbox.ready()
            sandbox.unusable = unusable_layouts(sandbox)
        stack.pop_all()
    return sandboxes
