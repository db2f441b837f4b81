"""Short ways to write programs, and to have them judged."""

import re

from msgspec.structs import replace

from fuzzer.minimize.replay import Replayer
from fuzzer.oracle.verdict import Failure
from strategies.catalogue import step_operator
from strategies.catalogue.programs import actions
from strategies.model.case import Case, Program, Step
from strategies.model.program import CONDITION, VIEWS
from tests.cases import number, t


def step(op, *results, role="call", within="", on=None, **args):
    """An argument such as "y1" is a variable. Its stand-in is right once the program is `settled`."""
    own = step_operator(getattr(op, "name", op))
    role = getattr(own, "role", role)
    operands = {name: each for name, each in args.items() if isinstance(each, str) and re.fullmatch(r"[xy]\d+", each)}
    stand_ins = {name: replace(t([1]), role="index" if name == "label" else "data") for name in operands}
    call = Case(own.name, args | stand_ins, "inplace" if role == "write" else own.forms[0])
    return Step(call, role, operands | ({CONDITION: on} if on else {}), results, within)


def track(variable):
    return step(actions.TRACK, x=variable)


def copy_of(variable, result):
    made = step("multiply", result, x=variable, y=number(1))
    return Step(made.call.in_form("operator"), "call", made.operands, made.results)


def view(variable, result, *item):
    return step("Tensor.__getitem__", result, role="view", x=variable, item=item)


def write(op, variable, **args):
    return step(op, role="write", x=variable, **args)


def backward(variable, **options):
    return step(actions.BACKWARD_OF_SUM, y=variable, **options)


def program(*steps, modes=(), **inputs):
    return Program(VIEWS.name, inputs, steps=steps, modes=modes)


def tried(pair, unsettled):
    [trial] = pair.try_batch(VIEWS, Replayer(pair, VIEWS).settled([unsettled]))
    return trial


def failure_of(pair, unsettled):
    trial = tried(pair, unsettled)
    return Failure(trial, *trial.verdicts)


# Paddle 3.3.1 gives x1 a gradient in the row that was overwritten.
LOST_WRITE = program(
    track("x1"),
    copy_of("x1", "y1"),
    view("y1", "y2", 1),
    write("Tensor.zero_", "y2"),
    backward("y1"),
    x1=t([[1, 2], [3, 4]]),
)
