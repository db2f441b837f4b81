"""What a finding says of itself: its title, its code, why it is wrong, where it lives, and how grave it is."""

import pytest
from msgspec.structs import replace

from fuzzer.explanation.grounds import grounds
from fuzzer.explanation.observing import observe
from fuzzer.explanation.rank import Rank, rank
from fuzzer.explanation.titles import title
from fuzzer.findings.descriptions import describe_outcome
from fuzzer.oracle.verdict import Failure
from fuzzer.targets.paddle.locations import documented_dtypes
from strategies.catalogue import lookup
from tests.cases import backward, case, respelled, t
from tests.engine import investigated
from tests.stored import stored

NAMES = {
    Rank.IN_MODELS: "group_norm",
    Rank.ORDINARY_INPUT: "hardshrink",
    Rank.REFUSAL_OR_DTYPE: "cumprod",
    Rank.EMPTY_INPUT: "view_as",
    Rank.EXTREME_VALUES: "fmax",
    Rank.UNDEFINED_RESULT: "argmax",
    Rank.CRASH_ON_INVALID_INPUT: "unique_consecutive",
    Rank.INVALID_INPUT: "cumsum",
    Rank.FAULT_OF_THE_REFERENCE: "allclose",
    Rank.LAST_BITS: "exp in ulps",
}


@pytest.fixture
def found():
    return {wanted: stored(name) for wanted, name in NAMES.items()}


def test_ranks_run_from_silent_errors_in_models_to_the_references_faults(found):
    assert [rank(each) for each in found.values()] == list(Rank)


def test_each_finding_says_why_it_is_wrong(found):
    assert grounds(found[Rank.IN_MODELS])[:3] == ("self-contradiction", "contradicts its own finite differences", True)
    assert grounds(found[Rank.ORDINARY_INPUT]) == ("arithmetic", "contradicts exact arithmetic", True, True)
    assert grounds(found[Rank.UNDEFINED_RESULT])[:2] == ("reference", "only differs from torch")
    assert grounds(found[Rank.CRASH_ON_INVALID_INPUT])[:3] == ("crash", "crashes", False)


def test_a_form_that_is_right_contradicts_one_that_is_wrong(pair):
    op = respelled("neg", paddle="-x if x.is_contiguous() else x + 0")
    finding = investigated(pair, op, case("neg", x=t([1, 2], layout="sliced")))
    assert grounds(finding).reason == "contradicts another layout"
    assert grounds(stored("sin")).reason == "contradicts another form of the call"


def test_a_dtype_that_the_docstring_does_not_name_ranks_with_invalid_input():
    assert grounds(stored("rad2deg")).documented_dtype is False
    assert rank(stored("rad2deg")) == Rank.INVALID_INPUT


def test_only_the_operands_own_entry_documents_its_dtypes():
    text = "Args:\n  w (Tensor): bool.\n  x (Tensor, int8): float32\n    or uint16.\n  y: int64\n\nReturns:\n  float64"
    assert [documented_dtypes(text, name) for name in ("x", "input")] == [("float32", "bfloat16"), ("bool",)]


def test_the_source_is_the_function_the_kernel_of_each_pass_and_the_check_that_failed(pair):
    op = respelled("nn.functional.group_norm", paddle="{call} + 1")
    call = backward(case(op.name, x=t([[[1, 2]]]), num_groups=1))
    [trial] = pair.try_batch(op, [call])
    function, *kernels = observe(pair, op, Failure(trial, trial.verdicts[0])).locations
    assert {"group_norm (CPU, float32)", "group_norm_grad (CPU, float32)"} <= {each.symbol for each in kernels}
    assert (function.file, function.symbol) == ("python/paddle/nn/functional/norm.py", "group_norm")
    check = investigated(pair, respelled("neg", paddle="x.reshape([7])"), case("neg", x=t([1]))).locations[-1]
    assert check.kind == "check"
    assert check.file.startswith("paddle/phi/")
    assert check.line > 0


def test_a_title_keeps_its_needs_before_its_numbers(found):
    finding = found[Rank.ORDINARY_INPUT]
    assert title(finding, ["a"]) == "nn.functional.hardshrink: 0.5 instead of 0, with a"
    assert title(finding, ["a" * 54]) == f"nn.functional.hardshrink: wrong result, with {'a' * 54}"
    assert title(finding, ["a", "b" * 60]) == "nn.functional.hardshrink: 0.5 instead of 0, with a"
    assert max(len(each.title) for each in found.values()) <= 100


def test_the_right_result_has_the_dtype_that_the_call_should_return(found):
    failure = found[Rank.IN_MODELS].failure
    assert (failure.verdict.expected.dtype, failure.right.dtype) == ("float64", "float32")


@pytest.mark.parametrize("side", ["subject", "reference"])
@pytest.mark.parametrize(
    "call",
    [
        backward(case("tanh", x=t([0.5, 1])), seed=3),
        backward(case("tanh", x=t([0.5, 1])), order=2),
        case("topk", x=t([1, 3, 2]), k=2, grad=True),
        backward(case("tanh", x=t([0.5, 1])), upstream="sliced"),
    ],
    ids=["one output", "second order", "several outputs", "an upstream view"],
)
def test_the_code_shown_gives_the_gradient_shown(pair, found, call, side):
    op = lookup(call.op)
    [trial] = pair.try_batch(op, [call])
    finding = replace(found[Rank.IN_MODELS], failure=replace(found[Rank.IN_MODELS].failure, trial=trial))
    shown = replace(
        finding.rendering(op, side), call="\n".join([*finding.source(op, side), "out = grads"]), differentiate=[]
    )
    assert pair.sandboxes[side].run([shown])[0].outputs == trial.outcome(side).gradients


def test_a_mutation_shows_the_values_afterwards(pair):
    op = respelled("neg", paddle="-x.scale_(2) / 2")
    assert describe_outcome(investigated(pair, op, case("neg", x=t([1]))).failure.at_fault).endswith(
        "x afterwards float32[1] [2.0]"
    )


def test_a_chained_exception_shows_its_cause(pair):
    op = respelled("neg", paddle="try:\n    [][0]\nexcept IndexError:\n    raise ValueError('no')\nx")
    said = describe_outcome(pair.run_one_side(op, [case("neg", x=t([1]))], "subject")[0])
    assert said == "raises ValueError: no, caused by IndexError: list index out of range"
