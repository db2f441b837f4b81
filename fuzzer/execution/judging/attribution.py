"""The stages that tell whose fault it is where a graph differs from its own eager mode."""

from msgspec.structs import replace

from fuzzer.execution.pair import Batch, Pair
from fuzzer.oracle import graphs
from fuzzer.oracle.verdict import Trial
from fuzzer.targets.graphs.modes import up_to
from fuzzer.targets.outcome import Outcome
from fuzzer.targets.render import render
from strategies.model.case import Case, Program
from strategies.model.operator import Operator


def without_excuses(batch: Batch, trials: list[Trial]) -> list[Trial]:
    """For a compiler that promises every kernel that eager mode has."""
    if not ((graph := batch.pair.backends[0].graph) and graph.has_every_kernel):
        return trials
    return [replace(each, subject=graphs.without_its_excuse(each.subject, each.reference)) for each in trials]


def lost_gradients(batch: Batch, trials: list[Trial]) -> list[Trial]:
    return [graphs.with_its_lost_gradient(batch.op, trial) for trial in trials]


def inherited_stops(batch: Batch, trials: list[Trial]) -> list[Trial]:
    """To judge a program that stops takes a graph for each of its calls, so its earlier stages are asked first."""

    def is_spared(trial: Trial) -> bool:
        return isinstance(trial.case, Program) and bool(trial.subject.error) and _is_inherited(batch, trial)

    return [replace(trial, inherited=True) if is_spared(trial) else trial for trial in trials]


def attribution(batch: Batch, trials: list[Trial]) -> list[Trial]:
    return [_attributed(batch, trial) if trial.verdicts else trial for trial in trials]


def turns_invalid(pair: Pair, op: Operator, before: Case, after: Case) -> bool:
    """Eager Paddle takes much that is invalid. So where it is a graph's reference, another library is asked."""

    def is_refused(case: Case) -> bool:
        opinion = _opinion(pair, op, case)
        return bool(opinion and opinion.status == "raised" and not opinion.reading.excuse)

    return is_refused(after) and not is_refused(before)


def _attributed(batch: Batch, trial: Trial) -> Trial:
    if not any(verdict.side == "subject" for verdict in trial.verdicts):
        return replace(trial, verdicts=()) if graphs.overflows_in_promotion(trial) else trial
    if graphs.both_are_off(trial) or _is_inherited(batch, trial):
        return replace(trial, verdicts=(), inherited=True)
    opinion = _opinion(batch.pair, batch.op, trial.case) if graphs.is_open_to_opinion(trial) else None
    return graphs.with_a_second_opinion(trial, opinion) if opinion else trial


def _opinion(pair: Pair, op: Operator, case: Case) -> Outcome | None:
    return pair.others.opinion(pair.targets["reference"], op, case) if pair.others and pair.shares_kernels else None


def _is_inherited(batch: Batch, trial: Trial) -> bool:
    """Eager mode runs the case as a subject would, so in its in-place form too. Then the earlier stages do, but not
    for the variants of one failure, where that would double the cost of minimizing.
    """
    (subject, eager), graph = batch.pair.sandboxes.values(), batch.pair.backends[0].graph
    stages = graph.inherits if graph and not batch.conditions.of_one_failure else ()
    bases = [(eager, trial.case), *((subject, up_to(stage, trial.case)) for stage in stages)]
    outcomes = (sandbox.run([render(batch.op, case, sandbox.target)])[0] for sandbox, case in bases)
    return not trial.reference.died and any(graphs.fails_too(batch.op, trial, outcome) for outcome in outcomes)
