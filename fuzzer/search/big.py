"""Fuzzes one operator on big tensors."""

from collections.abc import Callable, Iterator
from itertools import islice
from random import Random

from fuzzer.minimize.sorts.big_call import is_sound
from fuzzer.search.loop import Loop
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import Filler, Variant
from strategies.draw.tiling import INDEX_LIMIT, SATURATION, can_tile, copies_within, in_copies, with_recipe
from strategies.model.case import BigCall

# Sums of these values never cancel, so any large error is the kernel's.
VALUE_CLASS = "positive"
DTYPES_BY_SIZE = {
    2 * SATURATION: ("float32",) * 6 + ("float16", "complex64", "int32", "int64", "uint8", "bool"),
    INDEX_LIMIT + SATURATION: ("int8", "uint8", "bool", "int16", "float16", "int32", "float32"),
}
PAST_THE_INDEX_LIMIT = 0.1  # of the draws. Such a case takes 64 times as long.
FRUITLESS_SKETCHES = 300  # in a row, after which the operator has no big case within the budget


def fuzz_big(loop: Loop, budget: int, seed: int, cases: int, should_stop: Callable[[], bool] = lambda: False) -> None:
    """`budget` is the bytes that one side's process may hold."""
    for case in islice(_big_calls(loop, budget, seed, should_stop), cases if can_tile(loop.op) else 0):
        loop.try_batch([case])


def _big_calls(loop: Loop, budget: int, seed: int, should_stop: Callable[[], bool]) -> Iterator[BigCall]:
    op, random, fruitless = loop.op, Random(seed), 0
    for sketch, _ in draw_sketches(op, seed):
        if (fruitless := fruitless + 1) > FRUITLESS_SKETCHES or should_stop():
            return
        size = (max if random.random() < PAST_THE_INDEX_LIMIT else min)(DTYPES_BY_SIZE)
        dtype = random.choice(DTYPES_BY_SIZE[size])
        small = Filler(op, sketch).case(Variant(dtype, VALUE_CLASS, dtype, op.forms[0]))
        if sketch.broken or small.form == "inplace" or not (case := with_recipe(small, budget, random)):
            continue
        if is_sound(loop.pair, op, case := in_copies(case, copies_within(case, size) + 1)):
            fruitless = 0
            yield case
