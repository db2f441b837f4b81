"""Arguments are broken by their types, so no operator has to ask for it."""

from itertools import combinations, islice

import pytest

from fuzzer.targets.render import render
from fuzzer.targets.target import parse_target
from strategies.catalogue import OPERATORS, lookup
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import fan_out, scatter
from strategies.model.placeholders import placeholders

TARGETS = [parse_target("paddle:cpu"), parse_target("torch:cpu")]
WITH_AXES = [op for op in OPERATORS.values() if op.parameters.axes]


def flat(value):
    return [each for member in value for each in flat(member)] if isinstance(value, tuple) else [value]


def axes_of(op, sketch):
    given = op.parameters.defaults | sketch.args
    return [each for name in op.parameters.axes for each in flat(given[name]) if type(each) is int]


def drawn(op, count, *breaking):
    return (sketch for sketch, _ in islice(draw_sketches(op, 1, breaking=breaking), count))


def rank_of(op, sketch):
    return max(len(placeholders(sketch.args)[0].shape) + op.arguments.new_axes * len(axes_of(op, sketch)), 1)


def test_every_axis_is_drawn_below_zero():
    def is_negative(op, sketch):
        return any(
            type(each) is int and each < 0 for name in op.parameters.axes for each in flat(sketch.args.get(name))
        )

    assert len(WITH_AXES) > 130
    assert [op.name for op in WITH_AXES if not any(is_negative(op, each) for each in drawn(op, 200))] == []


def test_every_axis_is_drawn_out_of_range_at_both_ends():
    def meets(op, is_outside):
        sketches = drawn(op, 200, "axis")
        return any(is_outside(axis, rank_of(op, each)) for each in sketches for axis in axes_of(op, each))

    ends = (lambda axis, rank: axis >= rank, lambda axis, rank: axis < -rank)
    assert [op.name for op in WITH_AXES if not all(meets(op, end) for end in ends)] == []


def test_every_operator_with_several_axes_gets_one_twice():
    def repeats(op, sketch):
        return any(abs(a - b) in (0, rank_of(op, sketch)) for a, b in combinations(axes_of(op, sketch), 2))

    several = [op for op in WITH_AXES if any(len(axes_of(op, each)) > 1 for each in drawn(op, 40))]
    assert len(several) > 50
    assert [op.name for op in several if not any(repeats(op, each) for each in drawn(op, 200, "repetition"))] == []


@pytest.mark.slow
@pytest.mark.parametrize("precondition", ["axis", "repetition", "shape", "length"])
def test_every_broken_call_can_be_filled_and_written(precondition):
    written = 0
    for op in (op for op in OPERATORS.values() if precondition in ("shape", "length") or op in WITH_AXES):
        for sketch in (each for each in drawn(op, 12, precondition) if each.broken):
            written += sum(bool(render(op, case, each)) for _, case in scatter(op, sketch, 1) for each in TARGETS)
    assert written > 500


@pytest.mark.parametrize(("name", "tensor", "default"), [("cross_entropy", "label", -100), ("softplus", "x", 20)])
def test_an_operand_holds_the_default_that_it_is_compared_with(name, tensor, default):
    op = lookup(name)
    cases = (case for sketch in drawn(op, 100) for _, case in fan_out(op, sketch))
    assert any((case.args[tensor].values == default).any() for case in cases)
