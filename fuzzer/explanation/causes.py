"""What a finding may have in common with others, by where it lives. Findings that share a cause form a group."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

import numpy as np

from fuzzer.findings.essential_facts import LOST_DIGITS, NOT_FINITE, circumstances, promotion_rule
from fuzzer.findings.finding import Finding
from fuzzer.findings.wrong_numbers import stable_detail
from fuzzer.targets.graphs.modes import RELOADED
from fuzzer.triggers.fact import ACROSS_VIEWS, NEEDED_TENSOR, worth_saying
from fuzzer.triggers.facts import LARGE
from strategies.catalogue import OPERATORS
from strategies.model.dtypes import CATEGORY, COMPLEX, INEXACT
from strategies.model.program import SHARING

# One template serves each number of axes, both directions, and the forms with indices or in place.
KERNEL_VARIANT = re.compile(
    r"^(max_|avg_|lp_|adaptive_)+(?=pool)|[123]d|_with_index|(?<=equal)_all|^not_|^(is|all)(?=close)"
    r"|(?<=Transformer)(En|De)coder(Layer)?"
)
PATTERN_PASS = re.compile("fuse|detect|subexpression")
LIKE_ITS_NAME = 0.4  # an operator's main kernel is at least this similar, as `matmul` is to `mm`
LIKE_ITS_OWN_NAME = 0.65  # among the many kernels of a layer's or an optimizer's case
# Facts of these kinds lead into code that stands before any kernel.
CALLING_KINDS = {"form", "scalar", "mixed_scalar", "reflected"}
SHAPE_KINDS = {"empty", "empty_shape", "0-d", "broadcast"}


def causes(finding: Finding) -> list[str]:
    """The most telling comes first."""
    if finding.kind == "precision":
        kernel = (finding.op.rpartition(".")[2], *finding.kernels)[-1]
        return [
            f"{kernel}: the last bits of its {'gradient' if finding.failure.verdict.kind == 'gradient' else 'result'}"
        ]
    graph = finding.target(finding.side).backend.graph
    own = graph.own_causes(finding.case, finding.failure.at_fault, finding.essential_facts) if graph else []
    if finding.case.steps:
        return list(dict.fromkeys([*own, *_in_a_pass(finding), *_where_it_stops(finding), *_in_a_program(finding)]))
    if finding.wrapper:
        return [finding.wrapper]
    found = (*_in_a_pass(finding), *_where_it_stops(finding), *_in_shared_code(finding), *_in_a_kernel(finding))
    return list(dict.fromkeys((*own, *found, *_behind_an_option(finding))))


def _behind_an_option(finding: Finding) -> Iterator[str]:
    """An option of a class leads into code of its own, where one mistake shows in many ways."""
    if _runs_many_calls(finding):
        options, name = OPERATORS[finding.op].parameters.options, KERNEL_VARIANT.sub("", finding.op)
        for fact in finding.facts_by_key.values():
            if fact.kind in ("given", "equals") and fact.about in options and fact.type != "tensor":
                yield f"{name}, with {fact.in_general}"
                if finding.failure.at_fault.damages_the_heap:  # no frame tells such crashes apart
                    yield f"the family {finding.family} damages the heap, with {fact.in_general}"
                if _mixes_up_elements(finding) and fact.type == "mode":
                    yield f"the family {finding.family} pairs the wrong elements, with {fact.in_general}"


def _mixes_up_elements(finding: Finding) -> bool:
    """One loop walks the two operands of many functions. Where it loses its way, it misreads or writes past an end."""
    is_gross = finding.kind == "value" and LOST_DIGITS.key not in finding.essential_facts
    is_binary = OPERATORS[finding.op].arguments.positional == ("x", "y")
    return is_binary and (is_gross or finding.failure.at_fault.damages_the_heap)


def _in_a_pass(finding: Finding) -> Iterator[str]:
    """One that rewrites a pattern is a cause. One that touches every operator is, together with input of one sort."""
    calls = [step.call for step in finding.case.steps] or [finding.case]
    sorts = [fact.in_general for key, fact in finding.essential_facts.items() if key in ("empty", NOT_FINITE.key)]
    if any(str(call.args.get("data_format")).endswith("C") for call in calls):
        sorts.append("the channels last")
    for name in finding.observed.passes:
        if PATTERN_PASS.search(name):
            yield f"{name}: {finding.kind}"
        elif name == RELOADED.words:
            yield f"{name}: {finding.kind} {finding.detail if finding.kind == 'rejects' else ''}".strip()
        elif name.endswith("_pass"):
            yield from (f"{name}, with {sort}" for sort in sorts[:1])
            yield from [f"{name}: {finding.detail}"] if finding.kind == "rejects" else ()
        else:  # a whole compiler, which has one way to write each operator
            yield f"{name} on {calls[-1].op}: {finding.kind}"


def _in_a_program(finding: Finding) -> Iterator[str]:
    """The operator that it needs and its main kernel, or else its roles. It does not matter which alias is written."""
    found = {key: fact for key, fact in finding.facts_by_key.items() if fact.kind != "calls"}
    roles = {key: fact for key, fact in found.items() if fact.kind == "role" and fact.value not in SHARING}
    needed = [[key.partition(":")[2] for key in keys] for keys in finding.trigger.clauses[0].one_of]
    if finding.kind == "gradient" and {"role:layer", NEEDED_TENSOR} <= found.keys():
        yield "a write to a tensor that a custom layer has saved"
    elif finding.kind == "gradient" and "role:view" in found and not found.keys().isdisjoint(ACROSS_VIEWS):
        yield "a write to one view of some memory, then the backward pass through another"
    elif finding.side == "reference":  # its mappings hide which of its own operators a step reaches
        yield f"the reference: {finding.kind}{circumstances(roles)}"
    elif own := [name for names in needed if len(names) <= 2 for name in names if "item__" not in name]:
        yield from (f"{re.sub(r'm(in|ax)$', 'max/min', name)} in a program" for name in own)
        for kernel in get_close_matches(own[0].rpartition(".")[2], finding.kernels, n=1, cutoff=LIKE_ITS_NAME):
            yield f"{kernel}: {finding.kind}{circumstances(roles)}"
    else:  # subscripts take too many paths to be one cause
        operators = " and ".join(names[0] for names in needed if "role:layer" not in found) or "a program"
        yield f"{operators}: {finding.kind}{circumstances(worth_saying(found))}"


def _where_it_stops(finding: Finding) -> Iterator[str]:
    """Code that many kernels pass through stops many mistakes. What sets it off must tell those apart."""
    outcome, detail, when = finding.failure.at_fault, stable_detail(finding.failure), _circumstances(finding)
    if outcome.died and detail and (outcome.exited or not outcome.reading.frame_is_shared):
        yield detail
    if outcome.died and "SIGILL" in outcome.error:
        yield "an instruction that this processor lacks"
    if not outcome.error or outcome.died or finding.kind not in ("rejects", "gradient"):
        return
    if not outcome.reading.check:
        yield outcome.stable_error
    elif not outcome.reading.check_is_shared:
        yield f"the check at {outcome.reading.check}"
    elif {fact.kind for fact in finding.essential_facts.values()} - SHAPE_KINDS:
        yield f"the check at {outcome.reading.check}{when}"
    if outcome.reading.check_is_shared and _runs_many_calls(finding):  # a family's classes share much of their code
        yield f"a check in {outcome.reading.check.partition(':')[0]}, from the family {finding.family}"


def _in_shared_code(finding: Finding) -> Iterator[str]:
    failure, found = finding.failure, finding.essential_facts
    category, kinds = CATEGORY[finding.case.dtype], {fact.kind for fact in found.values()}
    if finding.kind in ("dtype", "value") and any(verdict.kind == "dtype" for verdict in failure.trial.verdicts):
        yield promotion_rule(failure, finding.facts_by_key)
    elif not failure.at_fault.error and kinds & CALLING_KINDS and kinds <= CALLING_KINDS | SHAPE_KINDS:
        yield f"{finding.kind} on {category} input{_circumstances(finding)}"
    if limit := _limit(finding):
        yield f"a result that stops at {limit:g}"
    graph = finding.target(finding.side).backend.graph
    results = zip(failure.at_fault.outputs, failure.other.outputs, strict=False)
    if graph and graph.pads_rank_0 and any((ours.shape, theirs.shape) == ((1,), ()) for ours, theirs in results):
        yield "a 0-d result has shape [1]"
    if graph and graph.inherits and finding.kind == "gradient" and set(finding.trigger.dtypes) <= set(COMPLEX):
        yield "derivatives that are written for real numbers"
    if LOST_DIGITS.key in found and set(finding.trigger.dtypes) == {COMPLEX[-1]}:  # one header has its arithmetic
        yield f"{LOST_DIGITS.phrase} of {COMPLEX[-1]} alone"
    if LOST_DIGITS.key in found and set(finding.trigger.dtypes) == {"float64"} and _runs_many_calls(finding):
        yield f"{LOST_DIGITS.phrase} of float64 alone, in the family {finding.family}"  # its numbers are float32


def _limit(finding: Finding) -> float:
    """A power of two at which every wrong value is stuck, though it should be larger. 0 if there is none."""
    got, wanted = map(abs, finding.failure.wrong_values)
    if finding.kind != "value" or finding.case.dtype not in INEXACT or len(set(got)) != 1:
        return 0
    return float(got[0]) if got[0] > LARGE and np.frexp(got[0])[0] == 0.5 and (wanted > got[0] * 1.01).all() else 0


def _in_a_kernel(finding: Finding) -> Iterator[str]:
    """In the last kernel that the call reaches, or in the operator's own function."""
    detail, when = stable_detail(finding.failure), _circumstances(finding)
    category, outcome = CATEGORY[finding.case.dtype], finding.failure.at_fault
    # Digits can be lost in any kernel of a call. A gross error that several share would join unrelated operators.
    kernels = finding.kernels[::-1] if LOST_DIGITS.key in finding.essential_facts else finding.kernels[-1:]
    own = finding.op.rpartition(".")[2]
    if _runs_many_calls(finding):  # most of its kernels only set the scene
        kernels = tuple(get_close_matches(own.lower(), finding.kernels, n=1, cutoff=LIKE_ITS_OWN_NAME))
    for name in (*kernels, own):
        kernel = re.sub("m(in|ax)", "max/min", KERNEL_VARIANT.sub("", name.partition("_grad")[0].strip("_")))
        if outcome.changed and not outcome.died:
            yield f"{kernel}: changes its input"
        if outcome.damages_the_heap and finding.observed.passes:  # what the call needs only leads it to that kernel
            yield f"{kernel}: damages the heap"
        if detail == "float32's limit":
            yield f"{kernel}: {detail}"
        if LOST_DIGITS.key in finding.essential_facts:
            yield f"{kernel}: {LOST_DIGITS.phrase} of {category} input"
        elif when:
            yield f"{kernel}{when}"
        else:
            yield f"{kernel}: {finding.kind} on {category} input" + (f", {detail}" if detail else "")


def _runs_many_calls(finding: Finding) -> bool:
    return finding.op in OPERATORS and not OPERATORS[finding.op].calls.fits_a_graph


def _circumstances(finding: Finding) -> str:
    return circumstances(finding.essential_facts)
