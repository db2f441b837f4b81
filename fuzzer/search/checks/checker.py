"""Runs traced calls, each once, and gives each line its outcome."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple, assert_never

from msgspec.structs import replace

from fuzzer.codegen.validate import validate_arguments
from fuzzer.execution.pair import BATCH_ELEMENTS
from fuzzer.execution.sandbox import Interrupted
from fuzzer.findings.finding import Finding
from fuzzer.minimize.origin import Origin
from fuzzer.minimize.replay import Replayer
from fuzzer.minimize.shape_passes import pieces
from fuzzer.oracle.verdict import Failure, Trial
from fuzzer.search.checks.lines import CheckedLine, LineOutcome
from fuzzer.search.checks.reading import WholeCase, read_line
from fuzzer.search.dispositions import Disposed, Disposition
from fuzzer.search.loop import Loop
from fuzzer.search.results import Result
from fuzzer.targets.outcome import MEMORY_CAP_PASSED
from strategies.catalogue import lookup
from strategies.errors import InputError
from strategies.model.case import Case
from strategies.model.edits import mended, without_gradients
from strategies.model.modes import AS_TENSOR
from strategies.model.operator import Operator
from strategies.model.placeholders import members
from strategies.torch_calls.apis import is_an_api
from strategies.traced.as_written import as_written
from strategies.traced.call import Traced
from strategies.traced.filling import filled
from strategies.traced.kernels.public_calls import is_a_known_kernel
from strategies.traced.mutating import elements, shrunk
from strategies.traced.syntax import is_blank
from strategies.traced.tensors import BadValuesError, TensorSpec

BATCH_CASES, MOST_PIECES = 100, 128
SMALL_CASE = 4096  # elements. Passing the time or memory cap is a hang only on a case as small as a campaign's.
# A line can hold arguments that make no sense, on which an operator's declaration computes in vain.
NONSENSE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class Pending(NamedTuple):
    line: CheckedLine
    call: Traced | Case  # a line may hold a whole case, as JSON
    seed: int = 0
    ulps: int | None = None  # a whole case may bring the distance that it is allowed

    @property
    def has_values(self) -> bool:
        return isinstance(self.call, Case) or any(spec.has_values for spec in self.call.specs)

    @property
    def elements(self) -> int:
        return self.call.elements if isinstance(self.call, Case) else elements(self.call)


class Ready(NamedTuple):
    pending: Pending
    case: Case
    unlike: str  # why the case is only something like the line


class CallChecker:
    """For the lines of one operator."""

    def __init__(self, loop: Loop) -> None:
        self.loop, self.op, self.pair = loop, loop.op, loop.pair

    def check(self, pending: list[Pending], should_stop: Callable[[], bool]) -> None:
        for batch in _batches(pending):
            ready = list(filter(None, map(self._ready, batch)))
            while ready:
                if should_stop():
                    raise Interrupted
                try:
                    ready = ready[self._run(ready) :]
                except NONSENSE as error:
                    if len(ready) == 1:
                        ready[0].pending.line.end("unknown_op", f"the catalogue cannot judge it: {error!r}")
                    else:  # one line at a time, to learn which it was
                        for each in ready:
                            self.check([each.pending], should_stop)
                    break
        self.loop.forget_history()

    def _ready(self, pending: Pending) -> Ready | None:
        call, unlike = pending.call, ""
        try:
            case = call if isinstance(call, Case) else filled(call, pending.seed)
            if isinstance(call, Traced):
                validate_arguments(self.op, case)
                case, unlike = as_written(call, case)
        except NONSENSE as error:
            cause = str(error) if isinstance(error, InputError) else f"the catalogue has no values for it: {error!r}"
            pending.line.end("unreadable" if isinstance(error, BadValuesError) else "unknown_op", cause)
            return None
        narrowed, subject = self.pair.narrowed(self.op, case), self.pair.backends[0]
        if (
            isinstance(call, Traced)
            and is_an_api(self.op.name) != subject.runs_torch
            and subject.library.name == "paddle"
        ):
            words, target = ("Paddle", "paddle:cpu") if subject.runs_torch else ("PyTorch", "paddle-compat:cpu")
            pending.line.end("unknown_op", f"it is a call of {words}, which needs --subject {target}")
            return None
        if narrowed.outline != case.outline or (subject.exports.language != "python" and not isinstance(call, Case)):
            unlike = f"{subject.name} has only another form of this call"
        if self.pair.can_run(self.op, narrowed):
            return Ready(pending, narrowed, unlike)
        if self.pair.can_build(narrowed):
            pending.line.end("unknown_op", "a target has no way to make this call")
        else:
            pending.line.end("unsupported", "this build cannot make its tensors")
        return None

    def _run(self, ready: list[Ready]) -> int:
        investigator = partial(self._investigate, [each.pending for each in ready])
        results = self.loop.try_batch([each.case for each in ready], investigator)
        for (pending, case, unlike), result in zip(ready, results, strict=False):
            line, disposed = pending.line, result.disposed(self.pair, self.op)
            if case.written and _may_be_misread(line, disposed):
                self._run([Ready(pending, replace(case, written=None), unlike or Disposition.MISREAD.value)])
                continue
            if result.findings:
                line.found(each.signature for each in result.findings)
            else:
                line.end(*_without_a_finding(pending, result, disposed))
                is_refused = disposed.disposition in (Disposition.BOTH_REFUSED, Disposition.REFUSED_AS_INVALID)
                line.both_refuse = is_refused and line.outcome == "match"
            if line.outcome == "too_large" and pending.has_values and type(case) is Case:
                self._run_in_pieces(pending, result.trial.case)
            if line.outcome == "match" and case.grad and _needs_no_gradient(pending.call):
                of_its_gradients = line.note
                self._run([Ready(pending, without_gradients(case), unlike)])
                line.note = line.note or (of_its_gradients if line.outcome == "match" else "")
            elif line.outcome == "match" and not line.both_refuse and _has_unjudged_values(self.op, result.trial):
                line.end("unsupported", "shapes and dtypes agree, and its values are random or one of many right ones")
            elif unlike := unlike or _another_buffer(pending.call, result.trial):
                line.ran_only_something_like_it(unlike)
        return len(results)

    def _run_in_pieces(self, pending: Pending, case: Case) -> None:
        """Some kernels take the square of an axis's length. A value that they get wrong may still show in a piece."""
        for piece in pieces(case, MOST_PIECES):
            [(trial, findings, _)] = self.loop.try_batch([piece], partial(self._investigate, [pending]))
            if findings:
                pending.line.found(each.signature for each in findings)
            if findings or not trial.compared:
                return

    def _investigate(
        self, batch: Sequence[Pending], place: int, failure: Failure, history: Sequence[Case]
    ) -> Finding | None:
        """Cutting a tensor breaks what ties it to other arguments, so the line's own shapes are shrunk first."""
        pending, out_of_memory = batch[place], failure.at_fault.error == MEMORY_CAP_PASSED
        if failure.verdict.kind == "hang" and (failure.other.died or (out_of_memory and not failure.other.outputs)):
            return None  # it asks for a huge result
        replayer = Replayer(self.pair, self.op)
        if pending.elements > SMALL_CASE or failure.verdict.kind != "hang":
            smaller = (self.pair.narrowed(self.op, case) for case in _smaller_cases(pending))
            if found := replayer.first_failing(failure, smaller):
                failure, history = found, ()
            elif failure.verdict.kind == "hang":
                return None
        failure = _with_its_bad_index(replayer, failure) if pending.has_values else failure
        return self.loop.investigate(failure, Origin(history=history, asked_for=True))


