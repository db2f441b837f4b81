"""A case as it leaves the loop."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from fuzzer.execution.pair import Pair
from fuzzer.findings.finding import Finding
from fuzzer.oracle.judge import ask_the_reference, differ_without_a_verdict
from fuzzer.oracle.verdict import Trial
from fuzzer.search.dispositions import Disposed, Disposition, not_compared
from strategies.model.operator import Operator


class Result(NamedTuple):
    trial: Trial
    findings: tuple[Finding, ...] = ()  # its own, or those of a call inside it
    is_new: bool = False  # one of them was not known before

    @np.errstate(all="ignore")
    def disposed(self, pair: Pair, op: Operator) -> Disposed:
        """It may run the reference again, so a campaign, which only counts, does not ask."""
        trial, same_dtypes = self.trial, True
        if self.findings:
            return Disposed(Disposition.NEW_FINDING if self.is_new else Disposition.HIT)
        if trial.verdicts and pair.shares_kernels and trial.reference.died:
            return Disposed(Disposition.INHERITED, error=trial.reference.headline)
        if trial.reference.status == "raised" and not (trial.verdicts or trial.case.steps or trial.case.broken):
            # As the oracle does, which compares with a plainer call where the reference takes only that.
            _, reference, same_dtypes = pair.answer(op, ask_the_reference(trial.case, trial.reference))
            trial = replace(trial, reference=reference) if reference.status == "returned" else trial
        if trial.verdicts or trial.alone or not trial.compared or trial.case.broken:
            return not_compared(trial)
        is_open = differ_without_a_verdict(op, trial, same_dtypes, pair.autocast)
        return Disposed(Disposition.UNSPECIFIED if is_open else Disposition.AGREED)
