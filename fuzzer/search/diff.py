"""The search of a diff: both builds run every case, and those on which they differ go to a loop for each effect."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, starmap

from fuzzer.codegen.validate import is_valid
from fuzzer.execution.builds import Builds
from fuzzer.execution.pair import Pair
from fuzzer.findings.finding import Finding
from fuzzer.minimize.investigate import SORTS
from fuzzer.minimize.recheck import as_it_was_judged
from fuzzer.minimize.recurrence import fails_again
from fuzzer.oracle.effects import outcomes_differ
from fuzzer.oracle.kinds import Effect
from fuzzer.oracle.verdict import SIDES, Trial
from fuzzer.search.fuzzing import DrawnCase, tried_batches, try_drawn, worth_running
from fuzzer.search.loop import Loop
from fuzzer.search.styles import styles_for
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
    has_had_enough: Callable[[], bool],
    focus: Focus,
    corpus: Sequence[Case] = (),
) -> None:
    """`screen` is the loop of the two builds side by side, and counts the cases. Those of the `corpus` go first.

    Once it `has_had_enough` it draws no more, but still follows up each difference that it has seen.
    """
    drawn_anew = tried_batches(
        screen, seed, cases, has_had_enough, focus=focus, styles=styles_for(cases), followers=list(loops.values())
    )
    for tried in chain(_replayed(screen, [case for case in corpus if focus.admits(case)]), drawn_anew):
        differing = [drawn for drawn, trial in tried if outcomes_differ(trial.subject, trial.reference)]
        for effect, loop in loops.items():
            # A regression also changes the cases that an older bug makes wrong, and would be listed twice.
            pending = [] if effect == "changed" and loops["broke"].known.by_signature else differing
            while (pending := worth_running([loop], pending)) and not should_stop():
                pending = pending[len(try_drawn(loop, pending)) :]
            screen.tally.minimizing += loop.tally.minimizing
            loop.tally.minimizing = 0


def can_replay(pair: Pair, op: Operator, case: Case) -> bool:
    """Of a case that another campaign has stored."""
    return SORTS[type(case)].is_cheap and is_valid(op, case) and pair.can_run(op, case)


def _replayed(screen: Loop, corpus: Sequence[Case]) -> Iterator[list[tuple[DrawnCase, Trial]]]:
    pending = [DrawnCase(case) for case in corpus if can_replay(screen.pair, screen.op, case)]
    while pending := worth_running([screen], pending):
        yield (tried := try_drawn(screen, pending))
        pending = pending[len(tried) :]


def is_the_changes_doing(builds: Builds, effect: Effect, op: Operator, finding: Finding) -> bool:
    """A bug of memory that both builds have can kill one and spare the other, or hand them different garbage,
    of which an element may be right by chance.

    That depends on how a fork server's memory is laid out, so such a finding must show again in new servers.
    """
    if (effect, finding.kind) == ("changed", "unstable") or not shows([builds.by_effect[effect]], op, finding):
        return False
    may_be_of_memory = effect == "changed" or finding.kind in ("crash", "hang", "unstable")
    both_fail = (
        as_it_was_judged(each, finding).try_batch(op, [finding.case])[0].verdicts
        for each in (builds.of_head, builds.of_base)
    )
    if not (may_be_of_memory or all(both_fail)):
        return True
    return shows((each.by_effect[effect] for each in builds.restarts(RESTARTS)), op, finding, alike=effect == "changed")


def shows(pairs: Iterable[Pair], op: Operator, finding: Finding, *, alike: bool = False) -> bool:
    """Whether its minimal case always has the pairs' effect. With `alike`, it must give the same outcomes too."""
    again = fails_again((as_it_was_judged(each, finding) for each in pairs), op, finding.failure, unless="always")
    outcomes = ((each.outcome(side), finding.failure.trial.outcome(side)) for each in again.trials for side in SIDES)
    return again.answer == "always" and not (alike and any(starmap(outcomes_differ, outcomes)))
