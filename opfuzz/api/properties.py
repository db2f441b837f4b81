"""The engine as a strategy and an assertion, for users' own Hypothesis tests."""

import atexit
from functools import cache, partial

from hypothesis.strategies import SearchStrategy, one_of

from fuzzer.codegen.validate import validate
from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import PATIENT
from fuzzer.explanation.titles import summary
from fuzzer.findings.descriptions import describe_outcome
from fuzzer.findings.intended import reason_if_intended, rules
from fuzzer.findings.shown_code import shown_code
from fuzzer.minimize.reducer import reduce
from fuzzer.minimize.replay import Replayer
from fuzzer.oracle.verdict import Failure, Trial
from fuzzer.search.reasons import ABSENT, untested, why_not_compared
from fuzzer.targets.target import DEFAULT_SUBJECT, Target, parse_pair
from fuzzer.triggers.facts import facts
from opfuzz.inputs.parsing import Names, parse_choices
from strategies.catalogue import OPERATORS, lookup, select
from strategies.draw.fanout import single_cases
from strategies.model.case import Case
from strategies.model.dtypes import DTYPES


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
    operators, allowed = select(ops), tuple(parse_choices(dtypes, "dtype", DTYPES)) or DTYPES
    pair = _pair(*parse_pair(subject, reference))
    return one_of(
        [
            single_cases(op, allowed).map(partial(pair.narrowed, op)).filter(partial(pair.can_run, op))
            for op in operators
        ]
    )


def assert_agrees(case: Case, *, subject: str = DEFAULT_SUBJECT, reference: str | None = None) -> None:
    """Runs the case in both sandboxes. Raises `AssertionError` for what a campaign would store as a `new` finding."""
    __tracebackhide__ = True  # pytest then shows the user's line
    op = lookup(case.op)
    validate(op, case)
    replayer = Replayer(_pair(*parse_pair(subject, reference)), op)
    [trial] = replayer.pair.try_batch(op, [case])
    if op.name not in OPERATORS and not trial.compared:
        _refuse_if_absent(trial)
    for verdict in trial.verdicts:
        failure: Failure | None = Failure(trial, verdict)
        if failure and failure.at_fault.died:
            failure = replayer.alone(failure, case, PATIENT)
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
