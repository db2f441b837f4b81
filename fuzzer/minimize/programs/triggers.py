"""The trigger of a minimal program: its roles, and for some of them the operators that it needs."""

import numpy as np
from msgspec.structs import replace

from fuzzer.findings.known import KnownFindings
from fuzzer.minimize.programs.filling import Filling, fillings
from fuzzer.minimize.replay import Replayer
from fuzzer.oracle.symptom import same_failure
from fuzzer.oracle.verdict import Failure
from fuzzer.triggers.fact import Fact, Facts, worth_saying
from fuzzer.triggers.facts import facts
from fuzzer.triggers.trigger import Clause, Trigger
from strategies.model.dtypes import DTYPES
from strategies.model.edits import in_dtype
from strategies.text import and_more

NAMED_OPERATORS = 8
# What fills these roles is opfuzz's own code, or the one call that there is. The role says all that a clause needs.
OWN_ACTIONS = ("hook", "layer", "detach", "derivative")
WORDINGS = {"alias": "{} sharing its operand's memory", "copy": "{} giving a copy"}


@np.errstate(all="ignore")
def program_trigger(replayer: Replayer, failure: Failure, known: KnownFindings) -> Trigger:
    failure = replace(failure, trial=replace(failure.trial, case=replace(failure.case, only=None)))
    found = {key: fact for key, fact in facts(replayer.op, failure.case).items() if fact.kind != "calls"}
    roles = list(fillings(replayer, failure, known.by_signature.values()))
    bound = [each for each in roles if not each.is_free and each.role not in OWN_ACTIONS]
    # An earlier call mostly serves to give a later one its strides or values, as others could with other arguments.
    needed = [each for each in bound if each is bound[-1] or each.role not in ("call", "view")]
    one_of = tuple(tuple(Fact("calls", value=name).key for name in each.failing) for each in needed)
    failing, passing = _dtypes(replayer, failure)
    needs, any_of = _needs(failure, found, roles, bound), [_free(each) for each in roles if each.is_free]
    if passing:
        needs.append(f"dtype {' or '.join(failing)}")
    elif len(failing) > 1:
        any_of.append("dtype")
    clause = Clause(tuple(sorted(found)), tuple(each for each in DTYPES if each not in passing), one_of)
    return Trigger((clause,), tuple(dict.fromkeys(needs)), tuple(dict.fromkeys(any_of)), failing)


def _needs(failure: Failure, found: Facts, roles: list[Filling], bound: list[Filling]) -> list[str]:
    """The operators come first, then how the steps bear on each other, and then the roles that those leave unsaid."""
    particular = [each for each in roles if each.role in ("hook", "layer") and len(each.failing) == 1]
    implied = {each.role for each in (*bound, *particular)}
    if failure.verdict.kind == "gradient":
        implied.add("backward")
    said = (fact for fact in worth_saying(found).values() if not (fact.kind == "role" and fact.value in implied))
    return [
        *(WORDINGS.get(each.role, f"{{}} as the {each.role}").format(_listed(each.failing)) for each in bound),
        *(each.failing[0] for each in particular),
        *(fact.phrase for fact in sorted(said, key=lambda fact: fact.kind != "relation")),
    ]


def _dtypes(replayer: Replayer, failure: Failure) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Those in which it fails, and those in which it is right. In the others it cannot run."""
    program = failure.case
    variants = [each for dtype in DTYPES if (each := in_dtype(replayer.op, program, dtype)).dtype == dtype]
    trials = list(replayer.try_all(failure, list(filter(replayer.can_run, variants))))
    failed = {program.dtype, *(trial.case.dtype for trial in trials if same_failure(failure, trial))}
    passed = {trial.case.dtype for trial in trials if trial.compared and not trial.verdicts} - failed
    return tuple(each for each in DTYPES if each in failed), tuple(each for each in DTYPES if each in passed)


def _listed(names: tuple[str, ...]) -> str:
    *others, last = names[:NAMED_OPERATORS]
    if len(names) > NAMED_OPERATORS:
        return f"one of {', '.join(names[:NAMED_OPERATORS])}{and_more(len(names), NAMED_OPERATORS)}"
    return f"{', '.join(others)} or {last}" if others else last


def _free(filling: Filling) -> str:
    tried = len(filling.failing) + len(filling.passing)
    share = f"{len(filling.failing)} of the {tried}" if filling.passing else f"all {tried}"
    return f"{filling.role} ({share} that were tried)"
