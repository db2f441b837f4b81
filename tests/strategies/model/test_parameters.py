"""The engine goes by a parameter's type, whatever its name."""

from itertools import islice

import pytest

from fuzzer.codegen.validate import validate
from fuzzer.triggers.facts import facts
from strategies.catalogue import OPERATORS
from strategies.draw.drawing import draw_sketches
from strategies.draw.shapes import axis, shape
from strategies.model.operator import Operator
from strategies.model.parameter_types import AXIS, NUMBER
from strategies.model.parameters import arguments
from strategies.model.placeholders import Operand, placeholders
from tests.cases import case, t


def with_parameter(name, type):
    @arguments("x", name, breaks=("axis",), **{name: type})
    def strategy(draw):
        x = shape(draw, min_rank=1)
        return {"x": Operand(x), name: axis(draw, len(x))}

    return Operator("planted", "test", strategy)


@pytest.mark.parametrize(("name", "type", "is_axis"), [("way", AXIS, True), ("axis", NUMBER, False)])
def test_only_an_axis_is_put_out_of_range(name, type, is_axis):
    op = with_parameter(name, type)
    assert any(sketch.broken == "axis" for sketch, _ in islice(draw_sketches(op, 0), 100)) == is_axis


def test_a_fact_carries_the_type_of_its_parameter():
    op, call = with_parameter("way", AXIS), case("planted", x=t([1]), way=-1)
    validate(op, call)
    assert [(fact.key, fact.type) for fact in facts(op, call).values() if fact.kind == "below_zero"] == [
        ("way<0", "axis")
    ]


def is_axes(value):
    return all(map(is_axes, value)) if isinstance(value, tuple) else value is None or type(value) is int


def test_what_each_strategy_draws_has_the_type_that_it_declares():
    def misfits(op):
        for sketch, _ in islice(draw_sketches(op, 0), 8):
            for name, value in sketch.args.items():
                declared = op.parameters.types[name]
                if placeholders({name: value}) and not declared.roles:
                    yield name
                if name in op.parameters.axes and not is_axes(value):
                    yield name

    assert {op.name: found for op in OPERATORS.values() if (found := set(misfits(op)))} == {}


def test_a_misspelt_trait_is_refused():
    with pytest.raises(TypeError, match="no trait 'acumulates'"):
        Operator("planted", "test", OPERATORS["sin"].arguments, acumulates=True)
