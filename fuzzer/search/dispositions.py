"""What came of a case. Each has exactly one disposition, so the counts add up, and none passes for want of another."""

from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from strategies.errors import UnavailableError

if TYPE_CHECKING:  # queries read the words here, and should not wait for NumPy
    from fuzzer.oracle.verdict import Side, Trial
    from fuzzer.targets.outcome import Excuse


class Disposition(Enum):
    """Campaigns store the names of those that are not compared."""

    AGREED = "both sides agree"
    BOTH_REFUSED = "both sides raise"
    REFUSED_AS_INVALID = "the input is invalid on purpose"

    HIT = "it hits a known finding"
    NEW_FINDING = "it is a new finding"
    UNCONFIRMED = "it failed, and not again in a new process"

    INHERITED = "the reference or an earlier stage of the graph fails on it too"
    FAILS_ALONE = "a call inside it fails alone"
    CUT_SHORT = "the program's values part for a reason that is no fault"
    NOTICES_A_WRITE = "the subject notices a write to a tensor that its backward pass needs"
    UNPREPARED = "the {side} cannot make the inputs"
    NO_FUNCTION = "the {side} lacks the function"
    NO_CALL = "the {side} lacks this form or parameter"
    NO_MAPPING = "the {side}'s mapping has no such call"
    FAULTY_MAPPING = "opfuzz has a fault in the {side}'s mapping"
    NO_KERNEL = "the {side} has no kernel"
    MIXED_DTYPES = "the {side} does not mix these dtypes"
    NO_DERIVATIVE = "the {side} has no derivative"
    OUT_OF_RANGE = "the {side} refuses a number that the dtype cannot hold"
    TAKEN_THOUGH_INVALID = "the {side} takes input that is invalid on purpose"
    ONLY_ONE_RAISES = "only the {side} raises"
    UNSPECIFIED = "the results differ, but the API leaves them open for such input"
    MISREAD = "Paddle makes another call of these arguments than the catalogue does"


class Disposed(NamedTuple):
    disposition: Disposition
    side: "Side" = "subject"
    error: str = ""  # that shows it

    @property
    def reason(self) -> str:
        return self.disposition.value.format(side=self.side)

    @property
    def key(self) -> str:
        """Under which a campaign counts it. The side is part of it only where the words name one."""
        return self.disposition.name + (f" {self.side}" if "{side}" in self.disposition.value else "")

    def __str__(self) -> str:
        return f"{self.reason}: {self.error}" if self.error else self.reason


FAILURE = Disposed(Disposition.UNCONFIRMED).key  # how a campaign counts a hit, a new finding or an unconfirmed failure
EXCUSES: "dict[Excuse, Disposition]" = {
    "no function": Disposition.NO_FUNCTION,
    "no call": Disposition.NO_CALL,
    "no mapping": Disposition.NO_MAPPING,
    "faulty mapping": Disposition.FAULTY_MAPPING,
    "no kernel": Disposition.NO_KERNEL,
    "mixed dtypes": Disposition.MIXED_DTYPES,
    "no derivative": Disposition.NO_DERIVATIVE,
    "out of range": Disposition.OUT_OF_RANGE,
}
ABSENT = Disposed(Disposition.NO_FUNCTION, "subject").key, Disposed(Disposition.NO_FUNCTION, "reference").key


def in_words(key: str, *, of_a_diff: bool = False) -> str:
    name, _, side = key.partition(" ")
    side = {"subject": "head", "reference": "base"}.get(side, "") if of_a_diff else side
    return "the case is a failure" if key == FAILURE else Disposition[name].value.format(side=side)


def untested(op: str, reason: str, error: str) -> UnavailableError:
    return UnavailableError(f"your operator {op} was not tested, because {reason}: {error}")


def not_compared(trial: "Trial") -> Disposed:
    """For a trial that has no two results to compare. A failure is unconfirmed until it has a finding."""
    subject, reference = trial.subject, trial.reference
    if trial.verdicts:
        side = trial.verdicts[0].side
        return Disposed(Disposition.UNCONFIRMED, side, trial.outcome(side).headline)
    if trial.inherited:
        return Disposed(Disposition.INHERITED, error=subject.headline)
    if trial.alone:
        return Disposed(Disposition.FAILS_ALONE, error=trial.alone.op)
    if trial.cut_short:
        return Disposed(Disposition.CUT_SHORT)
    if trial.misread:
        return Disposed(Disposition.MISREAD)
    if trial.case.steps and subject.reading.overwritten:
        return Disposed(Disposition.NOTICES_A_WRITE, error=subject.headline)
    if excused := _stopped_early(trial, "subject") or _stopped_early(trial, "reference"):
        return excused
    if subject.status == reference.status == "raised":
        refused = Disposition.REFUSED_AS_INVALID if trial.case.broken else Disposition.BOTH_REFUSED
        return Disposed(refused, error=subject.headline)
    if trial.case.broken:
        taking: Side = "subject" if subject.status == "returned" else "reference"
        return Disposed(Disposition.TAKEN_THOUGH_INVALID, taking, subject.headline or reference.headline)
    raising: Side = "subject" if subject.status == "raised" else "reference"
    return Disposed(Disposition.ONLY_ONE_RAISES, raising, trial.outcome(raising).headline)


def _stopped_early(trial: "Trial", side: "Side") -> Disposed | None:
    """If that side never came to take or refuse the input."""
    outcome = trial.outcome(side)
    if outcome.died:
        return Disposed(Disposition.UNCONFIRMED, side, outcome.headline)
    if outcome.status == "unprepared":
        return Disposed(Disposition.UNPREPARED, side, outcome.headline)
    excuse = outcome.reading.excuse if outcome.status == "raised" else None
    if excuse and (outcome.lacks_api or not trial.case.broken):
        return Disposed(EXCUSES[excuse], side, outcome.headline)
    return None
