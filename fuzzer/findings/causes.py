"""What a finding may have in common with others. Findings that share a cause form a group."""

import re
from collections.abc import Iterator

from fuzzer.findings.essential_facts import NUMERICAL, circumstances, gist, promotion_rule
from fuzzer.findings.finding import Finding
from fuzzer.findings.symptoms import stable_detail, wrong_values
from fuzzer.targets.outcome import stable_text
from strategies.model.dtypes import CATEGORY, COMPLEX

CHECK = re.compile(r"\(at [^()]*?([^/()]+:\d+)\)")
# The libraries below Paddle, and a predictor's loop over its operators, serve many kernels.
SHARED_FRAME = re.compile(r" in (Eigen::|std::|program\.cc)")
# One template serves each number of axes, both directions, and the forms with indices or in place.
KERNEL_VARIANT = re.compile(r"^(max_|avg_|lp_|adaptive_)+(?=pool)|[123]d|_with_index|(?<=equal)_all|^not_")


def causes(finding: Finding) -> list[str]:
    """The most telling comes first."""
    if finding.wrapper:
        return [finding.wrapper]
    return list(dict.fromkeys([*_in_the_source(finding), *_rules(finding), *_in_a_kernel(finding)]))


def _in_the_source(finding: Finding) -> Iterator[str]:
    outcome, detail = finding.failure.at_fault, stable_detail(finding.failure)
    if outcome.died and detail:
        yield detail + _circumstances(finding) * bool(SHARED_FRAME.search(detail))
    elif outcome.error and finding.kind in ("rejects", "gradient"):
        # A general check, such as that of broadcasting, catches many mistakes. What sets it off tells them apart.
        place = CHECK.search(outcome.error)
        yield (f"the check at {place[1]}" if place else stable_text(outcome.error)) + _circumstances(finding)


def _rules(finding: Finding) -> Iterator[str]:
    failure, keys = finding.failure, gist(finding.failure, finding.facts)
    got, _ = wrong_values(failure)
    if finding.kind in ("dtype", "value") and any(verdict.kind == "dtype" for verdict in failure.trial.verdicts):
        yield promotion_rule(failure, finding.facts)
    elif "out" in keys and got.size and not got.any():
        yield "out= is left unwritten"
    shapes = [[array.shape for array in each.outputs] for each in (failure.at_fault, failure.other)]
    if finding.target(finding.side).kind.pads_rank_0 and shapes == [[(1,)], [()]]:
        yield "a 0-d result has shape [1]"
    if failure.at_fault.changed and not failure.at_fault.died:
        yield f"{finding.op} changes its input"
    if failure.case.dtype in COMPLEX and got.size:
        if keys == ("second_order",):
            yield "second derivatives of complex input"
        if NUMERICAL in keys and finding.trigger.dtypes == ("complex128",):
            yield "complex128 in single precision"


def _in_a_kernel(finding: Finding) -> Iterator[str]:
    detail, when = stable_detail(finding.failure), _circumstances(finding)
    category = CATEGORY[finding.case.dtype]
    for name in (*finding.kernels[:1], finding.op.rpartition(".")[2]):
        kernel = re.sub("m(in|ax)", "max/min", KERNEL_VARIANT.sub("", name.strip("_")))
        if detail == "float32's limit":
            yield f"{kernel}: {detail}"
        if NUMERICAL in when:
            yield f"{kernel}: {NUMERICAL} of {category} input"
        elif when:
            yield f"{kernel}{when}"
        else:
            yield f"{kernel}: {finding.kind} on {category} input" + f", {detail}" * bool(detail)


def _circumstances(finding: Finding) -> str:
    return circumstances(gist(finding.failure, finding.facts))
