"""Learns which operators can fill each role of a minimal program, by putting others in its steps."""

from collections.abc import Collection, Iterable, Iterator
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from fuzzer.codegen.validate import is_valid
from fuzzer.execution.probing import links_among
from fuzzer.findings.finding import Finding
from fuzzer.minimize.programs.plain_steps import NEW_INPUT
from fuzzer.minimize.replay import Replayer
from fuzzer.oracle.symptom import same_failure
from fuzzer.oracle.verdict import Failure, Trial
from fuzzer.triggers.facts import facts
from fuzzer.triggers.roles import operator_name
from strategies.catalogue import OPERATORS, step_operator
from strategies.catalogue.programs.actions import ACTIONS, LAYERS
from strategies.catalogue.programs.blocks import BLOCKS
from strategies.model.case import Case, Program, Step, Tensor
from strategies.model.operator import Operator
from strategies.model.program import CALLS, CONDITION
from strategies.programs.edits import action_step, data_of, in_block, replacing
from strategies.programs.links import COMMON, Link, Purpose, draw_call, operators_for, signature

PURPOSES: dict[str, Purpose] = {"call": "call", "view": "view", "write": "write"}
FIRST_OPERATORS = 16  # if most of these fail, the rest are spared. Otherwise each gets two more calls.
# Where each try costs a process or a graph, only a few operators are tried.
FEW_OPERATORS = 6
SAMPLED_CALLS = 25  # beside those of its own family, since there are hundreds


class Filling(NamedTuple):
    """Of one step's operator, or of its block."""

    role: str
    failing: tuple[str, ...]  # the minimal program's own comes first
    passing: tuple[str, ...] = ()

    @property
    def is_free(self) -> bool:
        """Whether the operator makes no difference: three quarters fail, or of many at least a clear majority."""
        return len(self.failing) > 1 and len(self.passing) <= max(
            len(self.failing) - FEW_OPERATORS, len(self.failing) // 3
        )


def fillings(replayer: Replayer, failure: Failure, rivals: Collection[Finding]) -> Iterator[Filling]:
    program = failure.trial.program
    is_costly = failure.at_fault.died or any(each.budget.cases_per_sketch for each in replayer.pair.backends)

    def filled(filling: Filling, variants: Iterable[tuple[str, Case]]) -> Filling:
        """An operator counts as failing if one of its calls does."""
        valid = ((name, case) for name, case in variants if name not in filling.failing and is_valid(replayer.op, case))
        runnable = [(name, case) for name, case in valid if replayer.can_run(case)]
        trials = replayer.try_all(failure, [case for _, case in runnable])
        shown = [(name, _shows(replayer.op, failure, rivals, next(trials))) for name, _ in runnable]
        failing = tuple(dict.fromkeys([*filling.failing, *(name for name, fails in shown if fails)]))
        passing = dict.fromkeys([*filling.passing, *(name for name, fails in shown if fails is False)])
        return Filling(filling.role, failing, tuple(name for name in passing if name not in failing))

    for place, step in enumerate(program.steps):
        if step.within in BLOCKS:
            yield filled(Filling("block", (step.within,)), _with_other_blocks(program, place))
        if step.role not in (*CALLS, "hook"):
            continue
        filling = filled(Filling(step.role, (operator_name(step),)), _with_other_actions(program, place))
        if purpose := PURPOSES.get(step.role):
            random = Random(place)
            every = _candidates(random, purpose, step_operator(step.call.op))
            for operators in [every[:FEW_OPERATORS]] if is_costly else [every[:FIRST_OPERATORS], every, every]:
                left = [op for op in operators if not {op.name, f"{op.name}_"} & set(filling.failing)]
                filling = filled(filling, _with_other_operators(replayer, program, place, left, random))
                if filling.is_free and len(filling.failing) >= FIRST_OPERATORS // 2:
                    break
        yield filling


def _shows(op: Operator, failure: Failure, rivals: Collection[Finding], trial: Trial) -> bool | None:
    """None if it says nothing: it could not be compared, or another finding has it."""
    if (found := same_failure(failure, trial)) is None:
        return False if trial.compared and not trial.verdicts else None
    own = facts(op, found.case)
    return None if any(rival.covers(found, own) for rival in rivals) else True


def _with_other_blocks(program: Program, place: int) -> Iterator[tuple[str, Case]]:
    condition = {NEW_INPUT: Tensor.of([1, 2, -1], "float32")}
    for block in BLOCKS:
        yield block, replacing(program, place, in_block(program.steps[place], block, NEW_INPUT), inputs=condition)


def _with_other_actions(program: Program, place: int) -> Iterator[tuple[str, Case]]:
    step = program.steps[place]
    tensors = data_of(step)
    for action in ACTIONS:
        fits = len(LAYERS.get(action, [True])) == max(len(step.results), 1) and len(action.arguments.positional) <= len(
            tensors
        )
        if action.role == step.role != "derivative" and fits:
            other = replace(action_step(action, tensors, *step.results), within=step.within)
            yield operator_name(other), replacing(program, place, other)


def _with_other_operators(
    replayer: Replayer, program: Program, place: int, operators: list[Operator], random: Random
) -> Iterator[tuple[str, Case]]:
    step = program.steps[place]
    first = step.call.receiver[1]
    drawn = (draw_call(random, op, PURPOSES[step.role], first.dtype, first.shape) for op in operators)
    for link in links_among(replayer.pair, [call for call in drawn if call and call.receiver[1].shape == first.shape]):
        if link.role == step.role and not link.sharing_is_open and link.backward != "differs":
            other, inputs = _in_its_place(step, link, program.args)
            if data_of(other).keys() >= data_of(step).keys():  # one that takes fewer has another role
                yield operator_name(other), replacing(program, place, other, inputs=inputs)


def _candidates(random: Random, purpose: Purpose, own: Operator) -> list[Operator]:
    """In any order, so that the first few stand for all."""
    every = operators_for(purpose)
    if purpose == "call":
        kin = [op for op in every if op.family == own.family]
        every = [*(OPERATORS[name] for name in COMMON[purpose]), *kin, *random.sample(every, SAMPLED_CALLS)]
    every = list(dict.fromkeys(every))
    return random.sample(every, len(every))


def _in_its_place(step: Step, link: Link, given: Collection[str]) -> tuple[Step, dict[str, Tensor]]:
    """It gets the step's operands, in order, as far as they fit. `given` are the inputs, and it may add more."""
    spare = [(step.operands[name], t) for name, t in step.call.tensors if name in step.operands and t.role == "data"]
    operands, inputs, broadcasts = {}, {}, step_operator(link.call.op).arguments.broadcasts
    for name, tensor in link.call.tensors:
        if tensor.layout == "scalar":
            continue
        if tensor.role == "data" and spare and (broadcasts or signature(spare[0][1]) == signature(tensor)):
            operands[name], like = spare.pop(0)
            if operands[name] in given and signature(like) == signature(tensor):
                # The minimal values, such as 1 for a factor, may leave it nothing to do.
                inputs[operands[name]] = tensor
        else:
            operands[name] = f"new {name}"
            inputs[operands[name]] = tensor
    operands |= {name: each for name, each in step.operands.items() if name == CONDITION}
    results = (*step.results, *(f"more {number}" for number in range(len(link.results))))[: len(link.results)]
    return replace(step, call=link.call, operands=operands, results=results), inputs
