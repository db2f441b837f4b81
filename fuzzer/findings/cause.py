"""A cause is a symptom at a place. Findings with the same cause form a group."""

import re
from pathlib import PurePath

import numpy as np
from msgspec import Struct

from fuzzer.findings.finding import Finding
from fuzzer.findings.wrong_numbers import ROUGH, is_numerical
from fuzzer.oracle.symptom import symptom_of
from fuzzer.oracle.verdict import Failure
from fuzzer.targets.graphs.graph import Graph
from fuzzer.targets.location import Location

# A pass that rewrites a pattern is one place. Any other has a rule of its own for each operator.
PATTERN_PASS = re.compile("fuse|detect|subexpression|saving")
MOST_ALIKE = 2  # operators that can take one step's place, such as `max` and `min`
FAULTS = {"rejects": "a refusal", "accepts": "a missing check", "mutation": "a changed input", "hang": "a hang"}


class Cause(Struct, frozen=True):
    symptom: str
    place: str

    def __str__(self) -> str:
        return f"{self.symptom} in {self.place}"


def cause_of(finding: Finding) -> Cause:
    graph = finding.target(finding.side).backend.graph
    if place := finding.wrapper or (graph and _in_a_graph(graph, finding)):
        return Cause(_fault(finding), place)
    return Cause(_symptom(finding), _where_it_stops(finding) or _site(finding))


def _fault(finding: Finding) -> str:
    """Damage to memory kills by any signal, or leaves results that vary."""
    fault = finding.failure.verdict.fault
    if finding.kind == "precision":
        return f"the last bits of a {fault}"
    return FAULTS.get(fault) or ("a crash" if fault == "crash" else f"a wrong {fault}")


def _symptom(finding: Finding) -> str:
    if finding.failure.at_fault.error == "SIGFPE":  # no damage to memory gives this one
        return "a crash (SIGFPE)"
    if finding.failure.at_fault.died or finding.kind in ("precision", "unstable"):
        return _fault(finding)
    how = how_it_shows(finding.failure) if finding.inner_how is None else finding.inner_how
    return f"{_fault(finding)} ({how})" if how else _fault(finding)


def how_it_shows(failure: Failure) -> str:
    """Whether a wrong number is 0, or small beside its neighbours, depends on the case more than on the bug."""
    (got, wanted), how = failure.wrong_values, symptom_of(failure).how
    if how not in ("", "zero"):
        return how
    with np.errstate(all="ignore"):
        is_close = ((abs(got - wanted) < ROUGH * abs(wanted)) | np.isinf(got)).all()
    return "lost digits" if is_numerical(failure) and is_close else ""


def _in_a_graph(graph: Graph, finding: Finding) -> str:
    """Its code cannot be watched, so the place is the stage or the pass that it needs."""
    if own := graph.own_place(finding.failure.at_fault, finding.failure.other, finding.case, finding.essential_facts):
        return own
    operator = finding.case.steps[-1].call.op if finding.case.steps else finding.op
    places = (name if PATTERN_PASS.search(name) else f"{name} on {operator}" for name in finding.observed.passes)
    return next(places, "")


def _where_it_stops(finding: Finding) -> str:
    """A frame or a check that many kernels pass through is no such place. Nor is one that Python has led astray."""
    outcome, reading = finding.failure.at_fault, finding.failure.at_fault.reading
    if finding.sites and (outcome.died or _is_python(finding.sites[0])):
        return ""
    if not outcome.died:
        return f"the check at {reading.check}" if reading.check and not reading.check_is_shared else ""
    backend = finding.target(finding.side).backend
    native = None if backend.graph else backend.library.native_code
    is_shared = reading.frame_is_shared or (native and not re.fullmatch(native.layers.helpers, reading.frame))
    return "" if is_shared or outcome.exited else reading.frame


def _is_python(site: Location) -> bool:
    return (site.file or "").endswith(".py")


def _is_generated(place: Location) -> bool:
    """One template has made all functions of its file."""
    return "/generated" in (place.file or "")


def _site(finding: Finding) -> str:
    """Until it is known, a call's only kernel stands in for it, or else its operator."""
    if finding.sites:
        site = finding.sites[0]
        if _is_generated(site):
            needs = "; ".join(finding.trigger.needs)
            return f"the generated {PurePath(site.file or '').name}" + (f", with {needs}" if needs else "")
        return f"{site.symbol} of {site.file}" if _is_python(site) else site.symbol
    if finding.case.steps:
        return _of_a_program(finding)
    if finding.case.form == "out" and any(map(_is_generated, finding.observed.locations)):
        return f"the generated handling of out=, with {'; '.join(finding.trigger.needs)}"
    is_backward = finding.failure.verdict.kind == "gradient"
    kernels = [name for name in finding.kernels if ("_grad" in name) == is_backward]
    native = finding.target(finding.side).library.native_code
    if len(kernels) != 1 or finding.side != "subject" or (native and re.fullmatch(native.layers.plumbing, kernels[0])):
        return finding.op
    return f"the kernel {kernels[0]}"


def _of_a_program(finding: Finding) -> str:
    """The operator that no other can replace, or else the roles of its steps."""
    needed = [keys[0].partition(":")[2] for keys in finding.trigger.clauses[0].one_of if len(keys) <= MOST_ALIKE]
    roles = [fact.in_general for fact in finding.facts if fact.kind == "role"]
    return f"a program with {', '.join([*needed, *roles]) or finding.op}"
