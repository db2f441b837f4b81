"""The part of a back end that makes a graph of the function `forward`, and calls it.

Its adapter has a *compiler*: a function of `forward`, its inputs, what is `declared` of each, and some options, that
gives the graph. A script carries a copy of it. In the sandbox, cases that differ only in their values share a graph.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from fuzzer.codegen.inlining import function_source
from fuzzer.runner.graphs import EARLIER_CALL_BEGINS, EARLIER_CALL_ENDS
from fuzzer.targets.error_texts import LIMIT
from fuzzer.targets.graphs import modes
from fuzzer.targets.graphs.arguments import PARAMETER, with_a_parameter
from fuzzer.targets.outcome import Outcome
from strategies.model.case import Case, Program
from strategies.model.modes import Mode
from strategies.model.program import NO_GRAD, receiver
from strategies.model.source import Source, source

Place = tuple[str, str]  # of a function of the runner: its file and its name


def _passes_to_leave_out(case: Case) -> dict[str, Any]:
    return {"without": without} if (without := modes.switched_off(case)) else {}


@dataclass(frozen=True)
class Graph:
    compiler: Place
    options: Mapping[str, Any] = field(default_factory=dict)  # that the compiler is always given
    options_for: Callable[[Case], dict[str, Any]] = _passes_to_leave_out  # and those that a case's modes add
    copied: tuple[Place, ...] = ()  # what the compiler calls
    earlier_input: Place = ("", "")  # needed if it has a mode with an earlier call
    has_an_eval_mode: bool = False  # what its compiler gives has `eval()` and `train()`
    holds_writes: bool = False  # of a program, to views and to its inputs

    # Whose fault a failure is
    has_every_kernel: bool = False  # that eager mode has, so a missing one is no excuse
    stages: Mapping[Mode, str] = field(default_factory=dict)  # the compilers that stop at an earlier stage
    inherits: tuple[Mode, ...] = ()  # stages before its own, whose faults another target reports
    first_stage: Mode | None = None  # of its own. A fault that is there already is named after it.
    # The passes that can be switched off. It is given a function that runs the case, and gives what that printed.
    passes: Callable[[Callable[[], str]], list[str]] = lambda log: []
    usual_passes: tuple[str, ...] = ()  # most of its faults need these, and no other
    watched_in_eager_mode: bool = False  # it runs none of the library's kernels, but is written kernel by kernel
    # The part of it that a failure comes from, where that shows without running it. It is given the wrong outcome,
    # the other one, the case and the keys of its essential facts.
    own_place: Callable[[Outcome, Outcome, Case, Collection[str]], str] = lambda *_: ""

    def can_hold(self, program: Program) -> bool:
        """A graph is one function, with at most one backward pass after it."""
        roles = [step.role for step in program.steps if step.role != "track" or receiver(step) not in program.args]
        calls = roles[:-1] if roles[-1:] == ["backward"] else roles
        if self.holds_writes:
            return set(calls) <= {"call", "view", "write"}
        return set(calls) <= {"call", "view"} and all(step.within != NO_GRAD for step in program.steps)

    def traced(self, call: Source, case: Case, library: str, constants: Mapping[str, str] = {}) -> Source:
        """`constants` has the source of the inputs that the graph makes itself."""
        inputs = [(name, tensor) for name, tensor in case.inputs if name not in constants]
        names, shapes = [name for name, _ in inputs], [modes.declared(case, *each) for each in inputs]
        earlier = [_earlier_input(case, name, shape) for name, shape in zip(names, shapes, strict=True)]
        parameters, arguments = names, names
        if lifted := modes.OTHER_ARGUMENT in case.modes and with_a_parameter(call):
            call, parameters = lifted.call, [*names, PARAMETER]
            arguments, earlier = [*names, repr(lifted.value)], [*earlier, repr(lifted.other)]
        compiler, options = self._compilation(case)
        keywords = "".join(f", {name}={value!r}" for name, value in options.items())
        call = call.after(*(f"{name} = {made}" for name, made in constants.items()))
        steps = [f"graph = {compiler}(forward, [{', '.join(names)}], {shapes}{keywords})"]
        if _has_an_earlier_call(case):
            steps.append(f"call_earlier(graph, forward, [{', '.join(earlier)}])")
        if modes.IN_EVAL_MODE in case.modes and self.has_an_eval_mode:
            steps = [steps[0], "graph.eval()", steps[1], "graph.train()"]
        if modes.UNDER_NO_GRAD in case.modes:
            steps = ["\n    ".join([f"with {library}.no_grad():", *steps])]
        return source(call.as_function("forward", parameters), *steps, f"graph({', '.join(arguments)})")

    def _compilation(self, case: Case) -> tuple[str, dict[str, Any]]:
        stage = next((self.stages[mode] for mode in case.modes if mode in self.stages), None)
        return (stage, {}) if stage else (self.compiler[1], {**self.options, **self.options_for(case)})

    def helpers(self, case: Case) -> list[str]:
        places = [*self.copied, self.compiler]
        if _has_an_earlier_call(case):
            places += [self.earlier_input, ("runner/graphs.py", "call_earlier")]
        return [function_source(*place) for place in places]


def padding_of_rank_0(outcome: Outcome, other: Outcome, *_: object) -> str:
    """For a back end that has no tensors of rank 0."""
    results = zip(outcome.outputs, other.outputs, strict=False)
    return "its 0-d tensors" if any((ours.shape, theirs.shape) == ((1,), ()) for ours, theirs in results) else ""


def unless_in_an_earlier_call(outcome: Outcome, log: str) -> Outcome:
    """A death in the call that only prepares the graph says nothing about the case."""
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
