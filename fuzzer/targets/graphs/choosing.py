"""Draws the modes of a graph: which dimensions are unknown, which inputs are weights, and what was called before."""

from dataclasses import dataclass
from random import Random

from msgspec.structs import replace

from fuzzer.targets.graphs import modes
from fuzzer.targets.graphs.modes import can_be_constant
from fuzzer.targets.parts import Modes
from strategies.model.case import Case, Program
from strategies.model.modes import Mode
from strategies.model.operator import Operator

WEIGHT_SHARE = 0.6  # of the inputs after the first
MODEL_SHARE = 0.8  # of the programs have weights, as a model has, and as many give only their last results
CONSTANT_SHARE = 0.1  # of the calls have nothing but weights, and are computed as the model is loaded
MADE_SHARE = 0.25  # of the inputs that could be are constants that the graph makes itself
# A bytecode tracer also guards on Python arguments.
WITH_ARGUMENTS = (modes.OTHER_VALUES, modes.OTHER_ARGUMENT, modes.OTHER_SIZES, modes.OTHER_SIZES)


@dataclass(frozen=True)
class GraphModes(Modes):
    unknown_share: float = 0.6  # of the graphs have unknown dimensions, beside those that are called with two sizes
    has_weights: bool = False
    earlier_calls: tuple[Mode, ...] = (modes.OTHER_VALUES, modes.OTHER_SIZES, modes.OTHER_SIZES)
    earlier_share: float = 0.3  # of the graphs
    has_an_eval_mode: bool = False

    def of_call(self, op: Operator, case: Case, random: Random, outputs: int) -> list[Case]:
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
        calls = self._with_an_earlier_call(random, case.grad, batch, every, some)
        fixed = [name for name, _ in inputs[1:] if name not in weights and can_be_constant(op, case, name)]
        made = [Mode(modes.CONSTANT, name) for name in fixed if random.random() < MADE_SHARE]
        return [replace(case, modes=(*saved, *made, *calls))]

    def of_program(self, program: Program, random: Random) -> Program:
        saved = [each for each in (modes.WEIGHTS, modes.HIDDEN) if self.has_weights and random.random() < MODEL_SHARE]
        has_gradients = any(step.role == "backward" for step in program.steps)
        batch, every = [Mode(modes.FIRST)], [Mode(modes.FIRST), Mode(modes.LATER)]
        return replace(program, modes=(*saved, *self._with_an_earlier_call(random, has_gradients, batch, every)))

    def _with_an_earlier_call(self, random: Random, has_gradients: bool, *choices: list[Mode]) -> list[Mode]:
        """Perhaps one of the choices of unknown dimensions, and perhaps an earlier call."""
        earlier = random.choice(self.earlier_calls) if random.random() < self.earlier_share else None
        if has_gradients and random.random() < self.earlier_share:  # as when a model is evaluated before it is trained
            earlier = random.choice((modes.UNDER_NO_GRAD, modes.IN_EVAL_MODE)[: 1 + self.has_an_eval_mode])
        if earlier == modes.OTHER_SIZES and any(choices):
            return [*random.choice(list(filter(None, choices))), earlier, modes.OTHER_VALUES]
        unknown = random.choice(choices) if random.random() < self.unknown_share else []
        # Every earlier call has other values. Saying so lets the reducer try whether those are enough.
        calls = [earlier] if earlier and earlier not in (modes.OTHER_VALUES, modes.OTHER_SIZES) else []
        return [*unknown, *calls, modes.OTHER_VALUES] if earlier else unknown
