"""The findings that one operator already has on one pair."""

from collections.abc import Callable, Iterable, Sequence

from fuzzer.findings.finding import Finding
from fuzzer.findings.intended import Rule
from fuzzer.findings.merging import merge
from fuzzer.findings.wrong_numbers import are_off_alike
from fuzzer.oracle.programs.values import failing_part
from fuzzer.oracle.symptom import symptom_of
from fuzzer.oracle.verdict import Failure
from fuzzer.triggers.facts import facts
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
        if not self.by_signature:
            return None
        hit = symptom_of(failure), facts(self.op, failing_part(failure)), failure.case
        covering = [finding for finding in self.by_signature.values() if finding.trigger.is_hit(*hit)]
        if len(covering) > 1:
            return max(covering, key=lambda finding: (are_off_alike(failure, finding.failure), finding.passed_in))
        return next(iter(covering), None)

    def merged(self, new: Finding) -> Finding:
        return merge(self.by_signature.values(), new.judged_by(self.users_rules))

    def add(self, new: Finding) -> Finding:
        """Stores it, or merges it into the known finding of the same bug. Gives what is stored."""
        finding = self._record(self.merged(new))
        self.by_signature[finding.signature] = finding
        return finding
