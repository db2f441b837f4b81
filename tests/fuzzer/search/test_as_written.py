"""`check` runs the call that the user wrote, and says `match` of no other."""

import re
from collections import Counter
from itertools import takewhile

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from fuzzer.codegen.validate import validate
from fuzzer.execution.starting import start_pair
from fuzzer.explanation.grounds import grounds
from fuzzer.explanation.rank import Rank, rank
from fuzzer.findings.known import KnownFindings
from fuzzer.minimize.investigate import Origin
from fuzzer.oracle.judge import is_specified
from fuzzer.oracle.tolerance import differing, magnitude
from fuzzer.search.checks.checker import check_lines
from fuzzer.search.dispositions import Disposition
from fuzzer.search.loop import Loop
from fuzzer.targets.paddle.library import NOTATION
from fuzzer.targets.paddle.written_calls import written_call
from fuzzer.targets.render import render_expression
from fuzzer.targets.target import parse_pair
from strategies.catalogue import OPERATORS, lookup
from strategies.draw.fanout import single_cases
from strategies.errors import InputError
from strategies.model.case import Written
from strategies.model.edits import relaid, without_gradients
from strategies.model.parameter_types import INTEGER_TYPES
from strategies.traced.as_written import as_written
from strategies.traced.binding import bind, signatures
from strategies.traced.filling import filled
from strategies.traced.syntax import parse_call
from strategies.traced.tensors import TensorSpec
from strategies.traced.writing import as_call, write_call
from tests.cases import SEGFAULT, case, respelled, t
from tests.engine import exit_code
from tests.interpreters import python_with_own_paddle

X = 'Tensor([2, 3],"float32")'
VIEW = 'Tensor([3],"float32",strides=[3])'
PYTORCHS_NAMES = {"x": "input", "y": "other", "axis": "dim", "dim": "axis", "keepdim": "keepdims"}
# A line of these is Python too, and gives its result as tensors.
PLAIN_CALLS = [
    op
    for op in OPERATORS.values()
    if op.forms[0] == "function"
    and op.name in signatures()
    and not (op.spellings["paddle"] or op.results.random or op.results.answers_in_python)
    and not (op.results.invariant or op.results.equivalent)
]


def checked(pair, *texts, found=None):
    def known_of(op):
        return KnownFindings(op, record=lambda finding: (found is not None and found.append(finding)) or finding)

    def loop_for(op):
        loop = Loop(pair, known_of(op))
        loop.known_of = known_of
        return loop

    return check_lines(enumerate(texts), 1 << 20, 0, loop_for, lambda: False)


@pytest.mark.parametrize(
    ("line", "outcome", "note"),
    [
        (f"paddle.flip(input={X}, dims=[1])", "unknown_op", "unexpected keyword argument 'input'"),
        (f"paddle.max({X}, dim=1)", "unsupported", "only the subject raises: TypeError"),
        (f"paddle.sum({X}, axis=paddle.to_tensor([0]))", "unsupported", "only the subject raises: SystemError"),
        (f"paddle.sum({X}, axis=paddle.to_tensor(0))", "match", ""),
        (f"paddle.sum(input={X}, dim=1)", "match", ""),
        (f"paddle.sum({X}, 1, True)", "match", ""),
        (f"paddle.Tensor.view({X}, 3, 2)", "match", ""),
        (f"paddle.transpose({X}, 0, 1)", "match", ""),
        (f"paddle.index_select({X}, 1, paddle.to_tensor([2, 0]))", "match", ""),
        (f"paddle.reshape({X}, paddle.to_tensor([4, 4]))", "match", "both refuse it"),
        (f"paddle.cast({X}, paddle.float64)", "match", ""),
        (f"paddle.Tensor.__radd__({X}, 2)", "match", ""),
        (f"paddle.Tensor.__setitem__({X}, 0, 1.5)", "match", ""),
        (f"paddle.Tensor.__setitem__({VIEW}, 0, 1.5)", "match", ""),
        (f"F.silu({VIEW}, inplace=True)", "not_as_written", "a copy"),
        (f"paddle.add({X}, {X}, out={X})", "match", ""),
        (f"paddle._C_ops.relu({X})", "match", ""),
        (f"paddle.Cumsum({X})", "unknown_op", "Did you mean paddle.cumsum?"),
        (f"paddle.linalg.cumsum({X})", "unknown_op", "cumsum"),
        ('paddle.median(input=Tensor([2, 4],"float32"), dim=1)', "not_as_written", "another call"),
        (f"paddle.sparse.abs({X})", "not_as_written", "other arguments"),
        (f'paddle.abs({X}, only_like="it ran on other values")', "not_as_written", "it ran on other values"),
        (f'F.gelu({X}, approximate="none")', "match", ""),
        (f'F.gelu({X}, "tanh")', "match", ""),
        (f'paddle.cumsum({X}, 1, out=Tensor([2, 3],"float64"))', "not_as_written", "another dtype"),
        (f'paddle.exp({X}, out=Tensor([2, 3],"float32",strides=[1, 2]))', "not_as_written", "is a view"),
        (f'paddle.argsort({X}, descending="no")', "unknown_op", "only True or False"),
        (f"paddle.flip({X}, np.array([0]))", "not_as_written", "NumPy array"),
        ("paddle.tanh_(paddle.to_tensor([1.0], stop_gradient=False))", "not_as_written", "gradient"),
        ('paddle.nn.functional.relu(Tensor([2],"float16"))', "unsupported", "the subject has no kernel"),
    ],
)
def test_a_line_has_the_outcome_of_its_own_words(pair, line, outcome, note):
    [result] = checked(pair, line)
    assert result.outcome == outcome, result.note
    assert note in result.note
    assert bool(result.note) == bool(note)


