"""One bug, one finding: its signature, and when two failures are the same bug."""

import hashlib
from collections.abc import Collection, Iterable

from msgspec import Struct
from msgspec.structs import replace

from fuzzer.codegen.rendering import Rendering
from fuzzer.findings.duplicates import Minimal, same_bug
from fuzzer.findings.essential_facts import essential_facts
from fuzzer.findings.intended import Rule, reason_if_intended
from fuzzer.findings.shown_code import shown_code
from fuzzer.findings.symptoms import may_be_one_bug, stable_detail
from fuzzer.oracle.kinds import Kind
from fuzzer.oracle.precision import distance_of
from fuzzer.oracle.verdict import SIDES, Failure, Side
from fuzzer.targets.location import Location
from fuzzer.targets.render import listing, render
from fuzzer.targets.target import Target, parse_place
from fuzzer.triggers.fact import Fact, Facts, by_key, has_several_dtypes
from fuzzer.triggers.trigger import Trigger
from strategies.model.case import Case
from strategies.model.dtypes import CATEGORY
from strategies.model.operator import Operator
from strategies.model.program import FAMILY


class Observations(Struct, frozen=True, omit_defaults=True):
    """What further runs of a minimal case have shown. A finding of schema 0005 has none until it is replayed."""

    locations: tuple[Location, ...] = ()
    documented_dtypes: tuple[str, ...] = ()  # those that the docstring names for the first operand
    contradiction: str = ""  # what else of the side at fault gives the right result, such as "another layout"
    right_in_float64: bool = False  # the side at fault is
    no_derivative: bool = False  # the disputed gradient is at a kink, or where the function is not finite
    plain_crash: bool = False  # it dies whatever fresh memory holds
    passes: tuple[str, ...] = ()  # of a graph's, those that it needs


class Finding(Struct, frozen=True):
    signature: str
    kind: Kind  # the verdict's; or "precision"; or "unstable" where that result turned out to vary
    subject: str  # each the place of a target, such as "paddle:cpu+threads=4"
    reference: str
    failure: Failure  # the minimal one
    facts: tuple[Fact, ...]  # of the minimal case
    trigger: Trigger
    detail: str  # see `stable_detail`
    title: str
    call: str  # the subject's source, for reading only: scripts are rendered anew from the case
    intended: str = ""  # the reason, with its source, where the difference is by design
    kernels: tuple[str, ...] = ()  # the names of those that the minimal case reaches
    wrapper: str = ""  # see `Backend.wrapper`
    passed_in: int = 0  # of a regression: the campaign in which a case of it still passed
    family: str = ""  # its operator's
    observations: Observations | None = None
    variants: tuple[Failure, ...] | None = None  # see `fuzzer.findings.variants`. None until some have been looked for.
    spelling: str = ""  # `spelled_today`, when it was found. One that is older than schema 0011 has none.

    @property
    def observed(self) -> Observations:
        return self.observations or Observations()

    @property
    def locations(self) -> tuple[Location, ...]:
        frame = self.failure.at_fault.reading.frame
        crashing = [Location("frame", None, None, frame)] if frame and not self.failure.at_fault.exited else []
        kernels = (Location("kernel", None, None, name) for name in self.kernels)
        return (*(self.observed.locations or kernels), *crashing)

    @property
    def case(self) -> Case:
        return self.failure.case

    @property
    def op(self) -> str:
        return self.case.op

    @property
    def side(self) -> Side:
        """The one at fault."""
        return self.failure.verdict.side

    @property
    def facts_by_key(self) -> Facts:
        return by_key(self.facts)

    @property
    def essential_facts(self) -> Facts:
        return essential_facts(self.failure, self.facts_by_key)

    def target(self, side: Side) -> Target:
        return parse_place(self.subject if side == "subject" else self.reference)

    def name_of(self, side: Side) -> str:
        """Its framework, or its whole place where the other side has that framework too."""
        target, is_shared = self.target(side), self.target("subject").framework == self.target("reference").framework
        return target.place if is_shared and self.subject != self.reference else target.framework

    def rendering(self, op: Operator, side: Side) -> Rendering:
        return render(op, self.case, self.target(side), as_subject=side == "subject")

    def spelled_today(self, op: Operator) -> str:
        """A digest of the call at fault, which a corrected mapping changes."""
        return hashlib.sha256(self.rendering(op, self.side).call.encode()).hexdigest()[:16]

    def listing(self, op: Operator, side: Side) -> list[str]:
        return listing(op, self.case, self.target(side), as_subject=side == "subject")

    def source(self, op: Operator, side: Side) -> list[str]:
        return shown_code(op, self.failure.trial, side, self.target(side))

    def judged_by(self, users_rules: Iterable[Rule]) -> "Finding":
        reason = reason_if_intended(self.failure, self.facts_by_key, self.subject, self.reference, users_rules)
        return replace(self, intended=reason)

    def signed_anew(self) -> "Finding":
        """For one whose signature is taken by a finding that is known to be another bug."""
        return replace(self, signature=hashlib.sha256(self.signature.encode()).hexdigest()[:32])

    def read_anew(self) -> "Finding":
        """With both outcomes as the libraries read them today."""
        trial = self.failure.trial
        outcomes = {side: self.target(side).library.errors.read(trial.outcome(side)) for side in SIDES}
        return replace(self, failure=replace(self.failure, trial=replace(trial, **outcomes)))

    def covers(self, failure: Failure, found: Collection[str]) -> bool:
        """Whether a failure with the facts `found` is one more hit of this finding."""
        own, other = self.failure.verdict, failure.verdict
        if bool(self.case.recipe) != bool(failure.case.recipe):  # a big case runs only if its small one is right
            return False
        if own.is_of_precision or other.is_of_precision:  # which values round apart is chance, so no fact counts
            is_alike = own.symptom == other.symptom and failure.case.dtype in self.trigger.dtypes
            return is_alike and distance_of(self.failure) > (failure.case.ulps or 0)
        if own.side == other.side and {own.kind, other.kind} == {"value", "gradient"}:
            return self.trigger.in_the_other_pass().met_by(found, failure.case.dtype)
        if own.symptom != other.symptom or not may_be_one_bug(self.failure, failure):
            return False
        if self.intended and own.kind == "rejects":  # what is by design is one refusal, and no other of such input
            return self.detail == stable_detail(failure)
        return self.trigger.met_by(found, failure.case.dtype) or "" != self.detail == stable_detail(failure)


