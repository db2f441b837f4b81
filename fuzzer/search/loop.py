"""Fuzzes one operator: draw, fan out, run, judge, and investigate whatever no known finding covers."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from fuzzer.execution.pair import Pair
from fuzzer.findings.facts import facts
from fuzzer.findings.finding import Finding, absorb
from fuzzer.findings.intended import Rule
from fuzzer.minimize.investigate import Origin, investigate
from fuzzer.minimize.replay import UNHURRIED, Replayer
from fuzzer.oracle.arbitration import Dispute, arbitrate
from fuzzer.oracle.verdict import Failure, Inquiry, Trial, Verdict
from fuzzer.search.drawing import draw_sketches
from fuzzer.search.sampling import cases_for
from fuzzer.search.support import Support, dtype_label, is_meant_valid
from fuzzer.search.tally import Tally
from strategies.draw.fanout import Variant
from strategies.model.case import Case
from strategies.model.operator import Operator
from strategies.traced.seeds import seeded_sketches

# A death costs as much as a hundred cases or more. After this many hits in one run, its trigger is stepped around.
DEATHS_PER_FINDING = 2
# A failure that cannot be had again would otherwise be investigated on each of its cases.
UNCONFIRMED_PER_SYMPTOM = 3
HITS_TO_TRUST = 3  # in this run, so on this build
SKETCHES_PER_BATCH = 12  # each turn of a process starts with cold caches; longer turns save a tenth
SPARE_CASES = 16  # past what a shard still needs, since some will not be worth running
IDLE_BATCHES = 8  # in a row with nothing to run: every case is refused, or known to be fatal
SUSPECTS = 128  # the cases before a crash among which to look for one that damaged the heap


class Drawn(NamedTuple):
    entropy: bytes  # of its sketch
    variant: Variant
    case: Case


class OperatorFuzzer:
    """`record` stores a finding and returns it as stored, since another process may have met the same bug first."""

    def __init__(
        self,
        pair: Pair,
        op: Operator,
        known: Iterable[Finding] = (),
        support: Support | None = None,
        record: Callable[[Finding], Finding] = lambda finding: finding,
        users_rules: Sequence[Rule] = (),
    ) -> None:
        self.pair, self.op, self.record, self.users_rules = pair, op, record, users_rules
        self.findings = {finding.signature: finding for finding in known}
        self.support = support or Support()
        self.tally = Tally()
        self._unconfirmed: Counter[tuple[str, str]] = Counter()
        self._sticky_rules: Counter[str] = Counter()  # broken rules whose refusal has cost a child
        self._history: list[Case] = []

    def run(
        self, seed: int, cases: int, should_stop: Callable[[], bool] = lambda: False, seeds: Sequence[str] = ()
    ) -> None:
        """Runs until the tally has `cases` cases. With `seeds`, lines of traced calls, the sketches come from those."""
        mutated = ((sketch, b"") for sketch in seeded_sketches(list(seeds), seed))
        sketches, idle = mutated if seeds else draw_sketches(self.op, seed), 0
        while self.tally.cases < cases and idle < IDLE_BATCHES and not (self.support.lacks_operator() or should_stop()):
            before, unsupported = self.tally.cases, self.support.unsupported()
            pending: list[Drawn] = []
            for sketch, entropy in islice(sketches, SKETCHES_PER_BATCH):
                pending += (Drawn(entropy, *drawn) for drawn in cases_for(self.pair, self.op, sketch, unsupported))
                if len(pending) >= min(cases - before + SPARE_CASES, self.pair.kinds[0].cases_per_batch):
                    break
            while (pending := self._worth_running(pending)[: cases - self.tally.cases]) and not should_stop():
                pending = pending[len(self.try_until_death([drawn.case for drawn in pending], pending)) :]
            idle = idle + 1 if self.tally.cases == before else 0

    def _worth_running(self, batch: list[Drawn]) -> list[Drawn]:
        faults = ((each.trigger, each.failure.at_fault) for each in self._hit_at_least(DEATHS_PER_FINDING))
        fatal = [trigger for trigger, outcome in faults if outcome.died or outcome.sticky]
        unsupported = self.support.unsupported()

        def is_worth(case: Case) -> bool:
            if (unsupported and dtype_label(self.op, case) in unsupported) or not self.pair.can_run(self.op, case):
                return False
            if case.broken and self._sticky_rules[case.broken] >= DEATHS_PER_FINDING:
                return False
            return not (fatal and any(trigger.met_by(facts(self.op, case), case.dtype) for trigger in fatal))

        kept = [drawn for drawn in batch if is_worth(drawn.case)]
        self.tally.skipped += len(batch) - len(kept)
        return kept

    def try_until_death(self, cases: list[Case], drawn: Sequence[Drawn] = ()) -> list[tuple[Trial, list[Finding]]]:
        """The cases after a death have yet to run."""
        trials = self.pair.try_until_death(self.op, cases, arbiter=self._arbitrate)
        trials[-1] = self._given_time(trials[-1])
        earlier, self._history = self._history, [trial.case for trial in trials]
        self.tally.cases += len(trials)
        self.tally.novelty.note(trials)
        self.tally.compared += sum(trial.compared for trial in trials)
        valid = [trial.compared for trial in trials if is_meant_valid(trial)]
        self.tally.valid += len(valid)
        self.tally.valid_compared += sum(valid)
        if (last := trials[-1]).case.broken and (last.subject.sticky or last.reference.sticky):
            self._sticky_rules[last.case.broken] += 1
        results: list[tuple[Trial, list[Finding]]] = [(trial, []) for trial in trials]
        for place, (trial, findings) in enumerate(results):
            self.support.note(self.op, trial)
            if trial.verdicts:
                history = (earlier + self._history[:place])[-SUSPECTS:] if trial is trials[-1] else []
                origin = (
                    Origin(drawn[place].entropy, drawn[place].variant, history) if drawn else Origin(history=history)
                )
                findings += self._follow_up(trial, origin)
        return results

    def _given_time(self, trial: Trial) -> Trial:
        """A case that only passed the short cap runs again, so that the machine's load does not decide its verdict."""
        hang = next((verdict for verdict in trial.verdicts if verdict.kind == "hang"), None)
        if hang is None or self._covering(Failure(trial, hang)):
            return trial
        return self.pair.try_until_death(self.op, [trial.case], UNHURRIED, hang.side, self._arbitrate)[0]

    def _arbitrate(self, op: Operator, case: Case, dispute: Dispute) -> Inquiry[Verdict | None]:
        """Arbitration costs 15 runs. A difference that meets the trigger of a well-proven finding is spared them."""
        proven = [
            finding.trigger
            for finding in self._hit_at_least(HITS_TO_TRUST)
            if finding.failure.verdict.symptom == (dispute.kind, "subject")
        ]
        if proven and any(trigger.met_by(facts(op, case), case.dtype) for trigger in proven):
            return dispute.verdict("subject", dispute.reference, dispute.tolerance)
        return (yield from arbitrate(op, case, dispute))

    def _hit_at_least(self, hits: int) -> list[Finding]:
        return [self.findings[signature] for signature, count in self.tally.hits.items() if count >= hits]

    def _follow_up(self, trial: Trial, origin: Origin) -> Iterator[Finding]:
        for verdict in trial.verdicts:
            failure = Failure(trial, verdict)
            if finding := self._covering(failure) or self._investigate(failure, origin):
                self.tally.hits[finding.signature] += 1
                yield finding

    def _covering(self, failure: Failure) -> Finding | None:
        found = facts(self.op, failure.case)
        return next((finding for finding in self.findings.values() if finding.covers(failure, found)), None)

    def _investigate(self, failure: Failure, origin: Origin) -> Finding | None:
        finding, started = None, time.monotonic()
        if self._unconfirmed[failure.verdict.symptom] < UNCONFIRMED_PER_SYMPTOM:
            finding = investigate(Replayer(self.pair, self.op), failure, origin, self._covering)
        if finding is None:
            self._unconfirmed[failure.verdict.symptom] += 1
            self.tally.unconfirmed += 1
            return None
        finding = self.record(absorb(self.findings.values(), finding.judged_by(self.users_rules)))
        if finding.signature not in self.findings:
            self.tally.minimizing += time.monotonic() - started
        self.findings[finding.signature] = finding
        return finding
