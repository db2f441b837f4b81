"""Of findings without sites. Those with sites are in `tests/fuzzer/sites`."""

import pytest

from fuzzer.findings.cause import Cause, cause_of
from tests.stored import stored


@pytest.mark.parametrize(
    ("first", "second", "place"),
    [
        ("argwhere", "nonzero", "the check at "),
        ("matmul", "mm", "the kernel matmul"),
        ("sin", "cos", "the generated handling of out="),
    ],
)
def test_findings_of_one_bug_have_one_cause(first, second, place):
    assert (cause := cause_of(stored(first))) == cause_of(stored(second))
    assert cause.place.startswith(place)


@pytest.mark.parametrize(("first", "second"), [("argmax", "logsumexp"), ("mode", "remainder"), ("matmul", "fmax")])
def test_findings_that_only_look_alike_have_two(first, second):
    assert cause_of(stored(first)) != cause_of(stored(second))


def test_a_crash_is_known_by_its_native_frame():
    finding = stored("mode")
    assert cause_of(finding) == Cause("a crash (SIGFPE)", finding.failure.at_fault.stack[0])
