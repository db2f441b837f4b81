"""The engine as a strategy and an assertion, for users' own Hypothesis tests."""

import atexit
from functools import cache, partial
from itertools import filterfalse, islice
from random import Random
from typing import NoReturn

from hypothesis import currently_in_test_context, event, reject
from hypothesis.strategies import DrawFn, SearchStrategy, composite, deferred, one_of

from fuzzer.codegen.validate import validate
from fuzzer.execution.pair import Pair
from fuzzer.execution.probing import takes_gradients
from fuzzer.execution.sandbox import PATIENT
from fuzzer.execution.starting import start_pair
from fuzzer.explanation.titles import summary
from fuzzer.findings.descriptions import describe_outcome
from fuzzer.findings.intended import reason_if_intended, rules
from fuzzer.findings.known import KnownFindings
from fuzzer.findings.shown_code import shown_code
from fuzzer.minimize.origin import Origin
from fuzzer.minimize.reducer import reduce
from fuzzer.minimize.replay import Replayer
from fuzzer.minimize.sorts.program import minimal_program
from fuzzer.oracle.verdict import Failure, Side
from fuzzer.search.dispositions import Disposition, untested
from fuzzer.search.programs.batches import FEWEST_CALLS, learn_repertoire
from fuzzer.search.results import Result
from fuzzer.targets.comparable import can_compare
from fuzzer.targets.target import DEFAULT_SUBJECT, Target, parse_pair
from fuzzer.triggers.facts import facts
from opfuzz.inputs.parsing import Names, parse_choices
from strategies.catalogue import BUILT_IN, lookup, select
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import Filler, Variant, single_cases
from strategies.errors import InputError, UnavailableError
from strategies.model.case import Case, Program
from strategies.model.dtypes import DTYPES
from strategies.model.edits import filled
from strategies.model.operator import Operator
from strategies.model.program import FAMILY, ProgramKind
from strategies.programs.links import Repertoire
from strategies.programs.recipes import draw_program

CALLS_FOR_A_STRATEGY = 900
SKETCHES_FOR_DTYPES = 3
PASSING = (Disposition.AGREED, Disposition.REFUSED_AS_INVALID)


@cache
def _pair(subject: Target, reference: Target) -> Pair:
    pair = start_pair(subject, reference)
    atexit.register(pair.close)
    return pair


def cases(
    ops: Names, *, dtypes: Names = None, subject: str = DEFAULT_SUBJECT, reference: str | None = None
) -> SearchStrategy[Case]:
    """Cases of these operators, as a campaign draws them. `dtypes` limits the first operand's.

    This also starts the two targets, because the seconds that takes would break Hypothesis's deadline inside a test.
    """
    operators = [op for op in select(ops) if not isinstance(op, ProgramKind)]
    if not operators:
        raise InputError("`cases` draws single calls. For programs, use `opfuzz.programs`.")
    allowed = tuple(parse_choices(dtypes, "dtype", DTYPES)) or DTYPES
    pair = _pair(*parse_pair(subject, reference))
    return one_of([_cases_of(pair, op, allowed) for op in operators])


def _cases_of(pair: Pair, op: Operator, allowed: tuple[str, ...]) -> SearchStrategy[Case]:
    drawn = deferred(lambda: single_cases(op, _with_a_kernel(pair, op, allowed) or allowed))
    return drawn.map(partial(pair.narrowed, op)).filter(partial(pair.can_run, op))


@cache
def _with_a_kernel(pair: Pair, op: Operator, dtypes: tuple[str, ...]) -> tuple[str, ...]:
    """Cases in the others would be discarded, and Hypothesis gives up on a test that discards most."""
    sketches = [sketch for sketch, _ in islice(draw_sketches(op, 0, breaking=()), SKETCHES_FOR_DTYPES)]
    side: Side = "reference" if pair.shares_kernels else "subject"  # which spares making graphs

    def has_none(dtype: str) -> bool:
        tried = (Filler(op, each).case(Variant(dtype, "positive", dtype, op.forms[0])) for each in sketches)
        outcomes = pair.run_all(op, [filled(case) for case in tried], side)
        return all(outcome.refuses_dtype for outcome in outcomes)

    return tuple(filterfalse(has_none, dtypes))


