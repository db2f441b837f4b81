"""Replays an operator's witnesses, and makes a finding of each way in which they now fail."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from fuzzer.codegen.validate import is_valid
from fuzzer.execution.judging.stages import BETWEEN_BUILDS, sifting
from fuzzer.execution.pair import Batch, Pair, judged
from fuzzer.findings.finding import Finding
from fuzzer.findings.known import KnownFindings
from fuzzer.findings.witnesses import Testimony, Witness, Witnesses, has_passed, identity
from fuzzer.findings.wrong_numbers import are_off_alike
from fuzzer.minimize.investigate import investigate
from fuzzer.minimize.recurrence import fails_again, restarted
from fuzzer.minimize.replay import Explaining, Replayer
from fuzzer.oracle import effects
from fuzzer.oracle.verdict import Failure, Trial, Verdict
from fuzzer.search.loop import UNCONFIRMED_PER_SYMPTOM, Loop
from fuzzer.search.scout import level_of
from fuzzer.search.support import dtype_label
from fuzzer.triggers.facts import facts
from strategies.model.case import Case
from strategies.model.modes import TORCH_NAME, WAYS
from strategies.model.operator import Operator


def replay_witnesses(
    loop: Loop, testimony: Testimony, should_stop: Callable[[], bool], *, as_cases: bool = False
) -> list[Witness] | None:
    """The witnesses to keep. None if it was stopped, which leaves them all to the next campaign.

    With `as_cases`, the tally counts them.
    """
    op, pair = loop.op, loop.pair
    due = [each for each in testimony.witnesses if is_valid(op, each.trial.case) and pair.can_run(op, each.trial.case)]
    # A block's second witness adds no code, so those that add none go only once they crowd out new ones.
    kept, broken, has_room = [], [], Witnesses(op, due).has_room_for_code
    for witness, trial, adds_code in _replayed(loop, due):
        if should_stop():
            return None
        if as_cases:
            loop.tally.note([trial])
        if pair.backends[0].runs_torch:
            loop.tally.note_spellings(op, [trial])
        if verdicts := _regressed(pair, op, trial, witness.trial):
            broken += [(witness, Failure(replace(trial, verdicts=verdicts), verdict)) for verdict in verdicts]
        elif has_passed(trial) and (witness.marks or adds_code or has_room):
            kept.append(replace(witness, trial=trial, broken_by=""))
    started = time.monotonic()
    kept += {identity(each): each for each in Regressions(loop, testimony).explain(broken)}.values()
    loop.tally.minimizing += time.monotonic() - started
    return kept


def _replayed(loop: Loop, witnesses: Sequence[Witness]) -> Iterator[tuple[Witness, Trial, bool]]:
    """Each with its trial now, and whether it may run code that those before it do not.

    The reference is asked only where the subject no longer gives what it gave.
    """
    op, pair, scout = loop.op, loop.pair, loop.scout
    witnesses = sorted(witnesses, key=lambda each: (-level_of(each.trial), not each.choices)) if scout else witnesses
    while witnesses:
        if scout:
            ran = scout.replay(pair, op, witnesses)
        else:
            ran = [(each, True) for each in pair.run_one_side(op, [each.trial.case for each in witnesses], "subject")]
        for witness, (outcome, adds_code) in zip(witnesses, ran, strict=False):
            before = witness.trial
            yield witness, before if outcome == before.subject else pair.try_batch(op, [before.case])[0], adds_code
        witnesses = witnesses[len(ran) :]


def _regressed(pair: Pair, op: Operator, now: Trial, before: Trial) -> tuple[Verdict, ...]:
    """Where the subject gives what it gave, it is the reference that changed. And the oracle may have changed too, so
    it must still pass the earlier result.
    """
    if not (effects.outcomes_differ(now.subject, before.subject) and effects.broken(op, now, before)):
        return ()
    verdicts = judged(Batch(pair, op), [Trial(before.case, before.subject, now.reference)])[0].verdicts
    return effects.broken(op, now, replace(before, verdicts=(*before.verdicts, *verdicts)))


class Regressions:
    """The earlier build is gone, so it cannot say whether a simpler case passed too. So a simpler case counts only if
    it goes wrong as the witness does, and unlike any older finding.
    """

    def __init__(self, loop: Loop, testimony: Testimony) -> None:
        self._loop, self._op, self._campaign = loop, loop.op, testimony.campaign
        known = loop.known.by_signature.values()
        self._older = KnownFindings(self._op, (each for each in known if each.signature in testimony.open_findings))
        self._newer = KnownFindings(self._op, (each for each in known if each.signature not in testimony.open_findings))
        passed = (each.trial for each in testimony.witnesses if each.trial.subject.status == "returned")
        self._supported = {self._call(trial.case, bool(trial.subject.gradients)) for trial in passed}
        self._supported |= {(*call[:-1], False) for call in self._supported}

    def explain(self, broken: Sequence[tuple[Witness, Failure]]) -> Iterator[Witness]:
        """Each witness with the finding that it shows. One symptom makes one finding, from its simplest witness."""
        loop, by_symptom, unconfirmed = self._loop, dict[tuple[str, str], Finding](), Counter[tuple[str, str]]()
        for witness, failure in sorted(broken, key=lambda each: self._complexity(each[1].case)):
            symptom = failure.verdict.fault, failure.verdict.side
            finding = loop.known.by_signature.get(witness.broken_by) or self._newer.covering(failure)
            if not finding and symptom not in by_symptom and unconfirmed[symptom] < UNCONFIRMED_PER_SYMPTOM:
                if found := self._investigate(failure):
                    by_symptom[symptom] = found
                else:
                    unconfirmed[symptom] += 1
                    loop.tally.unconfirmed += 1
            if finding := finding or by_symptom.get(symptom):
                loop.tally.hits[finding.signature] += 1
                yield replace(witness, broken_by=finding.signature)

    def _investigate(self, first: Failure) -> Finding | None:
        def own_verdicts(op: Operator, trial: Trial) -> tuple[Verdict, ...]:
            verdicts = trial.verdicts
            if not verdicts and self._call(trial.case, trial.case.grad) in self._supported:
                verdicts = effects.lost_beside_the_reference(op, trial)
            if trial.case == first.case:
                return verdicts or (first.trial.verdicts if trial.subject == first.trial.subject else ())
            return tuple(each for each in verdicts if self._is_like(Failure(trial, each), first))

        pair = Pair(self._loop.pair.sandboxes, (*BETWEEN_BUILDS, sifting(own_verdicts)))
        if (found := investigate(Replayer(pair, self._op, Explaining.IN_HASTE), first, known=self._newer)) is None:
            return None
        if found.signature not in self._newer.by_signature and not self._is_chance(pair, found, first):
            found = replace(found, passed_in=self._campaign)
        return self._loop.known.add(found)

    def _is_chance(self, pair: Pair, found: Finding, witness: Failure) -> bool:
        """Under a bug of memory, a case can pass one night and fail the next. Such a finding is an ordinary one."""
        of_memory = [each for each in self._older.by_signature.values() if each.kind in ("crash", "unstable")]
        if found.kind == "unstable" or found.failure.at_fault.damages_the_heap:
            return bool(of_memory)
        if found.kind == "crash" and of_memory and not found.observed.plain_crash:
            return True
        met, dtype = facts(self._op, witness.case), witness.case.dtype
        may_vary = found.kind == "crash" or any(each.trigger.met_by(met, dtype) for each in of_memory)
        return (
            may_vary and fails_again(restarted(pair, "subject"), self._op, witness, unless="always").answer != "always"
        )

    def _is_like(self, failure: Failure, witness: Failure) -> bool:
        older = self._older.covering(failure)
        return are_off_alike(failure, witness) and not (older and are_off_alike(failure, older.failure))

    def _call(self, case: Case, gradients: bool) -> tuple[object, ...]:
        spelling = tuple(mode for mode in case.modes if mode.key in (TORCH_NAME, *WAYS))
        return dtype_label(self._op, case), case.form, case.alias, spelling, gradients

    def _complexity(self, case: Case) -> tuple[int, int]:
        return len(facts(self._op, case)), case.elements
