"""The call as a graph from `paddle.jit.to_static`: plain, in primitives, from the bytecode tracer, or through CINN."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from fuzzer.targets.backend import Backend
from fuzzer.targets.graphs import modes
from fuzzer.targets.graphs.choosing import WITH_ARGUMENTS, GraphModes
from fuzzer.targets.outcome import Outcome
from fuzzer.targets.paddle.graphs import STATIC_GRAPH, TRACED_BUDGET, TRACING_PROCESS
from fuzzer.targets.paddle.library import PADDLE
from fuzzer.targets.parts import Exports, Limits
from strategies.model.case import Case
from strategies.model.program import CHAINS, CONTROL_FLOW

ADAPTER = PADDLE.runner_file("paddle_static_adapter")


def _after_the_plain_graph(plain: Backend, **changes: Any) -> Backend:
    graph = replace(STATIC_GRAPH, inherits=(modes.PLAIN,), **changes)
    return replace(plain, graph=graph, modes=GraphModes(), limits=replace(plain.limits, invalid_calls=False))


def _primitives(plain: Backend, _: str) -> Backend:
    return _after_the_plain_graph(plain, compiler=(ADAPTER, "primitive_graph"), copied=(STATIC_GRAPH.compiler,))


def _bytecode(plain: Backend, _: str) -> Backend:
    """It knows a dimension until that has had two sizes."""
    traced = _after_the_plain_graph(
        plain, compiler=(ADAPTER, "bytecode_graph"), own_place=_number_as_a_tensor, has_an_eval_mode=True
    )
    return replace(
        traced,
        modes=GraphModes(unknown_share=0, earlier_calls=WITH_ARGUMENTS, earlier_share=0.7, has_an_eval_mode=True),
    )


def _number_as_a_tensor(outcome: Outcome, other: Outcome, case: Case, found: Collection[str]) -> str:
    """The bytecode tracer makes a tensor of a number that has changed, which many functions then refuse."""
    return "the tracing of a number as a tensor" if modes.OTHER_ARGUMENT in case.modes and outcome.error else ""


def _cinn(plain: Backend, _: str) -> Backend:
    install = "Install a build for which paddle.is_compiled_with_cinn() is true."
    process = replace(plain.process, extra_seconds=10.0, install=install, greeting=lambda: {"needs_cinn": True})
    return replace(_after_the_plain_graph(plain, options={"backend": "CINN"}), process=process)


BACKEND = Backend(
    "paddle-static",
    PADDLE,
    limits=Limits(
        devices=("cpu",),
        order=1,
        views=False,
        programs=(CHAINS, CONTROL_FLOW),
        operators=lambda op: op.calls.fits_a_graph,
    ),
    budget=TRACED_BUDGET,
    process=replace(TRACING_PROCESS, has_footprints=True, greeting=lambda: {"needs_cinn": False}),
    exports=Exports(test_formats=("unittest",)),
    modes=GraphModes(has_an_eval_mode=True),
    graph=replace(STATIC_GRAPH, has_an_eval_mode=True),
    variants={"prim": _primitives, "sot": _bytecode, "cinn": _cinn},
)
