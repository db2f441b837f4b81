"""The findings that one operator already has on one pair."""

from collections.abc import Callable, Iterable, Sequence

from fuzzer.findings.finding import Finding, absorb
from fuzzer.findings.intended import Rule
from fuzzer.findings.symptoms import go_wrong_alike
from fuzzer.oracle.programs.values import failing_part
from fuzzer.oracle.verdict import Failure
from fuzzer.triggers.facts import facts
from fuzzer.triggers.measures import measures
from strategies.model.operator import Operator


class KnownFindings:
    """`record` stores a finding and returns it as stored, since another process may have met the same bug first."""

    def __init__(
        self,
        op: Operator,
        findings: Iterable[Finding] = (),
        record: Callable[[Finding], Finding] = lambda finding: finding,
        users_rules: Sequence[Rule] = (),
    ) -> None:
        self.op, self._record, self.users_rules = op, record, users_rules
        self.by_signature = {finding.signature: finding for finding in findings}

    def covering(self, failure: Failure) -> Finding | None:
        """The finding of which this failure is one more hit. The triggers of two bugs can overlap."""
        found = facts(self.op, failing_part(failure))
        covering = [finding for finding in self.by_signature.values() if finding.covers(failure, found)]
        if len(covering) > 1:
            return max(covering, key=lambda finding: (go_wrong_alike(failure, finding.failure), finding.passed_in))
        return next(iter(covering), None)

    def expecting(self, minimal: Failure) -> Finding | None:
        """As `covering`, but a crash's frame is not enough. A search steps around a crash by its facts."""
        old, program = self.covering(minimal), minimal.case
        if old and minimal.at_fault.died and not old.trigger.met_by(facts(self.op, program), program.dtype):
            return None
        return old

    def explains(self, new: Finding) -> bool:
        """Whether `new` will merge into a finding whose conditions already predict its case."""
        merged = absorb(self.by_signature.values(), new.judged_by(self.users_rules))
        return merged.case != new.case and merged.trigger.predicts(measures(self.op, new.case))

    def rivals(self, new: Finding) -> list[Finding]:
        """Those that are other bugs."""
        merged = absorb(self.by_signature.values(), new.judged_by(self.users_rules))
        return [each for each in self.by_signature.values() if each.signature != merged.signature]

    def add(self, new: Finding) -> Finding:
        """Stores it, or merges it into the known finding of the same bug. Gives what is stored."""
        finding = self._record(absorb(self.by_signature.values(), new.judged_by(self.users_rules)))
        self.by_signature[finding.signature] = finding
        return finding
