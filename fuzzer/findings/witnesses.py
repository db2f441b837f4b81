"""Witnesses: small cases that passed, kept so that a later campaign can tell what its build broke.

A failure that meets a known finding's trigger looks like that finding. If the very same case passed before, it is not.
A case is kept if it is the first to pass with some mark, such as NaN in float64, so a few hundred cover an operator.
"""

import zlib
from collections.abc import Collection, Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from fuzzer.findings.finding import Finding
from fuzzer.oracle.verdict import Trial
from fuzzer.triggers.facts import facts
from strategies.model.dtypes import CATEGORY
from strategies.model.operator import Operator

MOST_ELEMENTS = 96  # of the inputs, and of the outputs
MOST_WITNESSES = 400  # of one operator. The last quarter is only for those that meet a trigger.
LOOKS = 800  # the trials of a shard that are looked at, since a look costs a tenth of a case


class Witness(Struct, frozen=True, omit_defaults=True):
    trial: Trial
    marks: tuple[int, ...]  # those that it was the first to have
    broken_by: str = ""  # the signature of the regression that it now shows


class Testimony(Struct, frozen=True):
    """An operator's witnesses, as the last campaign left them."""

    campaign: int = 0
    open_findings: frozenset[str] = frozenset()  # the signatures of those that it knew
    witnesses: tuple[Witness, ...] = ()
    files: str = ""  # the hash of the build on which they passed

    def including(self, others: Iterable[Witness]) -> "Testimony":
        """With those of another shard that add a mark."""
        marks = {mark for each in self.witnesses for mark in each.marks}
        added = (each for each in others if not marks.issuperset(each.marks))
        return replace(self, witnesses=(*self.witnesses, *added)[:MOST_WITNESSES])


def can_testify(trial: Trial) -> bool:
    """Whether the subject did its job. A wrong dtype leaves the values to be judged, so it does not rule a case out."""
    case, outcome = trial.case, trial.subject
    if case.repeat > 1 or case.elements > MOST_ELEMENTS or outcome.reading.excuse or outcome.sticky:
        return False
    if any(verdict.kind != "dtype" for verdict in trial.verdicts):
        return False
    if case.broken:
        return outcome.status == "raised"
    return outcome.status == "returned" and sum(array.size for array in outcome.outputs) <= MOST_ELEMENTS


class Witnesses:
    """Picks new witnesses among the trials of one shard."""

    def __init__(self, op: Operator, kept: Iterable[Witness] = ()) -> None:
        self._op, self._looks = op, 0
        self.kept = list(kept)
        self._marks = {mark for each in self.kept for mark in each.marks}

    def sample(self, trials: Collection[Trial], findings: Collection[Finding]) -> None:
        if self._looks < LOOKS:
            self._looks += len(trials)
            self.consider(trials, findings)

    def consider(self, trials: Iterable[Trial], findings: Collection[Finding]) -> None:
        for trial in filter(can_testify, trials):
            if len(self.kept) >= MOST_WITNESSES:
                return
            texts = _marks(self._op, trial, findings, only_in_triggers=len(self.kept) >= MOST_WITNESSES * 3 // 4)
            if new := {zlib.crc32(text.encode()) for text in texts} - self._marks:
                self._marks |= new
                self.kept.append(Witness(trial, tuple(sorted(new))))


def _marks(op: Operator, trial: Trial, findings: Collection[Finding], *, only_in_triggers: bool) -> Iterator[str]:
    case = trial.case
    dtype, category = case.dtype, CATEGORY[case.dtype]
    if case.form != op.forms[0] or case.alias:  # it runs the same kernel, so only its name and dtypes can be lost
        if not (only_in_triggers or case.broken) and all(operand.size for operand in case.operands):
            yield f"{case.form} {case.alias or dtype}"
        return
    keys = ("", *facts(op, case))
    # An empty tensor hides all else about a case, and so does a broken precondition.
    setting = case.broken or (f"{category} empty" if "empty" in keys else dtype)
    backward = bool(trial.subject.gradients) and "empty" not in keys
    if not only_in_triggers:
        yield from (f"{setting} {key}" for key in keys)
        if trial.subject.status == "raised":
            yield trial.subject.stable_error
        if backward:
            yield f"{dtype} backward"
            yield from (f"{category} backward {key}" for key in keys)
    for finding in findings:
        if finding.trigger.met_by(keys, dtype):
            yield from (f"{finding.signature} {case.broken or category} {'empty' in keys} {key}" for key in keys)
            yield f"{finding.signature} {setting}"
