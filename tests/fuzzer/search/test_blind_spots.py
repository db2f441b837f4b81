"""Faults that show only on a kind of case that is easy to leave out. Each is planted, or is in Paddle 3.3.1."""

import numpy as np
import pytest
from msgspec.structs import replace

from fuzzer.execution.sandbox import ROUTINE
from strategies.catalogue import lookup
from strategies.model.case import VIEWS
from strategies.model.modes import AS_TENSOR, Mode
from strategies.model.placeholders import members
from tests.cases import HEALTHY, SEGFAULT, backward, case, drawn, planted, respelled, t
from tests.engine import exit_code, investigated, unittest_passes


def kinds(pair, op, call):
    [trial] = pair.try_batch(op, [call])
    return [(verdict.fault, verdict.side) for verdict in trial.verdicts]


@pytest.mark.parametrize("dtype", ["float32", "int32", "bool"])
def test_an_ignored_offset_gives_wrong_values(pair, dtype):
    call = case("planted", x=t([1, 2], dtype, "sliced"))
    assert kinds(pair, planted("x.as_strided(x.shape, x.strides)"), call) == [("value", "subject")]
    assert kinds(pair, HEALTHY, call) == []


def in_place(source):
    op = respelled("exp", paddle=source)
    return op, case("exp", form="inplace", x=t([1, 2], layout="sliced"))


@pytest.mark.parametrize(
    "source",
    ["out = {call}\nx.as_strided([1], [1]).zero_()\nout", "x = x.contiguous()\n{call}"],
    ids=["writes between the elements", "writes to a copy"],
)
def test_the_base_is_checked_after_a_write(pair, source):
    assert kinds(pair, *in_place(source)) == [("mutation", "subject")]
    assert kinds(pair, *in_place("{call}")) == []


@pytest.mark.slow
def test_the_exports_of_a_write_to_the_base_check_the_base(pair, tmp_path):
    op, call = in_place("out = {call}\nif not x.is_contiguous(): x.as_strided([1], [1]).zero_()\nout")
    finding, mended = investigated(pair, op, call), lookup("exp")
    assert "base of x" in finding.title
    assert (exit_code(tmp_path, op, finding), exit_code(tmp_path, mended, finding)) == (1, 0)
    assert not unittest_passes(tmp_path, op, finding)
    assert unittest_passes(tmp_path, mended, finding)


@pytest.mark.parametrize("layout", VIEWS)
def test_a_backward_pass_that_ignores_the_upstream_gradients_strides_is_wrong(pair, layout):
    hook = "lambda g: g if g.is_contiguous() else g * 2"
    op = respelled("neg", paddle=f"out = {{call}}\nout.register_hook({hook})\nout")
    call = backward(case("neg", x=t([[1, 2, 3], [4, 5, 6]])), upstream=layout)
    assert kinds(pair, op, call) == [("gradient", "subject")]
    assert kinds(pair, op, replace(call, upstream="contiguous")) == kinds(pair, lookup("neg"), call) == []


def test_a_death_while_inputs_are_made_belongs_to_the_case_that_they_are_for(pair):
    fine = pair.rendering(HEALTHY, case("planted", x=t([1])), "subject")
    deadly = replace(fine, setup=[f"import ctypes; {SEGFAULT}"])
    outcomes = pair.sandboxes["subject"].run([fine, fine, deadly, fine], ROUTINE)
    assert [outcome.status for outcome in outcomes] == ["returned", "returned", "crashed"]


def test_a_wrong_gradient_behind_many_kinks_is_found(pair):
    x = t([0] * 8 + [2])
    kinked = "paddle.maximum(x, x * 0) + (x - x.detach()) * {} * (x > 1).astype(x.dtype)"
    ops = (respelled("nn.functional.relu", paddle=kinked.format(extra)) for extra in (1, 0))
    assert [kinds(pair, op, backward(case(op.name, x=x))) for op in ops] == [[("gradient", "subject")], []]


def test_a_crash_is_not_minimized_into_another_signal(pair):
    op = planted(f"{SEGFAULT} if x.ndim > 1 else os.abort()")
    finding = investigated(pair, op, case("planted", x=t([[1, 2], [3, 4]])))
    assert (finding.failure.at_fault.error, finding.case.rank) == ("SIGSEGV", 2)


def test_a_reference_that_rounds_integers_is_the_one_at_fault(pair):
    call = case("allclose", x=t([2147483646], "int32"), y=t([2147483647], "int32"), rtol=0.0)
    assert kinds(pair, lookup("allclose"), call) == [("value", "reference")]


def test_a_tensor_in_place_of_an_axis_must_give_the_same_result_or_be_refused(pair):
    call = replace(case("cumsum", x=t([[1, 2], [3, 4]]), axis=1), modes=(Mode(AS_TENSOR, "axis"),))
    assert "axis=paddle.to_tensor(1)" in pair.rendering(lookup("cumsum"), call, "subject").call
    ignoring, refusing = (
        respelled("cumsum", paddle=f"paddle.cumsum(x, {fault} if paddle.is_tensor({{axis}}) else {{axis}})")
        for fault in ("0", "1 / 0")
    )
    assert [kinds(pair, op, call) for op in (ignoring, refusing)] == [[("value", "subject")], []]


def test_a_fault_in_a_mapping_is_no_refusal(pair):
    op = respelled("transpose", torch=lambda args: args.misspelt)
    call = case("transpose", x=t([[[1]]]), perm=(0, 1))
    assert kinds(pair, op, replace(call, broken="length")) == []
    assert pair.try_batch(op, [call])[0].reference.reading.excuse == "faulty mapping"


def shapes(call):
    return [tensor.shape for _, tensor in call.tensors]


@pytest.mark.parametrize(
    ("name", "holds"),
    [
        ("transpose", lambda c: c.broken == "length" and len(c.args["perm"]) < c.rank),
        (
            "nn.functional.max_pool1d",
            lambda c: c.broken == "window" and c.args["x"].shape[2] < min(members(c.args["kernel_size"])),
        ),
        ("index_fill", lambda c: c.broken == "emptiness" and not c.args["x"].size and c.args["index"].size),
        ("einsum", lambda c: c.args["equation"].count(",") == 1 and broadcasts_a_letter(c)),
        ("clip", lambda c: c.dtype == "int64" and np.mod(c.args.get("min") or 0, 1)),
        ("reshape", lambda c: c.integers_as_tensors),
        ("exp", lambda c: c.upstream == "expanded"),
    ],
)
def test_such_cases_are_drawn(name, holds):
    assert any(map(holds, drawn(name, 400)))


def broadcasts_a_letter(call):
    terms = call.args["equation"].partition("->")[0].replace(".", "").split(",")
    first, second = (
        dict(zip(term[::-1], shape[::-1], strict=False)) for term, shape in zip(terms, shapes(call), strict=True)
    )
    return any(first[letter] != second[letter] for letter in first.keys() & second.keys())