def _with_its_bad_index(replayer: Replayer, failure: Failure) -> Failure:
    """A user's index may be out of range. The reducer keeps it so only in a case that is known to break that rule."""
    op, case = replayer.op, failure.case
    if failure.trial.reference.status == "raised" and "index" in op.arguments.breaks and not case.broken:
        broken = replace(case, broken="index")
        if not replayer.first_failing(failure, mended(op, broken)):
            return replayer.first_failing(failure, [broken]) or failure
    return failure


def check_lines(
    lines: Iterable[tuple[int, str]],
    max_elements: int,
    seed: int,
    loop_for: Callable[[Operator], Loop],
    should_stop: Callable[[], bool],
    *,
    reads_files: bool = False,
) -> list[CheckedLine]:
    checked: list[CheckedLine] = []
    by_op: dict[Operator, list[Pending]] = {}
    for number, text in lines:
        if is_blank(text):
            continue
        checked.append(line := CheckedLine(number))
        call = read_line(line, text, max_elements, reads_files)
        if isinstance(call, WholeCase):
            by_op.setdefault(lookup(call.case.op), []).append(Pending(line, call.case, ulps=call.ulps))
        elif call:
            own_seed = zlib.crc32(repr((call.args, call.form, call.alias)).encode()) + seed
            by_op.setdefault(call.op, []).append(Pending(line, call, own_seed))
    for op, pending in by_op.items():
        loop = loop_for(op)
        for ulps, alike in groupby(pending, lambda each: each.ulps):
            CallChecker(loop.within(ulps)).check(list(alike), should_stop)
    return checked


