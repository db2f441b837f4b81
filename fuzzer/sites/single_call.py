"""Tries each call that a failing case makes inside its library, alone and on the same values."""

import dataclasses
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from fuzzer.codegen.validate import is_valid
from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import PATIENT
from fuzzer.oracle.verdict import Failure
from strategies.catalogue import lookup
from strategies.errors import InputError
from strategies.model.case import Case
from strategies.model.edits import without_gradients
from strategies.model.operator import Operator
from strategies.traced.as_written import as_written
from strategies.traced.binding import apis_with_a_line, bind
from strategies.traced.filling import filled
from strategies.traced.kernels.public_calls import is_a_known_kernel

MOST_CALLS = 40
LOG_BYTES = 1 << 22


class InnerCalls(NamedTuple):
    failing: Failure | None = None  # the first that goes wrong as the whole does
    passing: tuple[Case, ...] = ()  # if none does


def inner_calls(pair: Pair, op: Operator, failure: Failure) -> InnerCalls:
    passing = []
    for case in islice(_made_by(pair, op, failure), MOST_CALLS):
        [trial] = pair.try_batch(lookup(case.op), [case])
        own = trial.failure_like(failure.verdict)
        if own and own.at_fault.stable_error == failure.at_fault.stable_error:
            return InnerCalls(own)
        if not (trial.verdicts or trial.subject.died or trial.subject.reading.excuse or trial.reference.reading.excuse):
            passing.append(case)
    return InnerCalls(None, tuple(passing))


def _made_by(pair: Pair, op: Operator, failure: Failure) -> Iterator[Case]:
    """A call comes after those that it makes."""
    sandbox, whole, seen = pair.sandboxes["subject"], failure.case, set[tuple[object, ...]]()
    recording = dataclasses.replace(PATIENT, cpu_seconds=0.3, recorded=tuple(apis_with_a_line()))
    pair.run_one_side(op, [replace(whole, repeat=1)], "subject", recording)
    sandbox.retire_child()
    for call in sandbox.target.library.read_recorded(sandbox.log_tail(LOG_BYTES)):
        with suppress(InputError):
            traced = bind(call)
            case, unlike = as_written(traced, filled(traced, 1))
            has_gradients = whole.grad and case.grad and any(spec.tracked for spec in traced.specs)
            case = replace(case, order=whole.order) if has_gradients else without_gradients(case)
            key = case.op, call.api, repr(case.args), case.frozen
            is_the_whole = case.op == op.name and not is_a_known_kernel(call.api)
            if not (unlike or is_the_whole or key in seen) and is_valid(traced.op, case):
                seen.add(key)
                yield from [case] if pair.can_run(traced.op, case) else []
