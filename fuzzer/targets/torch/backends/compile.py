"""The call through `torch.compile`, with Inductor or with another of its back ends."""

from dataclasses import replace

from fuzzer.targets.backend import Backend
from fuzzer.targets.graphs import modes
from fuzzer.targets.graphs.choosing import WITH_ARGUMENTS, GraphModes
from fuzzer.targets.graphs.graph import Graph, unless_in_an_earlier_call
from fuzzer.targets.parts import Budget, Limits, Process
from fuzzer.targets.torch.library import TORCH
from strategies.model.operator import Operator
from strategies.model.program import CHAINS, VIEWS

ADAPTER = TORCH.runner_file("torch_compile_adapter")
CALLS_PER_GRAPH = 24
INDUCTOR = Graph(
    (ADAPTER, "compiled_graph"),
    options_for=lambda case: {"backend": "aot_eager"} if modes.switched_off(case) else {},
    earlier_input=(ADAPTER, "earlier_input"),
    holds_writes=True,
    has_every_kernel=True,
    passes=lambda _: ["Inductor"],
)
# A call with an unknown dimension takes three times as long to compile.
MODES = GraphModes(unknown_share=0.25, earlier_calls=WITH_ARGUMENTS)


def _is_compiled(op: Operator) -> bool:
    """Some mappings go through NumPy, and would test nothing of the compiler."""
    return op.calls.fits_a_graph and bool(op.spellings["torch"] or not op.spellings["numpy"])


def _with_backend(inductor: Backend, chosen: str) -> Backend:
    """The others compile fast enough to give each call a graph of its own."""
    if chosen == "inductor":
        return inductor
    greeting = {"backend": chosen, "calls_per_graph": 1}
    return replace(
        inductor,
        budget=replace(inductor.budget, calls_per_graph=1, cases_per_batch=8, gradient_share=1),
        process=replace(inductor.process, extra_seconds=5.0, install="", greeting=lambda: greeting),
        modes=MODES,
        graph=replace(INDUCTOR, options={"backend": chosen}, passes=lambda _: []),
    )


BACKEND = Backend(
    "torch-compile",
    TORCH,
    limits=Limits(order=1, invalid_calls=False, programs=(CHAINS, VIEWS), operators=_is_compiled),
    budget=Budget(
        cases_per_sketch=2,
        cases_per_batch=10,
        values_per_graph=27,
        calls_per_graph=CALLS_PER_GRAPH,
        gradient_share=0.25,  # a backward pass is a second graph
        vector_sizes=(19, 37, 70),
        fuses=True,
    ),
    process=Process(
        environment={"TORCHINDUCTOR_COMPILE_THREADS": "1"},
        writes_files=True,
        install="Inductor needs a C++ compiler: install g++, or give +backend=aot_eager.",
        extra_seconds=15.0,
        cases_per_child=3000,
        greeting=lambda: {"backend": "inductor", "calls_per_graph": CALLS_PER_GRAPH},
        interpret=unless_in_an_earlier_call,
    ),
    modes=replace(MODES, earlier_share=0.02),  # each such case takes a graph of its own
    graph=INDUCTOR,
    variants={"backend": _with_backend},
)
