"""A pair whose trials keep only some verdicts.

The loop, the reducer and the experiments work on it as on any pair, so a regression is never minimized into an old bug.
"""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import ROUTINE, Conditions, Sandbox
from fuzzer.oracle import effects
from fuzzer.oracle.arbitration import Presumption, presume_nothing
from fuzzer.oracle.verdict import Side, Trial, Verdict
from strategies.model.case import Case
from strategies.model.operator import Operator


class Sifted(Pair):
    """`keep` is given the operator, this pair's trial and those of the `others`, and says which verdicts stand."""

    def __init__(
        self, sandboxes: Mapping[Side, Sandbox], others: Sequence[Pair], keep: Callable[..., tuple[Verdict, ...]]
    ) -> None:
        super().__init__(sandboxes["subject"].target, sandboxes["reference"].target, started=sandboxes)
        self._others, self._keep = others, keep

    def try_batch(
        self,
        op: Operator,
        cases: Sequence[Case],
        conditions: Conditions = ROUTINE,
        side: Side = "subject",
        is_known: Presumption = presume_nothing,
    ) -> list[Trial]:
        trials = super().try_batch(op, cases, conditions, side, is_known)
        places = [place for place, trial in enumerate(trials) if effects.is_suspect(trial)]
        suspects = [trials[place].case for place in places]
        answers = [list(other.try_all(op, suspects, conditions)) for other in self._others]
        for place, *theirs in zip(places, *answers, strict=True):
            trials[place] = replace(trials[place], verdicts=self._keep(op, trials[place], *theirs))
        return trials
