"""Differences by design. The rules are data: ours are in `intended.toml`, and users add theirs to a database."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import msgspec

from fuzzer.findings.essential_facts import without_accidents
from fuzzer.oracle.bits.precision import distance_of
from fuzzer.oracle.kinds import Kind
from fuzzer.oracle.verdict import OTHER, Failure, Side
from fuzzer.targets.target import parse_place
from fuzzer.triggers.fact import Facts


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    ops: tuple[str, ...]
    kind: Kind
    reason: str
    source: str
    facts: tuple[str, ...] = ()  # the minimal case has these, and without `error` no other that matters
    dtypes: tuple[str, ...] = ()  # the minimal case has one of these; by default any
    error: str = ""  # a part of the error text of the side at fault
    subject: str = "paddle"  # a framework, and perhaps a device and settings that the target must have
    reference: str = "torch"
    at_fault: Side = "subject"
    ulps: int | None = None  # of the kind precision: the distance that these operators are allowed. By default any.

    def is_about(self, op: str, subject: str, reference: str) -> bool:
        """`subject` and `reference` are each the place of a target."""
        return op in self.ops and _names(self.subject, subject) and _names(self.reference, reference)

    def matches(self, failure: Failure, found: Facts, subject: str, reference: str) -> bool:
        verdict = failure.verdict
        views = [(verdict.side, subject, reference), (OTHER[verdict.side], reference, subject)][: 1 + verdict.mirrored]
        is_about_it = (side == self.at_fault and self.is_about(failure.case.op, *places) for side, *places in views)
        if self.kind != ("precision" if verdict.is_of_precision else verdict.kind) or not any(is_about_it):
            return False
        if (self.dtypes and failure.case.dtype not in self.dtypes) or not set(self.facts) <= set(found):
            return False
        if verdict.is_of_precision:
            return self.ulps is None or distance_of(failure) <= self.ulps
        if self.error:
            return self.error in " ".join(failure.at_fault.error.split())
        return without_accidents({key: found[key] for key in self.facts}).keys() == without_accidents(found).keys()

    def __str__(self) -> str:
        return f"{self.reason} ({self.source})"


def _names(pattern: str, place: str) -> bool:
    """What is by design in a library's eager mode is so in its other back ends, and in a library that follows it."""
    target, (name, *settings) = parse_place(place), pattern.split("+")
    frameworks = filter(None, (target.framework, target.backend.eager, target.library.stands_in_for))
    is_named = any(name in (framework, f"{framework}:{target.device}") for framework in frameworks)
    return is_named and set(settings) <= set(place.split("+"))


@cache
def rules() -> list[Rule]:
    text = files(__package__).joinpath("intended.toml").read_bytes()
    return msgspec.toml.decode(text, type=dict[str, list[Rule]])["rule"]


def reason_if_intended(
    failure: Failure, found: Facts, subject: str, reference: str, users_rules: Iterable[Rule] = ()
) -> str:
    every = (*users_rules, *rules())
    return next((str(rule) for rule in every if rule.matches(failure, found, subject, reference)), "")