def sign(kind: Kind, subject: str, reference: str, failure: Failure, found: Facts, trigger: Trigger) -> str:
    needs = trigger.clauses[0].facts
    category = "" if has_several_dtypes({key: found[key] for key in needs}) else CATEGORY[failure.case.dtype]
    # Which inputs make uninitialised memory look wrong is chance, so an operator has one unstable result of each kind.
    detail = failure.verdict.kind if kind == "unstable" else stable_detail(failure) or f"{category} {' '.join(needs)}"
    if kind == "precision":
        detail = f"{failure.verdict.fault} {failure.case.ulps}"
    if failure.case.recipe:
        detail += " big"
    if failure.case.steps and not stable_detail(failure):
        detail += "".join(f" {keys[0]}" for keys in trigger.clauses[0].one_of)
    parts = (FAMILY if failure.case.steps else failure.case.op, kind, subject, reference, failure.verdict.side, detail)
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:32]


def absorb(known: Collection[Finding], new: Finding) -> Finding:
    """`new` itself, or else the known finding of the same bug, with its trigger grown to include the new one.

    `known` holds findings of the same operator, or of programs, on the same targets. A signature never changes, though
    a simpler case may replace the first one. A regression is none of the bugs that were known while it still passed.
    """
    if new.passed_in:
        while any(old.signature == new.signature and old.passed_in != new.passed_in for old in known):
            new = new.signed_anew()
        known = [old for old in known if old.passed_in == new.passed_in]
    known = sorted(known, key=lambda old: -old.passed_in)
    for old in known:
        if old.signature == new.signature:
            return replace(old, trigger=old.trigger.beside(new.trigger))
    for old in known:
        if old.covers(new.failure, new.facts_by_key):
            return replace(old, trigger=old.trigger.beside(new.trigger))
    for old in known:
        if new.covers(old.failure, old.facts_by_key) and bool(new.intended) == bool(old.intended):
            return replace(
                new, signature=old.signature, passed_in=old.passed_in, trigger=new.trigger.including(old.trigger)
            )
    for old in (each for each in known if not (each.case.recipe or new.case.recipe or new.case.steps)):
        if old.intended == new.intended and same_bug(
            Minimal(old.failure, old.facts_by_key), Minimal(new.failure, new.facts_by_key)
        ):
            return replace(old, trigger=old.trigger.beside(new.trigger))
    return new
