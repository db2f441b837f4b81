"""Draws sketches from Hypothesis, and has it shrink one.

A sketch is drawn from bytes, through `fuzz_one_input`. Hypothesis's own generator would start each short shard with
the same tiny examples, and mixes in constants from whatever modules are imported, so a seed would not fix a campaign.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import count
from random import Random
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, given, settings
from hypothesis.database import InMemoryExampleDatabase
from hypothesis.errors import Flaky
from hypothesis.strategies import SearchStrategy

from strategies.choices import Choices
from strategies.draw.sketch import Breaking, Sketch, sketches
from strategies.model.operator import Operator

ENTROPY_BYTES = 512  # a sketch uses 40 to 150
MOST_CHANGED_BYTES = 4


class _StillFails(Exception):
    pass


class _OutOfAttempts(BaseException):
    pass


def _as_test(strategy: SearchStrategy[Sketch], body: Callable[[Sketch], None]) -> Any:
    # Each setting is given, because Hypothesis loads other defaults where the variable CI is set.
    configured = settings(
        database=InMemoryExampleDatabase(),
        phases=(Phase.reuse, Phase.shrink),
        derandomize=False,
        deadline=None,
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )

    @configured
    @given(strategy)
    def test(sketch: Sketch) -> None:
        body(sketch)

    return test


def draw_sketches(
    op: Operator, seed: int, breaking: Breaking = None, favoured: tuple[str, ...] = ()
) -> Iterator[tuple[Sketch, Choices]]:
    """Endless sketches, each with what finds it again."""
    draw, random = _drawing(op, breaking, favoured), Random(f"{seed} {op.name}")
    while True:
        if drawn := draw(random.randbytes(ENTROPY_BYTES)):
            yield drawn


def sketches_near(op: Operator, seed: int, known: Sequence[Choices]) -> Iterator[tuple[Sketch, Choices]]:
    """Endless ones. Each is drawn from one of the `known` with a few choices changed, so it is valid too."""
    drawing, random = cache(partial(_drawing, op, None)), Random(f"{seed} {op.name}")
    while True:
        choices = random.choice(known)
        entropy = bytearray(choices.entropy + random.randbytes(ENTROPY_BYTES))
        for _ in range(random.randint(1, MOST_CHANGED_BYTES)):
            entropy[random.randrange(max(len(choices.entropy), 1))] = random.getrandbits(8)
        if drawn := drawing(choices.favoured)(bytes(entropy)):
            yield replace(drawn[0], seed=random.getrandbits(32)), drawn[1]


def _drawing(
    op: Operator, breaking: Breaking, favoured: tuple[str, ...]
) -> Callable[[bytes], tuple[Sketch, Choices] | None]:
    drawn: list[Sketch] = []
    from_bytes = _as_test(sketches(op, breaking=breaking, favoured=favoured), drawn.append).hypothesis.fuzz_one_input

    def draw(entropy: bytes) -> tuple[Sketch, Choices] | None:
        used = from_bytes(entropy)
        return (drawn.pop(), Choices(used, favoured)) if drawn else None

    return draw


def shrink_sketch(
    op: Operator, choices: Choices, still_fails: Callable[[Sketch], bool], may_go_on: Callable[[], bool]
) -> None:
    """Offers ever simpler sketches to `still_fails`. The last one that it accepts is the simplest."""
    calls = count()

    def body(sketch: Sketch) -> None:
        is_known_to_fail = next(calls) < 2  # the first two calls have the sketch as it was drawn
        if not (is_known_to_fail or may_go_on()):
            raise _OutOfAttempts
        if is_known_to_fail or still_fails(sketch):
            raise _StillFails

    test = _as_test(sketches(op, arguments_only=True, favoured=choices.favoured), body)
    with contextlib.suppress(_StillFails):
        test.hypothesis.fuzz_one_input(choices.entropy)  # saves it to the database, where the next call picks it up
    with contextlib.suppress(_StillFails, _OutOfAttempts, Flaky):
        test()
