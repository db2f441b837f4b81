"""The strategies reach each class of input that they promise."""

from itertools import combinations, islice, product

import numpy as np
import pytest

from fuzzer.triggers.facts import facts
from strategies.catalogue import lookup
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import fan_out, index_values
from strategies.draw.values import generate
from strategies.model.dtypes import DTYPES, INTEGERS, RANGE
from strategies.model.placeholders import Index
from tests.cases import drawn


def test_shapes_have_every_rank_and_a_0_and_a_1_in_every_position():
    shapes = {sketch.args["x"].shape for sketch, _ in islice(draw_sketches(lookup("sin"), 0), 3000)}
    for rank in range(7):
        assert any(len(shape) == rank for shape in shapes)
        for place, size in product(range(rank), (0, 1)):
            assert any(len(shape) == rank and shape[place] == size for shape in shapes), (rank, place, size)
    assert {17, 33, 257, 1025} <= {size for shape in shapes for size in shape}


def test_one_operator_meets_every_dtype_layout_form_and_kind_of_value():
    cases = drawn("add")
    assert {each.dtype for each in cases} == set(DTYPES)
    assert {key for each in cases for key in facts(lookup("add"), each)} >= {
        *("nan", "inf", "large", "tiny", "zero", "negative_zero", "negative", "ties", "fraction"),
        *("transposed", "sliced", "expanded", "empty", "0-d", "broadcast", "lower_rank", "mixed"),
        *("scalar", "reflected", "method", "operator", "inplace", "grad", "broken:shape"),
    }


@pytest.mark.parametrize("dtype", [*INTEGERS, "float16", "bfloat16", "float32", "float64"])
def test_extreme_values_reach_both_limits_of_the_dtype(dtype):
    values = generate(np.random.default_rng(0), dtype, "extreme", 2000)
    assert (values.min(), values.max()) == RANGE[dtype]


def test_an_axis_is_left_out_none_negative_a_list_or_an_empty_list():
    axes = {each.args.get("axis", "left out") for each in drawn("sum", 300) if not each.broken}
    assert {"left out", None, 0, -1, ()} <= axes
    assert any(isinstance(axis, tuple) and len(axis) > 1 and min(axis) < 0 for axis in axes)


def test_about_a_tenth_of_sketches_break_a_precondition():
    sketches = [sketch for sketch, _ in islice(draw_sketches(lookup("scatter_reduce"), 0), 1000)]
    assert 60 < sum(sketch.broken is not None for sketch in sketches) < 130
    assert {sketch.broken for sketch in sketches} == {None, "axis", "index", "mode", "shape", "emptiness"}


def test_a_seed_fixes_the_cases():
    def first(seed):
        return fan_out(lookup("topk"), next(draw_sketches(lookup("topk"), seed))[0])

    assert first(5) == first(5) != first(6)


def test_unsupported_dtypes_give_their_place_to_others():
    sketch, _ = next(draw_sketches(lookup("sin"), 0))
    dtypes = {each.dtype for _, each in fan_out(lookup("sin"), sketch, sketch.dtypes[:2])}
    assert len(dtypes) == len(sketch.dtypes)
    assert not dtypes & set(sketch.dtypes[:2])


@pytest.mark.parametrize("name", ["cumsum", "cumprod", "cummax", "cummin"])
def test_scans_take_gradients_of_narrow_integers(name):
    assert {each.dtype for each in drawn(name, 40) if each.grad} >= set(INTEGERS)


@pytest.mark.parametrize("name", ["add", "divide", "nextafter", "heaviside", "logaddexp", "gcd", "atan2"])
def test_binary_operators_broadcast_0_against_1(name):
    pairs = [(s.args["x"].shape, s.args["y"].shape) for s, _ in islice(draw_sketches(lookup(name), 0), 400)]
    assert {(0, 1), (1, 0), (0, 0)} <= {sizes for x, y in pairs for sizes in zip(x[::-1], y[::-1], strict=False)}


@pytest.mark.parametrize("name", ["divide", "floor_divide", "remainder", "pow"])
def test_division_meets_integer_tensors_and_numbers_on_either_side(name):
    cases = [c for c in drawn(name, 60) if c.form == "operator" and all(o.dtype in INTEGERS for o in c.operands)]
    sides = {tuple(operand.layout == "scalar" for operand in each.operands) for each in cases}
    assert sides == {(False, False), (True, False), (False, True)}


def test_unique_meets_every_combination_of_its_options():
    op, flags = lookup("unique"), ("return_index", "return_inverse", "return_counts")
    bound = [op.parameters.defaults | sketch.args for sketch, _ in islice(draw_sketches(op, 0), 1000)]
    seen = {(*(args[flag] for flag in flags), args["axis"] is None, args["dtype"]) for args in bound}
    assert seen == set(product(*[(False, True)] * 4, ("int32", "int64")))


@pytest.mark.parametrize(
    ("name", "dim", "reductions"),
    [
        ("scatter_reduce", "dim", ("sum", "prod", "mean", "amax", "amin", "unknown")),
        ("put_along_axis", "axis", ("add", "multiply", "mean", "amax", "amin", "unknown")),
    ],
)
def test_scatters_meet_every_reduction_and_bad_arguments(name, dim, reductions):
    op = lookup(name)
    bound = [op.parameters.defaults | sketch.args for sketch, _ in islice(draw_sketches(op, 0), 1500)]
    assert {(args["reduce"], args["include_self"]) for args in bound} >= set(product(reductions, (False, True)))
    assert {args[dim] for args in bound} >= {*range(-5, 5), 2**31, 2**32}
    assert any(0 in args["x"].shape for args in bound)


def test_put_along_axis_runs_in_place_on_floats_and_integers():
    assert {each.dtype for each in drawn("put_along_axis", 40) if each.form == "inplace"} >= {"float32", "int32"}


def test_gradients_are_taken_of_each_subset_of_inputs_to_three_orders_and_of_empty_inputs():
    cases = [each for each in drawn("lerp") if each.grad]
    assert {frozenset(each.frozen) for each in cases} == {
        frozenset(subset) for count in range(3) for subset in combinations(("x", "y", "weight"), count)
    }
    assert {(each.order, each.elements == 0) for each in cases} == set(product((1, 2, 3), (False, True)))
    assert len({each.seed for each in cases}) > 100


@pytest.mark.parametrize("name", ["Tensor.__getitem__", "Tensor.__setitem__"])
def test_subscripts_have_every_kind_of_member(name):
    members = {"None", "...", "mask", "tensor", "list", "integer", "step", "backward"}
    assert {key for each in drawn(name) for key in facts(lookup(name), each)} >= {f"item:{each}" for each in members}


def test_solvers_meet_regular_singular_batched_and_empty_matrices():
    matrices = [each.args["x"].values for each in drawn("linalg.solve") if each.dtype == "float64" and not each.broken]
    finite = [x for x in matrices if x.ndim == 2 and len(x) > 1 and (abs(x) < 100).all()]
    assert {np.linalg.matrix_rank(x) == len(x) for x in finite} == {True, False}
    assert {(x.ndim > 2, x.size == 0) for x in matrices} == set(product((False, True), repeat=2))


def test_an_index_into_an_empty_axis_can_be_filled():
    assert index_values(np.random.default_rng(0), Index((2, 2), high=(0, 1))).tolist() == [[0, 0], [0, 0]]