def _batches(pending: list[Pending]) -> Iterator[list[Pending]]:
    """Only one batch has its values at a time."""
    start = size = 0
    for place, each in enumerate(pending, 1):
        size += each.elements
        if size > BATCH_ELEMENTS or place - start == BATCH_CASES or place == len(pending):
            yield pending[start:place]
            start, size = place, 0


def _smaller_cases(pending: Pending) -> Iterator[Case]:
    for traced in () if isinstance(pending.call, Case) else sorted(shrunk(pending.call), key=elements):
        try:
            if elements(traced) < pending.elements:
                yield filled(traced, pending.seed)
        except NONSENSE:
            continue


def _needs_no_gradient(call: Traced | Case) -> bool:
    """As it is written. Paddle may take another path then, and the values that a line spells out need none."""
    return isinstance(call, Traced) and all(
        spec.frozen or (spec.data is not None and not spec.tracked) for spec in call.specs
    )


def _has_unjudged_values(op: Operator, trial: Trial) -> bool:
    is_open = is_an_api(op.name) and (op.results.random or op.results.invariant)
    return bool(is_open) and trial.subject.outputs != trial.reference.outputs


def _another_buffer(call: Traced | Case, trial: Trial) -> str:
    """The reference writes to a buffer of its result's dtype. A difference that shows with that one is true."""
    out = call.line.named.get("out") if isinstance(call, Traced) and call.line else None
    given = [each.dtype for each in (out if isinstance(out, list | tuple) else [out]) if isinstance(each, TensorSpec)]
    is_other = any(dtype != result.dtype for dtype, result in zip(given, trial.reference.outputs, strict=False))
    return "its out has another dtype than its result, and the reference's has not" if is_other else ""


def _may_be_misread(line: CheckedLine, disposed: Disposed) -> bool:
    """A kernel often gives more than its public call does, and not all of that is a tensor."""
    raises = disposed.disposition is Disposition.ONLY_ONE_RAISES and disposed.side == "subject"
    return disposed.disposition is Disposition.MISREAD or (raises and is_a_known_kernel(line.api))


def _has_a_tensor_of_one_integer(case: Case) -> bool:
    given = (case.args.get(name) for name, mode in case.integers_as_tensors.items() if mode == AS_TENSOR)
    return any(len(members(each)) == 1 for each in given)


def _without_a_finding(pending: Pending, result: Result, disposed: Disposed) -> tuple[LineOutcome, str]:
    trial = result.trial
    if "hung" in (trial.subject.status, trial.reference.status):
        return "too_large", "it passes the cap on time or memory"
    chose_integers = isinstance(pending.call, Traced) and pending.call.chose_integers
    match disposed.disposition:
        case Disposition.AGREED:
            error = trial.subject.headline or trial.reference.headline
            return "match", error and f"only its results are compared, since a backward pass raises: {error}"
        case Disposition.BOTH_REFUSED | Disposition.ONLY_ONE_RAISES if chose_integers and is_an_api(trial.case.op):
            return "unknown_op", f"the line has no values for its integers, and a side refuses ours: {disposed.error}"
        case Disposition.BOTH_REFUSED | Disposition.ONLY_ONE_RAISES if chose_integers:
            return "unknown_op", "the line has no values for a tensor that stands for integers, and a side refuses ours"
        case Disposition.BOTH_REFUSED if _has_a_tensor_of_one_integer(trial.case):
            return "unknown_op", "a tensor of one integer may stand for it or for a list, and both refuse our reading"
        case Disposition.BOTH_REFUSED | Disposition.REFUSED_AS_INVALID:
            return "match", f"both refuse it: {disposed.error}"
        case Disposition.HIT | Disposition.NEW_FINDING:
            return "finding", ""
        case Disposition.UNCONFIRMED | Disposition.FAILS_ALONE:
            return "unconfirmed", str(disposed)
        case Disposition.MISREAD:
            return "not_as_written", str(disposed)
        case Disposition.NO_FUNCTION | Disposition.NO_CALL | Disposition.NO_MAPPING | Disposition.FAULTY_MAPPING:
            return "unknown_op", str(disposed)
        case (
            Disposition.INHERITED
            | Disposition.CUT_SHORT
            | Disposition.NOTICES_A_WRITE
            | Disposition.UNPREPARED
            | Disposition.NO_KERNEL
            | Disposition.MIXED_DTYPES
            | Disposition.NO_DERIVATIVE
            | Disposition.OUT_OF_RANGE
            | Disposition.TAKEN_THOUGH_INVALID
            | Disposition.ONLY_ONE_RAISES
            | Disposition.UNSPECIFIED
        ):
            return "unsupported", str(disposed)
        case unknown:
            assert_never(unknown)
