from pathlib import Path

import pytest

from fuzzer.targets.outcome import Outcome
from fuzzer.targets.paddle.errors import native_frames
from fuzzer.targets.paddle.library import PADDLE
from fuzzer.targets.torch.library import TORCH
from strategies.catalogue import lookup
from tests.cases import case, t


def test_each_labelled_error_has_its_excuse():
    """The table is model-labelled. It has each wording that a night of 20 minutes excuses, and some that are bugs."""
    rows = [line.split("\t") for line in Path(__file__).with_name("error_texts.tsv").read_text().splitlines()[1:]]
    errors = {"paddle": PADDLE.errors, "torch": TORCH.errors}
    assert len(rows) > 100
    assert [[library, errors[library].excuse(error) or "none", error] for library, _, error in rows] == rows


def test_frames_lose_their_templates_and_arguments():
    log = (
        "C++ Traceback (most recent call last):\n0   outer(int)\n"
        "1   void phi::Kernel<float, std::vector<int> >(phi::Context const&)\nError Message Summary:\n2 other"
    )
    assert native_frames(log) == ("phi::Kernel", "outer")
    assert native_frames("3 lines of something else") == ()


def test_one_error_has_one_stable_text():
    texts = [
        f"ValueError: shape [{n}, 2] of {d} is not -{n}\n [Hint: {n}] (at a.cc:{n})"
        for n, d in ((1, "int8"), (33, "bool"))
    ]
    assert {PADDLE.errors.read(Outcome("raised", error=text)).stable_error for text in texts} == {
        "ValueError: shape # of # is not #"
    }


@pytest.mark.parametrize(
    ("call", "lacks_kernel"),
    [
        (case("exp", x=t([1], "bool")), True),
        (case("frac", x=t([1], "bool")), True),
        (case("nan_to_num", x=t([1], "int32")), True),
        (case("add", x=t([1], "int32"), y=t([1])), True),
        (case("sum", x=t([1]), axis=4), False),
        (case("topk", x=t([1]), k=0), False),
    ],
)
def test_a_missing_kernel_is_told_from_other_errors(pair, call, lacks_kernel):
    [outcome] = pair.run_one_side(lookup(call.op), [call], "subject")
    assert outcome.status == "raised"
    assert outcome.refuses_dtype == lacks_kernel
