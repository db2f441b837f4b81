"""All that is known of one finding, for `show` and `export`."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from fuzzer.codegen.validate import validate, validate_array
from fuzzer.explanation.grounds import grounds
from fuzzer.findings.descriptions import describe_array, describe_outcome
from fuzzer.findings.finding import Finding
from fuzzer.oracle.blame import blame
from fuzzer.oracle.verdict import Side
from fuzzer.targets.backend import Backend
from fuzzer.targets.target import parse_place
from storage.database import Database
from storage.findings import evidence
from storage.findings.life import Change, Replayed
from storage.findings.queries import FindingSummary, Sighting, summarize
from storage.findings.records import Record, records
from strategies.case_json import as_json
from strategies.catalogue import lookup
from strategies.errors import InputError
from strategies.model.operator import Operator

AT_ONCE = 250  # findings to a query; bounds the sightings that are held, since a finding gains one with each campaign


@dataclass(frozen=True)
class Details:
    summary: FindingSummary
    finding: Finding
    history: list[Sighting]
    installed_op: Operator | None  # None once the plugin that declared it is removed
    changes: list[Change]
    replays: list[Replayed]
    kin: list[FindingSummary]  # the rest of its group
    duplicates: list[FindingSummary]  # those that repeat it
    exports: dict[str, str] = field(default_factory=dict, init=False, compare=False)  # those made so far, by format

    @property
    def op(self) -> Operator:
        return self.require_its_operator()

    def require_its_operator(self) -> Operator:
        if self.installed_op is None:
            raise InputError(f"finding {self.summary.id} is of {self.finding.op}, whose plugin is not installed.")
        return self.installed_op

    @property
    def triaged_kin(self) -> list[FindingSummary]:
        """Where it is new in a group about which something has been decided."""
        return [each for each in self.kin if each.status != "new"] if self.summary.status == "new" else []

    def source(self, side: Side) -> list[str]:
        if self.installed_op:
            return self.finding.source(self.op, side)
        stored = self.finding.call.splitlines() if side == "subject" else []
        return stored or [f"# The plugin with {self.finding.op} is not installed, so this call cannot be shown."]

    def result(self, side: Side) -> str:
        return describe_outcome(self.finding.failure.trial.outcome(side))

    @property
    def blamed(self) -> Backend:
        return self.finding.target(self.finding.side).backend

    @property
    def last_build(self) -> str:
        """The build at fault, as last seen."""
        seen = self.history[-1]
        return seen.subject if self.finding.failure.verdict.side == "subject" else seen.reference

    @property
    def last_environment(self) -> str:
        """Its Python and NumPy."""
        seen = self.history[-1]
        return seen.subject_environment if self.finding.side == "subject" else seen.reference_environment

    def blame(self, quote: Callable[[str], str] = str) -> str:
        """Empty unless the finding is about values or gradients."""
        found, seen = blame(self.finding.failure), self.history[-1]
        return found.sentence({"subject": quote(seen.subject), "reference": quote(seen.reference)}) if found else ""

    def basis(self) -> str:
        return grounds(self.finding).sentences(self.finding.name_of(self.finding.side))

    def as_json(self) -> dict[str, Any]:
        finding, right, why = self.finding, self.finding.failure.right, grounds(self.finding)
        return msgspec.structs.asdict(self.summary) | {
            "signature": finding.signature,
            "basis_reason": why.reason,
            "valid_input": why.valid_input,
            "documented_dtype": why.documented_dtype,
            "reference_call": "\n".join(self.source("reference")),
            "subject_result": self.result("subject"),
            "reference_result": self.result("reference"),
            "expected": describe_array(right) if right else None,
            "blame": blame(finding.failure),
            "facts": [fact.key for fact in finding.facts],
            "group_members": sorted([self.summary.id, *(each.id for each in self.kin)]),
            "triaged_members": [each.id for each in self.triaged_kin],
            "duplicates": [each.id for each in self.duplicates],
            "trigger": {
                "needs": finding.trigger.needs,
                "needs_more": finding.trigger.needs_more,
                "may_need": finding.trigger.untried,
                "alternatives": finding.trigger.alternatives,
                "any": finding.trigger.any_of,
                "dtypes": finding.trigger.dtypes,
            },
            "twins": [{"change": each.change, "call": each.call} for each in finding.twins or ()],
            "single_call": finding.single_call or None,
            "stack": finding.failure.at_fault.stack,
            "intended": finding.intended or None,
            "history": self.history,
            "changes": self.changes,
            "replays": self.replays,
            "case": as_json(finding.case, finding.failure.verdict.ulps),
        }


def load_details(database: Database, finding_id: int) -> Details:
    [record] = read_records(database, [finding_id])
    return details_of(record)


def details_of(record: Record) -> Details:
    summary, finding = summarize(record.row), evidence.load(record.row)
    failures = finding.failure, *(finding.variants or ())
    arrays = [array for each in failures for array in (each.verdict.expected, each.verdict.tolerance)]
    for outcome in (outcome for each in failures for outcome in (each.trial.subject, each.trial.reference)):
        arrays += [*outcome.outputs, *outcome.afterwards, *(outcome.gradients or ())]
    op = None
    with contextlib.suppress(InputError):
        op = lookup(finding.op)
    try:
        if op:
            validate(op, finding.case)
        for place in (finding.subject, finding.reference):
            parse_place(place)
        for array in filter(None, arrays):
            validate_array(array, "a result")
    except InputError as error:
        raise InputError(f"finding {summary.id} is damaged in the database: {error}") from None
    kin = [each for each in record.group if each.id != summary.id]
    return Details(summary, finding, record.history, op, record.changes, record.replays, kin, record.duplicates)


def read_records(database: Database, ids: Sequence[int]) -> Iterator[Record]:
    for start in range(0, len(ids), AT_ONCE):
        yield from database.read(records, ids[start : start + AT_ONCE])
