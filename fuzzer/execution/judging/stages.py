"""The stages of judging, and the lists of them that pairs use. To add one, write it and put it in a list."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from fuzzer.execution.judging.attribution import attribution, inherited_stops, lost_gradients, without_excuses
from fuzzer.execution.pair import Batch, Pair, Stage
from fuzzer.oracle import effects
from fuzzer.oracle.bits.exact import settled
from fuzzer.oracle.bits.precision import with_precision
from fuzzer.oracle.judge import plainly_agree
from fuzzer.oracle.second_looks.inner import unless_inner
from fuzzer.oracle.second_looks.itself import against_itself
from fuzzer.oracle.second_looks.spelled import has_a_refused_spelling, unless_its_spelling, with_its_structure
from fuzzer.oracle.second_looks.written import unless_misread
from fuzzer.oracle.sorts import JUDGES, Terms
from fuzzer.oracle.verdict import Inquiry, Trial, Verdict
from fuzzer.targets.render import as_laid_out, render
from strategies.model.call_forms import WRITING_FORMS
from strategies.model.case import MAY_BE_VALID, BigCall, Case
from strategies.model.program import ProgramKind


def valid_after_all(batch: Batch, trials: list[Trial]) -> list[Trial]:
    """Some calls may repeat an axis, or take tensors of other shapes. Where both sides do, the results must agree."""

    def is_valid(trial: Trial) -> bool:
        return trial.case.broken in MAY_BE_VALID and trial.compared

    return [replace(each, case=replace(each.case, broken=None)) if is_valid(each) else each for each in trials]


def oracle(batch: Batch, trials: list[Trial]) -> list[Trial]:
    pair = batch.pair
    terms = Terms(batch.is_known, pair.autocast, pair.suspect == "reference", pair.backends[1].library.is_exact)
    return _inquired(batch, trials, _is_disputed, lambda trial: JUDGES[type(trial.case)](batch.op, trial, terms))


def exact_blame(batch: Batch, trials: list[Trial]) -> list[Trial]:
    """The oracle takes the reference's float64 result for the truth. Where the truth is known, that decides."""

    def weighed(trial: Trial) -> Trial:
        is_open = any(each.basis in ("float64", "slope", "layout") for each in trial.verdicts)
        exact = is_open and batch.pair.others and batch.pair.others.exact(batch.op, trial.case)
        return settled(trial, exact) if exact and exact.status == "returned" else trial

    return trials if batch.pair.autocast else list(map(weighed, trials))


def missing_spellings(batch: Batch, trials: list[Trial]) -> list[Trial]:
    return _inquired(batch, trials, has_a_refused_spelling, unless_its_spelling)


def structure(batch: Batch, trials: list[Trial]) -> list[Trial]:
    return [with_its_structure(trial) if trial.subject.structure else trial for trial in trials]


def spelling(batch: Batch, trials: list[Trial]) -> list[Trial]:
    for side, target in batch.pair.targets.items():
        if target.library.runs_lines:
            trials = _inquired(batch, trials, lambda each: bool(each.case.written), partial(unless_misread, side=side))
    return trials


def self_agreement(batch: Batch, trials: list[Trial]) -> list[Trial]:
    def is_unfaulted(trial: Trial) -> bool:
        return type(trial.case) is Case and not (trial.verdicts or trial.misread) and _is_disputed(trial)

    if not batch.pair.backends[0].must_agree_with_itself or batch.pair.autocast:
        return trials
    return _inquired(batch, trials, is_unfaulted, partial(against_itself, batch.op))


def inner_calls(batch: Batch, trials: list[Trial]) -> list[Trial]:
    look = partial(unless_inner, batch.op, autocast=batch.pair.autocast)
    return _inquired(batch, trials, lambda trial: bool(trial.verdicts), look) if batch.op.inner else trials


