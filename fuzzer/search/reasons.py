"""Why a case was not compared. Each such case has one reason, so that the counts add up to all that ran."""

from typing import TYPE_CHECKING

from strategies.errors import UnavailableError

if TYPE_CHECKING:  # queries read the words here, and should not wait for NumPy
    from fuzzer.oracle.verdict import Trial
    from fuzzer.targets.outcome import Excuse

# Campaigns store these words.
FAILURE = "the case is a failure"
EXCUSES: "dict[Excuse | None, str]" = {
    "no function": "the {side} lacks the function",
    "no call": "the {side} lacks this form or parameter",
    "no mapping": "the {side}'s mapping has no such call",
    "faulty mapping": "opfuzz has a fault in the {side}'s mapping",
    "no kernel": "the {side} has no kernel",
    "mixed dtypes": "the {side} does not mix these dtypes",
    "no derivative": "the {side} has no derivative",
    "out of range": "the {side} refuses a number that the dtype cannot hold",
}
ABSENT = tuple(EXCUSES["no function"].format(side=side) for side in ("subject", "reference"))
EXAMPLE_CHARACTERS = 200


def why_not_compared(trial: "Trial") -> tuple[str, str]:
    """The reason, and the error that shows it."""
    reason, error = _reason(trial)
    return reason, error[:EXAMPLE_CHARACTERS]


def in_a_diff(reason: str) -> str:
    return reason.replace("the subject", "the head").replace("the reference", "the base")


def untested(op: str, reason: str, error: str) -> UnavailableError:
    return UnavailableError(f"your operator {op} was not tested, because {reason}: {error}")


def _reason(trial: "Trial") -> tuple[str, str]:
    subject, reference = trial.subject, trial.reference
    if trial.verdicts:
        return FAILURE, trial.outcome(trial.verdicts[0].side).headline
    if trial.inherited:
        return "eager mode or an earlier stage of the graph fails on it too", subject.headline
    if trial.alone:
        whose = "one of the program's calls" if trial.case.steps else "a function that it calls"
        return f"{whose} fails alone", trial.alone.op
    if trial.cut_short:
        return "the program's values part for a reason that is no fault", ""
    if trial.case.steps and subject.reading.overwritten:
        return "the subject notices a write to a tensor that its backward pass needs", subject.headline
    for side, outcome in (("subject", subject), ("reference", reference)):
        if outcome.died:
            return FAILURE, outcome.headline
        if outcome.status == "unprepared":
            return f"the {side} cannot make the inputs", outcome.headline
        excuse = EXCUSES.get(outcome.reading.excuse) if outcome.status == "raised" else None
        if excuse and (outcome.lacks_api or not trial.case.broken):
            return excuse.format(side=side), outcome.headline
    if subject.status == "raised" and trial.case.integers_as_tensors and reference.status == "returned":
        return "the subject takes no tensor for an integer argument", subject.headline
    if trial.case.broken:
        return "the input is invalid on purpose", subject.headline or reference.headline
    if subject.status == "returned":
        return "only the reference raises", reference.headline
    return "the result is unspecified" if reference.status == "returned" else "both sides raise", subject.headline
