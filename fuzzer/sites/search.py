"""Finds the sites of one failure."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fuzzer.execution.pair import Pair
from fuzzer.footprints.index.part import Numbers
from fuzzer.footprints.lookout import Lookout
from fuzzer.oracle.verdict import Failure
from fuzzer.sites.paths import Paths
from fuzzer.sites.ranking import Evidence, Twin, ranked
from fuzzer.sites.single_call import InnerCalls, inner_calls
from fuzzer.sites.source_files import located
from fuzzer.sites.suspects import Suspect, suspects_in
from fuzzer.targets.location import Location
from strategies.catalogue import lookup
from strategies.model.case import Case
from strategies.model.operator import Operator

MOST_SITES, MOST_TWINS, MOST_FAILING = 3, 5, 3


class Sites(NamedTuple):
    likeliest_first: tuple[Location, ...]
    single_call: Failure | None  # one that the case makes, and that fails alone


def can_find_sites(pair: Pair, failure: Failure) -> bool:
    sandbox = pair.sandboxes["subject"]
    is_eager = failure.verdict.side == "subject" and not sandbox.target.backend.graph
    return is_eager and Lookout.of(sandbox).can_watch(sandbox)


def find_sites(pair: Pair, op: Operator, failure: Failure, twins: Sequence[Case], failing: Sequence[Case]) -> Sites:
    """`failing` are other cases that have the failure."""
    sandbox, case = pair.sandboxes["subject"], failure.case
    lookout, paths, twins = Lookout.of(sandbox), Paths(sandbox), twins[:MOST_TWINS]
    alike = [each for each in failing if (each.dtype, each.form) == (case.dtype, case.form) and each != case]
    alike = [] if failure.at_fault.died else alike[-MOST_FAILING:]

    def runs(path: Numbers, *cases: Case) -> np.ndarray:
        return paths.shared(path, [pair.rendering(lookup(each.op), each, "subject") for each in cases])

    def look_at(shown: Case, cleared: Sequence[Case] = ()) -> tuple[Numbers, list[Suspect], Evidence]:
        # A child's first call of a function also sets up what that keeps for later calls.
        pair.run_all(lookup(shown.op), [] if failure.at_fault.died else [shown], "subject")
        forward, backward = paths.of(pair.rendering(lookup(shown.op), shown, "subject"))
        path = np.append(forward, backward)
        evidence = Evidence(
            [Twin(runs(path, each), _differs_in_values_alone(case, each)) for each in twins],
            np.all([np.ones(len(path), np.bool_), *(runs(path, each) for each in alike)], axis=0),
            np.arange(len(path)) >= len(forward),
            runs(path, *cleared),
        )
        return path, suspects_in(lookout.code, path), evidence

    with lookout.breakpoints.borrowed():
        (path, suspects, evidence), inner = look_at(case), InnerCalls()
        if sandbox.target.library.runs_lines and _is_in_doubt(suspects, evidence):
            inner = inner_calls(pair, op, failure)
        if inner.failing:
            path, suspects, evidence = look_at(inner.failing.case)
        elif inner.passing:
            evidence = evidence._replace(cleared=runs(path, *inner.passing))
    sandbox.retire_child()  # so that no later verdict comes from a child with breakpoints
    best = ranked(failure, suspects, evidence)[:MOST_SITES]
    sites = tuple(located(lookout.code, each, int(path[place])) for each, place in best)
    return Sites(sites, inner.failing)


def _is_in_doubt(suspects: Sequence[Suspect], evidence: Evidence) -> bool:
    """Whether only the data can tell: it runs several kernels, or its Python takes another branch than a twin's."""
    kernels = [each for each in suspects if each.part == "kernel" and not evidence.backward[each.places[0]]]
    python = [place for each in suspects if each.part == "python" for place in each.places]
    return len(kernels) > 1 or any(not twin.runs[python].all() for twin in evidence.twins)


def _differs_in_values_alone(one: Case, other: Case) -> bool:
    return one.map_tensors(lambda _, t: t.holding(np.zeros(t.shape))) == other.map_tensors(
        lambda _, t: t.holding(np.zeros(t.shape))
    )