def test_an_internal_error_on_a_tensor_that_paddle_documents_is_a_finding(pair):
    found = []
    [result] = checked(pair, 'paddle.reshape(Tensor([2, 2],"float32"), paddle.to_tensor([4]))', found=found)
    assert result.outcome == "finding"
    assert found[0].kind == "rejects"
    assert grounds(found[0]).valid_input
    assert rank(found[0]) == Rank.REFUSAL_OR_DTYPE


@pytest.mark.slow
def test_a_failure_that_needs_the_spelling_keeps_it_in_its_finding(pair, tmp_path):
    dies_of_a_tuple = (
        f"import ctypes\n_flip = flip\nflip = lambda x, axis: {SEGFAULT} if type(axis) is tuple else _flip(x, axis)"
    )
    python, found = python_with_own_paddle(tmp_path / "build", {"__init__.py": dies_of_a_tuple}), []
    with start_pair(*parse_pair(f"paddle:cpu@{python}", None)) as patched:
        lines = checked(patched, f"paddle.flip({X}, [1])", f"paddle.flip({X}, (1,))", found=found)
    assert [each.outcome for each in lines] == ["match", "finding"]
    assert found[0].call.endswith("paddle.flip(x, (1,))")
    assert exit_code(tmp_path, lookup("flip"), found[0], python) == 1
    assert write_call(as_call(lookup("flip"), found[0].case)).endswith("tuple(1,), )")


def test_a_call_whose_inner_call_fails_hits_that_ones_finding(pair):
    found = []
    line = 'paddle.incubate.nn.functional.swiglu(Tensor([2, 3], "float32"), Tensor([3], "float32"))'
    [result] = checked(pair, line, found=found)
    assert (result.outcome, result.signatures) == ("finding", [found[0].signature])
    assert found[0].op == "nn.functional.swiglu"


def test_a_line_that_needs_no_gradient_also_runs_without_one(pair, monkeypatch):
    monkeypatch.setitem(OPERATORS["sqrt"].spellings, "paddle", "{call} + float(x.stop_gradient)")
    lines = (f"paddle.sqrt(paddle.to_tensor([4.0]{more}))" for more in ("", ", stop_gradient=False"))
    assert [each.outcome for each in checked(pair, *lines)] == ["finding", "match"]


def test_a_write_by_subscript_goes_to_the_view_that_the_line_names():
    traced = bind(parse_call(f"paddle.Tensor.__setitem__({VIEW}, 0, 1.5)"))
    written, unlike = as_written(traced, filled(traced, 0))
    assert (written_call(traced.op, written, written.as_written, NOTATION).steps, unlike) == (
        ("x.__setitem__(0, 1.5)",),
        "",
    )


def test_a_failure_after_many_that_did_not_repeat_is_still_a_finding(pair, tmp_path):
    once = f"""import os
mark = "{tmp_path}/" + str(x.size)
off = x.size == 9 or (x.size == x.numpy().max() and not os.path.exists(mark))
open(mark, "w").close()
{{call}} + float(off)"""
    flaky = respelled("neg", paddle=once)
    loop, outcomes = Loop(pair, KnownFindings(flaky)), []
    for size in (2, 3, 4, 5, 9):
        [result] = loop.try_batch(
            [case("neg", x=t([size] * size))], lambda _, failure, __: loop.investigate(failure, Origin())
        )
        outcomes.append(result.disposed(pair, flaky).disposition)
    assert outcomes == [Disposition.UNCONFIRMED] * 4 + [Disposition.NEW_FINDING]


@pytest.mark.parametrize(
    "line",
    ['paddle.utils.download.get_weights_path_from_url("a")', 'paddle.neg(Input("x"), lambda=1)', "os.system('a')"],
)
def test_a_stored_spelling_can_name_nothing_but_its_operator(line):
    plain = case("neg", x=t([1]))
    with pytest.raises(InputError):
        validate(lookup("neg"), replace(plain, written=Written(line, plain.outline, True)))


