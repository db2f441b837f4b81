"""Each row is one case on a base and a head that are spelled differently, against PyTorch's `x * 2`."""

import pytest

from fuzzer.oracle import effects
from fuzzer.oracle.arbitration import arbitrate
from fuzzer.oracle.judge import judge
from fuzzer.oracle.verdict import Trial
from tests.cases import HEALTHY, SEGFAULT, case, respelled, t

RIGHT, WRONG, OTHER_WRONG = "x * 2", "x * 3", "x * 4"
NO_KERNEL = "raise RuntimeError('The kernel `k` is not registered')\nx"
CRASH = f"import ctypes\n{SEGFAULT}"


@pytest.mark.parametrize(
    ("base", "head", "expected"),
    [
        (RIGHT, WRONG, {"broke": ["value"]}),
        (WRONG, RIGHT, {"fixed": ["value"]}),
        (WRONG, WRONG, {}),
        (WRONG, OTHER_WRONG, {"changed": ["value"]}),
        ("x.clip(max=2) * 2", WRONG, {"broke": ["value"]}),
        (RIGHT, CRASH, {"broke": ["crash"]}),
        (WRONG, CRASH, {"changed": ["crash"]}),
        (RIGHT, NO_KERNEL, {"broke": ["rejects"]}),
        (RIGHT, "paddle.removed(x)", {"broke": ["rejects"]}),
        (RIGHT, "x.detach() * 2", {"broke": ["gradient"]}),
        (NO_KERNEL, RIGHT, {}),
        (NO_KERNEL, WRONG, {}),
        (WRONG, NO_KERNEL, {}),
        ("(x * 2).astype('float64')", "(x * 3).astype('float64')", {"broke": ["value"]}),
    ],
)
def test_a_change_gets_its_effect(pair, base, head, expected):
    op, call = respelled(HEALTHY, torch=RIGHT), case("planted", x=t([1.5, 4]), grad=True)
    [old], [new] = (pair.try_batch(respelled(op, paddle=source), [call]) for source in (base, head))
    differences = pair.answer(op, judge(op, call, new.subject, old.subject, arbitrate))
    between = Trial(call, new.subject, old.subject, tuple(differences))
    found = {
        "broke": effects.broken(op, new, old),
        "fixed": effects.fixed(op, old, new),
        "changed": effects.undecided(op, between, new, old),
    }
    assert {effect: [each.kind for each in verdicts] for effect, verdicts in found.items() if verdicts} == expected


def test_a_replay_knows_a_lost_backward_pass_where_the_oracle_alone_would_not_judge_it(pair):
    op, call = respelled(HEALTHY, torch=RIGHT), case("planted", x=t([1.2e-38]), grad=True)
    raising = "y = x * 2\ny.register_hook(lambda _: [][0])\ny"
    [old], [new] = (pair.try_batch(respelled(op, paddle=source), [call]) for source in (RIGHT, raising))
    assert (new.verdicts, [each.kind for each in effects.broken(op, new, old)]) == ((), ["gradient"])
    assert [effects.lacks_support(op, each, "gradient") for each in (old, new)] == [False, True]
