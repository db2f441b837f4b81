import pytest
from msgspec.structs import replace

from fuzzer.oracle.programs.alone import calls_alone
from fuzzer.oracle.programs.memory import writes_are_defined
from fuzzer.oracle.programs.values import failing_part, failing_read
from fuzzer.oracle.verdict import Verdict
from strategies.catalogue.programs import actions
from strategies.model.case import Read
from strategies.model.program import KEEPS_COPIES, VIEWS
from tests.cases import number, t
from tests.programs import LOST_WRITE, backward, copy_of, failure_of, program, step, track, tried, view, write

SAVES_ITS_INPUT = next(iter(actions.LAYERS))
TAKES_TWO = next(each for each in actions.LAYERS if "y" in each.arguments.positional)
DOUBLES = next(iter(actions.HOOKS))


def test_a_wrong_gradient_is_named_with_its_right_value(pair):
    failure = failure_of(pair, LOST_WRITE)
    assert (failure.verdict.kind, failing_read(failure)) == ("gradient", Read("x1", gradient=True))
    assert (failure.actual.values.tolist(), failure.right.values.tolist()) == ([[1, 1], [1, 1]], [[1, 1], [0, 0]])


def test_steps_that_have_no_part_in_a_failure_are_left_out_of_it(pair):
    noisy = replace(LOST_WRITE, steps=(*LOST_WRITE.steps[:2], step("cos", "y9", x="x1"), *LOST_WRITE.steps[2:]))
    assert [each.call.op for each in failing_part(failure_of(pair, noisy)).steps] == [
        each.call.op for each in LOST_WRITE.steps
    ]


def test_a_write_shows_in_every_alias_and_earlier_values_are_kept(pair):
    trial = tried(pair, program(view("x1", "y1", "1:"), write("Tensor.zero_", "y1"), x1=t([1, 2])))
    assert trial.compared
    assert trial.verdicts == ()
    assert [each.values.tolist() for each in trial.subject.outputs] == [[2], [0], [1, 0]]


@pytest.mark.parametrize("action", actions.ACTIONS, ids=lambda each: each.name)
def test_no_action_is_tried_alone_even_if_an_operator_has_its_name(action):
    assert list(calls_alone(program(step(action, x="x1")), [0], [{}], backward=False)) == []


def test_a_call_that_fails_alone_is_handed_to_its_operator(pair):
    infinite = step("divide", "y1", x="x1", y="x2")
    trial = tried(pair, program(infinite, step("logsumexp", "y2", x="y1"), x1=t([1]), x2=t([0])))
    assert trial.verdicts == ()
    assert (trial.alone.op, trial.alone.args["x"].values.tolist()) == ("logsumexp", [float("inf")])


def test_rounding_that_a_later_call_blows_up_is_no_finding(pair):
    """The two exponentials differ in some last bits, and the remainder of a large multiple makes those its first."""
    steps = (
        step("exp", "y1", x="x1"),
        step("scale", "y2", x="y1", scale=2.0**20),
        step("remainder", "y3", x="y2", y="x2"),
        step("floor", "y4", x="y3"),
    )
    trial = tried(pair, program(*steps, x1=t([1 + each / 61 for each in range(60)]), x2=t([7])))
    assert trial.subject.outputs[3] != trial.reference.outputs[3]
    assert trial.verdicts == ()
    assert trial.alone is None
    assert trial.cut_short


@pytest.mark.parametrize(
    "steps",
    [
        (view("x1", "y1", "1:"), view("x1", "y2", ":-1"), write("add", "y1", y="y2")),
        (view("x1", "y1", "::-1"), write("Tensor.zero_", "y1")),  # PyTorch has no such view, and copies
    ],
    ids=["operands that overlap", "a view on one side alone"],
)
def test_a_write_without_one_right_result_is_no_finding(pair, steps):
    trial = tried(pair, program(*steps, x1=t(range(1, 41))))
    assert trial.subject.outputs != trial.reference.outputs
    assert trial.verdicts == ()


