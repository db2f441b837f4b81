"""The subject against itself, where the reference has no answer."""

import pytest
from numpy import nan

from fuzzer.explanation.grounds import grounds
from strategies.answers.unspecified import is_not_finite
from strategies.catalogue import lookup
from tests.cases import backward, case, index, planted, respelled, t
from tests.engine import exit_code, investigated, unittest_passes

NO_REFERENCE = "raise ValueError('no such call')\nx"
DOUBLES_WHILE_RECORDING = respelled(planted("x * 2", "paddle.is_grad_enabled()"), torch=NO_REFERENCE)
SPREADS_NAN = planted("x + x.sum() * 0", unspecified=is_not_finite)
DROPOUT = case("nn.Dropout", x=t(range(1, 33)))
DRAWS_TWICE = respelled("nn.Dropout", paddle="layer = {same}()\nlayer({x})\nlayer({x})")
APART = [[1, 2, 3, 4], [5, 6, 7, 8]]
TWO_WRITES = case("Tensor.__setitem__", form="method", x=t([1, 2, 3]), item=(index([2, 2]),), value=t([4, 5]))
LIES = {
    "no_grad": (DOUBLES_WHILE_RECORDING, backward(case("planted", x=t([1])))),
    "function": (DRAWS_TWICE, DROPOUT),
    "row": (SPREADS_NAN, case("planted", x=t([[1], [nan]]))),
}


def bases(pair, op, call):
    [trial] = pair.try_batch(op, [call])
    return [verdict.basis for verdict in trial.verdicts]


@pytest.mark.parametrize("basis", LIES)
def test_a_lie_is_caught_without_the_reference(pair, basis):
    assert bases(pair, *LIES[basis]) == [basis]


def test_an_operators_rules_are_not_asked_about_a_call_that_the_reference_refuses(pair):
    op = respelled(planted("x", unspecified=lambda args: args.x.values[5]), torch=NO_REFERENCE)
    assert bases(pair, op, case("planted", x=t([1]))) == []


@pytest.mark.parametrize(
    ("op", "call"),
    [
        (lookup("nn.Dropout"), backward(DROPOUT)),
        (planted("x.nan_to_num()", unspecified=is_not_finite), LIES["row"][1]),
        (respelled(SPREADS_NAN, torch="x + x.sum() * 0 * x[0].isnan()", paddle="x.nan_to_num()"), LIES["row"][1]),
        (respelled(planted("x + time.time_ns() % 10**6"), torch=NO_REFERENCE), LIES["no_grad"][1]),
        (lookup("vision.ops.nms"), case("vision.ops.nms", boxes=t(APART), iou_threshold=0.5, scores=t([nan, 2]))),
        (respelled("Tensor.__setitem__", paddle="x * 0"), TWO_WRITES),
    ],
    ids=["an honest layer", "another answer in the open row", "dependent rows", "chance", "places", "no call alone"],
)
def test_what_is_no_contradiction_passes(pair, op, call):
    assert bases(pair, op, call) == []


def test_a_finding_says_what_it_contradicts_and_its_exports_fail(pair, tmp_path):
    op, call = LIES["no_grad"]
    finding = investigated(pair, op, call)
    assert grounds(finding).reason == "contradicts its own result under no_grad"
    assert exit_code(tmp_path, op, finding) == 1
    assert not unittest_passes(tmp_path, op, finding)
