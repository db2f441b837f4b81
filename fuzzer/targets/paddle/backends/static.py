"""The call as a static graph, from `paddle.jit.to_static`, with known and with unknown dimensions."""

from random import Random

from msgspec.structs import replace

from fuzzer.codegen.inlining import function_source
from fuzzer.targets.backend import Backend, as_forward
from fuzzer.targets.paddle.library import PADDLE
from strategies.model.call_forms import WRITING_FORMS
from strategies.model.case import Case, Mode
from strategies.model.edits import relaid
from strategies.model.operator import Operator
from strategies.model.program_kinds import CHAINS, CONTROL_FLOW
from strategies.model.source import Source, source

FIRST, LATER = "an unknown first dimension", "unknown later dimensions"


class Static(Backend):
    def has(self, op: Operator) -> bool:
        """A graph's values are never overwritten."""
        return op.forms[0] not in WRITING_FORMS

    def takes(self, op: Operator, case: Case) -> bool:
        return case.form not in WRITING_FORMS and case.order == 1 and relaid(case, "contiguous") == case

    def narrowed(self, op: Operator, case: Case) -> Case:
        plain = case.in_form(op.forms[0]) if case.form in WRITING_FORMS else case
        return replace(relaid(plain if op.can_spell(plain) else case, "contiguous"), order=1)

    def in_modes(self, op: Operator, case: Case, random: Random, outputs: int) -> list[Case]:
        """Known, a batch of unknown size, all unknown, or any mix. What is unknown cannot be checked in advance."""
        every = [
            Mode(key, name)
            for name, tensor in case.tensors
            for key in (FIRST, LATER)[: tensor.rank]
            if tensor.layout != "scalar"
        ]
        batch, some = [mode for mode in every if mode.key == FIRST], [mode for mode in every if random.random() < 0.5]
        return [replace(case, modes=tuple(random.choice(([], [], batch, every, some))))]

    def traced(self, call: Source, case: Case) -> Source:
        shapes = [
            [None if Mode(LATER if axis else FIRST, name) in case.modes else size for axis, size in enumerate(t.shape)]
            for name, t in case.tensors
            if t.layout != "scalar"
        ]
        function, inputs = as_forward(call, case)
        return source(function, f"run_static(forward, {inputs}, {shapes})")

    def helpers(self, op: Operator, case: Case) -> list[str]:
        return [function_source(self.adapter_file, "run_static")]


BACKEND = Static(
    "paddle-static",
    PADDLE,
    cpu_only=True,
    eager="paddle",
    takes_big_tensors=False,
    can_be_watched=True,
    test_formats=("unittest",),
    environment={"TRANSLATOR_DISABLE_NEW_ERROR": "1"},  # or each error starts with pages of traceback
    writes_files=True,
    extra_seconds=1.0,
    cases_per_child=200,
    cases_per_sketch=3,
    cases_per_batch=24,
    programs=(CHAINS, CONTROL_FLOW),
)
