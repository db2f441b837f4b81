"""A finding is one bug: its minimal case, its trigger and its signature."""

import hashlib
from collections.abc import Callable, Collection, Iterable
from itertools import filterfalse

from msgspec import Struct
from msgspec.structs import replace

from fuzzer.codegen.rendering import Rendering
from fuzzer.findings.essential_facts import essential_facts
from fuzzer.findings.intended import Rule, reason_if_intended
from fuzzer.findings.shown_code import forward_pass, is_a_formula, shown_code
from fuzzer.findings.wrong_numbers import stable_detail
from fuzzer.oracle.kinds import Kind
from fuzzer.oracle.symptom import Symptom, symptom_of
from fuzzer.oracle.verdict import SIDES, Failure, Side
from fuzzer.targets.location import Location
from fuzzer.targets.render import render
from fuzzer.targets.target import Target, parse_place
from fuzzer.triggers.fact import Fact, Facts, by_key, has_several_dtypes
from fuzzer.triggers.trigger import Trigger
from strategies.catalogue import OPERATORS
from strategies.model.case import AnyCase, Case
from strategies.model.dtypes import CATEGORY
from strategies.model.operator import Operator
from strategies.model.program import FAMILY

NOT_EXPLAINED = "not explained yet"
NEEDS_MORE = "more that is not known"


class Observations(Struct, frozen=True, omit_defaults=True):
    """What further runs of a minimal case have shown. A finding of schema 0005 has none until it is replayed."""

    locations: tuple[Location, ...] = ()
    documented_dtypes: tuple[str, ...] = ()  # those that the docstring names for the first operand
    contradiction: str = ""  # what else of the side at fault gives the right result, such as "another layout"
    right_in_float64: bool = False  # the side at fault is
    no_derivative: bool = False  # the disputed gradient is at a kink, or where the function is not finite
    plain_crash: bool = False  # it dies whatever fresh memory holds
    passes: tuple[str, ...] = ()  # of a graph's, those that it needs


class Twin(Struct, frozen=True):
    """A case that passes, and differs in one thing from one that fails."""

    change: str
    case: AnyCase
    call: str  # the source of the side at fault, for reading only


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
    to_explain: tuple[AnyCase, ...] = ()  # minimal cases, its own or merged ones, whose twins are yet to be found
    twins: tuple[Twin, ...] | None = None  # None until some have been looked for
    sites: tuple[Location, ...] | None = None  # the likeliest first. None where its code could not be watched.
    single_call: str = ""  # the source of a call of another operator that its case makes, and that fails alone
    inner_how: str | None = None  # how the inner call goes wrong that fails alone. Later steps blur that.

    @property
    def is_explained(self) -> bool:
        return not self.to_explain

    def needs_in_words(self, join: Callable[[tuple[str, ...]], str] = "; ".join) -> list[tuple[str, str]]:
        """A label and a text for each way to fail, and for what could not be ruled out."""
        known = () if self.case in self.to_explain else (self.trigger.needs, *self.trigger.alternatives)
        plain = "nothing that a twin shows" if self.trigger.untried else "nothing special"
        texts = [join(needs) or plain for needs in known] + ([] if self.is_explained else [NOT_EXPLAINED])
        if known and self.trigger.needs_more:
            texts[0] = f"{texts[0]}; and {NEEDS_MORE}" if known[0] else NEEDS_MORE
        untried = [("May need", join(self.trigger.untried))] if known and self.trigger.untried else []
        return [*(("Or" if place else "Needs", text) for place, text in enumerate(texts)), *untried]

    @property
    def conditions_in_words(self) -> str:
        unneeded = [("Any", ", ".join(self.trigger.any_of))] if self.trigger.any_of else []
        return "   ".join(f"{label}: {text}." for label, text in (*self.needs_in_words(), *unneeded))

    @property
    def observed(self) -> Observations:
        return self.observations or Observations()

    @property
    def locations(self) -> tuple[Location, ...]:
        frame = self.failure.at_fault.reading.frame
        crashing = [Location("frame", None, None, frame)] if frame and not self.failure.at_fault.exited else []
        kernels = (Location("kernel", None, None, name) for name in self.kernels)
        seen = (*(self.observed.locations or kernels), *crashing)
        sites = " ".join(each.symbol for each in self.sites or ()).lower()

        def is_a_bystander(place: Location) -> bool:
            return place.kind == "kernel" and bool(sites) and place.name.replace("_", "") not in sites

        return (*(self.sites or ()), *filterfalse(is_a_bystander, seen))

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
    def symptom(self) -> Symptom:
        return symptom_of(self.failure)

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

    def credit_for(self, side: Side) -> str:
        """Who has given that side's answer."""
        is_ours = self.op in OPERATORS and is_a_formula(OPERATORS[self.op], self.case, self.target(side))
        return "opfuzz's own formula" if is_ours else self.name_of(side)

    def rendering(self, op: Operator, side: Side) -> Rendering:
        return render(op, self.case, self.target(side), as_subject=side == "subject")

    def spelled_today(self, op: Operator) -> str:
        """A digest of the call at fault, which a corrected mapping changes."""
        return hashlib.sha256(self.rendering(op, self.side).call.encode()).hexdigest()[:16]

    def listing(self, op: Operator, side: Side) -> list[str]:
        return forward_pass(op, self.failure.trial, side, self.target(side))

    def source(self, op: Operator, side: Side) -> list[str]:
        return shown_code(op, self.failure.trial, side, self.target(side))

    def judged_by(self, users_rules: Iterable[Rule]) -> "Finding":
        reason = reason_if_intended(self.failure, self.facts_by_key, self.subject, self.reference, users_rules)
        return replace(self, intended=reason)

    def signed_anew(self) -> "Finding":
        """For one whose signature is taken by a finding that is known to be another bug."""
        return replace(self, signature=hashlib.sha256(self.signature.encode()).hexdigest()[:32])

    def read_anew(self) -> "Finding":
        """With both outcomes as the libraries read them today, and a symptom in each clause."""
        trial = self.failure.trial
        outcomes = {side: self.target(side).library.errors.read(trial.outcome(side)) for side in SIDES}
        failure = replace(self.failure, trial=replace(trial, **outcomes))
        clauses = (replace(each, symptom=each.symptom or symptom_of(failure)) for each in self.trigger.clauses)
        return replace(self, failure=failure, trigger=replace(self.trigger, clauses=tuple(clauses)))

    def covers(self, failure: Failure, found: Collection[str]) -> bool:
        """A failure with the facts `found` is a hit if it has a symptom of this finding, and meets its trigger."""
        return self.trigger.is_hit(symptom_of(failure), found, failure.case)

    def includes(self, other: "Finding") -> bool:
        return self.covers(other.failure, other.facts_by_key)


def signature(kind: Kind, subject: str, reference: str, failure: Failure, found: Facts, trigger: Trigger) -> str:
    """A name that stays the same across builds and databases. `merge` gives another where two bugs would share one."""
    own, case = trigger.clauses[0], failure.case
    category = "" if has_several_dtypes({key: found[key] for key in own.facts}) else CATEGORY[case.dtype]
    needs = " ".join((category, " ".join(own.facts), *(keys[0] for keys in own.one_of)))
    details = {"unstable": failure.verdict.kind, "precision": f"{failure.verdict.fault} {failure.verdict.ulps}"}
    detail = (details.get(kind) or stable_detail(failure) or needs) + (" big" if "big" in found else "")
    parts = (FAMILY if case.steps else case.op, kind, subject, reference, failure.verdict.side, detail)
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:32]
