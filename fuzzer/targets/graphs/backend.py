"""A back end that makes a graph of the function `forward`, and calls it.

Its adapter has a *compiler*: a function of `forward`, its inputs, what is `declared` of each, and some options, that
gives the graph. A script carries a copy of it. In the sandbox, cases that differ only in their values share a graph.
"""

from dataclasses import dataclass
from random import Random
from typing import Any

from msgspec.structs import replace

from fuzzer.codegen.inlining import function_source
from fuzzer.runner.graphs import EARLIER_CALL_BEGINS, EARLIER_CALL_ENDS
from fuzzer.targets.backend import Backend
from fuzzer.targets.error_texts import LIMIT
from fuzzer.targets.graphs import modes
from fuzzer.targets.graphs.arguments import PARAMETER, with_a_parameter
from fuzzer.targets.outcome import Outcome
from strategies.model.call_forms import WRITING_FORMS
from strategies.model.case import Case, Mode
from strategies.model.edits import relaid, without_gradients
from strategies.model.operator import Operator
from strategies.model.source import Source, source

Place = tuple[str, str]  # of a function of the runner: its file and its name

WEIGHT_SHARE = 0.6  # of the inputs after the first
MODEL_SHARE = 0.8  # of the programs have weights, as a model has, and as many give only their last results
CONSTANT_SHARE = 0.1  # of the calls have nothing but weights, and are computed as the model is loaded


@dataclass(frozen=True, eq=False)
class GraphBackend(Backend):
    compiler: Place = ("", "")
    options: tuple[tuple[str, Any], ...] = ()  # that the compiler is always given
    copied: tuple[Place, ...] = ()  # what it calls
    earlier_input: Place = ("", "")
    takes_views: bool = False  # and the forms that write to a tensor
    takes_invalid_calls: bool = False
    unknown_share: float = 0.6  # of the graphs have unknown dimensions, beside those that are called with two sizes
    has_weights: bool = False
    earlier_calls: tuple[Mode, ...] = (modes.OTHER_VALUES, modes.OTHER_SIZES, modes.OTHER_SIZES)
    earlier_share: float = 0.3  # of the graphs

    def has(self, op: Operator) -> bool:
        return op.calls.fits_a_graph and (self.takes_views or op.forms[0] not in WRITING_FORMS)

    def takes(self, op: Operator, case: Case) -> bool:
        is_allowed = self.has(op) and (self.takes_invalid_calls or not case.broken)
        return is_allowed and (self.takes_views or case.form not in WRITING_FORMS) and self.narrowed(op, case) == case

    def narrowed(self, op: Operator, case: Case) -> Case:
        if not self.takes_views:
            plain = case.in_form(op.forms[0]) if case.form in WRITING_FORMS else case
            case = relaid(plain if op.can_spell(plain) else case, "contiguous")
        return replace(case, order=1) if self.takes_gradients else without_gradients(case)

    def in_modes(self, op: Operator, case: Case, random: Random, outputs: int) -> list[Case]:
        """Known, a batch of unknown size, all unknown, or any mix. What is unknown cannot be checked in advance."""
        inputs, weights = case.inputs, []
        if self.has_weights and random.random() < CONSTANT_SHARE:
            weights = [name for name, _ in inputs]
        elif self.has_weights:
            weights = [name for name, _ in inputs[1:] if random.random() < WEIGHT_SHARE]
        fed = ((name, tensor) for name, tensor in inputs if name not in weights)
        every = [Mode(key, name) for name, tensor in fed for key in (modes.FIRST, modes.LATER)[: tensor.rank]]
        batch, some = [each for each in every if each.key == modes.FIRST], [e for e in every if random.random() < 0.5]
        saved = (Mode(modes.WEIGHT, name) for name in weights)
        return [replace(case, modes=(*saved, *self._with_an_earlier_call(random, batch, every, some)))]

    def program_in_modes(self, program: Case, random: Random) -> Case:
        saved = [each for each in (modes.WEIGHTS, modes.HIDDEN) if self.has_weights and random.random() < MODEL_SHARE]
        batch, every = [Mode(modes.FIRST)], [Mode(modes.FIRST), Mode(modes.LATER)]
        return replace(program, modes=(*saved, *self._with_an_earlier_call(random, batch, every)))

    def _with_an_earlier_call(self, random: Random, *choices: list[Mode]) -> list[Mode]:
        """Perhaps one of the choices of unknown dimensions, and perhaps an earlier call."""
        earlier = random.choice(self.earlier_calls) if random.random() < self.earlier_share else None
        if earlier == modes.OTHER_SIZES and any(choices):
            return [*random.choice(list(filter(None, choices))), earlier, modes.OTHER_VALUES]
        unknown = random.choice(choices) if random.random() < self.unknown_share else []
        # Every earlier call has other values. Saying so lets the reducer try whether those are enough.
        calls = [modes.OTHER_ARGUMENT] if earlier == modes.OTHER_ARGUMENT else []
        return [*unknown, *calls, modes.OTHER_VALUES] if earlier else unknown

    def writing_call(self, op: Operator, case: Case) -> Source | None:
        call = self.library.writing_call(op, case)
        return call and self.traced(call, case)

    def traced(self, call: Source, case: Case) -> Source:
        inputs = case.inputs
        names, shapes = [name for name, _ in inputs], [modes.declared(case, *each) for each in inputs]
        earlier = [_earlier_input(case, name, shape) for name, shape in zip(names, shapes, strict=True)]
        parameters, arguments = names, names
        if lifted := modes.OTHER_ARGUMENT in case.modes and with_a_parameter(call):
            call, parameters = lifted.call, [*names, PARAMETER]
            arguments, earlier = [*names, repr(lifted.value)], [*earlier, repr(lifted.other)]
        compiler, options = self.compilation(case)
        keywords = "".join(f", {name}={value!r}" for name, value in options.items())
        steps = [
            call.as_function("forward", parameters),
            f"graph = {compiler}(forward, [{', '.join(names)}], {shapes}{keywords})",
        ]
        if _has_an_earlier_call(case):
            steps.append(f"call_earlier(graph, forward, [{', '.join(earlier)}])")
        return source(*steps, f"graph({', '.join(arguments)})")

    def compilation(self, case: Case) -> tuple[str, dict[str, Any]]:
        """The name of the compiler, and its options."""
        without = modes.switched_off(case)
        return self.compiler[1], dict(self.options) | ({"without": without} if without else {})

    def helpers(self, op: Operator, case: Case) -> list[str]:
        places = [*self.copied, self.compiler]
        if _has_an_earlier_call(case):
            places += [self.earlier_input, ("runner/graphs.py", "call_earlier")]
        return [function_source(*place) for place in places]

    def interpret(self, outcome: Outcome, log: str) -> Outcome:
        if log.count(EARLIER_CALL_BEGINS) > log.count(EARLIER_CALL_ENDS):
            return Outcome("raised", error=f"{LIMIT}the earlier call ends the process", sticky=True)
        return outcome


def _has_an_earlier_call(case: Case) -> bool:
    return any(mode in modes.EARLIER_CALLS for mode in case.modes)


def _earlier_input(case: Case, name: str, shape: modes.Declared) -> str:
    if shape == "weight":
        return name
    repeats = [2 if size is None and modes.OTHER_SIZES in case.modes else 1 for size in shape]
    return f"earlier_input({name}, {repeats})"
