"""The plainest steps of each role. They take a tensor of any shape, and a minimal program has them where it can."""

from collections.abc import Iterator

from msgspec.structs import replace

from strategies.catalogue.programs import actions
from strategies.model.case import Argument, Case, Form, Step, Tensor
from strategies.model.edits import plain_values
from strategies.model.program import CONDITION, receiver
from strategies.programs.edits import action_step, data_of

ONE = Tensor.of(1, "int64").laid_out("scalar")
NEW_INPUT = "x0"
# Among calls, one that saves nothing for the backward pass, one that saves its input, and one its result.
PLAIN_CALLS: dict[str, tuple[tuple[str, Form, dict[str, Argument]], ...]] = {
    "call": (("multiply", "operator", {"y": ONE}), ("sin", "function", {}), ("exp", "function", {})),
    "view": tuple(("Tensor.__getitem__", "method", {"item": item}) for item in (("1:",), (None,), (0,))),
    "write": (("Tensor.zero_", "inplace", {}),),
}
PLAIN_CALLS_OF_TWO: dict[str, tuple[tuple[str, Form], ...]] = {
    "call": (("add", "operator"), ("multiply", "operator")),
    "write": (("add", "inplace"), ("multiply", "inplace")),
}
PLAIN_ACTIONS = {
    "hook": actions.HOOKS,
    "layer": tuple(action for action, results in actions.LAYERS.items() if len(results) == 1),
    "backward": (actions.BACKWARD_OF_SUM,),
    "derivative": (actions.BACKWARD_OF_SUM, actions.BACKWARD, actions.GRAD),
}


def plainer_steps(step: Step) -> Iterator[tuple[Step, dict[str, Tensor]]]:
    """Those that come before it among the plain ones, each with the inputs that it adds."""
    for plain, inputs in _plain_steps(step):
        if _form(plain) == _form(step):
            return
        yield plain, inputs


def is_plain(step: Step) -> bool:
    return any(_form(plain) == _form(step) for plain, _ in _plain_steps(step))


def _form(step: Step) -> object:
    given = {name: value for name, value in step.call.args.items() if name not in step.operands}
    return step.call.op, step.call.form, list(step.operands), {} if step.role == "backward" else given


def _plain_steps(step: Step) -> Iterator[tuple[Step, dict[str, Tensor]]]:
    tensors = data_of(step)
    first, condition = receiver(step), {name: each for name, each in step.operands.items() if name == CONDITION}

    def calling(op: str, form: Form, operands: dict[str, str], given: dict[str, Argument]) -> Step:
        call = Case(op, {**{name: tensors[each] for name, each in operands.items()}, **given}, form)
        return replace(step, call=call, operands=operands | condition, results=step.results[:1])

    like_the_first = {NEW_INPUT: plain_values(tensors[first], tensors[first].shape)}
    for action in PLAIN_ACTIONS.get(step.role, ()):
        has_upstream = "upstream" in action.arguments.positional
        own = dict(list(tensors.items())[: len(action.arguments.positional) - has_upstream])
        results = () if action.role == "backward" else step.results[:1]
        yield action_step(action, own | like_the_first if has_upstream else own, *results), like_the_first
    for op, form, given in PLAIN_CALLS.get(step.role, ()):
        for operand in tensors if step.role == "call" else [first]:
            yield calling(op, form, {"x": operand}, given), {}
    others = [each for name, each in step.operands.items() if each in tensors and name != step.call.receiver[0]]
    inputs = {} if others else like_the_first
    tensors |= inputs
    for op, form in PLAIN_CALLS_OF_TWO.get(step.role, ()) if others or step.role == "write" else ():
        yield from ((calling(op, form, {"x": first, "y": other}, {}), inputs) for other in others or inputs)
