"""One bug, one finding: its signature, and when two failures are the same bug."""

import hashlib
from collections.abc import Collection, Iterable

from msgspec import Struct
from msgspec.structs import replace

from fuzzer.codegen.rendering import Program
from fuzzer.findings.duplicates import Minimal, same_bug
from fuzzer.findings.intended import Rule, reason_if_intended
from fuzzer.findings.symptoms import stable_detail
from fuzzer.findings.trigger import Trigger
from fuzzer.oracle.kinds import Kind
from fuzzer.oracle.verdict import Failure, Side
from fuzzer.targets.render import render, shown
from fuzzer.targets.target import Target, parse_place
from strategies.model.case import Case
from strategies.model.dtypes import CATEGORY
from strategies.model.operator import Operator


class Finding(Struct, frozen=True):
    signature: str
    kind: Kind  # the verdict's, or "unstable" where that result turned out to vary
    subject: str  # each a framework and a device, such as "paddle:cpu"
    reference: str
    failure: Failure  # the minimal one
    facts: tuple[str, ...]  # of the minimal case
    trigger: Trigger
    detail: str  # see `stable_detail`
    title: str
    call: str  # the subject's source, for reading only: scripts are rendered anew from the case
    intended: str = ""  # the reason, with its source, where the difference is by design
    kernels: tuple[str, ...] = ()  # those of Paddle's that the minimal case reaches
    wrapper: str = ""  # see `Framework.wrapper`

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

    def target(self, side: Side) -> Target:
        return parse_place(self.subject if side == "subject" else self.reference)

    def program(self, op: Operator, side: Side) -> Program:
        target = self.target(side)
        return render(op, self.case, target.framework, target.device, as_subject=side == "subject")

    def source(self, op: Operator, side: Side) -> list[str]:
        return shown(op, self.case, self.target(side).framework, self.program(op, side))

    def judged_by(self, users_rules: Iterable[Rule]) -> "Finding":
        reason = reason_if_intended(self.failure, self.facts, self.subject, self.reference, users_rules)
        return replace(self, intended=reason)

    def covers(self, failure: Failure, found: Collection[str]) -> bool:
        """Whether a failure with the facts `found` is one more hit of this finding."""
        own, other = self.failure.verdict, failure.verdict
        if bool(self.case.recipe) != bool(failure.case.recipe):  # a big case runs only if its small one is right
            return False
        if own.side == other.side and {own.kind, other.kind} == {"value", "gradient"}:
            return self.trigger.in_the_other_pass().met_by(found, failure.case.dtype)
        if own.symptom != other.symptom:
            return False
        return self.trigger.met_by(found, failure.case.dtype) or "" != self.detail == stable_detail(failure)


def sign(kind: Kind, subject: str, reference: str, failure: Failure, trigger: Trigger) -> str:
    needs = trigger.clauses[0].facts
    # With several dtypes in play, the first operand's says little about the cause.
    category = "" if {"mixed", "dtype"} & set(needs) else CATEGORY[failure.case.dtype]
    # What garbage needs in order to look wrong is chance, so an operator has one unstable result of each kind.
    detail = failure.verdict.kind if kind == "unstable" else stable_detail(failure) or f"{category} {' '.join(needs)}"
    detail += " big" * bool(failure.case.recipe)
    parts = (failure.case.op, kind, subject, reference, failure.verdict.side, detail)
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:32]


def absorb(known: Collection[Finding], new: Finding) -> Finding:
    """`new` itself, or else the known finding of the same bug, with its trigger grown to include the new one.

    `known` holds findings of the same operator and targets. A signature never changes, though a simpler case may
    replace the first one.
    """
    for old in known:
        if old.signature == new.signature or old.covers(new.failure, new.facts):
            return replace(old, trigger=old.trigger.beside(new.trigger))
    for old in known:
        if new.covers(old.failure, old.facts) and bool(new.intended) == bool(old.intended):
            return replace(new, signature=old.signature, trigger=new.trigger.including(old.trigger))
    for old in (each for each in known if not (each.case.recipe or new.case.recipe)):
        if old.intended == new.intended and same_bug(Minimal(old.failure, old.facts), Minimal(new.failure, new.facts)):
            return replace(old, trigger=old.trigger.beside(new.trigger))
    return new
