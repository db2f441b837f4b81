"""Eager Paddle."""

from fuzzer.targets.backend import Backend
from fuzzer.targets.paddle.backends import static
from fuzzer.targets.paddle.library import PADDLE
from fuzzer.targets.paddle.public_api import PUBLIC_API
from fuzzer.targets.parts import Exports, Limits, Process
from strategies.model.case import Case
from strategies.model.operator import Operator
from strategies.model.program import PROGRAMS


def _as_a_graph(op: Operator, case: Case) -> str:
    has_one = op not in PROGRAMS and static.BACKEND.takes(op, case)
    return "paddle.jit.to_static(forward, full_graph=True)" if has_one else ""


BACKEND = Backend(
    "paddle",
    PADDLE,
    limits=Limits(big_tensors=True, float8=True, autocast=True, programs=PROGRAMS),
    process=Process(can_be_watched=True, has_footprints=True),
    exports=Exports(test_formats=("unittest",), as_a_graph=_as_a_graph),
    public_api=PUBLIC_API,
    must_agree_with_itself=True,
)
