"""The modes in which a case can become a graph. One that is about no tensor holds for all that it can."""

from typing import Literal

from msgspec.structs import replace

from strategies.model.call_forms import WRITING_FORMS
from strategies.model.case import Case, Program, Step, Tensor
from strategies.model.dtypes import CARRIED, COMPLEX
from strategies.model.modes import Mode
from strategies.model.operator import Operator

FIRST, LATER = "unknown_first", "unknown_later"
WEIGHT = "weight"
WEIGHTS = Mode("weights")  # all of a program's but the first
# A pass fuses two calls only if the value between them stays in the graph. Eager mode then gives that one.
HIDDEN = Mode("hidden")
WITHOUT = "without_pass"  # it is about that pass
# The graph has been called before. Where its sizes were other, each unknown dimension was twice as long.
OTHER_VALUES, OTHER_SIZES = Mode("other_values"), Mode("other_sizes")
OTHER_ARGUMENT = Mode("other_argument")
UNDER_NO_GRAD, IN_EVAL_MODE = Mode("no_grad_before"), Mode("eval_before")  # that call, which was the first
EARLIER_CALLS = (OTHER_VALUES, OTHER_SIZES, OTHER_ARGUMENT, UNDER_NO_GRAD, IN_EVAL_MODE)
CONSTANT = "constant"  # it is about an input that the graph makes itself
# In place of the back end, a stage that comes before it: the plain graph, or that graph saved and loaded again.
PLAIN, RELOADED = Mode("plain_graph"), Mode("reloaded")
MOST_CONSTANTS = 64  # elements

Declared = list[int | None] | Literal["weight"]


def is_weight(case: Case, name: str) -> bool:
    return Mode(WEIGHT, name) in case.modes or (WEIGHTS in case.modes and name != case.tensors[0][0])


def is_constant(case: Case, name: str) -> bool:
    return Mode(CONSTANT, name) in case.modes


def can_be_constant(op: Operator, case: Case, name: str) -> bool:
    tensor = dict(case.inputs)[name]
    is_short = tensor.layout == "contiguous" and 0 < tensor.size <= MOST_CONSTANTS
    is_literal = is_short and tensor.dtype not in (*CARRIED, *COMPLEX)
    return is_literal and name not in op.differentiated(case, integers=True) and case.form not in WRITING_FORMS


def declared(case: Case, name: str, tensor: Tensor) -> Declared:
    """What the graph is told of an input: its shape, with None for an unknown dimension, or that it is a weight."""
    if is_weight(case, name):
        return list(tensor.shape) if PLAIN in case.modes else "weight"
    unknown = {mode.key for mode in case.modes if mode.about in (name, "")}
    return [None if (LATER if axis else FIRST) in unknown else size for axis, size in enumerate(tensor.shape)]


def up_to(stage: Mode, case: Case) -> Case:
    return replace(case, modes=(*(mode for mode in case.modes if mode != OTHER_ARGUMENT), stage))


def after_other_values(case: Case) -> Case:
    return replace(case, modes=(*(mode for mode in case.modes if mode not in EARLIER_CALLS), OTHER_VALUES))


def switched_off(case: Case) -> list[str]:
    return [mode.about for mode in case.modes if mode.key == WITHOUT]


def modes_inside(program: Program, step: Step) -> list[tuple[Mode, ...]]:
    """Those that the step's call may have met in the program's graph. What was known of a result is not told."""
    if not any(mode.key in (FIRST, LATER) or mode in (WEIGHTS, *EARLIER_CALLS) for mode in program.modes):
        return []
    constant = {name for name in program.args if is_weight(program, name)}
    for each in program.steps:
        constant.update(each.results if constant.issuperset(each.operands.values()) else ())
    operands = {name: step.operands[name] for name, _ in step.call.inputs}
    weights = [Mode(WEIGHT, name) for name, variable in operands.items() if variable in constant]
    common = (*weights, *(mode for mode in program.modes if mode in EARLIER_CALLS))
    unknown = [mode.key for mode in program.modes if mode.key in (FIRST, LATER)]
    fed = [name for name, variable in operands.items() if variable not in constant]
    groups = [fed, *([name] for name in fed)]
    choices = ((keys, names) for keys in (unknown, *([[FIRST, LATER]] if unknown else [])) for names in groups)
    return list(dict.fromkeys((*common, *(Mode(k, n) for n in names for k in keys)) for keys, names in choices))
