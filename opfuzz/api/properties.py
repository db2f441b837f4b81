"""The engine as a strategy and an assertion, for users' own Hypothesis tests."""

import atexit
from functools import cache, partial
from random import Random

from hypothesis import reject
from hypothesis.strategies import DrawFn, SearchStrategy, composite, one_of

from fuzzer.codegen.validate import validate
from fuzzer.execution.pair import Pair
from fuzzer.execution.probing import takes_gradients
from fuzzer.execution.sandbox import PATIENT
from fuzzer.explanation.titles import summary
from fuzzer.findings.descriptions import describe_outcome
from fuzzer.findings.intended import reason_if_intended, rules
from fuzzer.findings.shown_code import shown_code
from fuzzer.minimize.investigate import minimal_program
from fuzzer.minimize.reducer import reduce
from fuzzer.minimize.replay import Replayer
from fuzzer.oracle.verdict import Failure, Trial
from fuzzer.search.programs.batches import FEWEST_CALLS, learn_repertoire
from fuzzer.search.reasons import ABSENT, untested, why_not_compared
from fuzzer.targets.comparable import can_compare
from fuzzer.targets.target import DEFAULT_SUBJECT, Target, parse_pair
from fuzzer.triggers.facts import facts
from opfuzz.inputs.parsing import Names, parse_choices
from strategies.catalogue import BUILT_IN, lookup, select
from strategies.draw.fanout import single_cases
from strategies.errors import InputError
from strategies.model.case import Case
from strategies.model.dtypes import DTYPES
from strategies.model.operator import Operator
from strategies.model.program import FAMILY, ProgramKind
from strategies.programs.links import Repertoire
from strategies.programs.recipes import draw_program

CALLS_FOR_A_STRATEGY = 900


@cache
def _pair(subject: Target, reference: Target) -> Pair:
    pair = Pair(subject, reference)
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
    return one_of(
        [
            single_cases(op, allowed).map(partial(pair.narrowed, op)).filter(partial(pair.can_run, op))
            for op in operators
        ]
    )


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
    calls = int(min(CALLS_FOR_A_STRATEGY, FEWEST_CALLS + pair.backends[0].cases_per_batch))
    return learn_repertoire(pair, kind, Random(0), calls, dtype)


@composite
def _programs(draw: DrawFn, pair: Pair, kind: Operator, repertoire: Repertoire) -> Case:
    program = draw_program(draw, kind, repertoire, gradients=takes_gradients(pair))
    return program if program and pair.can_run(kind, program) else reject()


def assert_agrees(case: Case, *, subject: str = DEFAULT_SUBJECT, reference: str | None = None) -> None:
    """Runs the case in both sandboxes. Raises `AssertionError` for what a campaign would store as a `new` finding."""
    __tracebackhide__ = True  # pytest then shows the user's line
    op = lookup(case.op)
    validate(op, case)
    replayer = Replayer(_pair(*parse_pair(subject, reference)), op)
    [trial] = replayer.pair.try_batch(op, [case])
    if op.name not in BUILT_IN and not trial.compared:
        _refuse_if_absent(trial)
    if trial.alone:
        assert_agrees(trial.alone, subject=subject, reference=reference)
    for verdict in trial.verdicts:
        failure: Failure | None = Failure(trial, verdict)
        if failure and failure.at_fault.died:
            failure = replayer.alone(failure, case, PATIENT)
        if failure and failure.case.steps:  # Hypothesis shrinks its draws, and this its steps
            failure = minimal_program(replayer, failure) or failure
        if failure and not _is_intended(replayer, failure):
            raise AssertionError(_explain(replayer, failure))


def _refuse_if_absent(trial: Trial) -> None:
    """Otherwise every case of a user's operator with a misspelt import would pass."""
    reason, error = why_not_compared(trial)
    if reason in ABSENT:
        raise untested(trial.case.op, reason, error)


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
