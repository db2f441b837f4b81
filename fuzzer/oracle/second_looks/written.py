"""A call that runs as a user wrote it may be another one than the catalogue has mapped for the other side."""

from msgspec.structs import replace

from fuzzer.oracle.effects import outcomes_differ
from fuzzer.oracle.verdict import Inquiry, Side, Trial


def unless_misread(trial: Trial, side: Side) -> Inquiry[Trial]:
    """`side` has run the written call. No library owes a spelling, so to refuse one is no fault. To die of one is."""
    written, outcome = trial.case.as_written, trial.outcome(side)
    if not (written and trial.verdicts) or outcome.died or (written.is_certain and outcome.status == "returned"):
        return trial
    [usual] = yield side, [replace(trial.case, written=None)]
    if not outcomes_differ(outcome, usual):
        return trial
    return replace(trial, verdicts=(), misread=outcome.status == "returned")
