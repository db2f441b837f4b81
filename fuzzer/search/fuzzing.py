"""The usual search: draw sketches, fan each out into cases, and feed those to the loop."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count, cycle, islice
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from fuzzer.findings.finding import Finding
from fuzzer.minimize.origin import Origin
from fuzzer.minimize.replay import Replayer
from fuzzer.oracle.verdict import Failure, Trial
from fuzzer.search.loop import Loop
from fuzzer.search.programs.batches import program_batches
from fuzzer.search.sampling import cases_for, on_other_values, with_axes_of, with_long_axes
from fuzzer.search.styles import AT_A_CHANGE, FANNED_OUT, Style
from fuzzer.targets.comparable import can_compare
from fuzzer.triggers.facts import facts
from strategies.choices import Choices
from strategies.draw.drawing import draw_sketches, shrink_sketch, sketches_near
from strategies.draw.fanout import Filler, Variant
from strategies.draw.focus import EVERYTHING, Focus
from strategies.draw.shapes import LARGE
from strategies.draw.sketch import Sketch
from strategies.model.case import Case
from strategies.model.dtypes import ALL_DTYPES
from strategies.model.program import ProgramKind
from strategies.traced.seeds import seeded_sketches

SPARE_CASES = 16  # past what a shard still needs, since some will not be worth running
IDLE_BATCHES = 8  # in a row with nothing to run: every case is refused, or known to be fatal
SKETCH_ATTEMPTS, SKETCH_EFFORT = 50, 3000  # the effort runs out first for a layer with dozens of weights
FILLS_PER_SKETCH = 3  # a smaller sketch gets new values, and the failure may need the right ones


class DrawnCase(NamedTuple):
    case: Case
    shrink: Callable[[Replayer, Failure], Failure] | None = None  # where Hypothesis has drawn its sketch
    choices: Choices | None = None  # of that sketch
    on_other_values: Callable[[], list[Case]] = list  # where its graph can run on more


def fuzz(
    loop: Loop,
    seed: int,
    cases: int,
    should_stop: Callable[[], bool] = lambda: False,
    seeds: Sequence[str] = (),
    focus: Focus = EVERYTHING,
    styles: Sequence[Style] = FANNED_OUT,
) -> None:
    """Runs until the tally has `cases` cases. With `seeds`, lines of traced calls, the sketches come from those."""
    for _ in tried_batches(loop, seed, cases, should_stop, seeds, focus, styles):
        pass


def tried_batches(
    loop: Loop,
    seed: int,
    cases: int,
    should_stop: Callable[[], bool],
    seeds: Sequence[str] = (),
    focus: Focus = EVERYTHING,
    styles: Sequence[Style] = FANNED_OUT,
    followers: Sequence[Loop] = (),
) -> Iterator[list[tuple[DrawnCase, Trial]]]:
    """Fuzzes, and gives each batch once it has run. It also skips the cases that one of the `followers` would."""
    op, tally = loop.op, loop.tally
    if not can_compare(op, *loop.pair.targets.values()):  # it is in the campaign for another pair
        return
    if isinstance(op, ProgramKind):
        batches: Iterator[list[DrawnCase]] = (
            list(map(DrawnCase, each))
            for each in program_batches(loop.pair, op, seed, longer=any(LARGE in each.favoured for each in styles))
        )
    else:
        batches = _fanned_out(loop, seed, cases, seeds, focus, styles)
    idle = 0
    while tally.cases < cases and idle < IDLE_BATCHES and not (loop.support.lacks_operator() or should_stop()):
        before, pending, more = tally.cases, next(batches), list[DrawnCase]()
        # More values cost little beside their graphs, so they run even if the time is up.
        while (pending := worth_running([loop, *followers], pending)[: cases - tally.cases]) and (
            more or not should_stop()
        ):
            tried = try_drawn(loop, pending)
            yield tried
            passed = (drawn for drawn, trial in tried if trial.compared and not trial.verdicts)
            more = [
                DrawnCase(case, drawn.shrink, drawn.choices) for drawn in passed for case in drawn.on_other_values()
            ]
            pending = more + pending[len(tried) :]
        idle = idle + 1 if tally.cases == before else 0


def _sketches(
    loop: Loop, seed: int, seeds: Sequence[str], focus: Focus, style: Style
) -> Iterator[tuple[Sketch, Choices | None]]:
    op, subject = loop.op, loop.pair.backends[0]
    drawn: Iterator[tuple[Sketch, Choices | None]] = draw_sketches(op, seed, favoured=focus.words + style.favoured)
    if seeds:
        drawn = ((sketch, None) for sketch in seeded_sketches(list(seeds), seed))
    elif style.near and loop.scout:
        drawn = sketches_near(op, seed, [each.choices for each in loop.scout.leads])
    sketches = focus.sketches(drawn)
    if loop.pair.ulps and op.results.accumulates:
        return with_long_axes(loop.pair, op, sketches)
    return with_axes_of(subject.budget.vector_sizes, sketches) if subject.budget.vector_sizes else sketches


def _fanned_out(
    loop: Loop, seed: int, cases: int, seeds: Sequence[str], focus: Focus, styles: Sequence[Style]
) -> Iterator[list[DrawnCase]]:
    op, pair, subject, random = loop.op, loop.pair, loop.pair.backends[0], Random(f"{seed} {loop.op.name}")
    styles = AT_A_CHANGE if loop.scout and loop.scout.leads and not seeds else styles
    streams = [_sketches(loop, seed + n, seeds, focus, each) for n, each in enumerate(styles)]

    def drawn(sketch: Sketch, choices: Choices | None, variant: Variant, case: Case) -> DrawnCase:
        can_shrink = subject.budget.calls_per_graph == 1  # each of its steps would take a graph
        shrink = partial(_shrink_sketch, choices, variant) if choices and can_shrink else None
        if subject.budget.values_per_graph == 1:
            return DrawnCase(case, shrink, choices)
        return DrawnCase(
            case, shrink, choices, lambda: list(filter(focus.admits, on_other_values(pair, op, sketch, variant, case)))
        )

    turns = islice(cycle(zip(styles, streams, strict=True)), seed % len(styles), None)
    for style, sketches in turns:
        gradients = "gradient" in focus.words or random.random() < subject.budget.gradient_share
        unsupported = loop.support.unsupported() | focus.other_dtypes
        if style.at_a_change and loop.scout:
            unsupported |= set(ALL_DTYPES) - {each.dtype for each in loop.scout.leads}
        batch: list[DrawnCase] = []
        for sketch, choices in islice(sketches, style.sketches):
            suited = cases_for(pair, op, sketch, unsupported, gradients=gradients, scattered=style.scattered)
            batch += (drawn(sketch, choices, variant, case) for variant, case in suited if focus.admits(case))
            if len(batch) >= min(cases - loop.tally.cases + SPARE_CASES, subject.budget.cases_per_batch):
                break
        yield batch


def try_drawn(loop: Loop, batch: list[DrawnCase]) -> list[tuple[DrawnCase, Trial]]:
    """The first of the batch, or more, with their trials."""
    results = loop.try_batch(
        [drawn.case for drawn in batch], partial(_investigate, loop, batch), [drawn.choices for drawn in batch]
    )
    return [(drawn, result.trial) for drawn, result in zip(batch, results, strict=False)]


def worth_running(loops: Sequence[Loop], batch: list[DrawnCase]) -> list[DrawnCase]:
    """The first loop counts the others as skipped."""
    kept = batch
    for loop in loops:
        is_worth = loop.worth_running()
        kept = [drawn for drawn in kept if is_worth(drawn.case)]
    loops[0].tally.skipped += len(batch) - len(kept)
    return kept


def _investigate(
    loop: Loop, batch: list[DrawnCase], place: int, failure: Failure, history: Sequence[Case]
) -> Finding | None:
    return loop.investigate(failure, Origin(batch[place].shrink, history))


def _shrink_sketch(choices: Choices, variant: Variant, replayer: Replayer, failure: Failure) -> Failure:
    """Hypothesis keeps arguments valid that depend on each other, such as a shape and its sections."""
    op, allowed, best = replayer.op, facts(replayer.op, failure.case).keys(), failure

    def still_fails(sketch: Sketch) -> bool:
        nonlocal best
        filler = Filler(op, sketch)
        drawn = (filler.case(variant) for _ in range(FILLS_PER_SKETCH))
        cases = (replace(replayer.pair.narrowed(op, case), modes=failure.case.modes) for case in drawn)
        simpler = (case for case in cases if facts(op, case).keys() <= allowed)
        found = replayer.first_failing(failure, simpler, presumed=True)
        best = found or best
        return found is not None

    attempts, can_afford_more = count(), replayer.pair.allowance(SKETCH_EFFORT)
    shrink_sketch(op, choices, still_fails, lambda: next(attempts) < SKETCH_ATTEMPTS and can_afford_more())
    return best
