"""The call as a saved model, exported by Paddle2ONNX and run by ONNX Runtime."""

import re
from collections.abc import Collection
from dataclasses import replace

from msgspec import structs

from fuzzer.targets.backend import Backend
from fuzzer.targets.error_texts import ABSENT, LIMIT, NO_KERNEL
from fuzzer.targets.graphs import modes
from fuzzer.targets.graphs.graph import padding_of_rank_0, unless_in_an_earlier_call
from fuzzer.targets.outcome import Outcome, without_particulars
from fuzzer.targets.paddle.graphs import SAVED_BUDGET, SAVED_GRAPH, SAVED_LIMITS, SAVED_MODES, TRACING_PROCESS
from fuzzer.targets.paddle.library import PADDLE
from fuzzer.targets.parts import Exports
from strategies.model.case import Case

# The exporter's one way to complain is to log some lines and abort.
COMPLAINT = re.compile(r"^\[ERROR\](?:\[Paddle2ONNX\])? *(.+)", re.MULTILINE)
NO_SUCH_OP = "Due to the unsupported operators"
NO_SUCH_DTYPE = re.compile(r"support.*\b(d|data )type|\b(d|data )type.*support|support.*\b(int|float)32", re.IGNORECASE)
NO_SUCH_CALL = re.compile(r"(un|not |only )support|cannot (convert|be exported)", re.IGNORECASE)
REFUSED_NODE = re.compile(r"(?:Op(?:type)?|of node) \((\w+)[.)]")


def _interpret(outcome: Outcome, log: str) -> Outcome:
    if outcome.error != "SIGABRT" or not (complaints := COMPLAINT.findall(log.rpartition("Start parsing")[2])):
        return unless_in_an_earlier_call(outcome, log)
    said = " ".join(complaints)[:300]
    if NO_SUCH_OP in said or NO_SUCH_CALL.search(said):
        start = ABSENT if NO_SUCH_OP in said else NO_KERNEL if NO_SUCH_DTYPE.search(said) else LIMIT
        return Outcome("raised", error=start + said, sticky=True)
    return structs.replace(outcome, stack=(without_particulars(complaints[0]), *outcome.stack))


def _place(outcome: Outcome, other: Outcome, case: Case, found: Collection[str]) -> str:
    if node := REFUSED_NODE.search(outcome.error):
        return f"the node {node[1]}"
    if "lost_digits" in found and case.dtype == "float64":
        return "the export of float64 as float32"
    return padding_of_rank_0(outcome, other)


BACKEND = Backend(
    "paddle-onnx",
    PADDLE,
    limits=SAVED_LIMITS,
    budget=SAVED_BUDGET,
    process=replace(
        TRACING_PROCESS,
        can_be_watched=False,
        install="It needs Python 3.12 or older. There, run: pip install 'opfuzz[onnx]'",
        interpret=_interpret,
    ),
    exports=Exports(
        repository="PaddlePaddle/Paddle2ONNX",
        needs="Paddle, Paddle2ONNX and ONNX Runtime",
        modules=("onnxruntime", "paddle2onnx", "tempfile"),
    ),
    modes=SAVED_MODES,
    graph=replace(
        SAVED_GRAPH,
        compiler=(PADDLE.runner_file("paddle_onnx_adapter"), "onnx_graph"),
        inherits=(modes.PLAIN, modes.RELOADED),
        passes=lambda _: ["ONNX Runtime's optimizations"],
        watched_in_eager_mode=True,
        own_place=_place,
    ),
)
