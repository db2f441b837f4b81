from inspect import iscode
from itertools import islice

import pytest

from fuzzer.targets.registry import backend_named
from strategies.catalogue import lookup
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import fan_out
from strategies.model.source import as_source, inlined, source


def run(statements, **variables):
    exec("\n".join(statements), variables)
    return variables


def doubled(x: int) -> int:
    return 2 * x


def weighed(x: int, mode: str, bias: int) -> int:
    return {"once": x, "twice": doubled(x)}[mode] + bias


def test_an_inlined_function_brings_its_helpers_and_takes_arguments_by_name():
    call = inlined(weighed, bias=inlined(doubled, x=5)).filled({"x": "a", "mode": "'twice'"})
    assert call.result == "weighed(x=a, mode='twice', bias=doubled(x=5))"
    assert run(call.assigned_to("out"), a=3)["out"] == 16


def test_other_variables_leave_an_inlined_function_as_it_is():
    call = inlined(weighed).filled({"x": "x", "mode": "'once'", "bias": "bias"})
    assert run(call.over({"x": "a", "bias": "a"}, "_1").assigned_to("out"), a=3)["out"] == 6


def test_the_last_line_of_a_declaration_is_its_result():
    assert as_source("a = {x}\nb = a\na + b") == (("a = {x}", "b = a"), "a + b")


def test_two_calls_in_one_function_do_not_clash():
    call = source("result = x * 2", "result + y")
    first, second = call.over({"x": "a", "y": "b"}, "_1"), call.over({"x": "b", "y": "result"}, "_2")
    after = run([*first.steps, *second.steps, f"out = {first.result}, {second.result}"], a=1, b=10, result=100)
    assert (after["out"], after["result"]) == ((12, 120), 100)


def test_a_step_that_assigns_to_an_input_leaves_the_callers_variable_alone():
    after = run(source("x = x + 1", "[x * each for each in (1, 2)]").over({"x": "a"}, "_1").assigned_to("out"), a=1)
    assert (after["out"], after["a"]) == ([2, 4], 1)


def test_a_keyword_or_a_string_that_spells_a_variable_is_not_renamed():
    assert source("dict(x=x, y='x')").over({"x": "a"}, "_1").result == "dict(x=a, y='x')"


@pytest.mark.parametrize("name", ["median", "unique", "slice_scatter", "nn.functional.conv2d"])
def test_a_mapping_with_several_steps_can_be_given_other_variables(name):
    op = lookup(name)
    for sketch, _ in islice(draw_sketches(op, 0), 20):
        [(_, case), *_] = fan_out(op, sketch)
        inputs = {tensor: f"v{place}" for place, (tensor, _) in enumerate(case.tensors)}
        renamed = backend_named("torch").library.call(op, case).over(inputs, "_1")
        code = compile(renamed.as_function("forward", list(inputs.values())), name, "exec").co_consts[0]
        functions = {each.co_name for each in code.co_consts if iscode(each)}
        own = {*code.co_varnames, *code.co_cellvars} - {*inputs.values(), *functions}
        assert [each for each in own if not each.endswith("_1")] == []
