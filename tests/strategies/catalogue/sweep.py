"""Holds each declaration to the installed frameworks. Its sketches are drawn once, and only as far as a check reads.

Two test files take half of the catalogue each, because xdist gives a whole file to one process.
"""

from copy import copy
from itertools import islice, tee

import pytest

from fuzzer.codegen.validate import validate
from fuzzer.oracle.verdict import Failure
from fuzzer.targets.paddle.library import PADDLE
from strategies.catalogue import OPERATORS
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import Filler, Variant, fan_out
from strategies.model.dtypes import DTYPES
from tests.strategies.catalogue.paddle_bugs import is_expected

MOST_SKETCHES = 300
PLAIN_SKETCHES = 22
# Each of the data, and of the indices.
PLAIN_DTYPES = (
    ("float32", "int64"),
    ("int64", "int64"),
    ("complex64", "int64"),
    ("float32", "int32"),
    ("float16", "int64"),
)
KINDS_OF_A_WRONG_MAPPING = ("shape", "value")


def on_half_of_the_catalogue(half):
    """Layers, optimizers and their kin take longer, so theirs are slow tests."""
    operators = list(OPERATORS.values())[half::2]
    return pytest.mark.parametrize(
        "op",
        [pytest.param(op, id=op.name, marks=() if op.calls.fits_a_graph else pytest.mark.slow) for op in operators],
    )


def faults_of(pair, op):
    sketches = valid_sketches(op)
    return [
        *disagreements(pair, op, copy(sketches)),
        *(f"no case calls {alias or op.name} as {form}" for form, alias in uncalled(pair, op, copy(sketches))),
        *(f"{name} never leaves its default" for name in idle_options(op, copy(sketches))),
    ]


def valid_sketches(op):
    """A copy of this iterator starts anew without drawing again."""
    return tee(sketch for sketch, _ in islice(draw_sketches(op, 0), MOST_SKETCHES) if not sketch.broken)[0]


def disagreements(pair, op, sketches):
    """On plain input the two libraries agree, except where Paddle has a known bug. So a wrong mapping shows here."""
    while batch := list(islice(sketches, PLAIN_SKETCHES)):
        trials = plain_trials(pair, op, batch)
        failures = [Failure(trial, verdict) for trial in trials for verdict in trial.verdicts]
        failures = [each for each in failures if each.verdict.kind in KINDS_OF_A_WRONG_MAPPING]
        if unexpected := [each for each in failures if not is_expected(op, each)]:
            return [described(op, each) for each in unexpected]
        if any(all(each.trial is not trial for each in failures) for trial in trials):
            return []
    return ["no plain case is compared and agrees"]


def described(op, failure):
    tensors = ", ".join(f"{name}: {tensor.dtype}{list(tensor.shape)}" for name, tensor in failure.case.tensors)
    return f"{failure.verdict.kind} of {'; '.join(PADDLE.call(op, failure.case).assigned_to('out'))} with {tensors}"


def plain_trials(pair, op, sketches):
    """With ordinary values, in the first dtype that both libraries take."""
    fillers = [Filler(op, sketch) for sketch in sketches]
    for dtype, index_dtype in PLAIN_DTYPES:
        plain = Variant(dtype, "ordinary", dtype, op.forms[0], index_dtype=index_dtype)
        cases = without_empty_operands(filler.case(plain) for filler in fillers)
        if compared := [trial for trial in tried(pair, op, cases) if trial.compared]:
            return compared
    return []


def uncalled(pair, op, sketches):
    """The forms and names that the fan-out never makes, or that Paddle lacks. Plain cases have called the first."""
    left = {(form, alias) for form in op.forms for alias in ("", *op.calls.names[form][1:])} - {(op.forms[0], "")}
    other_dtypes = set(DTYPES) - {"float32", "int64", "complex64"}
    while left and (sketch := next(sketches, None)):
        cases = without_empty_operands(each for _, each in fan_out(op, sketch, other_dtypes))
        wanted = {(each.form, each.alias): each for each in cases if (each.form, each.alias) in left}
        trials = tried(pair, op, list(wanted.values()))
        left -= {(trial.case.form, trial.case.alias) for trial in trials if not trial.subject.lacks_api}
    return sorted(left)


def idle_options(op, sketches):
    idle = dict(op.parameters.defaults)
    while idle and (sketch := next(sketches, None)):
        idle = {name: default for name, default in idle.items() if sketch.args.get(name, default) == default}
    return list(idle)


def without_empty_operands(cases):
    return [each for each in cases if all(operand.size for operand in each.operands)]


def tried(pair, op, cases):
    for each in cases:
        validate(op, each)
    for trial in pair.try_all(op, cases):
        if trial.subject.error == "SIGILL":
            pytest.skip("Paddle's kernel needs instructions that this processor lacks, such as AVX-512")
        yield trial
