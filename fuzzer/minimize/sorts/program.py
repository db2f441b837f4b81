"""The minimal case of a program."""

from msgspec.structs import replace

from fuzzer.execution.sandbox import PATIENT
from fuzzer.findings.known import KnownFindings
from fuzzer.minimize.origin import Origin
from fuzzer.minimize.reducer import reduce
from fuzzer.minimize.replay import Replayer
from fuzzer.minimize.sorts.call import in_its_own_frame
from fuzzer.oracle.programs.values import failing_part, failing_read
from fuzzer.oracle.verdict import Failure
from strategies.model.program import kind_of


def minimal_program(replayer: Replayer, first: Failure, origin: Origin, known: KnownFindings) -> Failure | None:
    """It reads one value where that is enough."""
    if (failure := replayer.confirmed(first, origin.history)) is None:
        return None
    whole = [replace(case, only=None) for case in (failing_part(failure), failure.case)]
    if (start := replayer.first_failing(failure, whole)) is None:
        return None
    minimal = in_its_own_frame(replayer, start, reduce(replayer.op, start, replayer.first_failing))
    if known.covering(minimal):
        return minimal
    named = replace(minimal.trial.program, op=kind_of(minimal.trial.program).name)
    shown = replace(named, only=failing_read(minimal))
    return replayer.alone(minimal, shown, PATIENT) or replayer.alone(minimal, named, PATIENT)
