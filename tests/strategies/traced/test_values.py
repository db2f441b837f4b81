"""Lines that give a tensor's values, a file of them, or its strides."""

from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from strategies.catalogue import OPERATORS
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import fan_out
from strategies.draw.strides import layout_of, strides_of
from strategies.model.dtypes import ALL_DTYPES, CARRIER
from strategies.traced.binding import bind
from strategies.traced.filling import filled
from strategies.traced.origins import split_origin, with_origin
from strategies.traced.seeds import seeds_by_operator
from strategies.traced.syntax import Call, UnreadableError, parse_call
from strategies.traced.tensors import TensorSpec
from strategies.traced.writing import as_call, write_call


def tensor(text):
    return parse_call(f"f({text})", reads_files=True).positional[0]


def case_of(line):
    return filled(bind(parse_call(line)), 0)


@pytest.mark.parametrize(
    ("text", "dtype", "values"),
    [
        ('paddle.to_tensor([1.0, 100.0], dtype="float32")', "float32", [1, 100]),
        ("to_tensor([[1, 2], [3, 4]])", "int64", [[1, 2], [3, 4]]),
        ("paddle.to_tensor((1, 2.5), paddle.float64, place=Place(gpu:0))", "float64", [1, 2.5]),
        ("paddle.to_tensor([True, False], place=paddle.CPUPlace())", "bool", [True, False]),
        ("paddle.to_tensor(-3)", "int64", -3),
        ("paddle.to_tensor([[], []])", "float32", [[], []]),
        ("paddle.to_tensor([1+2j, (3-4j), 5j])", "complex64", [1 + 2j, 3 - 4j, 5j]),
        ("paddle.to_tensor([float('inf'), -np.inf, 1.])", "float32", [np.inf, -np.inf, 1]),
        ("paddle.to_tensor([1.001], 'bfloat16')", "bfloat16", [1]),
        ("paddle.to_tensor([9223372036854775807])", "int64", [2**63 - 1]),
        ("np.array([0.1])", "float64", [0.1]),
        ("paddle.to_tensor(np.array([1.5, 2]), dtype='int8')", "int8", [1, 2]),
    ],
)
def test_values_read_as_paddle_would_read_them(text, dtype, values):
    assert (tensor(text).dtype, tensor(text).values.tolist()) == (dtype, values)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("paddle.to_tensor([[1], [2, 3]])", "rows of a tensor must have one length"),
        ("paddle.to_tensor([1, [2]])", "rows of one depth"),
        ("paddle.to_tensor(['1'])", "must be numbers"),
        ("paddle.to_tensor([300], dtype='int8')", "int8 cannot hold 300"),
        ("paddle.to_tensor([nan], dtype='int32')", "int32 cannot hold nan"),
        ("paddle.to_tensor([1j], dtype='float32')", "cannot hold a complex number"),
        ("paddle.to_tensor([9223372036854775808])", "must fit 64 bits"),
        ("paddle.to_tensor([1], colour=2)", "cannot read this paddle.to_tensor"),
        ("paddle.to_tensor([1] * 9)", "expected ','"),
        ("paddle.to_tensor(open('x'))", "open is no kind of value"),
        ('Tensor([2, 2],"float32",strides=[1])', "one integer for each axis"),
        ("np.load('x.npz')", "must end in .npy"),
        ("np.load('absent.npy')", "no such file"),
    ],
)
def test_odd_values_are_refused_with_their_cause(text, cause):
    with pytest.raises(UnreadableError, match=cause):
        tensor(text)


@given(st.data(), st.sampled_from(ALL_DTYPES))
def test_written_values_read_back_bit_for_bit(data, dtype):
    spec = TensorSpec.of(data.draw(arrays(CARRIER[dtype], array_shapes(min_dims=0, max_side=3))), dtype)
    [read] = parse_call(write_call(Call("f", [spec], {}))).positional
    assert (read.shape, read.dtype, repr(read.values.tolist())) == (spec.shape, dtype, repr(spec.values.tolist()))


