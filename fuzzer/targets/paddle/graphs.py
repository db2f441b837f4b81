"""The parts that the back ends share that start from Paddle's static graph."""

from dataclasses import replace

from fuzzer.targets.graphs import modes
from fuzzer.targets.graphs.choosing import GraphModes
from fuzzer.targets.graphs.graph import Graph, unless_in_an_earlier_call
from fuzzer.targets.paddle.library import PADDLE
from fuzzer.targets.parts import Budget, Limits, Process
from strategies.model.operator import Operator
from strategies.model.program import CHAINS, CONTROL_FLOW

TRACING = PADDLE.runner_file("tracing")
STATIC_GRAPH = Graph(
    (TRACING, "static_graph"),
    earlier_input=(TRACING, "earlier_input"),
    stages={modes.PLAIN: "static_graph", modes.RELOADED: "reloaded_graph"},
)
TRACED_BUDGET = Budget(cases_per_sketch=2, cases_per_batch=3, values_per_graph=27)
TRACING_PROCESS = Process(
    environment={"TRANSLATOR_DISABLE_NEW_ERROR": "1"},  # or each error starts with pages of traceback
    writes_files=True,
    can_be_watched=True,
    extra_seconds=1.0,
    cases_per_child=3000,
    interpret=unless_in_an_earlier_call,
)


def fits_a_model(op: Operator) -> bool:
    """A model's random numbers follow no seed of Paddle's."""
    return op.calls.fits_a_graph and not (op.results.answers_in_python or op.results.random)


SAVED_GRAPH = replace(STATIC_GRAPH, copied=((TRACING, "save_model"),))
SAVED_BUDGET = replace(TRACED_BUDGET, usual_dtype="float32", fuses=True)
SAVED_MODES = GraphModes(has_weights=True)
SAVED_LIMITS = Limits(
    devices=("cpu",),
    order=0,
    views=False,
    invalid_calls=False,
    programs=(CHAINS, CONTROL_FLOW),
    operators=fits_a_model,
    calls=lambda _, case: not case.args.get("training"),  # a model is saved for inference, whatever its calls say
)
