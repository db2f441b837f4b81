"""Layers, optimizers, distributions and sparse tensors, on the real libraries."""

import numpy as np
import pytest

from strategies.catalogue import lookup
from strategies.model.operator import Inner
from strategies.model.source import as_source
from tests.cases import backward, case, index, respelled, t, z


def trial_of(pair, call, op=None):
    [trial] = pair.try_batch(op or lookup(call.op), [call])
    return trial


def kinds(pair, call, op=None):
    return [verdict.kind for verdict in trial_of(pair, call, op).verdicts]


def lying(name, old, new):
    """The operator, with `new` in place of `old` in what Paddle runs."""
    honest = lookup(name).spellings["paddle"]

    def spelling(args):
        text = "\n".join(as_source(honest(args)).assigned_to("result"))
        assert old in text
        return f"{text.replace(old, new)}\nresult"

    return respelled(name, paddle=spelling)


LINEAR = case("nn.Linear", x=t([[1, 2]]), weight=t([[3], [4]]), bias=t([5]))
ADAM = case("optimizer.Adam", x=t([1]), x_gradients=t([[1], [-2], [3]]), learning_rate=0.5, resumes=1)
NORMAL = case("distribution.Normal", loc=t([1]), scale=t([2]), query="fit", value=t([3]))
NORM = case("nn.BatchNorm1D", x=t([[[1, 3]]]), running_mean=t([0]), running_var=t([1]), data_format="NCL")


def test_a_layer_gets_the_cases_weights_and_gives_their_gradients(pair):
    trial = trial_of(pair, backward(LINEAR))
    assert [each.values.tolist() for each in trial.subject.outputs] == [[[16]]]
    assert [each.values.tolist() for each in trial.subject.gradients] == [[[6, 8]], [[2], [4]], [2]]
    assert not trial.verdicts


def test_running_statistics_learn_in_training_and_serve_in_evaluation(pair):
    trial = trial_of(pair, NORM.with_args({"training": True, "momentum": 0.5, "next_batch": t([[[3]]])}))
    _, evaluated, mean, variance = (each.values.ravel().tolist() for each in trial.subject.outputs)
    assert (evaluated, mean, variance, trial.verdicts) == ([pytest.approx(2, 1e-4)], [1], [1], ())


@pytest.mark.parametrize(
    ("call", "old", "new"),
    [
        (LINEAR, "given.numpy()", "given.numpy() * 1.001"),
        (ADAM, "optimizer.set_state_dict(state)", "pass"),
        (NORMAL, "scale={scale}", "scale={scale} * 2"),
        (case("nn.initializer.XavierNormal", shape=(100, 200), dtype="float32"), "{same}(", "{same}(gain=1.2"),
        (
            case("optimizer.lr.StepDecay", epochs=4, resumes=3, learning_rate=0.5, step_size=2),
            "set_state_dict(state)",
            "step()",
        ),
    ],
    ids=[
        "other weights",
        "a state that is not restored",
        "samples too wide",
        "weights too wide",
        "a schedule that restarts",
    ],
)
def test_a_lie_is_caught_and_the_truth_is_not(pair, call, old, new):
    assert (kinds(pair, call), kinds(pair, call, lying(call.op, old, new))) == ([], ["value"])


def test_what_fails_in_its_function_too_is_not_the_layers(pair):
    trial = trial_of(pair, case("nn.Hardshrink", x=t([0.5])))
    assert (trial.verdicts, trial.alone) == ((), case("nn.functional.hardshrink", x=t([0.5])))


def test_what_fails_in_the_layer_alone_is_the_layers(pair):
    trial = trial_of(pair, case("nn.ReLU", x=t([-1])), lying("nn.ReLU", "layer({x})", "layer(-{x})"))
    assert ([verdict.kind for verdict in trial.verdicts], trial.alone) == (["value"], None)


def test_a_function_gets_the_defaults_of_its_layer():
    assert lookup("nn.Flatten").inner_calls(case("nn.Flatten", x=z(1, 2))) == [case("flatten", x=z(1, 2), start_axis=1)]


def test_each_sparse_operand_is_converted_alone():
    op, x, y = lookup("sparse.add"), t([1]), t([2])
    assert op.inner == Inner(lookup("Tensor.to_dense"), each=("x", "y"))
    assert [call.args for call in op.inner_calls(case(op.name, x=x, y=y))] == [{"x": x}, {"x": y}]


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        (case("nn.GRU", x=z(1, 1, 1), weights=(z(3, 1), z(3, 1)), bias_ih_attr=False, bias_hh_attr=False), "crash"),
        (case("distribution.Categorical", logits=t([1, 4]), query="probs", value=index([1])), "value"),
        (case("Tensor.to_dense", x=t([1]), layout="duplicates", form="method"), "value"),
        (case("to_tensor", x=t(np.ones(2), "bfloat16"), given_as="list of tensors"), "value"),
    ],
    ids=lambda value: getattr(value, "op", ""),
)
def test_real_bugs_get_their_kind(pair, call, kind):
    assert kind in kinds(pair, call)


def test_a_csr_tensor_has_a_gradient_at_its_stored_elements(pair):
    call = backward(case("sparse.square", x=t([[3, 0], [0, -2]]), layout="csr"))
    trial = trial_of(pair, call)
    assert not trial.verdicts
    assert trial.subject.gradients == trial.reference.gradients
    assert np.sign(trial.subject.gradients[0].values).tolist() == [[1, 0], [0, -1]]


def test_a_gradient_of_integers_at_a_kink_runs_and_is_not_compared(pair):
    trial = trial_of(pair, backward(case("maximum", x=t([1, 2], "int64"), y=t([1, 0], "int64"))))
    assert [each.dtype for each in trial.subject.gradients] == ["int64", "int64"]
    assert not trial.verdicts


def test_a_call_may_refuse_integers_that_ask_for_a_gradient(pair):
    trial = trial_of(pair, backward(case("compat.max", x=t([1], "int64"))))
    assert "should stop gradient" in trial.subject.error
    assert not trial.verdicts


def test_the_references_wrong_gradient_is_not_blamed_on_the_subjects_integers(pair):
    def blamed(dtype):
        call = backward(case("block_diag", x=(t([], dtype), t([1], dtype))))
        return [verdict.side for verdict in trial_of(pair, call).verdicts]

    assert (blamed("float32"), blamed("int64")) == (["reference"], [])
