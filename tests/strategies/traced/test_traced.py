"""Lines of traced calls: read, written, bound to the catalogue, and mutated."""

import math
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from strategies.catalogue import OPERATORS
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import fan_out
from strategies.traced.binding import bind
from strategies.traced.call import UnknownCallError
from strategies.traced.filling import filled
from strategies.traced.mutating import emptied, shrunk
from strategies.traced.seeds import seeded_sketches, seeds_by_operator
from strategies.traced.syntax import MAX_LINE, Call, UnreadableError, parse_call
from strategies.traced.tensors import TensorSpec
from strategies.traced.writing import as_call, write_call

CONCAT = 'paddle.concat(list[Tensor([1, 160, 0],"float32"),Tensor([1, 160, 21],"float32"),], axis=-1, )'
BOUND = st.none() | st.integers(-9, 9)
NAMES = st.from_regex(r"[a-z_][a-z_0-9]{0,6}", fullmatch=True)
VALUES = st.recursive(
    st.sampled_from([None, True, False, ...])
    | st.integers(-(2**70), 2**70)
    | st.floats()
    | st.complex_numbers()
    | st.text(st.characters(exclude_characters='"\n\r', codec="utf-8"), max_size=8)
    | st.builds(slice, BOUND, BOUND, BOUND)
    | st.builds(TensorSpec, st.lists(st.integers(0, 10**6), max_size=6).map(tuple), st.sampled_from(["bool", "int8"])),
    lambda members: st.lists(members, max_size=3) | st.lists(members, max_size=3).map(tuple),
)


def case_of(line):
    return filled(bind(parse_call(line)), 0)


@settings(max_examples=400)
@given(st.lists(VALUES, max_size=3), st.dictionaries(NAMES, VALUES, max_size=3))
def test_a_written_call_reads_back(positional, named):
    call = Call("paddle.Tensor.f", positional, named)
    assert repr(parse_call(write_call(call))) == repr(call)


@settings(max_examples=600)
@given(st.integers(0, len(CONCAT)), st.integers(0, 6), st.text("()[],=\"' .-#1e\u0663\0Tx", max_size=4))
def test_a_damaged_line_is_read_or_refused_with_a_column(start, length, text):
    line = CONCAT[:start] + text + CONCAT[start + length :]
    try:
        outcome = parse_call(line)
    except UnreadableError as error:
        outcome = error
    assert isinstance(outcome, Call) or 1 <= outcome.column <= len(line) + 1


@pytest.mark.parametrize(
    "typed",
    [
        "paddle.concat([Tensor([1,160,0], 'float32'), Tensor([1,160,21], 'float32')], axis = -1)",
        "  paddle.concat( list[ tensor((1, 160, 0)), Tensor([1, 160, 21,], dtype=paddle.float32) ], axis=-1 )  # mine",
        'paddle.concat([Tensor(paddle.Size([1, 160, 0]),"Float32"),Tensor([1, 160, 21],"paddle.float32")],axis=-1)\t',
    ],
)
def test_a_line_typed_by_hand_reads_as_the_clean_one(typed):
    assert parse_call(typed) == parse_call(CONCAT)


def test_each_spelling_of_a_value():
    call = parse_call("f(Dtype(float64), VarType(bool), type(numpy.float32), -math.inf, 1e-05, complex(1.0,2.0), 007)")
    assert call.positional == ["float64", "bool", "float32", -math.inf, 1e-5, 1 + 2j, 7]


