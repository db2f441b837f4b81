"""The loop that every search shares: run a batch, judge it, count it, and turn its failures into findings.

It neither draws cases nor looks at how they were made. Whoever brings them also says how to investigate one.
"""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial

from fuzzer.execution.pair import Pair
from fuzzer.findings.finding import Finding
from fuzzer.findings.known import KnownFindings
from fuzzer.findings.witnesses import Witnesses
from fuzzer.minimize.investigate import investigate
from fuzzer.minimize.origin import Origin
from fuzzer.minimize.recurrence import fails_again
from fuzzer.minimize.replay import UNHURRIED, Explaining, Replayer
from fuzzer.oracle.kinds import Kind
from fuzzer.oracle.verdict import Failure, Trial
from fuzzer.search.alignment import allowed_ulps, measure_distances
from fuzzer.search.programs.fatal_calls import FatalCalls
from fuzzer.search.results import Result
from fuzzer.search.schedule import FREE_MINIMIZING
from fuzzer.search.scout import Scout
from fuzzer.search.support import Support, dtype_label
from fuzzer.search.tally import Tally
from fuzzer.triggers.facts import facts
from fuzzer.triggers.trigger import Trigger
from strategies.catalogue import step_operator
from strategies.choices import Choices
from strategies.model.case import Case, Program
from strategies.model.operator import Operator

# A death costs as much as a hundred cases or more. So after a few hits, the cases that meet its trigger are skipped.
# Those may hold a second crash, so a shard that has run more cases allows more hits.
DEATHS_PER_FINDING, MOST_DEATHS, CASES_PER_DEATH = 2, 6, 200
# A failure that cannot be had again would otherwise be investigated on each of its cases. After so many in vain, a case
# must first fail in a new process. After twice as many, only a case that a user has asked about is investigated.
UNCONFIRMED_PER_SYMPTOM = 3
# In elements. Once a longer case has passed the CPU cap, as under a cubic algorithm, the shard runs no more of those.
LONG_CASE = 512
HITS_TO_TRUST = 3  # in this run, so on this build
SUSPECTS = 128  # the cases before a crash among which to look for one that damaged the heap

# Given a case's place in its batch, a failure of it that no known finding covers, and the cases that ran before it.
Investigator = Callable[[int, Failure, Sequence[Case]], Finding | None]


