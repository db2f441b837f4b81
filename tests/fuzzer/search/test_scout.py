from itertools import islice

import numpy as np
import pytest

from fuzzer.execution.starting import start_pair
from fuzzer.findings import witnesses
from fuzzer.findings.known import KnownFindings
from fuzzer.footprints.common_code import CommonCode
from fuzzer.footprints.footprint import Footprint, Level
from fuzzer.footprints.lookout import Lookout
from fuzzer.search.loop import Loop
from fuzzer.search.regressions import replay_witnesses
from fuzzer.search.scout import Scout
from fuzzer.targets.target import parse_target
from strategies.catalogue import lookup
from strategies.draw.drawing import draw_sketches, sketches_near
from tests.cases import case, t


@pytest.fixture(scope="module")
def watched_pair(watched):
    with start_pair(parse_target("paddle:cpu"), parse_target("torch:cpu")) as pair:
        yield pair


def watched_loop(pair, op, before=None, cuts=False):
    lookout, loop = Lookout.of(pair.sandboxes["subject"]), Loop(pair, KnownFindings(lookup(op)))
    assert lookout.can_watch(pair.sandboxes["subject"])
    loop.scout = Scout(lookout, CommonCode(lookout.code.outline), before or Footprint(), None, cuts=cuts, steers=True)
    loop.scout.witnesses = witnesses.Witnesses(loop.op)
    return loop


def kept_of(loop, *cases):
    loop.try_batch(cases)
    return [each.trial.case for each in loop.scout.witnesses.kept]


def test_a_case_is_kept_if_it_runs_new_code_and_a_full_corpus_drops_those_that_add_none(watched_pair):
    single, double = (case("tanh", x=t([0.5, 2], dtype)) for dtype in ("float32", "float64"))
    loop = watched_loop(watched_pair, "tanh")
    kept = kept_of(loop, *[single] * 20, double, *[single] * 20)
    assert (kept[0], double in kept) == (single, True)
    assert len(kept) < 12  # a later call can take other paths, through caches
    many = witnesses.Testimony(witnesses=loop.scout.witnesses.kept * witnesses.MOST_FOR_CODE)
    left = [each.trial.case for each in replay_witnesses(watched_loop(watched_pair, "tanh"), many, lambda: False)]
    assert double in left
    assert len(left) < 40


def test_a_block_that_only_ran_on_zeros_gets_two_witnesses_with_ordinary_values_too(watched_pair):
    zeros, ordinary = case("tanh", x=t([0, 0])), case("tanh", x=t([0.5, 2]))
    footprint, highest = Footprint(), []
    for each in (zeros, zeros, ordinary, ordinary):
        kept = kept_of(loop := watched_loop(watched_pair, "tanh", footprint), each)
        highest.append((footprint := loop.scout.end()[0]).levels.max())
        assert each is zeros or kept == [ordinary]
    assert highest == [Level.KEPT, Level.KEPT, Level.TRIED, Level.SETTLED]


def test_a_large_case_is_cut_down_while_it_still_runs_its_new_code(watched_pair):
    small, large = (case("square", x=t(np.linspace(0.1, 2, size))) for size in (3, 3000))
    kept_of(first := watched_loop(watched_pair, "square"), *[small] * 20)
    footprint = first.scout.end()[0]
    assert kept_of(watched_loop(watched_pair, "square", footprint), large) == []
    tries = (kept_of(watched_loop(watched_pair, "square", footprint, cuts=True), large) for _ in range(3))
    [cut] = next(filter(None, tries))  # on a busy machine, its traps can use up a case's time
    assert 3 < cut.elements < 3000


def test_sketches_near_one_share_more_of_its_arguments_than_fresh_ones_do():
    op = lookup("nn.functional.conv2d")
    fresh = list(islice(draw_sketches(op, 0), 101))

    def shared(pairs):
        return sum(one.args.get(name) == value for one, other in pairs for name, value in other.args.items())

    drawn = [(sketch, next(sketches_near(op, n, [each]))[0]) for n, (sketch, each) in enumerate(fresh[1:])]
    assert shared(drawn) > 1.5 * shared((sketch, fresh[0][0]) for sketch, _ in fresh[1:])
    assert sum(one.args != other.args for one, other in drawn) > 50
