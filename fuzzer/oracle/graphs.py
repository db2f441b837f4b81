"""Whose fault it is where a graph differs from its own eager mode."""

from msgspec.structs import replace

from fuzzer.oracle.programs.alone import is_close
from fuzzer.oracle.verdict import SECOND_OPINION, Failure, Trial, Verdict
from fuzzer.targets.outcome import Outcome


def beside_the_plain_graph(trial: Trial, plain: Trial) -> Trial:
    """Without the verdicts that the graph has earned before the back end got it."""
    shared = {verdict.symptom for verdict in plain.verdicts}
    both_stop = bool(trial.subject.error and plain.subject.error)
    own = () if both_stop or plain.alone else tuple(each for each in trial.verdicts if each.symptom not in shared)
    return replace(trial, verdicts=own, inherited=not own)


def is_open_to_opinion(trial: Trial) -> bool:
    kinds = {verdict.fault for verdict in trial.verdicts if verdict.side == "subject" and not verdict.random}
    return trial.compared and not trial.case.steps and not kinds.isdisjoint({"shape", "value", "gradient"})


def with_a_second_opinion(trial: Trial, opinion: Outcome) -> Trial:
    """Eager mode is its own truth in float64. So it is blamed where another library gives what the graph gives."""
    if opinion.status != "returned":
        return trial
    return replace(trial, verdicts=tuple(_weighed(trial, verdict, opinion) for verdict in trial.verdicts))


def _weighed(trial: Trial, verdict: Verdict, opinion: Outcome) -> Verdict:
    if verdict.side != "subject" or verdict.basis == "slope":
        return verdict
    if verdict.kind == "shape":
        agrees = [each.shape for each in opinion.outputs] == [each.shape for each in trial.subject.outputs]
        return replace(verdict, side="reference") if agrees else verdict
    ours, other = Failure(trial, verdict), Failure(replace(trial, subject=opinion), verdict)
    if not (ours.actual and other.actual and other.wrong_places.size and is_close(ours.actual, other.actual)):
        return verdict
    return replace(verdict, side="reference", expected=other.actual, basis=SECOND_OPINION)