@pytest.mark.parametrize(("stride", "is_defined"), [(1, False), (2, True)])
def test_a_target_must_not_overlap_itself(pair, stride, is_defined):
    windows = step("unfold", "y1", role="view", x="x1", axis=0, size=2, step=stride)
    written = tried(pair, program(windows, write("scale", "y1", scale=2.0), x1=t([1, 2, 3, 4]))).case
    assert pair.answer(VIEWS, writes_are_defined(written)) == is_defined


def overwriting(*calls):
    steps = (track("x1"), copy_of("x1", "y1"), *calls, write("add", "y1", y="x2"), backward("y2"))
    return program(*steps, modes=(KEEPS_COPIES,), x1=t([1]), x2=t([5]))


def test_a_backward_pass_may_refuse_a_tensor_that_was_overwritten(pair):
    trial = tried(pair, overwriting(step("sin", "y2", x="y1")))
    assert trial.subject.reading.overwritten
    assert trial.reference.status == "returned"
    assert trial.verdicts == ()


def test_a_backward_pass_that_misses_the_write_is_held_to_the_gradient_of_the_old_values(pair):
    failure = failure_of(pair, overwriting(step(SAVES_ITS_INPUT, "y2", x="y1")))
    assert (failure.actual.values.tolist(), failure.right.values.tolist()) == ([12], [2])


def test_a_gradient_at_a_kink_is_no_finding(pair):
    steps = (track("x1"), copy_of("x1", "y1"), step("nn.functional.leaky_relu", "y2", x="y1"), backward("y2"))
    trial = tried(pair, program(*steps, x1=t([0])))
    assert trial.subject.outputs != trial.reference.outputs
    assert trial.verdicts == ()


def test_a_gradient_that_the_reference_cannot_get_right_either_is_no_finding(pair):
    """The slope of the saturated tanh is one rounding error, and the loss multiplies it by 1e11."""
    loss = step("nn.functional.binary_cross_entropy", "y1", input="x1", label="x2")
    steps = (track("x1"), loss, step("tanh", "y2", x="y1"), backward("y2"))
    trial = tried(pair, program(*steps, x1=t([0] + [0.5] * 11), x2=t([1] + [0.5] * 11)))
    ours, theirs = (min(each.outputs[2].values) for each in (trial.subject, trial.reference))
    assert ours == 0
    assert theirs < -1000
    assert trial.verdicts == ()


def test_a_call_is_also_tried_alone_without_a_gradient_that_an_earlier_step_may_have_lost(pair):
    steps = (track("x1"), track("x2"), step(actions.COPIES[0], x="x3", y="x1"))
    steps += (step("cross", "y1", x="x2", y="x3", axis=0), backward("y1"))
    trial = tried(pair, program(*steps, **dict.fromkeys(("x1", "x2", "x3"), t([1, 2, 3]))))
    assert trial.subject.died
    assert trial.verdicts == ()
    assert trial.alone.frozen == ("y",)


def test_a_variable_that_is_switched_off_and_on_again_is_no_finding(pair):
    steps = (track("x1"), copy_of("x1", "y1"), step(actions.FREEZE, x="y1"), track("y1"), backward("y1"))
    trial = tried(pair, program(*steps, x1=t([1])))
    assert trial.subject.outputs != trial.reference.outputs
    assert trial.verdicts == ()


