"""Names the passes that a failure needs, by switching them off."""

from collections.abc import Sequence

from msgspec.structs import replace

from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import PATIENT, Conditions
from fuzzer.oracle.symptom import same_failure
from fuzzer.oracle.verdict import Failure
from fuzzer.targets.graphs.modes import WITHOUT, up_to
from strategies.model.case import Case
from strategies.model.modes import Mode
from strategies.model.operator import Operator


def needed_passes(pair: Pair, op: Operator, failure: Failure) -> tuple[str, ...]:
    """A set with which it fails while all others are off, and from which none can be spared. In their order."""
    if failure.verdict.side != "subject" or not (graph := pair.backends[0].graph):
        return ()

    def log() -> str:
        pair.run_one_side(op, [failure.case], "subject", PATIENT)
        return pair.sandboxes["subject"].log_tail()

    def fails(case: Case) -> bool:
        return same_failure(failure, pair.try_batch(op, [case], Conditions(of_one_failure=True))[0]) is not None

    def fails_without(passes: Sequence[str]) -> bool:
        return fails(replace(failure.case, modes=(*failure.case.modes, *(Mode(WITHOUT, name) for name in passes))))

    def spare(candidates: list[str], off: list[str]) -> list[str]:
        """`off`, and those of the candidates that can join it."""
        if not candidates or fails_without([*off, *candidates]):
            return [*off, *candidates]
        half = len(candidates) // 2
        return spare(candidates[half:], spare(candidates[:half], off)) if half else off

    if (stage := graph.first_stage) and fails(up_to(stage, failure.case)):
        return (stage.words,)
    every = graph.passes(log)
    usual = [name for name in every if name in graph.usual_passes]
    unusual = [name for name in every if name not in usual]
    spared = spare(usual, spare(unusual, []))
    return tuple(name for name in every if name not in spared)
