"""Where the reference has no answer, the subject must still agree with itself.

That is so where the reference refuses a call, where the result is random, and where the API leaves it open.
"""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from fuzzer.codegen.validate import is_valid
from fuzzer.oracle.judge import is_specified
from fuzzer.oracle.tolerance import coarsest, differing, rounding_tolerance
from fuzzer.oracle.verdict import ITS_FUNCTION, ROW_ALONE, UNDER_NO_GRAD, Inquiry, Trial, Verdict
from strategies.model.case import Array, Case, Tensor
from strategies.model.dtypes import Values
from strategies.model.edits import without_gradients
from strategies.model.modes import NOTHING_RECORDED
from strategies.model.operator import Operator

# Times the dtype's tolerance. Another kernel may round in another way, and no exact result tells here by how much.
ROOM = 10
ROWS_TRIED = 4


def against_itself(op: Operator, trial: Trial) -> Inquiry[Trial]:
    """For a trial whose sides differ, and that the reference could not fault."""
    case = trial.case
    if trial.subject.status != "returned" or case.broken:
        return trial
    may_be_invalid = trial.reference.status != "returned" and not trial.reference.reading.excuse
    is_open = not (may_be_invalid or is_specified(op, case))  # an operator's rules hold for valid calls alone
    if not (is_open or op.results.random or trial.reference.status != "returned"):
        return trial
    for basis, twin in _twins(op, case):
        [outcome] = yield "subject", [twin]
        if verdict := _first_difference(trial, outcome.outputs, basis):
            [again] = yield "subject", [case]  # an open result may be whatever lay in memory
            if again.outputs == trial.subject.outputs:
                return replace(trial, verdicts=(verdict,))
    verdict = (yield from _spoilt_row(op, trial)) if is_open else None
    return replace(trial, verdicts=(verdict,)) if verdict else trial


def _twins(op: Operator, case: Case) -> Iterator[tuple[str, Case]]:
    """Other ways to the same values, each with the basis of its verdict."""
    if case.grad:
        yield UNDER_NO_GRAD, replace(case, modes=(*case.modes, NOTHING_RECORDED))
    if op.inner and not (op.inner.each or op.spellings["torch"] or op.spellings["numpy"]):
        [call] = op.inner_calls(replace(case, grad=False))
        if is_valid(op.inner.op, call):
            yield ITS_FUNCTION, call


def _first_difference(trial: Trial, twins: tuple[Array, ...], basis: str) -> Verdict | None:
    for position, (actual, twin) in enumerate(zip(trial.subject.outputs, twins, strict=False)):
        if actual != twin and actual.shape == twin.shape:
            tolerance = _tolerance(trial.case, twin)
            if differing(actual.values, twin.values, tolerance).any():
                return Verdict("value", "subject", position, twin, Array.of(tolerance, "float64"), basis=basis)
    return None


def _tolerance(case: Case, result: Array) -> Values:
    precision = coarsest(result.dtype) and coarsest(result.dtype, *(operand.dtype for operand in case.operands))
    return ROOM * rounding_tolerance(result.values, precision)


def _spoilt_row(op: Operator, trial: Trial) -> Inquiry[Verdict | None]:
    """One row with a NaN, say, leaves the whole result open. The others still have the result that they have alone.

    The reference shows that the rows are independent in this call, since it gives the same in the batch and alone.
    """
    case, outputs = without_gradients(trial.case), trial.subject.outputs[:1] + trial.reference.outputs[:1]
    rows = case.tensors[0][1].shape[0] if case.rank else 0
    has_one_answer = not (op.results.random or op.results.invariant or op.results.equivalent)
    if not (has_one_answer and rows > 1 and len(outputs) == 2 and outputs[0].shape == outputs[1].shape):
        return None
    actual, reference = outputs
    if actual.shape[:1] != (rows,) or actual.dtype != reference.dtype:
        return None
    tolerance = _tolerance(case, reference)
    disputed = np.flatnonzero(differing(actual.values, reference.values, tolerance).reshape(rows, -1).any(1))
    if not (disputed.size and _has_an_open_row(op, case, rows)):
        return None
    if not (yield from _has_independent_rows(case, reference)):
        return None
    for row in disputed[:1].tolist() + disputed[1:][-1:].tolist():
        alone, span = _one_row(case, row, rows), slice(row, row + 1)
        right = Array.of(reference.values[span], reference.dtype)
        [reference_alone] = yield "reference", [alone]
        if reference_alone.outputs[:1] != (right,) or not is_specified(op, alone):
            continue
        [subject_alone] = yield "subject", [alone]
        if _is_close(subject_alone.outputs[:1], right):
            allowed = np.full(actual.shape, np.inf)
            allowed[span] = tolerance[span]
            return Verdict("value", "subject", 0, reference, Array.of(allowed, "float64"), basis=ROW_ALONE)
    return None


def _has_an_open_row(op: Operator, case: Case, rows: int) -> bool:
    """If not, it is the rows' combination that the API leaves open, as with repeated values."""
    try:
        return not all(is_specified(op, _one_row(case, row, rows)) for row in range(rows))
    except (IndexError, ValueError):  # a row alone is no valid call, as where an index points into another
        return False


def _has_independent_rows(case: Case, result: Array) -> Inquiry[bool]:
    """One row alone may give the same by chance, as index 0 does."""
    rows = range(result.shape[0])[:ROWS_TRIED]
    outcomes = yield "reference", [_one_row(case, row, result.shape[0]) for row in rows]
    wanted = (Array.of(result.values[row : row + 1], result.dtype) for row in rows)
    return all(_is_close(outcome.outputs[:1], right) for outcome, right in zip(outcomes, wanted, strict=True))


def _one_row(case: Case, row: int, rows: int) -> Case:
    def cut(_: str, tensor: Tensor) -> Tensor:
        return tensor.holding(tensor.values[row : row + 1]) if tensor.shape[:1] == (rows,) else tensor

    return case.map_tensors(cut)


def _is_close(outputs: tuple[Array, ...], right: Array) -> bool:
    tolerance = rounding_tolerance(right.values, coarsest(right.dtype))
    return any(
        each.shape == right.shape and not differing(each.values, right.values, tolerance).any() for each in outputs
    )
