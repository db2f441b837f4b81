"""Where a search gets programs from. A few batches are chained from each small repertoire, in one dtype."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random

from fuzzer.execution.pair import Pair
from fuzzer.execution.probing import links_among, takes_gradients
from strategies.draw.shapes import Tiny
from strategies.model.case import Case, Shape
from strategies.model.operator import Operator
from strategies.model.program import CHAINS
from strategies.programs.links import Purpose, Repertoire, Signature, draw_call, pick_operator, signature
from strategies.programs.patterns import PATTERNS, draw_pattern, operators_named
from strategies.programs.recipes import LENGTHS, LONGER, RECIPES, draw_program

DTYPES = (*["float32"] * 8, *["float64"] * 5, "complex64", "complex128", "int64", "int32", "float16", "bfloat16")
PROGRAMS_PER_REPERTOIRE, GRAPHS_PER_REPERTOIRE = 240, 48
PROGRAMS_PER_BATCH = 60  # a death on one side wastes what the other has run after it
CALLS_PER_PROGRAM = 0.5  # that are probed for a repertoire. Each link then serves about ten steps.
FEWEST_CALLS = 45
WAVES = 3
SIGNATURES_PER_WAVE = 3
PATTERN_SHARE = 0.7  # of the chains of a back end that fuses
DRAWS_PER_STAGE, CALLS_PER_STAGE, SIGNATURES_PER_STAGE = 200, 8, 3  # most draws take none of the wanted shapes
LONGER_SHARE = 0.5  # of the repertoires, once the short programs are exhausted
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


def learn_pattern(pair: Pair, random: Random, dtype: str) -> list[Repertoire]:
    """The links of each stage of one pattern. A stage is drawn for what the earlier ones give most often."""
    stages: list[Repertoire] = []
    given = Counter[Signature]()
    for names in random.choice(PATTERNS):
        wanted: list[tuple[str, Shape | None]] = [each for each, _ in given.most_common(SIGNATURES_PER_STAGE)]
        wanted = wanted or [(dtype, None)]
        operators = (random.choice(operators_named(random.choice(names))) for _ in range(DRAWS_PER_STAGE))
        drawn = filter(None, (draw_call(random, op, "call", *random.choice(wanted)) for op in operators))
        fitting = (call for call in drawn if not given or signature(call.receiver[1]) in wanted)
        stages.append(Repertoire())
        stages[-1].add(links_among(pair, list(islice(fitting, CALLS_PER_STAGE if given else SIGNATURES_PER_STAGE))))
        given.update(signature(link.results[0]) for link in stages[-1].links)
    return stages


def program_batches(pair: Pair, kind: Operator, seed: int, *, longer: bool = False) -> Iterator[list[Case]]:
    random, subject, gradients = Random(f"{seed} {kind.name}"), pair.backends[0], takes_gradients(pair)
    programs = GRAPHS_PER_REPERTOIRE if subject.eager else PROGRAMS_PER_REPERTOIRE
    calls = max(int(programs * CALLS_PER_PROGRAM), FEWEST_CALLS)
    while True:
        dtype = subject.budget.usual_dtype or random.choice(DTYPES)
        if kind is CHAINS and subject.budget.fuses and random.random() < PATTERN_SHARE:
            stages = learn_pattern(pair, random, dtype)
            drawn = (draw_pattern(Tiny(random), stages, gradients=gradients) for _ in range(programs))
        else:
            repertoire = learn_repertoire(pair, kind, random, calls, dtype)
            lengths = LONGER if longer and random.random() < LONGER_SHARE else LENGTHS
            drawn = (
                draw_program(Tiny(random), kind, repertoire, lengths, gradients=gradients) for _ in range(programs)
            )
        while batch := list(islice(filter(None, drawn), PROGRAMS_PER_BATCH)):
            yield [subject.modes.of_program(program, random) for program in batch]
