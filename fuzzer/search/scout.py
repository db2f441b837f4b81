"""Watches the batches of one shard. It keeps each case that runs new code, and what its sketch was drawn from."""

from collections.abc import Iterable, Sequence
from itertools import chain, cycle, islice

import numpy as np

from fuzzer.execution.pair import Pair
from fuzzer.findings.witnesses import MOST_ELEMENTS, Witness, Witnesses, elements_of, has_passed
from fuzzer.footprints.breakpoints import NO_BLOCKS
from fuzzer.footprints.changes import Gate
from fuzzer.footprints.common_code import CommonCode
from fuzzer.footprints.footprint import Footprint, Lead, Level
from fuzzer.footprints.index.part import Numbers
from fuzzer.footprints.lookout import Lookout
from fuzzer.minimize.shape_passes import fewer_axes, shorter_axes
from fuzzer.oracle.arbitration import Presumption
from fuzzer.oracle.verdict import Trial
from fuzzer.targets.outcome import Outcome
from strategies.choices import Choices
from strategies.model.case import Case
from strategies.model.operator import Operator

LARGE, LARGEST_WITNESS = 256, 2048  # elements: of a case that is cut down, and of what may be left of it
CUT_CASES, CUTS = 4, 24  # the large cases of a shard that are cut down, and the tries for each
# Python has no breakpoints that cost nothing, and tracing it doubles a call's time. So it is traced in one batch of
# so many, and in all if some of it has changed.
PYTHON_EVERY = 8
ORDINARY = 1e3  # a number within this factor of 1 neither vanishes in a sum nor swamps it


