"""What the oracle concludes about one case."""

from collections.abc import Generator
from typing import Literal, TypeVar

import numpy as np
from msgspec import Struct

from fuzzer.oracle.kinds import Fault, Kind
from fuzzer.oracle.tolerance import differing
from fuzzer.targets.outcome import Outcome
from strategies.model.case import AnyCase, Array, Case, Program
from strategies.model.dtypes import COMPLEX, Values

Side = Literal["subject", "reference"]
SIDES: tuple[Side, Side] = ("subject", "reference")
SECOND_OPINION = "second opinion"  # the basis of a verdict against a graph's own eager mode
EXACTLY = "arbitrary precision"  # the basis of a verdict that the target `exact` has given
IN_ULPS = "ulps"  # the basis of a verdict on precision
# The bases of verdicts that compare the subject with itself.
UNDER_NO_GRAD, ITS_FUNCTION, ROW_ALONE = "no_grad", "function", "row"
OWN_RESULTS = {
    UNDER_NO_GRAD: "its own result under no_grad",
    ITS_FUNCTION: "the result of the layer's own function",
    ROW_ALONE: "its own result for that row without the rest of the batch",
}

OTHER: dict[Side, Side] = {"subject": "reference", "reference": "subject"}

T = TypeVar("T")
# A judgement in progress. It yields cases for one side to run, is sent their outcomes, and returns its conclusion.
Inquiry = Generator[tuple[Side, list[Case]], list[Outcome], T]


class Verdict(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    side: Side = "subject"  # the one at fault
    position: int = 0  # which output, or which input's gradient
    expected: Array | None = None
    tolerance: Array | None = None  # for each element; infinite where any value will do
    random: bool = False  # `expected` and `tolerance` are the middle and the half-width of a random result's range
    basis: str = ""  # where `expected` comes from: a key of `fuzzer.oracle.blame.BASES`
    mirrored: bool = False  # it was judged with the sides exchanged, so in `basis` the subject stands for the reference
    ulps: int | None = None  # of a verdict on precision: the distance that was allowed

    @property
    def is_of_precision(self) -> bool:
        """Whether the result is right, and only further from the reference's than is allowed."""
        return self.basis == IN_ULPS

    @property
    def fault(self) -> Fault:
        if self.is_of_precision:
            return "gradient precision" if self.kind == "gradient" else "value precision"
        return self.kind


class Trial(Struct, frozen=True, omit_defaults=True):
    """A case, both outcomes, and the verdicts: none if they agree, two if wrong values hide behind a wrong dtype."""

    case: AnyCase
    subject: Outcome
    reference: Outcome
    verdicts: tuple[Verdict, ...] = ()
    alone: Case | None = None  # of a program or a layer: a call of it that fails alone, and so is that operator's
    cut_short: bool = False  # of a program: past a difference that is no fault, nothing could be compared
    inherited: bool = False  # eager mode, or a stage that comes before the subject, fails on it too
    misread: bool = False  # Paddle and the catalogue make different calls of the line that it is written as

    @property
    def compared(self) -> bool:
        both_returned = self.subject.status == self.reference.status == "returned"
        return both_returned and not (self.cut_short or self.inherited or self.misread)

    @property
    def program(self) -> Program:
        assert isinstance(self.case, Program)
        return self.case

    def failure_like(self, verdict: Verdict) -> "Failure | None":
        """Its own failure of that fault and side, however it goes wrong."""
        alike = (each for each in self.verdicts if (each.fault, each.side) == (verdict.fault, verdict.side))
        return next((Failure(self, each) for each in alike), None)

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
    def checked_as(self) -> Kind:
        """The verdict's kind. But a program reads its gradients itself, and gives them among its outputs."""
        return "value" if self.verdict.kind == "gradient" and isinstance(self.case, Program) else self.verdict.kind

    def result(self, side: Side) -> Array | None:
        """The output or the gradient that a verdict on values is about."""
        outcome, position = self.trial.outcome(side), self.verdict.position
        arrays = (outcome.gradients if self.checked_as == "gradient" else outcome.outputs) or ()
        return arrays[position] if 0 <= position < len(arrays) and self.verdict.expected else None

    @property
    def actual(self) -> Array | None:
        return self.result(self.verdict.side)

    @property
    def right(self) -> Array | None:
        """The expected values, in the dtype that the call should return. They are worked out in float64."""
        expected = self.verdict.expected
        other = self.result(OTHER[self.verdict.side])
        like = other if other and self.verdict.kind == "value" else self.actual or other
        if not (expected and like) or self.verdict.random or (like.dtype in COMPLEX) != (expected.dtype in COMPLEX):
            return expected
        with np.errstate(all="ignore"):
            return Array.of(expected.values, like.dtype)

    @property
    def wrong_places(self) -> Values:
        """Where `actual`, flattened, is wrong."""
        actual, expected, tolerance = self.actual, self.verdict.expected, self.verdict.tolerance
        if not (actual and expected and tolerance) or actual.shape != expected.shape:
            return np.zeros(0, int)
        with np.errstate(all="ignore"):
            return np.flatnonzero(differing(actual.values, expected.values, tolerance.values))

    @property
    def wrong_values(self) -> tuple[Values, Values]:
        """The elements that are wrong, and what they should be, as complex numbers."""
        actual, expected = self.actual, self.verdict.expected
        if actual is None or expected is None:
            return np.zeros(0, complex), np.zeros(0, complex)
        wrong = self.wrong_places
        return actual.values.ravel()[wrong].astype(complex), expected.values.ravel()[wrong].astype(complex)

    @property
    def is_about_an_error(self) -> bool:
        """What a program raises after its first wrong value has nothing to do with that value."""
        return bool(self.at_fault.error) and self.checked_as in ("rejects", "gradient")

    @property
    def other(self) -> Outcome:
        return self.trial.outcome(OTHER[self.verdict.side])
