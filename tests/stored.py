"""Findings of Paddle 3.3.1, as they are stored. Tests of pure functions read these, and so outlive the bugs.

`python -m tests.stored` investigates the calls again, and rewrites the file.
"""

from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from fuzzer.execution.starting import start_pair
from fuzzer.findings.finding import Finding
from fuzzer.targets.target import parse_pair
from tests.cases import backward, case, index, t, z
from tests.engine import finding_in

FILE = Path(__file__).with_suffix(".jsonl")
F = "nn.functional."
INT64 = {"x": t([[2**24 + 1]], "int64"), "y": t([[1]], "int64")}
DILATED = {"x": t([[[[1]]]]), "padding": "SAME", "dilation": (2, 1)}
CALLS = {
    "allclose": case("allclose", x=t([2**31 - 2], "int32"), y=t([2**31 - 1], "int32"), rtol=0.0),
    "argmax": case("argmax", x=t([1, np.nan])),
    "argwhere": case("argwhere", x=t(1)),
    "conv2d": case(F + "conv2d", weight=t([[[[1], [2]]]]), **DILATED),
    "conv2d backward": backward(case(F + "conv2d", weight=t([[[[0], [2]]]]), **DILATED)),
    "cos": case("cos", x=t([1], "int64"), form="out"),
    "cross_entropy": case(F + "cross_entropy", input=t([[1, 100]]), label=index([0])),
    "cumprod": case("cumprod", x=t([1], "int32")),
    "cumsum": case("cumsum", x=t([1]), axis=2**32, broken="axis"),
    "eig": case("linalg.eig", x=t([[np.nan, 1], [2, 3]])),
    "eigvals": case("linalg.eigvals", x=t([[np.inf] * 2] * 2)),
    "exp in ulps": case("exp", x=t([1], "complex128")),
    "fmax": case("fmax", x=t([2**53 + 1], "int64"), y=t([1], "int64")),
    "gather below": case("gather", x=t([1]), index=index([0]), axis=-2, broken="axis"),
    "gather past int32": case("gather", x=t([1]), index=index([0]), axis=2**32, broken="axis"),
    "group_norm": backward(case(F + "group_norm", x=t([[[1, 2]]]), num_groups=1)),
    "hardshrink": case(F + "hardshrink", x=t([0.5])),
    "hardshrink by threshold": case(F + "hardshrink", x=t([2]), threshold=2.0),
    "log_softmax": case(F + "log_softmax", x=t([1, 100])),
    "logsumexp": case("logsumexp", x=t([np.inf])),
    "matmul": case("matmul", **INT64),
    "mm": case("mm", **INT64),
    "mode": case("mode", x=z(0, 1), axis=0),
    "nonzero": case("nonzero", x=t(1)),
    "pool by padding": case(F + "max_pool2d", x=t([[[[1]]]]), kernel_size=2, padding=1, ceil_mode=True),
    "pool by stride": case(F + "max_pool2d", x=t([[[[1, 2]]]]), kernel_size=1, stride=3, ceil_mode=True),
    "pool of -inf": case(F + "max_pool2d", x=t([[[[-np.inf]]]]), kernel_size=1),
    "pool of NaN": case(F + "max_pool2d", x=t([[[[np.nan]]]]), kernel_size=1, return_mask=True),
    "rad2deg": case("rad2deg", x=t([1], "int16")),
    "remainder": case("remainder", x=t(1, "int64"), y=t([0], "int64")),
    "sin": case("sin", x=t([1], "int64"), form="out"),
    "unique_consecutive": case("unique_consecutive", x=t([1]), axis=-2, broken="axis"),
    "vander": case("vander", x=t([1], "int32")),
    "var by correction": case("var", x=t([1], "complex64"), correction=0),
    "var by unbiased": case("var", x=t([1], "complex64"), unbiased=False),
    "view_as": case("view_as", x=z(0), other=z(0)),
}


@cache
def _by_name():
    return dict(msgspec.json.Decoder(tuple[str, Finding]).decode_lines(FILE.read_bytes()))


def stored(name):
    return _by_name()[name]


if __name__ == "__main__":
    with start_pair(*parse_pair("paddle:cpu", None)) as pair:
        bit_for_bit = pair.within(lambda _: 0)
        found = [(name, finding_in(bit_for_bit if "ulps" in name else pair, call)) for name, call in CALLS.items()]
    rows = [(name, msgspec.structs.replace(each, variants=())) for name, each in found]
    FILE.write_bytes(msgspec.json.Encoder().encode_lines(rows))
