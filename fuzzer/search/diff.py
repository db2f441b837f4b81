"""The search of a diff: both builds run every case, and those on which they differ go to a loop for each effect."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain

from msgspec.structs import replace

from fuzzer.codegen.validate import is_valid
from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import OTHER_POISON, PATIENT
from fuzzer.execution.trio import Trio
from fuzzer.findings.finding import Finding
from fuzzer.minimize.replay import HEAP_REPEATS, Replayer
from fuzzer.oracle.effects import outcomes_differ
from fuzzer.oracle.kinds import Effect
from fuzzer.oracle.verdict import Trial
from fuzzer.search.fuzzing import DrawnCase, tried_batches, try_drawn, worth_running
from fuzzer.search.loop import Loop
from strategies.draw.focus import Focus
from strategies.model.case import Case
from strategies.model.operator import Operator

# A read of stray memory can kill every second fork server. It then passes three restarts of both builds once in 64.
RESTARTS = 3


def diff(
    screen: Loop,
    loops: Mapping[Effect, Loop],
    seed: int,
    cases: int,
    should_stop: Callable[[], bool],
    focus: Focus,
    corpus: Sequence[Case] = (),
) -> None:
    """`screen` is the loop of the trio itself, and counts the cases. Those of the `corpus` go first."""
    drawn_anew = tried_batches(screen, seed, cases, should_stop, focus=focus, followers=list(loops.values()))
    for tried in chain(_replayed(screen, [case for case in corpus if focus.admits(case)]), drawn_anew):
        differing = [drawn for drawn, trial in tried if outcomes_differ(trial.subject, trial.reference)]
        for effect, loop in loops.items():
            # A regression also changes the cases that an older bug makes wrong, and would be listed twice.
            pending = [] if effect == "changed" and loops["broke"].known.by_signature else differing
            while (pending := worth_running([loop], pending)) and not should_stop():
                pending = pending[len(try_drawn(loop, pending)) :]
            screen.tally.minimizing += loop.tally.minimizing
            loop.tally.minimizing = 0


def _replayed(screen: Loop, corpus: Sequence[Case]) -> Iterator[list[tuple[DrawnCase, Trial]]]:
    pending = [DrawnCase(case) for case in corpus if is_valid(screen.op, case) and not case.recipe]
    while pending := worth_running([screen], pending):
        yield (tried := try_drawn(screen, pending))
        pending = pending[len(tried) :]


def is_the_changes_doing(trio: Trio, effect: Effect, op: Operator, finding: Finding) -> bool:
    """A bug of memory that both builds have can kill one and spare the other, or hand them different garbage,
    of which an element may be right by chance.

    That depends on how a fork server's memory is laid out, so such a finding must show again in new servers.
    """
    if (effect, finding.kind) == ("changed", "unstable") or not shows(trio.by_effect[effect], op, finding):
        return False
    may_be_of_memory = effect == "changed" or finding.kind in ("crash", "hang", "unstable")
    if not may_be_of_memory and not trio.both_builds_fail(op, finding.case):
        return True
    for again in trio.restarts(RESTARTS):
        pair = again.by_effect[effect]
        [trial], before = pair.try_batch(op, [finding.case], PATIENT), finding.failure.trial
        varies = outcomes_differ(trial.subject, before.subject) or outcomes_differ(trial.reference, before.reference)
        if not shows(pair, op, finding) or (effect == "changed" and varies):
            return False
    return True


def shows(pair: Pair, op: Operator, finding: Finding) -> bool:
    """Whether its minimal case has the pair's effect, whatever fresh memory holds, and however often it is called."""
    if not is_valid(op, finding.case):
        return False
    case = replace(finding.case, repeat=HEAP_REPEATS) if finding.kind == "crash" else finding.case
    if case.recipe or not pair.can_run(op, case):
        return False
    conditions = (PATIENT, dataclasses.replace(PATIENT, poison=OTHER_POISON))
    return all(Replayer(pair, op).alone(finding.failure, case, each) for each in conditions)
