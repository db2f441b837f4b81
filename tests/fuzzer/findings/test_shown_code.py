import re
from itertools import islice

import pytest
from msgspec.structs import replace

from fuzzer.codegen.plain import plainly
from fuzzer.findings.shown_code import backward_pass, shown_code
from fuzzer.oracle.verdict import SIDES
from fuzzer.search.sampling import cases_for
from strategies.catalogue import OPERATORS, lookup
from strategies.draw.drawing import draw_sketches
from tests.cases import backward, case, t

CLUTTER = re.compile(
    r"pairs = zip|is_tensor\(result\)|\b(None|False|True) (or|and) |if (False|True|None)\b|\*\[\w*\]\)"
)


def shown(pair, call, side="subject"):
    [trial] = pair.try_batch(op := lookup(call.op), [call])
    return shown_code(op, trial, side, pair.targets[side])


def test_a_gradient_of_one_of_two_results(pair):
    assert shown(pair, backward(case("kthvalue", x=t([1, 2]), k=1))) == [
        "x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)",
        "out = paddle.kthvalue(x, 1)",
        "out_grad = paddle.to_tensor(2.0)",
        "grads = paddle.grad(out[0], [x], out_grad, allow_unused=True)",
    ]


def test_a_slice_and_a_buffer(pair):
    assert shown(pair, case("sin", x=t([1], "float64").laid_out("sliced"), form="out")) == [
        'x = paddle.to_tensor([77.0, 1.0, 77.0], dtype="float64")[1::3]',
        "result = paddle.sin(x)",
        "buffer = paddle.zeros_like(result)",
        "paddle.sin(x, out=buffer)",
        "out = buffer",
    ]


def test_a_formula_says_that_it_is_one(pair):
    assert "own formula" in shown(pair, case("audio.functional.hz_to_mel", x=t([1])), "reference")[0]
    assert shown(pair, case("sin", x=t([1])), "reference") == ["x = torch.tensor([1.0])", "out = torch.sin(x)"]


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("y = f(None or x, 2 or x, 0 and x)", "y = f(x, 2, 0)"),
        ("y = a if not True else b if None is None else c", "y = b"),
        ("y = f(*[a, b], *[], *c)", "y = f(a, b, *c)"),
        ("y = f(a, ), (b, )", "y = (f(a), (b,))"),
        ("for step in range(1):\n    f(g[step])", "f(g[0])"),
        ("for p, w in zip(ps(), [a]):\n    p.set(w)", "ps()[0].set(a)"),
        ("for p in [a]:\n    q = p", "for p in [a]:\n    q = p"),
        ('y = x or "b"  # stays', 'y = x or "b"  # stays'),
    ],
)
def test_what_is_known_is_worked_out(written, plain):
    assert plainly(written.splitlines(), {}) == plain.splitlines()


def differences_from_what_ran(pair, op, sketches):
    drawn = (
        each for sketch, _ in islice(draw_sketches(op, 1), sketches) for _, each in cases_for(pair, op, sketch, ())
    )
    cases = [each for each in drawn if pair.can_run(op, each) and each.elements < 200 and not each.broken]
    for trial in pair.try_all(op, cases[:: len(cases) // (2 * sketches) + 1]):
        for side in SIDES if trial.compared and not trial.verdicts else ():
            target, ran = pair.targets[side], trial.outcome(side)
            lines, wanted = shown_code(op, trial, side, target), ran.outputs
            if ran.gradients and backward_pass(op, trial, side, target):
                lines.append("out = [each for each in grads if each is not None]")
                wanted = tuple(filter(None, ran.gradients))
            alone = {"data": {}, "setup": [], "call": "\n".join(lines), "differentiate": [], "inplace": None}
            [again] = pair.sandboxes[side].run([replace(pair.rendering(op, trial.case, side), **alone)])
            is_same = [str(each.values + 0) for each in again.outputs] == [str(each.values + 0) for each in wanted]
            if not ran.error and (not is_same or CLUTTER.search(alone["call"])):
                yield f"{alone['call']}\n# {again.error or again.outputs}"


@pytest.mark.parametrize("name", list(OPERATORS)[::40])
def test_it_gives_what_ran(pair, name):
    assert not list(differences_from_what_ran(pair, lookup(name), 3))
