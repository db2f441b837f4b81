"""Witnesses: small cases that passed, kept so that a later campaign can tell what its build broke.

A failure that meets a known finding's trigger looks like that finding. If the very same case passed before, it is not.
A case is kept if it runs new code (see `fuzzer.search.scout`). Much depends on values and has no branch of its own, so
it is also kept if it is the first to pass with some mark, such as NaN in float64.
"""

import zlib
from collections.abc import Collection, Iterable, Iterator

from msgspec import Struct, msgpack
from msgspec.structs import replace

from fuzzer.findings.finding import Finding
from fuzzer.oracle.kinds import BESIDE_THE_VALUES
from fuzzer.oracle.verdict import Trial
from fuzzer.targets.compat.single_calls import spelling_of
from fuzzer.triggers.facts import facts
from strategies.choices import Choices
from strategies.model.dtypes import CATEGORY
from strategies.model.modes import AS_IN_TORCH
from strategies.model.operator import Operator

MOST_ELEMENTS = 96  # of the inputs, and of the outputs
MOST_MARKED = 400  # of one operator. The last quarter is only for those that meet a trigger.
MOST_FOR_CODE, MOST_ELEMENTS_FOR_CODE = 400, 40_000  # of one operator: those without a mark, and all their elements
LOOKS = 800  # the trials of a shard that are looked at, since a look costs a tenth of a case


class Witness(Struct, frozen=True, omit_defaults=True):
    trial: Trial
    marks: tuple[int, ...]  # those that it was the first to have. None, if it is kept for the code that it runs.
    broken_by: str = ""  # the signature of the regression that it now shows
    choices: Choices | None = None  # of its sketch


class Testimony(Struct, frozen=True):
    """An operator's witnesses, as the last campaign left them."""

    campaign: int = 0
    open_findings: frozenset[str] = frozenset()  # the signatures of those that it knew
    witnesses: tuple[Witness, ...] = ()
    files: str = ""  # the hash of the build on which they passed

    def including(self, others: Iterable[Witness]) -> "Testimony":
        """With those of another shard that add a mark, or that were kept for their code."""
        marks, cases = (
            {mark for each in self.witnesses for mark in each.marks},
            {identity(each) for each in self.witnesses},
        )
        added = (
            each for each in others if not (marks.issuperset(each.marks) if each.marks else identity(each) in cases)
        )
        both = [*self.witnesses, *added]
        marked, for_code = ([each for each in both if bool(each.marks) == sort] for sort in (True, False))
        return replace(self, witnesses=(*for_code[:MOST_FOR_CODE], *marked[:MOST_MARKED]))


def identity(witness: Witness) -> bytes:
    return msgpack.encode(witness.trial.case)


def has_passed(trial: Trial) -> bool:
    """Whether the subject did its job. A wrong dtype leaves the values to be judged, so it does not rule a case out."""
    case, outcome = trial.case, trial.subject
    if case.repeat > 1 or outcome.reading.excuse or outcome.sticky:
        return False
    if any(verdict.kind not in BESIDE_THE_VALUES for verdict in trial.verdicts):
        return False
    return outcome.status == ("raised" if case.broken else "returned")


def elements_of(trial: Trial) -> int:
    return max(trial.case.elements, sum(array.size for array in trial.subject.outputs))


def can_testify(trial: Trial) -> bool:
    return trial.case.elements <= MOST_ELEMENTS and has_passed(trial) and elements_of(trial) <= MOST_ELEMENTS


class Witnesses:
    """Picks new witnesses among the trials of one shard."""

    def __init__(self, op: Operator, kept: Collection[Witness] = ()) -> None:
        self._op, self._looks = op, 0
        self._marked, self._for_code = ([each for each in kept if bool(each.marks) == sort] for sort in (True, False))
        self._marks = {mark for each in self._marked for mark in each.marks}
        self._elements = sum(elements_of(each.trial) for each in self._for_code)

    @property
    def kept(self) -> tuple[Witness, ...]:
        """One that has marks needs no second place for its code."""
        choices = {id(each.trial): each.choices for each in self._for_code}
        marked = [replace(each, choices=choices.pop(id(each.trial), each.choices)) for each in self._marked]
        return *(each for each in self._for_code if id(each.trial) in choices), *marked

    @property
    def has_room_for_code(self) -> bool:
        return len(self._for_code) < MOST_FOR_CODE and self._elements < MOST_ELEMENTS_FOR_CODE

    def keep_for_its_code(self, trial: Trial, choices: Choices | None) -> None:
        self._for_code.append(Witness(trial, (), choices=choices))
        self._elements += elements_of(trial)

    def sample(self, trials: Collection[Trial], findings: Collection[Finding]) -> None:
        if self._looks < LOOKS:
            self._looks += len(trials)
            self.consider(trials, findings)

    def consider(self, trials: Iterable[Trial], findings: Collection[Finding]) -> None:
        for trial in filter(can_testify, trials):
            if len(self._marked) >= MOST_MARKED:
                return
            texts = _marks(self._op, trial, findings, only_in_triggers=len(self._marked) >= MOST_MARKED * 3 // 4)
            if new := {zlib.crc32(text.encode()) for text in texts} - self._marks:
                self._marks |= new
                self._marked.append(Witness(trial, tuple(sorted(new))))


def _marks(op: Operator, trial: Trial, findings: Collection[Finding], *, only_in_triggers: bool) -> Iterator[str]:
    case = trial.case
    dtype, category = case.dtype, CATEGORY[case.dtype]
    if case.form != op.forms[0] or case.alias:  # it runs the same kernel, so only its name and dtypes can be lost
        if not (only_in_triggers or case.broken) and all(operand.size for operand in case.operands):
            yield f"{case.form} {case.alias or dtype}"
        return
    if AS_IN_TORCH in case.modes and (spelled := spelling_of(op, case)):
        if all(operand.size for operand in case.operands):
            yield from (f"{spelled.api} {each}" for each in spelled.spellings)
        if case.modes != (AS_IN_TORCH,):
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
