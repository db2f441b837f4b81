import ast
import io
import tokenize
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from fuzzer.targets.render import listing, render
from fuzzer.targets.target import Target
from strategies.catalogue import OPERATORS, lookup
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import Filler, Variant, single_cases
from tests.cases import case, number, t


@given(st.sampled_from(list(OPERATORS.values())).flatmap(single_cases), st.sampled_from(["paddle", "torch"]))
def test_a_listing_is_python_that_ends_in_the_call_that_ran(call, framework):
    rendering = render(lookup(call.op), call, Target(framework, "cpu"))
    source = "\n".join(listing(lookup(call.op), call, Target(framework, "cpu")))
    assert source.endswith(rendering.call)
    assert ast.parse(source).body[-1].targets[0].id == "out"
    assert "_data" not in source


@pytest.mark.parametrize(
    ("call", "line"),
    [
        (case("cumsum", x=t([1]), axis=0), "out = paddle.cumsum(x, axis=0)"),
        (case("cumsum", x=t([1]), dtype="int64", form="method"), "out = x.cumsum(dtype='int64')"),
        (case("add", x=t([1]), y=t([1]), form="inplace"), "out = x.add_(y)"),
        (case("pow", x=number(-2), y=t([1]), form="operator"), "out = (-2) ** y"),
        (case("Tensor.__getitem__", x=t([1]), item=("::-1", None, "..."), form="method"), "out = x[::-1, None, ...]"),
        (replace(case("clip", x=t([1]), form="method"), alias="Tensor.clamp"), "out = x.clamp()"),
        (case("concat", x=(t([1]), t([2]))), "out = paddle.concat([x0, x1])"),
    ],
)
def test_each_form_is_spelled_as_a_user_would(call, line):
    assert render(lookup(call.op), call, Target("paddle", "cpu")).call == line


def test_no_argument_of_any_operator_becomes_code():
    def code_words(op, call):
        sources = (render(op, call, Target(framework, "cpu")).call for framework in ("paddle", "torch"))
        tokens = (token for each in sources for token in tokenize.generate_tokens(io.StringIO(each).readline))
        return " ".join(token.string for token in tokens if token.type == tokenize.NAME)

    def planted(op, call):
        for name in (name for name, each in op.parameters.types.items() if not each.roles):
            text = ("PLANTED",) * len(given) if isinstance(given := call.args.get(name), tuple) else "PLANTED"
            if name != op.parameters.dtype:  # `validate` knows the dtypes
                yield name, call.with_args({name: text})

    leaks = set()
    for op in OPERATORS.values():
        for sketch, _ in islice(draw_sketches(op, 0, breaking=()), 3):
            call = Filler(op, sketch).case(Variant("float32", "unit", "float32", op.forms[0]))
            leaks |= {(op.name, name) for name, each in planted(op, call) if "PLANTED" in code_words(op, each)}
    assert leaks == set()


def test_a_string_argument_stays_a_string():
    call = case("median", x=t([1]), mode="'); import os; ('{x}")
    for framework in ("paddle", "torch"):
        [statement] = ast.parse(render(lookup("median"), call, Target(framework, "cpu")).call).body
        assert statement.value.keywords[0].value.value == call.args["mode"]