def programs(
    kinds: Names = None, *, dtypes: Names = None, subject: str = DEFAULT_SUBJECT, reference: str | None = None
) -> SearchStrategy[Case]:
    """Programs of these kinds, by default of all that the two targets run. Each starts in one of the `dtypes`.

    This starts the targets, and runs some hundred calls alone for each kind and dtype, to learn what can be chained.
    """
    targets, named = parse_pair(subject, reference), select(kinds if kinds is not None else f"{FAMILY}.*")
    if strange := [op.name for op in named if not isinstance(op, ProgramKind)]:
        raise InputError(f"{strange[0]} is no kind of program. For single calls, use `opfuzz.cases`.")
    if not (chosen := [kind for kind in named if can_compare(kind, *targets)]):
        raise InputError(f"{targets[0].place} against {targets[1].place} runs no such programs.")
    pair, allowed = _pair(*targets), parse_choices(dtypes, "dtype", DTYPES) or ["float32"]
    return one_of([_programs(pair, kind, _repertoire(pair, kind, dtype)) for kind in chosen for dtype in allowed])


@cache
def _repertoire(pair: Pair, kind: Operator, dtype: str) -> Repertoire:
    calls = int(min(CALLS_FOR_A_STRATEGY, FEWEST_CALLS + pair.backends[0].budget.cases_per_batch))
    return learn_repertoire(pair, kind, Random(0), calls, dtype)


@composite
def _programs(draw: DrawFn, pair: Pair, kind: Operator, repertoire: Repertoire) -> Case:
    program = draw_program(draw, kind, repertoire, gradients=takes_gradients(pair))
    return program if program and pair.can_run(kind, program) else reject()


def assert_agrees(case: Case, *, subject: str = DEFAULT_SUBJECT, reference: str | None = None) -> None:
    """Runs the case in both sandboxes. Raises `AssertionError` for what a campaign would store as a `new` finding.

    A case that cannot be compared does not pass. Hypothesis discards it, and outside of a test it is an error.
    """
    __tracebackhide__ = True  # pytest then shows the user's line
    op = lookup(case.op)
    validate(op, case)
    replayer = Replayer(_pair(*parse_pair(subject, reference)), op)
    if not replayer.can_run(case):
        _discard(case, "a target has no way to make this call")
    [trial] = replayer.pair.try_batch(op, [case])
    if trial.alone:
        return assert_agrees(trial.alone, subject=subject, reference=reference)
    is_intended = False
    for verdict in trial.verdicts:
        failure: Failure | None = Failure(trial, verdict)
        if failure and failure.at_fault.died:
            failure = replayer.alone(failure, case, PATIENT)
        if failure and isinstance(case, Program):  # Hypothesis shrinks its draws, and this its steps
            failure = minimal_program(replayer, failure, Origin(), KnownFindings(op)) or failure
        if failure and not (is_intended := _is_intended(replayer, failure)):
            raise AssertionError(_explain(replayer, failure))
    disposed = Result(trial).disposed(replayer.pair, op)
    if disposed.disposition is Disposition.NO_FUNCTION and op.name not in BUILT_IN:  # a misspelt import, say
        raise untested(op.name, disposed.reason, disposed.error)
    is_a_chosen_refusal = disposed.disposition is Disposition.BOTH_REFUSED and not currently_in_test_context()
    if not (is_intended or is_a_chosen_refusal or disposed.disposition in PASSING):
        _discard(case, disposed.reason, disposed.error)


def _discard(case: Case, reason: str, error: str = "") -> NoReturn:
    if not currently_in_test_context():
        raise UnavailableError(f"this case of {case.op} was not compared, because {reason}{error and ': '}{error}")
    event(f"not compared, because {reason}")
    reject()


def _is_intended(replayer: Replayer, failure: Failure) -> bool:
    if not any(failure.case.op in rule.ops and rule.kind == failure.verdict.kind for rule in rules()):
        return False
    minimal = reduce(replayer.op, failure, replayer.first_failing)  # the rules describe minimal cases
    subject, reference = (target.place for target in replayer.pair.targets.values())
    return bool(reason_if_intended(minimal, facts(replayer.op, minimal.case), subject, reference))


def _explain(replayer: Replayer, failure: Failure) -> str:
    lines = [f"{failure.verdict.kind}: {failure.case.op}: {summary(failure)}"]
    for side, build in replayer.pair.builds.items():
        source = shown_code(replayer.op, failure.trial, side, replayer.pair.targets[side])
        lines += [
            f"{build}:",
            *(f"    {line}" for line in source),
            f"    -> {describe_outcome(failure.trial.outcome(side))}",
        ]
    return "\n".join(lines)