def lost_support(batch: Batch, trials: list[Trial]) -> list[Trial]:
    """A later build of the reference should offer all that the reference does."""

    def with_what_is_lost(trial: Trial) -> Trial:
        # Of a form that writes, the reference runs only the plain call.
        if trial.verdicts or trial.case.form in WRITING_FORMS or not effects.is_suspect(trial):
            return trial
        return replace(trial, verdicts=effects.lost_beside_the_reference(batch.op, trial))

    subject, reference = batch.pair.builds.values()
    return list(map(with_what_is_lost, trials)) if subject.may_succeed(reference) else trials


def shared_faults(batch: Batch, trials: list[Trial]) -> list[Trial]:
    """The reference runs calls that write in a safer way. What that alone changes is no fault of a setting or a build.

    A crash stays a finding, since the campaign must know of it to step around it.
    """
    pair, op = batch.pair, batch.op

    def is_shared(trial: Trial) -> bool:
        blames_it = any(verdict.side == "subject" for verdict in trial.verdicts)
        if not blames_it or trial.subject.died or trial.reference.died or isinstance(trial.case, BigCall):
            return False
        as_it_ran = as_laid_out(trial.case, pair.targets["subject"])
        [outcome] = pair.sandboxes["reference"].run([render(op, as_it_ran, pair.targets["reference"])])
        return outcome.stable_error == trial.subject.stable_error and not effects.outcomes_differ(
            trial.subject, outcome
        )

    are_twins = pair.builds["subject"].is_twin_of(pair.builds["reference"])
    if not (are_twins or (isinstance(op, ProgramKind) and pair.backends[0] is pair.backends[1])):
        return trials
    return [replace(trial, verdicts=(), inherited=True) if is_shared(trial) else trial for trial in trials]


def precision(batch: Batch, trials: list[Trial]) -> list[Trial]:
    ulps = batch.pair.ulps
    return [with_precision(batch.op, trial, ulps(trial.case)) for trial in trials] if ulps else trials


def sifting(keep: Callable[..., tuple[Verdict, ...]], others: Sequence[Pair] = ()) -> Stage:
    """`keep` is given the operator, a trial and those of the `others` on its case, and says which verdicts stand.

    Minimizing works on such a pair as on any, so a regression is never minimized into an old bug.
    """

    def sift(batch: Batch, trials: list[Trial]) -> list[Trial]:
        places = [place for place, trial in enumerate(trials) if effects.is_suspect(trial)]
        suspects, pairs = [trials[place].case for place in places], (each.within(batch.pair.ulps) for each in others)
        answers = [list(other.try_all(batch.op, suspects, batch.conditions)) for other in pairs]
        for place, *theirs in zip(places, *answers, strict=True):
            trials[place] = replace(trials[place], verdicts=keep(batch.op, trials[place], *theirs))
        return trials

    return sift


def _is_disputed(trial: Trial) -> bool:
    return not (trial.inherited or plainly_agree(trial.subject, trial.reference))


def _inquired(
    batch: Batch, trials: list[Trial], concerns: Callable[[Trial], bool], look: Callable[[Trial], Inquiry[Trial]]
) -> list[Trial]:
    answers = batch.pair.answer_all(
        batch.op, {place: look(each) for place, each in enumerate(trials) if concerns(each)}
    )
    return [answers.get(place, trial) for place, trial in enumerate(trials)]


USUAL = (
    *(valid_after_all, missing_spellings, oracle, exact_blame, structure, spelling),
    *(self_agreement, inner_calls, lost_support, shared_faults, precision),
)
AGAINST_EAGER_MODE = (
    *(missing_spellings, without_excuses, inherited_stops, oracle, lost_gradients),
    *(spelling, inner_calls, attribution, precision),
)
# A comparison of builds reports what has changed, wherever that lies. So no failure is handed to another operator.
BETWEEN_BUILDS = (missing_spellings, oracle, structure, lost_support, shared_faults, precision)
