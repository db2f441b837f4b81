"""Where a search gets programs from. A few batches are chained from each small repertoire, in one dtype."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random

from fuzzer.execution.pair import Pair
from fuzzer.execution.probing import links_among, takes_gradients
from strategies.draw.shapes import Tiny
from strategies.model.case import Case
from strategies.model.operator import Operator
from strategies.programs.links import Purpose, Repertoire, Signature, draw_call, pick_operator, signature
from strategies.programs.recipes import RECIPES, draw_program

DTYPES = (*["float32"] * 8, *["float64"] * 5, "complex64", "complex128", "int64", "int32", "float16", "bfloat16")
PROGRAMS_PER_REPERTOIRE = 240
PROGRAMS_PER_BATCH = 60  # a death on one side wastes what the other has run after it
CALLS_PER_PROGRAM = 0.5  # that are probed for a repertoire. Each link then serves about ten steps.
FEWEST_CALLS = 45
WAVES = 3
SIGNATURES_PER_WAVE = 3
EMPTY_SHARE = 0.04  # of the repertoires start from a tensor without elements


def learn_repertoire(pair: Pair, kind: Operator, random: Random, calls: int, dtype: str) -> Repertoire:
    """Each wave draws calls for the dtypes and shapes that the links so far give most often, and that few take."""
    repertoire, purposes, tried = Repertoire(), RECIPES[kind].purposes, Counter[Signature]()
    first = list(Tiny(random).shape(1, 3))
    if random.random() < EMPTY_SHARE:
        first[random.randrange(len(first))] = 0
    wanted: list[Signature] = [(dtype, tuple(first))]
    for _ in range(WAVES):
        tried.update(wanted)
        drawn = []
        for number in range(calls // WAVES):
            purpose: Purpose = purposes[number % len(purposes)]
            drawn.append(draw_call(random, pick_operator(random, purpose), purpose, *random.choice(wanted)))
        repertoire.add(links_among(pair, list(filter(None, drawn))))
        # A view is there to be used, so its shape counts for more.
        given = Counter(
            signature(each)
            for link in repertoire.links
            for each in link.results[:1] * (1 if link.role == "call" else 3)
        )
        wanted = sorted(given, key=lambda each: -given[each] / (1 + 4 * tried[each]))[:SIGNATURES_PER_WAVE] or wanted
    return repertoire


def program_batches(pair: Pair, kind: Operator, seed: int) -> Iterator[list[Case]]:
    random, subject = Random(f"{seed} {kind.name}"), pair.backends[0]
    programs, gradients = int(min(PROGRAMS_PER_REPERTOIRE, subject.cases_per_batch)), takes_gradients(pair)
    while True:
        dtype = subject.usual_dtype or random.choice(DTYPES)
        repertoire = learn_repertoire(pair, kind, random, max(int(programs * CALLS_PER_PROGRAM), FEWEST_CALLS), dtype)
        drawn = (draw_program(Tiny(random), kind, repertoire, gradients=gradients) for _ in range(programs))
        while batch := list(islice(filter(None, drawn), PROGRAMS_PER_BATCH)):
            yield batch