def python(value):
    """Source that is a line too."""
    if isinstance(value, TensorSpec):
        return f'paddle.to_tensor({value.values.tolist()}, dtype="{value.dtype}")'
    if isinstance(value, list | tuple):
        members = "".join(f"{python(each)}, " for each in value)
        return f"[{members}]" if isinstance(value, list) else f"({members})"
    return repr(value)


def other_ways_to_give(wanted, value):
    yield value
    if wanted.name == "dtype" and value:
        yield from (Name(f"paddle.{value}"), Name(f"np.{value}"))
    is_list = isinstance(value, list) and value and all(type(each) is int for each in value)
    if isinstance(value, list):
        yield tuple(value)
    if wanted.name in INTEGER_TYPES and (is_list or type(value) is int):
        yield from (TensorSpec.of(value, dtype) for dtype in ("int64", "int32"))
        yield [*value[:-1], TensorSpec.of(value[-1], "int64")] if is_list else TensorSpec.of([value], "int64")


class Name(str):
    __repr__ = str.__str__


@st.composite
def spelled_calls(draw):
    """A valid case, and its call in some spelling. Paddle takes most of these, and not all."""
    op = draw(st.sampled_from(PLAIN_CALLS))
    drawn = without_gradients(relaid(draw(single_cases(op, ["float32"])), "contiguous")).in_form("function")
    plain = replace(drawn, modes=())
    assume(op.can_spell(plain) and not plain.broken and 0 < plain.elements < 200)
    assume(all(each.size and np.isfinite(each.values).all() and each.dtype != "bfloat16" for _, each in plain.tensors))
    call, names = as_call(op, plain, with_values=True), signatures()[op.name]
    assume(len(call.positional) == len(op.arguments.positional))
    values = dict(zip(op.arguments.positional, call.positional, strict=True)) | call.named
    values = {
        name: draw(st.sampled_from(list(other_ways_to_give(op.parameters.types[name], value))))
        for name, value in values.items()
    }
    in_order = list(takewhile(values.__contains__, names))
    by_place = in_order[: draw(st.integers(0, len(in_order)))]
    parts = [python(values[name]) for name in by_place]
    if by_place and isinstance(last := values[by_place[-1]], list) and last and draw(st.integers(0, 4)) == 0:
        assume(op.parameters.types[by_place[-1]].starred and by_place[-1] == op.arguments.positional[-1])
        parts[-1:] = map(python, last)
    for name in draw(st.permutations([name for name in values if name not in by_place])):
        keyword = draw(st.sampled_from([names[name]] * 2 + [PYTORCHS_NAMES.get(names[name], names[name])]))
        parts.append(f"{keyword}={python(values[name])}")
    parts += draw(st.sampled_from([[], [], [], ["name='a'"], ["name=None"], ["colour=1"]]))
    api = draw(st.sampled_from([*op.calls.names["function"], *(op.calls.names["method"] if by_place else ())]))
    return op, plain, f"paddle.{api}({', '.join(parts)})"


def holds_for_spellings(pair, count):
    """Gives how often each outcome met each result of the direct call."""
    seen = Counter()

    @settings(max_examples=count)
    @given(spelled_calls())
    def holds(drawn):
        op, plain, text = drawn
        source = render_expression(re.sub(r"\binf\b", "np.inf", text), t([0]), pair.targets["subject"])
        [direct] = pair.sandboxes["subject"].run([source])
        [reference] = pair.run_one_side(op, [plain], "reference")
        [line] = checked(pair, text)
        seen[line.outcome, direct.status] += 1
        if line.outcome == "match" and reference.status == "returned":
            assert direct.status == "returned", (text, line.note)
            assert [each.shape for each in direct.outputs] == [each.shape for each in reference.outputs]
            if is_specified(op, plain):
                for ours, theirs in zip(direct.outputs, reference.outputs, strict=True):
                    room = 1e-2 * magnitude(theirs.values).max(initial=1)
                    assert not differing(ours.values, theirs.values, room).any()
        if line.both_refuse:
            assert direct.status == "raised"

    holds()
    return seen


@pytest.mark.parametrize("count", [120, pytest.param(1200, marks=pytest.mark.slow)])
@np.errstate(all="ignore")
def test_no_spelling_is_a_match_unless_the_direct_call_agrees(pair, count):
    seen = holds_for_spellings(pair, count)
    assert seen["match", "returned"] > count / 3
    assert seen["unknown_op", "raised"] + seen["unsupported", "raised"] > count / 10


def test_a_refusal_is_no_match_where_a_tensor_of_one_integer_may_stand_for_a_list(pair):
    x, starts = 'Tensor([1], "float32")', 'paddle.to_tensor([0], dtype="int64")'
    [line] = checked(pair, f"paddle.slice_scatter({x}, {x}, [0], {starts}, [1], [1])")
    assert (line.outcome, line.both_refuse) == ("unknown_op", False)
