"""The call as a model of one operator, in Paddle-Lite's predictor, with each subset of its outputs."""

import dataclasses
import re
from itertools import combinations
from random import Random

from msgspec.structs import replace

from fuzzer.targets.backend import Backend
from fuzzer.targets.error_texts import ABSENT, NO_KERNEL
from fuzzer.targets.graphs.graph import Graph, padding_of_rank_0
from fuzzer.targets.outcome import Outcome
from fuzzer.targets.paddle.graphs import SAVED_LIMITS, fits_a_model
from fuzzer.targets.paddle.library import PADDLE
from fuzzer.targets.parts import Budget, Exports, Modes, Process
from strategies.model.case import Case
from strategies.model.modes import Mode
from strategies.model.operator import Operator
from strategies.model.program import CHAINS

ADAPTER = PADDLE.runner_file("paddle_lite_adapter")
UNUSED = [Mode("unused_output", which=str(place)) for place in range(4)]  # `unique` has four; only a split has more
# Lite's one way to complain is to log a line and abort.
FATAL = re.compile(r"^\[F [^\]]*/([^\]]+)\] (.*)", re.MULTILINE)
NO_SUCH_OP = re.compile(r"no Op found for|not supported? by Paddle-Lite|no kernels? (found|registered)", re.IGNORECASE)
NO_SUCH_DTYPE = re.compile(
    r"Can't find a '?\w+'? kernel|Unknown var type|not been implemented transform"
    r"|(unsupported|not support\w*) .{0,30}(d|data ?|precision ?)type",
    re.IGNORECASE,
)


class UnusedOutputs(Modes):
    def of_call(self, op: Operator, case: Case, random: Random, outputs: int) -> list[Case]:
        if op.results.invariant:  # its outputs are only right together, and Paddle's would stand in for the unused ones
            return [case]
        modes = UNUSED[:outputs]
        subsets = (subset for size in range(min(outputs, len(modes) + 1)) for subset in combinations(modes, size))
        return [replace(case, modes=subset) for subset in subsets]


def _as_one_operator(op: Operator, case: Case) -> Case:
    """A model does not hold a call's form."""
    case = replace(case, modes=tuple(mode for mode in case.modes if mode in UNUSED))
    return plain if op.can_spell(plain := case.in_form(op.forms[0])) else case


def _interpret(outcome: Outcome, log: str) -> Outcome:
    if outcome.error != "SIGABRT" or not (fatal := FATAL.findall(log)):
        return outcome
    place, complaint = fatal[-1]
    for pattern, start in ((NO_SUCH_OP, ABSENT), (NO_SUCH_DTYPE, NO_KERNEL)):
        if pattern.search(complaint):
            return Outcome("raised", error=start + complaint[:300], sticky=True)
    return replace(outcome, stack=(place, complaint[:300], *outcome.stack))


BACKEND = Backend(
    "paddle-lite",
    PADDLE,
    limits=dataclasses.replace(
        SAVED_LIMITS,
        programs=(CHAINS,),
        operators=lambda op: fits_a_model(op) and op.arguments.has_operands,
        adapted=_as_one_operator,
    ),
    budget=Budget(cases_per_sketch=2, cases_per_batch=8, usual_dtype="float32"),
    process=Process(
        writes_files=True,
        install="Run `make lite` in a clone of opfuzz, and give --subject paddle-lite:cpu@.venv-lite.",
        extra_seconds=1.0,
        cases_per_child=200,
        interpret=_interpret,
    ),
    exports=Exports(
        repository="PaddlePaddle/Paddle-Lite",
        needs="Paddle-Lite, with Paddle 2",
        modules=("paddlelite.lite", "tempfile"),
    ),
    modes=UnusedOutputs(),
    graph=Graph(
        (ADAPTER, "lite_graph"),
        options_for=lambda case: {"unused": [place for place, mode in enumerate(UNUSED) if mode in case.modes]},
        copied=((ADAPTER, "export_model"), (ADAPTER, "run_lite")),
        own_place=padding_of_rank_0,
    ),
)