class Scout:
    """Each operator has its own footprint, so a case is new if no earlier one of its operator ran the same code."""

    def __init__(
        self, lookout: Lookout, common: CommonCode, before: Footprint, gate: Gate | None, *, cuts: bool, steers: bool
    ) -> None:
        """Unless it `cuts` large cases down, it leaves their blocks to a later shard.

        If it `steers`, changed code earns a head start and leads.
        """
        self._lookout, self._common, self._cuts_left = lookout, common, CUT_CASES * cuts
        self._gate = gate if steers else None
        blocks, levels = before.blocks, before.levels
        self._levels = dict(zip(blocks.tolist(), levels.tolist(), strict=True))
        self._hit, self._new = [NO_BLOCKS], list[int]()
        self._sees_python = cycle([True] if gate and gate.has_python else [True, *[False] * (PYTHON_EVERY - 1)])
        self.code, self.leads = lookout.code, list(before.leads)
        self.witnesses: Witnesses | None = None  # where a later campaign will want them
        lookout.breakpoints.set_all_but(np.append(blocks[levels == Level.SETTLED], common.blocks))

    def end(self) -> tuple[Footprint, float]:
        """The operator's footprint, and the head start that it has earned in this shard."""
        self._common.note(np.concatenate(self._hit))
        blocks, levels = (np.fromiter(each, np.int64) for each in (self._levels, self._levels.values()))
        head_start = self._gate.head_start(np.array(self._new, np.int64)) if self._gate else 0.0
        return Footprint.of(blocks, levels, tuple(self.leads)), head_start

    def try_batch(
        self, pair: Pair, op: Operator, cases: Sequence[Case], is_known: Presumption, choices: Sequence[Choices | None]
    ) -> list[Trial]:
        """As the pair's. `choices` has those of the first cases, or of none."""
        trials = pair.try_batch(op, cases, self._lookout.conditions(python=next(self._sees_python)), is_known=is_known)
        hits, last = self._lookout.breakpoints.hits(), trials[-1].subject
        if last.status == "hung" or last.error == "SIGTRAP":  # watching may have done that
            [trials[-1]] = pair.try_batch(op, [trials[-1].case], is_known=is_known)
        for place, blocks in hits.items():
            drawn_by = choices[place] if place < len(choices) else None
            if place < len(trials):
                self._consider(pair, op, trials[place], blocks, drawn_by)
            else:  # only its inputs were made
                self._lookout.breakpoints.set(blocks)
        return trials

    def replay(self, pair: Pair, op: Operator, witnesses: Sequence[Witness]) -> list[tuple[Outcome, bool]]:
        """The subject's outcomes of one batch, each with whether that witness adds to those before it."""
        outcomes = pair.run_one_side(op, [each.trial.case for each in witnesses], "subject", self._lookout.conditions())
        hits, adds = self._lookout.breakpoints.hits(), [False] * len(outcomes)
        for place, blocks in hits.items():
            if place < len(outcomes):
                trial = (witness := witnesses[place]).trial
                adds[place] = bool(self._raise(blocks, level_of(trial), trial.case, witness.choices))
            else:
                self._lookout.breakpoints.set(blocks)
        return list(zip(outcomes, adds, strict=True))

    def _consider(self, pair: Pair, op: Operator, trial: Trial, blocks: Numbers, choices: Choices | None) -> None:
        if not (self.witnesses and self.witnesses.has_room_for_code):
            self._raise(blocks, Level.SETTLED, trial.case, choices)
            return
        self._raise(blocks, Level.RAN, trial.case, choices)
        is_large = elements_of(trial) > LARGE
        if not has_passed(trial) or (is_large and not self._cuts_left):
            return
        level = level_of(trial)
        if is_large:
            lacking = (each for each in blocks.tolist() if _raised(self._levels[each], level) > self._levels[each])
            if not (wanted := np.array(list(filter(self._lookout.breakpoints.is_native, lacking)), np.int64)).size:
                return
            self._cuts_left -= 1
            trial, blocks = self._cut_down(pair, op, trial, wanted), wanted
            if elements_of(trial) > LARGEST_WITNESS:
                self._raise(blocks, Level.SETTLED, trial.case, None)  # or it would be tried in each shard
                return
        if self._raise(blocks, level, trial.case, None):
            self.witnesses.keep_for_its_code(trial, choices)

    def _raise(self, blocks: Numbers, level: Level, case: Case, choices: Choices | None) -> list[int]:
        """Gives the blocks that had a lower level."""
        self._hit.append(blocks)
        levels, own = self._levels, dict.fromkeys(blocks.tolist())
        new = [each for each in own if each not in levels]
        raised = {each: now for each in own if (now := _raised(levels.get(each), level)) != levels.get(each)}
        self._new += new
        levels |= raised
        if new and choices and self._gate:
            self.leads += [Lead(choices, each) for each in sorted(self._gate.dtypes_to_try(np.array(new), case.dtype))]
        return list(raised)

    def _cut_down(self, pair: Pair, op: Operator, trial: Trial, wanted: Numbers) -> Trial:
        """Only its shapes shrink. Plainer values, such as zeros and ones, would hide a later slip."""
        breakpoints, level, tries = self._lookout.breakpoints, level_of(trial), iter(range(CUTS))

        def still_runs_them(cases: Iterable[Case]) -> Trial | None:
            for case, _ in zip(
                (each for each in cases if op.can_spell(each) and pair.can_run(op, each)), tries, strict=False
            ):
                breakpoints.set(wanted)
                [smaller] = pair.try_batch(op, [case], self._lookout.conditions(python=False))
                ran = breakpoints.hits().get(0, wanted[:0])
                breakpoints.set(np.setdiff1d(ran, wanted))
                is_as_good = has_passed(smaller) and smaller.compared == trial.compared and level_of(smaller) >= level
                if smaller.case.elements < trial.case.elements and is_as_good and np.isin(wanted, ran).all():
                    return smaller
            return None

        while type(trial.case) is Case and elements_of(trial) > LARGE:
            offered = chain(islice(shorter_axes(op, trial.case), CUTS), fewer_axes(op, trial.case))
            if (smaller := still_runs_them(map(op.conform, offered))) is None:
                break
            trial = smaller
        return trial


def _raised(before: int | None, by: Level) -> int:
    return Level.SETTLED if before == by == Level.TRIED else max(before or 0, by)


@np.errstate(all="ignore")
def level_of(witness: Trial) -> Level:
    """That which it gives the blocks that it runs."""

    def is_ordinary(values: Numbers) -> bool:
        size = np.abs(values.astype(np.complex128))
        return 0 < size.size <= 2 * int(np.count_nonzero((size > 1 / ORDINARY) & (size < ORDINARY)))

    case, outputs = witness.case, witness.subject.outputs
    has_a_result = any(np.any(np.isfinite(each.values) & (each.values != 0)) for each in outputs)
    is_varied = not case.operands or len(set(case.operands[0].values.ravel()[:MOST_ELEMENTS].tolist())) > 1
    is_telling = has_a_result and is_varied and all(is_ordinary(each.values) for each in case.operands)
    return Level.TRIED if is_telling else Level.KEPT
