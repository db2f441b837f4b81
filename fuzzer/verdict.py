"""What the oracle concludes about one case."""

from typing import Literal, get_args

from msgspec import Struct

from fuzzer.outcome import Outcome
from strategies.case import Array, Case

Kind = Literal["crash", "hang", "rejects", "accepts", "shape", "dtype", "value", "gradient", "mutation", "unstable"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Side = Literal["subject", "reference"]


class Verdict(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    side: Side = "subject"  # the one at fault
    position: int = 0  # which output, or which input's gradient
    expected: Array | None = None
    tolerance: Array | None = None  # for each element; infinite where any value will do

    @property
    def symptom(self) -> tuple[Kind, Side]:
        return self.kind, self.side


class Trial(Struct, frozen=True):
    """A case, both outcomes, and the verdicts: none if they agree, and two if a wrong dtype stands before wrong values."""

    case: Case
    subject: Outcome
    reference: Outcome
    verdicts: tuple[Verdict, ...] = ()

    @property
    def compared(self) -> bool:
        return self.subject.status == self.reference.status == "returned"

    def outcome(self, side: Side) -> Outcome:
        return self.subject if side == "subject" else self.reference


class Failure(Struct, frozen=True):
    """A trial, and the one of its verdicts that is being followed."""

    trial: Trial
    verdict: Verdict

    @property
    def case(self) -> Case:
        return self.trial.case

    @property
    def at_fault(self) -> Outcome:
        return self.trial.outcome(self.verdict.side)

    @property
    def other(self) -> Outcome:
        return self.trial.outcome("reference" if self.verdict.side == "subject" else "subject")
