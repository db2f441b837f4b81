"""Differences by design. The rules are data, in `intended.toml`. Their findings get the status `intended`."""

from collections.abc import Collection
from functools import cache
from importlib.resources import files

import msgspec

from fuzzer.kinds import Kind
from fuzzer.verdict import Failure


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    ops: tuple[str, ...]
    kind: Kind
    reason: str
    source: str
    facts: tuple[str, ...] = ()  # the minimal case's facts, all of them
    dtypes: tuple[str, ...] = ()  # the minimal case has one of these; by default any
    error: str = ""  # in place of `facts`: a part of the subject's error text

    def matches(self, failure: Failure, found: Collection[str]) -> bool:
        if failure.case.op not in self.ops or failure.verdict.symptom != (self.kind, "subject"):
            return False
        if self.dtypes and failure.case.dtype not in self.dtypes:
            return False
        return self.error in failure.at_fault.error if self.error else set(self.facts) == set(found)


@cache
def rules() -> list[Rule]:
    text = files("fuzzer").joinpath("intended.toml").read_bytes()
    return msgspec.toml.decode(text, type=dict[str, list[Rule]])["rule"]


def reason_if_intended(failure: Failure, found: Collection[str], subject: str, reference: str) -> str:
    """The rules set Paddle's design against PyTorch's. Between two builds of one framework none applies."""
    if (subject, reference) != ("paddle", "torch"):
        return ""
    return next((f"{rule.reason} ({rule.source})" for rule in rules() if rule.matches(failure, found)), "")
