"""The call as a model of one operator, in Paddle-Lite's predictor, with each subset of its outputs."""

import re
from itertools import combinations
from random import Random

from msgspec.structs import replace

from fuzzer.codegen.calls import as_function
from fuzzer.codegen.inlining import function_source
from fuzzer.targets.backend import Framework
from fuzzer.targets.outcome import ABSENT, NO_KERNEL, Outcome
from strategies.model.case import Case, Mode
from strategies.model.edits import relaid
from strategies.model.operator import Operator

UNUSED = [Mode(f"output {place} unused") for place in range(4)]  # `unique` has four; only a split has more
ANSWERED_IN_PYTHON = "paddle.to_tensor({call})"  # as `is_complex` is: the model would hold only a constant
# Lite's one way to complain is to log a line and abort.
FATAL = re.compile(r"^\[F [^\]]*/([^\]]+)\] (.*)", re.MULTILINE)
NO_SUCH_OP = re.compile(r"no Op found for|not supported? by Paddle-Lite|no kernels? (found|registered)", re.IGNORECASE)
NO_SUCH_DTYPE = re.compile(
    r"Can't find a '?\w+'? kernel|Unknown var type|not been implemented transform"
    r"|(unsupported|not support\w*) .{0,30}(d|data ?|precision ?)type",
    re.IGNORECASE,
)


class Lite(Framework):
    def has(self, op: Operator) -> bool:
        in_model = op.arguments.has_operands and op.paddle != ANSWERED_IN_PYTHON
        return in_model and not op.random and op.forms[0] not in ("inplace", "out")

    def takes(self, op: Operator, case: Case) -> bool:
        """A model holds neither a call's form nor a view. An invalid one never gets past the export."""
        return self.has(op) and not case.broken and self.narrowed(op, case) == case

    def narrowed(self, op: Operator, case: Case) -> Case:
        plain = relaid(replace(case, grad=False, frozen=(), order=1, seed=0), "contiguous")
        return plain.in_form(op.forms[0]) if op.can_spell(plain.in_form(op.forms[0])) else plain

    def in_modes(self, op: Operator, case: Case, random: Random, outputs: int) -> list[Case]:
        if op.invariant:  # its outputs are only right together, and Paddle's would stand in for the unused ones
            return [case]
        modes = UNUSED[:outputs]
        subsets = (subset for size in range(min(outputs, len(modes) + 1)) for subset in combinations(modes, size))
        return [replace(case, modes=subset) for subset in subsets]

    def call(self, op: Operator, case: Case) -> str:
        function, inputs = as_function(op, case)
        unused = [place for place, mode in enumerate(UNUSED) if mode in case.modes]
        return f"{function}\nrun_lite(forward, {inputs}, {unused})"

    def interpret(self, outcome: Outcome, log: str) -> Outcome:
        if outcome.error != "SIGABRT" or not (fatal := FATAL.findall(log)):
            return outcome
        place, complaint = fatal[-1]
        for pattern, start in ((NO_SUCH_OP, ABSENT), (NO_SUCH_DTYPE, NO_KERNEL)):
            if pattern.search(complaint):
                return Outcome("raised", error=start + complaint[:300], sticky=True)
        return replace(outcome, stack=(place, complaint[:300], *outcome.stack))

    def helpers(self, op: Operator, case: Case) -> list[str]:
        return [function_source(f"runner/{self.adapter}.py", name) for name in ("export_model", "run_lite")]


FRAMEWORK = Lite(
    "paddle-lite",
    "paddle",
    devices=("cpu",),
    eager="paddle",
    takes_big_tensors=False,
    pads_rank_0=True,
    writes_files=True,
    install="Run `make lite` in a clone of opfuzz, and give --subject paddle-lite:cpu@.venv-lite.",
    extra_seconds=1.0,
    cases_per_child=200,
    cases_per_sketch=2,
    cases_per_batch=8,
    usual_dtype="float32",
    needs="Paddle-Lite, with Paddle 2",
    modules=("paddlelite.lite", "tempfile"),
)
