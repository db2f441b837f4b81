"""Further runs of a minimal case, which show where it goes and whether the side at fault contradicts itself."""

import dataclasses

import numpy as np
from msgspec.structs import replace

from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import OTHER_POISON, PATIENT, Conditions
from fuzzer.findings.finding import Observations
from fuzzer.oracle.finite_differences import CLEAR_MARGIN, slope_at
from fuzzer.oracle.tolerance import differing
from fuzzer.oracle.verdict import Failure, Side, Trial
from fuzzer.targets.compat.single_calls import api_of
from fuzzer.targets.outcome import Outcome
from strategies.catalogue import OPERATORS
from strategies.model.case import VIEWS, BigCall, Case, Program
from strategies.model.dtypes import INEXACT
from strategies.model.edits import relaid, widened
from strategies.model.operator import Operator

WATCHED_CALLS = 2
WATCHED_LOG_BYTES = 1 << 21  # each kernel logs about a kilobyte
STAND_INS = ("multiply",)


def observe(pair: Pair, op: Operator, failure: Failure) -> Observations:
    return _OF_SORT[type(failure.case)](pair, op, failure)


def _where_it_goes(pair: Pair, op: Operator, case: Case, side: Side) -> Observations:
    """Runs the call once more, with its library's log on."""
    if pair.shares_kernels and (graph := pair.targets[side].backend.graph) and graph.watched_in_eager_mode:
        side = "reference"
    backend, function = pair.targets[side].backend, case.alias or (*op.calls.names[case.form], op.name)[0]
    function = api_of(case) if backend.runs_torch else function
    if not backend.process.can_be_watched:
        return Observations()
    # A graph that has run before has chosen its kernels already.
    watching = Conditions(cpu_seconds=0.1, stall_seconds=0.5, fresh=backend.graph is not None, watched=function)
    [outcome] = pair.run_one_side(op, [replace(case, repeat=1)], side, watching)
    operand = case.receiver[0] if case.operands else op.parameters.dtype
    watched = backend.library.read_watched(pair.sandboxes[side].log_tail(WATCHED_LOG_BYTES), outcome.error, operand)
    return Observations(watched.locations, watched.documented_dtypes)


def _observe_big_call(pair: Pair, op: Operator, failure: Failure) -> Observations:
    """It goes where its small one does."""
    assert isinstance(failure.case, BigCall)
    return _where_it_goes(pair, op, failure.case.small, failure.verdict.side)


def _observe_call(pair: Pair, op: Operator, failure: Failure) -> Observations:
    seen = _where_it_goes(pair, op, failure.case, failure.verdict.side)
    if failure.verdict.kind == "hang" or failure.verdict.is_of_precision:
        return seen
    if failure.at_fault.died:
        return replace(seen, plain_crash=_dies_on_any_heap(pair, op, failure))
    seen = replace(seen, contradiction=_another_way_that_is_right(pair, op, failure))
    if failure.wrong_places.size and (wide := widened(op, failure.case, integers=True)) != failure.case:
        [outcome] = pair.run_one_side(op, [wide], failure.verdict.side)
        seen = replace(seen, right_in_float64=_is_right(failure, outcome))
    return _with_its_own_slope(pair, op, failure, seen) if failure.verdict.kind == "gradient" else seen


def _observe_program(pair: Pair, op: Operator, failure: Failure) -> Observations:
    """Its source is that of its calls, the last first. Those that only stand for their role are left out."""
    calls = [step.call for step in reversed(failure.case.steps) if step.call.op in OPERATORS]
    own = [call for call in calls if call.op not in STAND_INS] or calls
    watched = (_where_it_goes(pair, OPERATORS[call.op], call, failure.verdict.side) for call in own[:WATCHED_CALLS])
    locations = tuple(dict.fromkeys(place for each in watched for place in each.locations))
    return Observations(locations, plain_crash=failure.verdict.kind == "crash" and _dies_on_any_heap(pair, op, failure))


_OF_SORT = {Case: _observe_call, Program: _observe_program, BigCall: _observe_big_call}


def _dies_on_any_heap(pair: Pair, op: Operator, failure: Failure) -> bool:
    outcome = failure.at_fault
    if outcome.damages_the_heap or outcome.exited or failure.case.repeat > 1:
        return False
    if outcome.harmless:
        return True
    heaps = (dataclasses.replace(PATIENT, poison=poison) for poison in (0, OTHER_POISON))
    runs = (pair.run_one_side(op, [failure.case], failure.verdict.side, heap)[0] for heap in heaps)
    return all(run.error == outcome.error for run in runs)


def _another_way_that_is_right(pair: Pair, op: Operator, failure: Failure) -> str:
    case = failure.case
    ways: list[tuple[str, Case]] = [
        *(("another layout", relaid(case, layout)) for layout in ("contiguous", *VIEWS) if layout != "expanded"),
        ("another layout", replace(case, upstream="contiguous" if case.upstream != "expanded" else case.upstream)),
        *(("another form of the call", case.in_form(form)) for form in op.forms),
    ]
    ways = [(name, way) for name, way in ways if way != case and op.can_spell(way) and pair.can_run(op, way)]
    outcomes = pair.run_all(op, [way for _, way in ways], failure.verdict.side)
    return next((name for (name, _), outcome in zip(ways, outcomes, strict=True) if _is_right(failure, outcome)), "")


def _is_right(failure: Failure, outcome: Outcome) -> bool:
    """Whether an outcome of the side at fault is free of the failure."""
    verdict, other = failure.verdict, failure.other
    if verdict.kind == "accepts":
        return outcome.status == "raised" and not outcome.reading.excuse
    if outcome.status != "returned" or outcome.error:
        return False
    if verdict.expected and verdict.tolerance:
        result = Failure(Trial(failure.case, outcome, outcome), verdict).actual
        fits = result and result.shape == verdict.expected.shape
        return bool(
            result and fits and not differing(result.values, verdict.expected.values, verdict.tolerance.values).any()
        )
    if verdict.kind == "structure":
        return outcome.structure[verdict.position] == other.structure[verdict.position]
    if verdict.kind in ("shape", "dtype"):
        return [getattr(each, verdict.kind) for each in outcome.outputs] == [
            getattr(each, verdict.kind) for each in other.outputs
        ]
    return verdict.kind != "gradient" or bool(outcome.gradients)


def _with_its_own_slope(pair: Pair, op: Operator, failure: Failure, seen: Observations) -> Observations:
    actual, expected, case = failure.actual, failure.verdict.expected, failure.case
    if not (actual and expected and failure.wrong_places.size) or case.dtype not in INEXACT:
        return seen
    name, place = list(op.differentiated(case))[failure.verdict.position], failure.wrong_places[0]
    slope = pair.answer(op, slope_at(op, case, name, place, failure.verdict.side))
    if slope is None:
        return seen
    if slope.kink:
        return replace(seen, no_derivative=True)
    got, wanted = (complex(array.values.flat[place]) for array in (actual, expected))
    is_clear = not np.isfinite(got) or abs(got - slope.value) > CLEAR_MARGIN / 10 * (
        abs(wanted - slope.value) + slope.error
    )
    return replace(seen, contradiction="its own finite differences") if is_clear else seen
