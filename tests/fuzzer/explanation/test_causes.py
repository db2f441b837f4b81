import pytest
from fuzzer.explanation.causes import causes

from tests.stored import stored


def shared(first, second):
    return set(causes(stored(first))) & set(causes(stored(second)))


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("argwhere", "nonzero", "the check at "),
        ("cumprod", "vander", "integer input keeps its dtype instead of widening"),
        ("matmul", "mm", "matmul: lost digits of integer input"),
        ("sin", "cos", "value on integer input, with out="),
        ("log_softmax", "cross_entropy", "a result that stops at 64"),
        ("eig", "eigvals", "exit code"),
    ],
)
def test_findings_of_one_bug_share_a_cause(first, second, cause):
    assert [each for each in shared(first, second) if each.startswith(cause)]


@pytest.mark.parametrize(("first", "second"), [("argmax", "logsumexp"), ("mode", "remainder")])
def test_findings_that_only_look_alike_share_none(first, second):
    assert shared(first, second) == set()


def test_a_crash_is_known_by_its_native_frame_and_its_kernel():
    finding = stored("mode")
    assert causes(finding)[0] == f"SIGFPE in {finding.failure.at_fault.stack[0]}"
    assert finding.kernels == ("mode",)
