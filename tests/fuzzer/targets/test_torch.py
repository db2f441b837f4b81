"""PyTorch as the subject."""

import pytest

from fuzzer.execution.starting import start_pair
from fuzzer.targets.render import render
from fuzzer.targets.target import Target, parse_target
from strategies.catalogue import OPERATORS, lookup
from tests.cases import case, index, t
from tests.engine import exit_code, findings_of
from tests.interpreters import python_with

TORCH = Target("torch", "cpu")
# The plain calls of both are right.
FAULTY_WRITING_FORMS = """
import torch
real_exp = torch.exp
torch.exp = lambda x, out=None: real_exp(x)
torch.Tensor.sin_ = torch.Tensor.sin
"""


@pytest.mark.parametrize(
    ("call", "line"),
    [
        (case("exp", x=t([1]), form="inplace"), "out = x.exp_()"),
        (case("exp", x=t([1]), form="out"), "torch.exp(x, out=buffer)"),
        (case("nn.functional.relu", x=t([1]), form="inplace"), "out = torch.nn.functional.relu_(x)"),
        (case("Tensor.normal_", x=t([1]), form="inplace"), "out = x.normal_(0.0, 1.0)"),
        (case("index_fill", x=t([1]), index=index([0]), axis=0, value=2, form="inplace"), "x.index_fill_("),
    ],
)
def test_the_subject_writes_and_the_reference_makes_the_plain_call(call, line):
    subject, reference = (render(lookup(call.op), call, TORCH, as_subject=each) for each in (True, False))
    assert line in subject.call
    assert line not in reference.call


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    python = python_with(tmp_path_factory.mktemp("faulty"), FAULTY_WRITING_FORMS)
    with start_pair(parse_target(f"torch:cpu@{python}"), TORCH) as pair:
        yield pair


@pytest.mark.slow
@pytest.mark.parametrize(("name", "kind", "need"), [("exp", "value", "out="), ("sin", "mutation", "the in-place form")])
def test_a_fault_in_a_writing_form_is_found(faulty, tmp_path, name, kind, need):
    [finding] = findings_of(faulty, lookup(name), cases=600)
    assert finding.kind == kind
    assert need in finding.trigger.needs
    assert exit_code(tmp_path, lookup(name), finding, faulty.targets["subject"].python) == 1


@pytest.mark.slow
def test_pytorchs_random_mappings_stay_in_the_range_that_their_arguments_give():
    with start_pair(TORCH, parse_target("paddle:cpu")) as pair:
        random = [op for op in OPERATORS.values() if op.family == "random"]
        found = [finding for op in random for finding in findings_of(pair, op, cases=150)]
    assert [finding.title for finding in found if finding.failure.verdict.random and finding.side == "subject"] == []
