"""Orders the suspects of a failure, by where its path parts from those of its twins."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzer.oracle.verdict import Failure
from fuzzer.sites.suspects import Part, Suspect

Mask = NDArray[np.bool_]

# What each part of a library can get wrong. A kernel's helpers count as it does.
OF_NUMBERS: dict[Part, float] = {"kernel": 1, "python": 0.6, "binding": 0.35, "inference": 0.15}
OF_SHAPES: dict[Part, float] = {"inference": 1.1, "python": 1, "kernel": 0.7, "binding": 0.5}
OF_DTYPES: dict[Part, float] = {"python": 1, "binding": 0.9, "inference": 0.8, "kernel": 0.5}
OF_FORMS: dict[Part, float] = {"binding": 1, "python": 1, "kernel": 0.3, "inference": 0.2}
BY_FORM = {"out": OF_FORMS, "operator": OF_FORMS}  # a minimal case has one only if the plain function is right
BY_FAULT = {"shape": OF_SHAPES, "accepts": OF_SHAPES, "dtype": OF_DTYPES, "structure": OF_FORMS}
PARTING = 2.0  # the weight that a suspect gains if it has a block that no twin runs, and every failing case does
ELSEWHERE = 0.3  # what is left of the weight of a function that a twin never enters, since the paths parted before it
WIDELY_USED, WRONG_PASS, CLEARED = 0.3, 0.2, 0.1  # and of a suspect that is so


class Twin(NamedTuple):
    runs: Mask  # for each block of the path
    of_values: bool  # it has other values, and nothing else


class Evidence(NamedTuple):
    """Each mask has an entry for each block of the failing path."""

    twins: Sequence[Twin]
    failing: Mask  # every failing case runs it
    backward: Mask
    cleared: Mask  # a call that is right alone runs it


def ranked(failure: Failure, suspects: Sequence[Suspect], evidence: Evidence) -> list[tuple[Suspect, int]]:
    """The likeliest first, each with the place in the path where it goes its own way."""
    weights = BY_FORM.get(failure.case.form) or BY_FAULT.get(failure.verdict.fault, OF_NUMBERS)
    stops = _stops_there(failure)
    scores: dict[Suspect, tuple[tuple[float, ...], int]] = {}
    for suspect in suspects:
        parting, place = _parting(suspect, evidence)
        is_cleared, is_backward = evidence.cleared[suspect.places].all(), evidence.backward[suspect.places].any()
        weight = weights["kernel" if suspect.kernel else suspect.part] * (1 + PARTING * parting)
        if failure.verdict.kind == "gradient" and not is_backward and suspect.part != "python":
            weight *= WRONG_PASS
        weight *= CLEARED if is_cleared else WIDELY_USED if suspect.is_widely_used else 1
        # Where no branch decides, a helper does what its kernel tells it to.
        is_led = suspect.kernel and not parting
        work = -len(suspects) if is_led else len(suspect.places)
        is_running = suspect.name in failure.at_fault.stack
        scores[suspect] = ((is_running, not is_cleared, suspect.places[-1]) if stops else (weight, work)), place
    best_first = sorted(scores, key=lambda each: scores[each][0], reverse=True)
    return [(each, each.own[-1] if stops and each.own else scores[each][1]) for each in best_first]


def _stops_there(failure: Failure) -> bool:
    """An error, a crash or a hang comes where the path ends. Damage to the heap shows later."""
    return bool(failure.at_fault.error) and not failure.at_fault.damages_the_heap


def _parting(suspect: Suspect, evidence: Evidence) -> tuple[float, int]:
    """The share of the twins that lack its most telling block, and that block's place."""
    places, lacking = np.array(suspect.places), np.zeros(len(suspect.places))
    for twin in evidence.twins:
        if suspect.kernel and (twin.of_values and suspect.takes_a_functor):
            continue
        entered = twin.runs[(suspect.kernel or suspect).places].any()
        lacking += ~twin.runs[places] * (1 if entered else 0 if suspect.kernel else ELSEWHERE)
    lacking = lacking * np.where(evidence.failing[places], 1, ELSEWHERE) / max(len(evidence.twins), 1)
    telling = int(places[lacking.argmax()])
    return float(lacking.max()), telling if telling in suspect.own else (suspect.own or suspect.places)[0]