@pytest.mark.parametrize(
    ("steps", "values"),
    [
        ((track("x1"), step("floor", "y1", x="x1"), step("pow", "y2", x="x2", y="y1"), backward("y2")), [1]),
        ((step("view", "y1", role="view", x="x1", shape_or_dtype="int32"), write("erf", "x1")), [1]),
        ((view("x1", "y1", "::-1"), step("as_strided", "y2", role="view", x="y1", shape=(1,), stride=(1,))), [1, 2]),
        ((track("x1"), step(TAKES_TWO, "y1", x="x1", y="x2"), backward("y1")), [1]),
        (
            (
                *(track("x1"), track("x2"), copy_of("x1", "y1"), step(actions.RETAIN, x="y1")),
                step(actions.GRAD, "y2", y="y1", x="x2", upstream="x1"),
            ),
            [1],
        ),
        (
            (
                *(track("x1"), step("repeat_interleave", "y1", x="x1", repeats=1), step(DOUBLES, x="y1")),
                *(step(actions.DETACH, "y2", x="y1"), write("Tensor.zero_", "y2"), backward("y1")),
            ),
            [1],
        ),
    ],
    ids=[
        "a slope that is not finite",
        "the bits of a rounded value",
        "a result's memory",
        "a layer's constant",
        "a retained gradient beside grad",
        "a hook behind a detached write",
    ],
)
def test_what_no_library_promises_is_no_finding(pair, steps, values):
    trial = tried(pair, program(*steps, x1=t(values), x2=t([-1])))
    assert trial.subject.outputs != trial.reference.outputs
    assert trial.verdicts == ()


def test_the_subject_is_not_blamed_where_the_reference_keeps_two_gradients_in_one_place(pair):
    stacked = step("stack", "y1", x=(t(1), t(2)))
    stacked = replace(stacked, operands=dict(zip(dict(stacked.call.tensors), ("x1", "x2"), strict=True)))
    steps = (track("x1"), track("x2"), stacked, backward("y1", retain_graph=True), backward("y1"))
    trial = tried(pair, program(*steps, x1=t(1), x2=t(2)))
    assert [each.outputs[-3].values.tolist() for each in (trial.subject, trial.reference)] == [2, 3]
    assert trial.verdicts == ()


def test_a_crash_that_needs_the_program_is_its_own(pair):
    steps = (track("x1"), step("unstack", "y1", "y2", x="x1"), backward("y2"))
    assert failure_of(pair, program(*steps, x1=t([1, 2]))).verdict == Verdict("crash", "subject")


def test_a_program_that_reads_one_value_gets_the_same_verdict(pair):
    failure = failure_of(pair, replace(LOST_WRITE, only=Read("x1", gradient=True)))
    assert (failure.verdict.position, failure.right.values.tolist()) == (0, [[1, 1], [0, 0]])
    assert tried(pair, replace(LOST_WRITE, only=Read("y1"))).verdicts == ()


def test_a_python_number_stays_in_its_call(pair):
    trial = tried(pair, program(step("pow", "y1", x="x1", y=number(2)), copy_of("y1", "y2"), x1=t([3])))
    assert [each.values.tolist() for each in trial.subject.outputs] == [[9], [9], [3]]


def test_a_call_that_kills_both_sides_is_found_on_the_values_that_it_met(pair):
    smallest = step("multiply", "y1", x="x1", y="x2")
    steps = (track("x4"), smallest, step("divide", "y2", x="y1", y="x3", rounding_mode="trunc"))
    inputs = {"x1": t([2**30], "int32"), "x2": t([-2], "int32"), "x3": t([-1], "int32")}
    trial = tried(pair, program(*steps, **inputs, x4=t([1])))
    assert trial.subject.died
    assert trial.reference.died
    assert trial.verdicts == ()
    assert trial.alone.args["x"].values.tolist() == [-(2**31)]


@pytest.mark.parametrize("layer", actions.LAYERS, ids=lambda layer: layer.name)
def test_each_custom_layer_means_the_same_in_both_libraries(pair, layer):
    results = ("y1", "y2")[: len(actions.LAYERS[layer])]
    used = results[actions.LAYERS[layer].index(True)]
    operands = dict(zip(layer.arguments.positional, ("x1", "x2"), strict=False))
    steps = track("x1"), track("x2"), step(layer, *results, **operands), backward(used)
    trial = tried(pair, program(*steps, x1=t([1, 2]), x2=t([3, 4])))
    assert (trial.compared, len(trial.case.steps)) == (True, 4)
    # Paddle 3.3.1 never calls the backward method of that one.
    assert [each.kind for each in trial.verdicts] == ["gradient"] * (layer is actions.RETURNING)
