"""The outcome of a case that ended its process, from the exit code and from what the process printed."""

import re
import signal

from fuzzer.targets.library import Library
from fuzzer.targets.outcome import CORRUPTION, EXIT_CODE, Outcome

HEAP_COMPLAINTS = ("free(): ", "malloc(): ", "realloc(): ", "corrupt")  # glibc's


def death(exit_code: int, stalled: bool, log: str, library: Library) -> Outcome:
    if stalled or exit_code == -signal.SIGVTALRM:
        return Outcome("hung", error="never returns")
    if exit_code >= 0:
        return Outcome("crashed", error=f"{EXIT_CODE} {exit_code}", stack=tuple(log.splitlines()[-1:]))
    if any(complaint in log for complaint in HEAP_COMPLAINTS):
        return Outcome("crashed", error=CORRUPTION)
    if exit_code == -signal.SIGABRT and re.search(library.errors.device_errors, log):
        return device_fault(Outcome("crashed", error=log), log, library)  # freeing a tensor failed after that fault
    return Outcome("crashed", error=signal.Signals(-exit_code).name, stack=library.frames(log))


def device_fault(outcome: Outcome, log: str, library: Library) -> Outcome:
    """An assertion in a kernel is how an index out of bounds is refused on a GPU. Any other fault is a crash."""
    error = outcome.error
    if assertion := re.search(r"Assertion `.*` failed.*", log) or re.search("device-side assert triggered", error):
        return Outcome("raised", error=f"RuntimeError: {assertion[0][:500]}", sticky=True)
    fault = re.search(library.errors.device_errors, error)
    first_line = error[fault.start() if fault else 0 :].partition("\n")[0]
    return Outcome("crashed", error=library.errors.headline(first_line).rstrip("."), harmless=outcome.harmless)
