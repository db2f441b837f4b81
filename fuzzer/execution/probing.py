"""Runs calls alone on a pair, to learn which can be links of a program, and what they return."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from fuzzer.execution.pair import Pair
from fuzzer.oracle.judge import is_specified
from fuzzer.oracle.programs.alone import gradients_agree, is_close
from fuzzer.targets.outcome import Outcome
from strategies.catalogue import step_operator
from strategies.model.case import Case, StepRole
from strategies.model.program import CHAINS, PLACES
from strategies.programs.links import MOST_ELEMENTS, Backward, Link, signature

MOST_RESULTS = 4


@np.errstate(all="ignore")
def links_among(pair: Pair, calls: Sequence[Case]) -> list[Link]:
    """Those on which both sides agree. So a program steps around every bug that one of its calls has on such input."""
    probes = [(call, probe) for call in calls if pair.can_run(step_operator(call.op), probe := _probe(pair, call))]
    # The reference goes first, since a subject may be slow.
    answers = pair.run_all(CHAINS, [replace(probe, modes=(PLACES,)) for _, probe in probes], "reference")
    usable = [(*each, answer) for each, answer in zip(probes, answers, strict=True) if _is_usable(each[0], answer)]
    modes = () if pair.backends[0].eager else (PLACES,)
    subjects = pair.run_all(CHAINS, [replace(probe, modes=modes) for _, probe, _ in usable], "subject")
    links = []
    for (call, _, reference), subject in zip(usable, subjects, strict=True):
        if not modes:  # a graph cannot tell where its tensors lie, so it borrows the reference's answers
            subject = replace(subject, outputs=(*subject.outputs, reference.outputs[-1]))
        links.append(_link(call, subject, reference))
    return list(filter(None, links))


def takes_gradients(pair: Pair) -> bool:
    return all(backend.limits.order for backend in pair.backends)


def _probe(pair: Pair, call: Case) -> Case:
    """A write is probed in its plain form, which has a gradient."""
    op = step_operator(call.op)
    plain = call.in_form(op.forms[0]) if call.form == "inplace" else call
    with_gradients = replace(plain, grad=takes_gradients(pair))
    return with_gradients if op.can_spell(with_gradients) and op.differentiated(with_gradients) else plain


def _is_usable(call: Case, outcome: Outcome) -> bool:
    if outcome.status != "returned":
        return False
    *results, answers = outcome.outputs
    if call.form == "inplace" and list(map(signature, results)) != [signature(call.receiver[1])]:
        return False
    is_tiny = all(each.size <= MOST_ELEMENTS and np.isfinite(each.values).all() for each in results)
    has_plain_results = len(results) <= MOST_RESULTS and bool(answers.values[0]) == (len(results) > 1)
    return is_tiny and has_plain_results and is_specified(step_operator(call.op), call)


def _link(call: Case, subject: Outcome, reference: Outcome) -> Link | None:
    if subject.status != "returned" or subject.changed or len(subject.outputs) != len(reference.outputs):
        return None
    (*ours, our_answers), (*results, answers) = subject.outputs, reference.outputs
    if our_answers.values[0] != answers.values[0] or not all(map(is_close, ours, results)):
        return None
    backward: Backward = "differs"
    if gradients_agree(call, subject, reference):
        backward = "agrees" if reference.gradients or call.form == "inplace" else "none"
    if call.form == "inplace":
        return Link(call, "write", (), backward)
    shares = bool(our_answers.values[1]), bool(answers.values[1])
    promised = step_operator(call.op).results.sharing
    if not results[0].size:  # it lies nowhere
        shares = (promised != "never",) * 2
    role = _role(promised, *shares)
    return Link(call, role, tuple(results), backward, role == "view" and not all(shares))


def _role(promised: str, subject_shares: bool, reference_shares: bool) -> StepRole:
    if subject_shares and not reference_shares and promised == "never":
        return "alias"
    if reference_shares and not subject_shares and promised == "always":
        return "copy"
    return "view" if subject_shares or reference_shares else "call"