class Loop:
    def __init__(
        self,
        pair: Pair,
        known: KnownFindings,
        support: Support | None = None,
        ulps: int | None = None,
        explaining: Explaining = Explaining.AT_ONCE,
    ) -> None:
        """With `ulps` it also compares bit for bit, and allows that distance."""
        self.op, self.known, self._explaining = known.op, known, explaining
        self.pair = pair if ulps is None else pair.within(allowed_ulps(pair, self.op, ulps, known.users_rules))
        self.support = support or Support()
        self.tally = Tally()
        self.witnesses: Witnesses | None = None  # where a later campaign will want them
        self.scout: Scout | None = None  # where the subject is watched
        self.known_of: Callable[[Operator], KnownFindings] | None = None  # for the calls of programs and layers
        # Asked after each new finding. One batch of a layer can hold failures for half a minute of minimizing.
        self.has_had_enough: Callable[[], bool] = lambda: False
        self._of_calls: dict[str, Loop] = {}
        self._unconfirmed: Counter[tuple[str, str]] = Counter()
        self._costly_refusals: Counter[str] = Counter()  # by broken precondition: how often refusing it cost a child
        self._fatal_calls = FatalCalls()
        self._long_cases_are_slow = False
        self._history: list[Case] = []

    def worth_running(self) -> Callable[[Case], bool]:
        """By what is known so far. A case is not if its dtypes have no kernel, or if it is sure to end the child."""
        fatal = self._fatal_triggers(min(DEATHS_PER_FINDING + self.tally.cases // CASES_PER_DEATH, MOST_DEATHS))
        unsupported, inner = self.support.unsupported(), self.op.inner
        is_worth_inside = inner and (loop := self._of_calls.get(inner.op.name)) and loop.worth_running()

        def is_worth(case: Case) -> bool:
            if (unsupported and dtype_label(self.op, case) in unsupported) or not self.pair.can_run(self.op, case):
                return False
            if case.broken and self._costly_refusals[case.broken] >= DEATHS_PER_FINDING:
                return False
            if self._long_cases_are_slow and case.elements > LONG_CASE:
                return False
            if isinstance(case, Program) and self._fatal_calls.are_in(case):
                return False
            if is_worth_inside and not all(map(is_worth_inside, self.op.inner_calls(case))):
                return False
            return not (fatal and _meets_any(fatal, self.op, case))

        return is_worth

    def _fatal_triggers(self, hits: int) -> list[Trigger]:
        faults = ((each.trigger, each.failure.at_fault) for each in self._hit_at_least(hits))
        return [trigger for trigger, outcome in faults if outcome.ended_its_process or outcome.sticky]

    def try_batch(
        self, cases: Sequence[Case], investigator: Investigator | None = None, choices: Sequence[Choices | None] = ()
    ) -> list[Result]:
        """There may be fewer results than cases: the rest have yet to run."""
        investigator = investigator or (lambda _, failure, history: self.investigate(failure, Origin(history=history)))
        if self.scout:
            trials = self.scout.try_batch(self.pair, self.op, cases, self._is_known, choices)
        else:
            trials = self.pair.try_batch(self.op, cases, is_known=self._is_known)
        trials[-1] = self._given_time(trials[-1])
        earlier, self._history = self._history, [trial.case for trial in trials]
        if (last := trials[-1]).case.broken and (last.subject.sticky or last.reference.sticky):
            self._costly_refusals[last.case.broken] += 1
        results: list[Result] = []
        try:
            for place, trial in enumerate(trials):
                self.support.note(self.op, trial)
                if trial.alone:
                    self._fatal_calls.note(trial)
                    results.append(self._handed_over(trial, trial.alone))
                elif trial.verdicts:
                    history = (earlier + self._history[:place])[-SUSPECTS:] if trial is last else []
                    results.append(self._with_its_findings(trial, partial(investigator, place), history))
                else:
                    results.append(Result(trial))
                if results[-1].is_new and self.has_had_enough():
                    break
        finally:
            self.tally.note(trials := trials[: len(results)])
        if self.pair.backends[0].runs_torch:
            self.tally.note_spellings(self.op, trials)
        if self.pair.ulps:
            measure_distances(self.pair, self.op, trials, self.tally)
        if self.witnesses:
            self.witnesses.sample(trials, self.known.by_signature.values())
        return results

    def _with_its_findings(
        self, trial: Trial, investigator: Callable[[Failure, Sequence[Case]], Finding | None], history: Sequence[Case]
    ) -> Result:
        known_before, failures = len(self.known.by_signature), [Failure(trial, each) for each in trial.verdicts]
        covering = list(map(self.known.covering, failures))
        if not (all(covering) or trial.subject.died) and any(
            self._is_known(each.kind, trial.case) for each in trial.verdicts
        ):
            [trial] = self.pair.try_batch(self.op, [trial.case])  # it was presumed to be a hit, and not arbitrated
            failures = [Failure(trial, each) for each in trial.verdicts]
            covering = list(map(self.known.covering, failures))
        findings = tuple(
            filter(None, (known or investigator(each, history) for each, known in zip(failures, covering, strict=True)))
        )
        self.tally.hits.update(finding.signature for finding in findings)
        return Result(trial, findings, len(self.known.by_signature) > known_before)

    def investigate(self, failure: Failure, origin: Origin) -> Finding | None:
        """Minimizes and stores a failure. None if a new process does not show it again."""
        found, started, replayer = None, time.monotonic(), Replayer(self.pair, self.op, self._explaining)
        symptom = failure.verdict.fault, failure.verdict.side
        in_vain = 0 if origin.asked_for else self._unconfirmed[symptom]
        if in_vain < UNCONFIRMED_PER_SYMPTOM or (
            in_vain < 2 * UNCONFIRMED_PER_SYMPTOM
            and fails_again([self.pair], self.op, failure, unless="always").answer == "always"
        ):
            found = investigate(replayer, failure, origin, self.known)
            self._unconfirmed[symptom] += found is None
        if found is None:
            self.tally.unconfirmed += 1
            return None
        known_before = len(self.known.by_signature)
        finding = self.known.add(found)
        if self.witnesses:
            self.witnesses.consider(replayer.near_misses, [finding])
        if len(self.known.by_signature) > known_before:
            self.tally.minimizing += min(time.monotonic() - started, FREE_MINIMIZING)
        return finding

    def within(self, ulps: int | None) -> "Loop":
        """With the same counts and findings, for a case that brings its own allowed distance."""
        if ulps is None or self.pair.ulps:
            return self
        loop = copy(self)
        loop.pair = self.pair.within(lambda _: ulps)
        return loop

    def forget_history(self) -> None:
        """Frees the tensors of the last batch."""
        self._history = []

    def _given_time(self, trial: Trial) -> Trial:
        """A case that only passed the short cap runs again, so that the machine's load does not decide its verdict."""
        hang = next((verdict for verdict in trial.verdicts if verdict.kind == "hang"), None)
        if hang is None or self.known.covering(Failure(trial, hang)):
            return trial
        [again] = self.pair.try_batch(self.op, [trial.case], UNHURRIED, hang.side, self._is_known)
        self._long_cases_are_slow |= hang in again.verdicts and trial.case.elements > LONG_CASE
        return again

    def _is_known(self, kind: Kind, case: Case) -> bool:
        """Whether it meets the trigger of a well-proven finding."""
        proven = [
            finding.trigger
            for finding in self._hit_at_least(HITS_TO_TRUST)
            if (finding.failure.verdict.fault, finding.side) == (kind, self.pair.suspect)
        ]
        return bool(proven) and _meets_any(proven, self.op, case)

    def _handed_over(self, trial: Trial, call: Case) -> Result:
        """A call of a program or a layer that fails alone is one more case of its own operator."""
        if (loop := self._of_calls.get(call.op)) is None and self.known_of:
            loop = self._of_calls[call.op] = Loop(
                self.pair, self.known_of(step_operator(call.op)), explaining=self._explaining
            )
            loop.known_of = self.known_of
        if not (loop and self.pair.can_run(loop.op, call)):
            return Result(trial)
        [alone] = loop.try_batch([call])
        self.tally.hits.update(finding.signature for finding in alone.findings)
        self.tally.minimizing += loop.tally.minimizing
        loop.tally.minimizing = 0
        return alone._replace(trial=trial)

    def _hit_at_least(self, hits: int) -> list[Finding]:
        known = self.known.by_signature
        return [
            known[signature] for signature, count in self.tally.hits.items() if count >= hits and signature in known
        ]


def _meets_any(triggers: Sequence[Trigger], op: Operator, case: Case) -> bool:
    found, dtype = facts(op, case), case.dtype
    return any(trigger.met_by(found, dtype) for trigger in triggers)