@pytest.mark.parametrize("saved", [np.array, np.asfortranarray, lambda values: values.astype(">f8")])
@pytest.mark.parametrize("text", ["np.load('{}')", '"{}"', "paddle.to_tensor(numpy.load('{}'))"])
def test_a_file_reads_however_it_was_saved(tmp_path, saved, text):
    np.save(tmp_path / "x y.npy", saved(values := np.arange(6.0).reshape(2, 3)))
    assert tensor(text.format(tmp_path / "x y.npy")).values.tobytes() == values.tobytes()


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: np.save(path, np.array([{}])),
        lambda path: np.save(path, np.array(["a"])),
        lambda path: path.write_bytes(path.read_bytes()[:-1]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"(3,)", b"(3,,")),
        lambda path: path.write_bytes(b""),
    ],
)
def test_a_file_without_numbers_is_refused_by_name(tmp_path, damage):
    np.save(tmp_path / "x.npy", np.ones(3))
    damage(tmp_path / "x.npy")
    with pytest.raises(UnreadableError, match=r"x\.npy"):
        tensor(f"np.load('{tmp_path}/x.npy')")


@pytest.mark.parametrize("text", ["np.load('x.npy')", "Tensor([1],'int8',file='x')"])
def test_a_worker_reads_no_file(text):
    with pytest.raises(UnreadableError, match="a worker reads no file"):
        parse_call(f"f({text})")


@pytest.mark.parametrize(
    ("shape", "strides", "layout"),
    [
        ((4, 2), [1, 4], "transposed"),
        ((2, 3, 4), [12, 1, 3], "transposed"),
        ((2, 3), [6, 2], "sliced"),
        ((2, 3), [5, 1], "sliced"),
        ((2, 3), [0, 1], "expanded"),
        ((2, 1, 3), [3, 77, 1], "contiguous"),
    ],
)
def test_strides_become_the_layout(shape, strides, layout):
    line = f'paddle.abs(Tensor({list(shape)},"float32",place=Place(cpu),strides={strides}))'
    assert case_of(line).args["x"].layout == layout


@given(array_shapes(min_dims=2, min_side=2), st.sampled_from(["contiguous", "transposed", "sliced", "expanded"]))
def test_a_layouts_strides_give_it_back(shape, layout):
    assert layout_of(strides_of(layout, shape), shape) == layout


def test_given_values_stay_as_they_are_and_the_others_enter_their_domain():
    case = case_of("F.binary_cross_entropy(to_tensor([7.0, -7.0], strides=[0]), Tensor([2]))")
    assert case.args["input"].values.tolist() == [7, -7]
    assert all(0 <= each <= 1 for each in case.args["label"].values)


def test_a_tensor_in_place_of_integers_keeps_its_values():
    case = case_of("paddle.tile(Tensor([1, 3]), [paddle.to_tensor(5), 2])")
    assert (case.args["repeat_times"], list(case.integers_as_tensors)) == ((5, 2), ["repeat_times"])


def test_stop_gradient_freezes_an_operand_unless_it_would_freeze_all():
    frozen = "to_tensor([1.0], stop_gradient=True)"
    assert case_of(f"paddle.add(Tensor([1]), {frozen})").frozen == ("y",)
    assert case_of(f"paddle.add({frozen}, {frozen})").frozen == ()
    assert case_of(f"paddle.abs({frozen})").grad


def test_only_a_line_with_values_says_stop_gradient_since_paddleapitest_refuses_it():
    frozen = case_of("paddle.add(to_tensor([1.0], stop_gradient=True), to_tensor([1.0]))")
    lines = (write_call(as_call(OPERATORS["add"], frozen, with_values=each)) for each in (False, True))
    assert ["stop_gradient" in line for line in lines] == [False, True]


def test_a_line_with_values_gives_back_the_tensors_of_its_case():
    def tensors(case):
        return [(t.dtype, t.shape, repr(t.values.tolist()), t.layout) for _, t in case.inputs]

    compared = 0
    for op in (each for each in list(OPERATORS.values())[::4] if not each.calls.builds):
        for _, case in islice(fan_out(op, next(draw_sketches(op, 0, breaking=()))[0], ()), 0, None, 3):
            line = write_call(as_call(op, case, TensorSpec((), case.dtype), with_values=True))
            assert sorted(tensors(case_of(line))) == sorted(tensors(case)), line
            compared += 1
    assert compared > 200


def test_a_seed_drops_its_values():
    seeds, _ = seeds_by_operator(["paddle.abs(paddle.to_tensor([1234.5]))"])
    assert seeds == {"abs": ['paddle.abs(Tensor([1],"float32"), )']}


@given(st.text(st.characters(codec="utf-8")), st.integers(0))
def test_an_origin_is_one_comment_that_reads_back(file, line):
    text = with_origin('f("  # a:1")', file, line)
    assert split_origin(text) == ('f("  # a:1")', file, line)
    assert "\n" not in text
    assert parse_call(text).api == "f"
