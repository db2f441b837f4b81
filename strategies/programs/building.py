"""Puts a program together, step by step. Each method adds a step if it finds a fitting one, and otherwise nothing."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from strategies.catalogue import step_operator
from strategies.catalogue.programs.actions import TRACK
from strategies.catalogue.programs.blocks import looks_at_a_tensor
from strategies.draw.shapes import chance, choice, number
from strategies.model.case import Array, Program, Step, Tensor
from strategies.model.dtypes import COMPLEX, INEXACT
from strategies.model.edits import plain_values
from strategies.model.parameters import Draw
from strategies.model.program import CONDITION, NO_GRAD, SHARING, Action
from strategies.programs.edits import action_step, with_graphs_retained
from strategies.programs.links import Link, Purpose, Repertoire, open_operands, signature

TRIES = 4  # to find a link that suits a value
REUSE_PERCENT = 55  # of a call's other operands, where an earlier value has their dtype and shape


@dataclass(eq=False)
class Memory:
    """What the views of one tensor have in common."""

    sources: frozenset[str] = frozenset()  # the leaves that its gradient reaches
    is_leaf: bool = False  # of the graph, so that only a write under `no_grad` is allowed
    # No step writes it: the sides may differ in what they share of it, PyTorch would refuse, or it holds the indices
    # that a backward pass trusts.
    is_closed: bool = False


@dataclass(eq=False)
class Value:
    name: str
    like: Array  # has its dtype and shape
    memory: Memory

    @property
    def tracked(self) -> bool:
        return bool(self.memory.sources)


class Builder:
    def __init__(self, draw: Draw, repertoire: Repertoire, *, tracks: bool) -> None:
        """`tracks` says whether inputs may ask for gradients."""
        self.draw, self.repertoire, self._tracks = draw, repertoire, tracks
        self.values: list[Value] = []
        self._inputs: dict[str, Tensor] = {}
        self._tracking: list[Step] = []
        self._steps: list[Step] = []
        self._results = 0

    def __len__(self) -> int:
        return len(self._steps)

    def program(self, kind: str) -> Program:
        return Program(kind, dict(self._inputs), steps=(*self._tracking, *with_graphs_retained(self._steps)))

    def pick(self, suits: Callable[[Value], object] = lambda _: True) -> Value | None:
        """The latest more often than the others."""
        fitting = [value for value in reversed(self.values) if suits(value)]
        return (fitting[0] if not chance(self.draw, 55) else choice(self.draw, fitting)) if fitting else None

    def leads_on(self, link: Link) -> bool:
        """Whether some call takes its result."""
        return any(self.repertoire.taking("call", signature(each)) for each in link.results[:1])

    def new_input(self, tensor: Tensor, *, tracked: bool = False) -> Value:
        tracked = tracked and self._tracks and tensor.dtype in INEXACT
        name = f"x{len(self._inputs) + 1}"
        value = Value(name, tensor, Memory(frozenset([name]), is_leaf=True) if tracked else Memory())
        self._inputs[value.name] = tensor
        if tracked:
            self._tracking.append(action_step(TRACK, {value.name: tensor}))
        return value

    def upstream(self, of: Value, *, tracked: bool = False) -> Value:
        """An input that no step but a backward pass takes."""
        like = Tensor(of.like.dtype, of.like.shape, of.like.data)
        return self.new_input(plain_values(like, like.shape), tracked=tracked)

    def act(self, action: Action, *operands: Value, results: Sequence[tuple[Array, Memory]] = ()) -> list[Value]:
        made = [self._result(like, memory) for like, memory in results]
        step = action_step(action, {value.name: value.like for value in operands}, *(each.name for each in made))
        self._steps.append(step)
        return made

    def apply(
        self, purpose: Purpose, value: Value, within: str = "", suits: Callable[[Link], object] = lambda _: True
    ) -> list[Value] | None:
        """A link on the value. None if there is none, and otherwise its results."""
        options = self.repertoire.taking(purpose, signature(value.like))
        for _ in range(TRIES if options else 0):
            link, name = options[number(self.draw, 0, len(options) - 1)]
            has_gradient = value.tracked and within != NO_GRAD
            passes_it_on = link.backward != "differs" and name not in step_operator(link.call.op).gradients.constants
            if suits(link) and (passes_it_on or not has_gradient):
                return self.add(link, {name: value}, within)
        return None

    def add(self, link: Link, given: dict[str, Value], within: str = "") -> list[Value]:
        """Its other tensors are earlier values or new inputs."""
        call, op = link.call, step_operator(link.call.op)
        first, is_open = next(iter(given.values()), None), open_operands(call)
        flows = link.backward == "agrees" and within != NO_GRAD
        operands: dict[str, Value] = {}
        for name, tensor in call.tensors:
            if tensor.layout != "scalar":
                may_track = flows and name not in op.gradients.constants and tensor.role == "data"
                earlier = given.get(name) or (name in is_open and self._earlier(link, tensor, first, may_track))
                operands[name] = earlier or self._fresh(tensor, may_track and (not first or chance(self.draw, 50)))
        sources = sources_of(value for name, value in operands.items() if flows and name not in op.gradients.constants)
        variables = {name: value.name for name, value in operands.items()}
        if looks_at_a_tensor(within):
            variables[CONDITION] = self._condition().name
        results = self._results_of(link, operands[call.receiver[0]], sources)
        self._steps.append(Step(call, link.role, variables, tuple(each.name for each in results), within))
        return results

    def _results_of(self, link: Link, target: Value, sources: frozenset[str]) -> list[Value]:
        if link.role == "write":
            target.memory.sources |= sources
            return []
        if link.role not in SHARING:
            return [
                self._result(each, Memory(sources) if each.dtype in INEXACT else Memory(is_closed=bool(sources)))
                for each in link.results
            ]
        target.memory.is_closed |= link.sharing_is_open or (len(link.results) > 1 and self._tracks)
        return [self._result(each, target.memory) for each in link.results]

    def _result(self, like: Array, memory: Memory) -> Value:
        self._results += 1
        self.values.append(Value(f"y{self._results}", like, memory))
        return self.values[-1]

    def _fresh(self, tensor: Tensor, tracked: bool) -> Value:
        value = self.new_input(tensor, tracked=tracked)
        if tensor.role == "data":
            self.values.insert(0, value)
        return value

    def _earlier(self, link: Link, tensor: Tensor, first: Value | None, may_track: bool) -> Value | None:
        wanted = signature(tensor)
        fitting = [each for each in self.values if signature(each.like) == wanted and (may_track or not each.tracked)]
        if link.role == "write" and first and not chance(self.draw, 30):  # its operands often overlap otherwise
            fitting = [each for each in fitting if each.memory is not first.memory]
        return choice(self.draw, fitting) if fitting and chance(self.draw, REUSE_PERCENT) else None

    def _condition(self) -> Value:
        fitting = [each for each in self.values if each.like.size and each.like.dtype in INEXACT[:2]]
        if fitting and chance(self.draw, 40):
            return choice(self.draw, fitting)
        values = [number(self.draw, -2, 3) for _ in range(3)]
        return self.new_input(Tensor.of(values, "float32"))


def sources_of(values: Iterable[Value]) -> frozenset[str]:
    return frozenset(source for value in values for source in value.memory.sources)


def is_real(value: Value) -> bool:
    return value.like.dtype not in COMPLEX
