"""A case as one call of PyTorch's. The catalogue's mapping has that call, so no operator is declared twice."""

import ast

from fuzzer.codegen.calls import NO_CALL, Notation, called_by_name, into_a_buffer
from fuzzer.targets.compat.lines import line_source
from fuzzer.targets.registry import backend_named
from strategies.model.case import Case
from strategies.model.modes import TORCH_NAME, WAYS
from strategies.model.operator import Operator
from strategies.model.source import Source
from strategies.torch_calls.apis import api_named, callers, is_an_api
from strategies.torch_calls.binding import Bound, bound, calls_in, written
from strategies.torch_calls.spelling import Call, Spelled, call_of, other_ways, spelled

NOTATION = Notation("torch", dtype="torch.{}")
# The catalogue's options, where PyTorch has another name for them.
RENAMED = {"axis": "dim", "axis1": "dim1", "axis2": "dim2", "epsilon": "eps", "p": "ord", "delta": "beta"}


def as_in_torch(op: Operator, case: Case) -> Source:
    if is_an_api(op.name):
        return line_source(op, case)
    if (found := spelling_of(op, case)) is None:
        return NO_CALL
    return into_a_buffer(found.source, found.with_out, "torch") if found.with_out else found.source


def spelling_of(op: Operator, case: Case) -> Spelled | None:
    """None if the call cannot be spelled as its modes say."""
    if "spelled" not in case.templates:
        ways, call = [mode for mode in case.modes if mode.key in WAYS], single_call(op, case)
        fits = call and len(ways) <= 1 and (not ways or ways[0] in other_ways(call))
        case.templates["spelled"] = spelled(call, next(iter(ways), None)) if call and fits else None
    found: Spelled | None = case.templates["spelled"]
    return found


def api_of(case: Case) -> str:
    usual = callers().get(case.op, (case.op,))[0]
    return next((mode.which for mode in case.modes if mode.key == TORCH_NAME), usual)


def single_call(op: Operator, case: Case) -> Call | None:
    names, api = callers().get(op.name, ()), api_named(api_of(case))
    if not (api and api.name in names):
        return None
    own = (bound(each) for each in calls_in(mapping_of(op, case), _variables(case)) if each.api.name in names)
    found = next(filter(None, own), None) or (namesake(op, case) if f"torch.{op.name}" in names else None)
    return found and call_of(api, found, dict(case.inputs))


def mapping_of(op: Operator, case: Case) -> Source:
    return backend_named("torch").library.call(op, Case(case.op, case.args, op.forms[0], case.grad))


def namesake(op: Operator, case: Case) -> Bound | None:
    """Where the mapping is a formula, PyTorch's function of the same name gets the case's arguments."""
    if (api := api_named(f"torch.{op.name}")) is None or api.is_layer or op.parameters.of_type("subscript"):
        return None
    known, defaults = {each.name for signature in api.signatures for each in signature}, op.parameters.defaults
    given = {name: each for name, each in case.args.items() if name not in defaults or each != defaults[name]}
    call = ast.parse(called_by_name(op, Case(case.op, given), op.name, NOTATION), mode="eval").body
    assert isinstance(call, ast.Call)
    for keyword in call.keywords:
        keyword.arg = keyword.arg if keyword.arg in known else RENAMED.get(str(keyword.arg), keyword.arg)
    found = written(call, _variables(case))
    return found and bound(found)


def _variables(case: Case) -> tuple[str, ...]:
    return tuple(name for name, _ in case.inputs)
