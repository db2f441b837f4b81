"""Which cases can be put as one call of PyTorch's, and the name and the spelling that each gets."""

from random import Random

from msgspec.structs import replace

from fuzzer.targets.compat.single_calls import single_call, spelling_of
from fuzzer.targets.parts import Limits, Modes
from strategies.model.case import Case
from strategies.model.edits import without_gradients
from strategies.model.modes import AS_IN_TORCH, KEYWORD_ALIAS, TORCH_NAME, WAYS, WITH_OUT, Mode
from strategies.model.operator import Operator
from strategies.torch_calls.apis import callers, is_an_api
from strategies.torch_calls.spelling import other_ways

PLAINEST_SHARE = 0.3
OWN_MODES = {TORCH_NAME, *WAYS} - {KEYWORD_ALIAS}


class Spellings(Modes):
    def of_call(self, op: Operator, case: Case, random: Random, outputs: int) -> list[Case]:
        usual, *others = callers()[op.name]
        name = random.choice([usual, usual, *others])
        named = case if name == usual else replace(case, modes=(*case.modes, Mode(TORCH_NAME, which=name)))
        if (call := single_call(op, named)) is None:
            return [case]
        if not (ways := list(other_ways(call))) or random.random() < PLAINEST_SHARE:
            return [named]
        return [_adapted(op, replace(named, modes=(*named.modes, random.choice(ways))))]


def _adapted(op: Operator, case: Case) -> Case:
    modes = (AS_IN_TORCH, *(mode for mode in case.modes if mode.key in OWN_MODES))
    if (case.form, case.alias, case.modes) != (op.forms[0], "", modes):
        if op.can_spell(plain := case.in_form(op.forms[0])):
            case = replace(plain, modes=modes)
        elif case.form == "operator" and case.tensors[0][1].layout != "scalar":
            case = replace(case, modes=modes)  # PyTorch's functions take a number where only Paddle's operators do
    return without_gradients(case) if case.grad and WITH_OUT in modes else case


def _has_a_call(op: Operator, case: Case) -> bool:
    if AS_IN_TORCH not in case.modes:
        return False
    return bool(case.as_written if is_an_api(op.name) else not case.written and spelling_of(op, case))


# A missing check is the same bug in any spelling, so invalid input is left to the library's own.
LIMITS = Limits(
    order=1,
    invalid_calls=False,
    operators=lambda op: op.name in callers() or is_an_api(op.name),
    calls=_has_a_call,
    adapted=_adapted,
)
