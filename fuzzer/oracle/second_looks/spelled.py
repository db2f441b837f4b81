"""What a call can get wrong beside its numbers: a spelling of its arguments, and what holds its results."""

from msgspec.structs import replace

from fuzzer.oracle.verdict import Failure, Inquiry, Trial, Verdict
from strategies.model.edits import in_the_plainest_way
from strategies.model.modes import WAYS

KIND, NAMES, GRADIENTS = range(3)  # the places in an outcome's `structure`


def has_a_refused_spelling(trial: Trial) -> bool:
    is_refused = trial.subject.status == "raised" and not trial.subject.reading.excuse
    return is_refused and trial.reference.status == "returned" and any(mode.key in WAYS for mode in trial.case.modes)


def unless_its_spelling(trial: Trial) -> Inquiry[Trial]:
    """A function that takes the same arguments in the plainest spelling lacks this one, however it words that."""
    [plain] = yield "subject", [case := in_the_plainest_way(trial.case)]
    if plain.status == "raised" and plain.reading.excuse != "no call":
        return replace(trial, case=case, subject=plain)
    return replace(trial, subject=replace(trial.subject, reading=replace(trial.subject.reading, excuse="no call")))


def with_its_structure(trial: Trial) -> Trial:
    """Names that only the subject gives to a tuple's members do no harm."""
    got, wanted = trial.subject.structure, trial.reference.structure
    if not (got and wanted) or got == wanted or len(trial.subject.outputs) != len(trial.reference.outputs):
        return trial
    differing = [place for place in (KIND, NAMES, GRADIENTS) if got[place] != wanted[place] and wanted[place]]
    places = [place for place in differing if place != NAMES or KIND not in differing]
    if KIND in places and wanted[KIND] in ("a bool", "a number"):  # the shape and the dtype of that tensor add nothing
        return replace(trial, verdicts=(Verdict("structure", position=KIND),))
    if not places or any(each.kind == "shape" for each in trial.verdicts):
        return trial
    return replace(trial, verdicts=(*trial.verdicts, Verdict("structure", position=places[0])))


def structure_in_words(failure: Failure) -> str:
    place = failure.verdict.position
    got, wanted = failure.at_fault.structure[place], failure.other.structure[place]
    if place == NAMES:
        return f"names its results {got} instead of {wanted}" if got else f"does not name its results {wanted}"
    return f"returns {got} instead of {wanted}" if place == KIND else f"requires_grad is {got} instead of {wanted}"