@pytest.mark.parametrize(
    ("line", "column", "cause"),
    [
        ("paddle.abs(Tensor([2],'float32')", 33, "expected ',' or ')', not its end"),
        ("paddle.abs(Tensor([-2],'float32'))", 12, "cannot read this Tensor"),
        ("paddle.abs(__import__('os'))", 12, "__import__ is no kind of value"),
        ("paddle.abs(x=1, x=2)", 17, "x is given twice"),
        ("paddle.abs(1) paddle.abs(2)", 15, "expected the end of the line"),
        ("Calls of March", 7, "expected '('"),
        ("f(" + "list[" * 10_000, 162, "nests deeper than 32"),
        ("f(" + "9" * 5000 + ")", 3, "more than 40 digits"),
        ("f(" + " " * MAX_LINE + ")", MAX_LINE, "longer than"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_unreadable_line_has_a_column_and_a_cause(line, column, cause):
    with pytest.raises(UnreadableError) as refusal:
        parse_call(line)
    assert refusal.value.column == column
    assert cause in refusal.value.cause


def test_arguments_bind_by_place_by_name_and_by_pytorchs_name():
    x = 'Tensor([2, 3],"float32")'
    lines = (f"paddle.sum({x}, 1, None, True)", f"paddle.sum(input={x}, dim=1, dtype=None, keepdim=True, name='a')")
    assert case_of(lines[0]) == case_of(lines[1])
    assert case_of(f"paddle.Tensor.reshape({x}, 3, 2)").args["shape"] == (3, 2)
    reflected = case_of(f"paddle.Tensor.__rsub__({x}, 5)")
    assert (reflected.form, reflected.args["x"].values.item(), reflected.args["y"].shape) == ("operator", 5, (2, 3))


def test_an_operators_method_with_an_option_is_its_function():
    shifted = case_of('paddle.Tensor.__rrshift__(Tensor([2],"int8"), Tensor([1],"int8"), False)')
    assert shifted.form == "function"
    assert shifted.args["x"].shape == (1,)
    assert not shifted.args["is_arithmetic"]


@pytest.mark.parametrize("place", [(), (0,), (0, 0)])
def test_item_takes_any_number_of_indices(place):
    assert (
        case_of(f'paddle.Tensor.item(Tensor([1, 1],"int8"), {"".join(f"{i}," for i in place)})').args["place"] == place
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("paddle.cumsun(1)", "Did you mean 'cumsum'"),
        ('paddle.abs(Tensor([2],"float32"), colour=1)', "never gives colour"),
        ('paddle.cumsum(Tensor([2],"float32"), Tensor([],"float32"))', "a tensor as axis"),
        ('paddle.add(Tensor([2],"float32"))', "without y"),
    ],
)
def test_a_call_that_the_catalogue_lacks_is_named(line, cause):
    with pytest.raises(UnknownCallError, match=cause):
        bind(parse_call(line))


@pytest.mark.parametrize(
    ("line", "name", "bound"),
    [
        ('paddle.gather(Tensor([9, 3],"float32"), Tensor([500],"int64"), 1)', "index", 3),
        ('paddle.nn.functional.cross_entropy(Tensor([500, 7],"float32"), Tensor([500],"int64"))', "label", 7),
        ('paddle.nn.functional.embedding(Tensor([500],"int32"), Tensor([11, 2],"float32"))', "x", 11),
    ],
)
def test_indices_and_labels_cover_their_range_and_stay_in_it(line, name, bound):
    assert set(case_of(line).args[name].values.tolist()) == set(range(bound))


def test_every_operators_cases_are_written_as_lines_that_read_back():
    def outline(call):
        call = call.map_tensors(lambda spec: spec.values.ravel().tolist() if spec.has_values else spec)  # an axis
        return call.api, repr(call.positional), repr(sorted(call.named.items()))

    failed = {}
    for op in (each for each in OPERATORS.values() if not each.calls.builds):
        sketches = (sketch for sketch, _ in islice(draw_sketches(op, 0), 3) if not sketch.broken)
        for case in (case for sketch in sketches for _, case in islice(fan_out(op, sketch, ()), 0, None, 3)):
            if any(op.parameters.types[name].roles for name in case.integers_as_tensors):
                continue  # the parameter takes tensors too, and is read back as one
            if any(tensor.layout == "expanded" and name in op.parameters.domains for name, tensor in case.tensors):
                continue  # the values that it is read back with may have no such view inside the domain
            out = TensorSpec((), case.dtype)
            written = as_call(op, case, out)
            try:
                read = case_of(write_call(written))
                again = as_call(OPERATORS[read.op], read, out)  # Python itself turns `6 > x` into `x < 6`
            except UnknownCallError as error:
                again = Call(str(error), [], {})
            if outline(again) != outline(written):
                failed[op.name] = write_call(written), write_call(again)
    assert failed == {}


def test_a_seed_keeps_its_arguments_with_small_shapes_and_each_length_as_0():
    traced = bind(parse_call('paddle.matmul(Tensor([64, 512],"float32"), Tensor([300, 512],"float32"), False, True)'))
    small = shrunk(traced)[0]
    assert [spec.shape for spec in small.specs] == [(5, 7), (6, 7)]
    assert small.args["transpose_y"]
    shapes = {tuple(spec.shape for spec in each.specs) for each in emptied(small)}
    assert shapes >= {((0, 7), (6, 7)), ((5, 0), (6, 0)), ((5, 7), (0, 7)), ((5, 0), (6, 7))}


def test_seeds_that_differ_only_in_length_count_once_and_get_other_dtypes_and_values():
    lines = [f'paddle.cumsum(Tensor([{n}, 2],"float32"), axis=1)' for n in (100, 200)]
    seeds, unusable = seeds_by_operator([*lines, "", "# none", "paddle.nothing()", "("])
    assert (seeds, unusable) == ({"cumsum": lines[:1]}, 2)
    sketches = list(islice(seeded_sketches(lines, 1), 200))
    assert {sketch.args["axis"] for sketch in sketches} == {1}
    assert len({dtype for sketch in sketches for dtype in sketch.dtypes}) >= 10
    assert len({sketch.value_classes for sketch in sketches}) >= 5


@pytest.mark.parametrize(
    ("line", "name", "value"),
    [
        ('paddle.cumsum(Tensor([5, 6],"float64"), axis=Tensor([1],"int32"))', "axis", 0),
        ('paddle.reshape(Tensor([2, 3, 4],"float32"), Tensor([2],"int64"))', "shape", (6, 4)),
        ('paddle.expand(Tensor([3],"float32"), Tensor([3],"int64"))', "shape", (1, 1, 3)),
        ('paddle.reshape(Tensor([2, 6],"float32"), list[3,Tensor([1],"int32"),])', "shape", (3, -1)),
        ('paddle.zeros(Tensor([2],"int32"))', "shape", (2, 2)),
        ('paddle.topk(Tensor([4],"float32"), Tensor([],"int64"))', "k", 1),
    ],
)
def test_a_tensor_in_place_of_integers_gets_valid_ones(line, name, value):
    call = filled(bind(parse_call(line)), 0)
    assert (call.args[name], list(call.integers_as_tensors)) == (value, [name])
