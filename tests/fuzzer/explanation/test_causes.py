import numpy as np
import pytest

from fuzzer.explanation.causes import causes
from tests.cases import case, index, t, z
from tests.engine import finding_in

F = "nn.functional."
INT64 = t([[2**24 + 1]], "int64"), t([[1]], "int64")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (case("argwhere", x=t(1)), case("nonzero", x=t(1)), "the check at "),
        (
            case("cumprod", x=t([1], "int32")),
            case("vander", x=t([1], "int32")),
            "integer input keeps its dtype instead of widening",
        ),
        (
            case("matmul", x=INT64[0], y=INT64[1]),
            case("mm", x=INT64[0], y=INT64[1]),
            "matmul: lost digits of integer input",
        ),
        (
            case("sin", x=t([1], "int64"), form="out"),
            case("cos", x=t([1], "int64"), form="out"),
            "value on integer input, with out=",
        ),
        (
            case(F + "log_softmax", x=t([1, 100])),
            case(F + "cross_entropy", input=t([[1, 100]]), label=index([0])),
            "a result that stops at 64",
        ),
        (case("linalg.eig", x=t([[np.nan, 1], [2, 3]])), case("linalg.eigvals", x=t([[np.inf] * 2] * 2)), "exit code"),
        (case("argmax", x=t([1, np.nan])), case("logsumexp", x=t([np.inf])), None),
        (case("mode", x=z(0, 1), axis=0), case("remainder", x=t(1, "int64"), y=t([0], "int64")), None),
    ],
    ids=lambda value: getattr(value, "op", ""),
)
def test_findings_share_a_cause_only_where_they_have_one(pair, first, second, cause):
    shared = set(causes(finding_in(pair, first))) & set(causes(finding_in(pair, second)))
    assert any(each.startswith(cause) for each in shared) if cause else not shared


def test_a_crash_is_known_by_its_native_frame_and_its_kernel(pair):
    finding = finding_in(pair, case("mode", x=z(0, 1), axis=0))
    assert (causes(finding)[0], finding.kernels) == (f"SIGFPE in {finding.failure.at_fault.stack[0]}", ("mode",))
