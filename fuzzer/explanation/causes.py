"""What a finding may have in common with others. Findings that share a cause form a group."""

import re
from collections.abc import Iterator

from fuzzer.findings.essential_facts import LOST_DIGITS, circumstances, promotion_rule
from fuzzer.findings.finding import Finding
from fuzzer.findings.symptoms import stable_detail, wrong_values
from strategies.model.dtypes import CATEGORY, COMPLEX

# One template serves each number of axes, both directions, and the forms with indices or in place.
KERNEL_VARIANT = re.compile(r"^(max_|avg_|lp_|adaptive_)+(?=pool)|[123]d|_with_index|(?<=equal)_all|^not_")


def causes(finding: Finding) -> list[str]:
    """The most telling comes first."""
    if finding.wrapper:
        return [finding.wrapper]
    return list(dict.fromkeys([*_in_the_source(finding), *_in_many_kernels(finding), *_in_a_kernel(finding)]))


def _in_the_source(finding: Finding) -> Iterator[str]:
    outcome, detail = finding.failure.at_fault, stable_detail(finding.failure)
    if outcome.died and detail:
        is_shared = outcome.reading.frame_is_shared and not outcome.exited
        yield detail + _circumstances(finding) if is_shared else detail
    elif outcome.error and finding.kind in ("rejects", "gradient"):
        # A general check, such as that of broadcasting, catches many mistakes. What sets it off tells them apart.
        place = outcome.reading.check
        yield (f"the check at {place}" if place else outcome.stable_error) + _circumstances(finding)


def _in_many_kernels(finding: Finding) -> Iterator[str]:
    failure, keys = finding.failure, finding.essential_facts
    got, _ = wrong_values(failure)
    if finding.kind in ("dtype", "value") and any(verdict.kind == "dtype" for verdict in failure.trial.verdicts):
        yield promotion_rule(failure, finding.facts_by_key)
    elif "out" in keys and got.size and not got.any():
        yield "out= is left unwritten"
    shapes = [[array.shape for array in each.outputs] for each in (failure.at_fault, failure.other)]
    if finding.target(finding.side).backend.pads_rank_0 and shapes == [[(1,)], [()]]:
        yield "a 0-d result has shape [1]"
    if failure.at_fault.changed and not failure.at_fault.died:
        yield f"{finding.op} changes its input"
    if failure.case.dtype in COMPLEX and got.size:
        if list(keys) == ["second_order"]:
            yield "second derivatives of complex input"
        if LOST_DIGITS.key in keys and finding.trigger.dtypes == ("complex128",):
            yield "complex128 in single precision"


def _in_a_kernel(finding: Finding) -> Iterator[str]:
    detail, when = stable_detail(finding.failure), _circumstances(finding)
    category = CATEGORY[finding.case.dtype]
    for name in (*finding.kernels[:1], finding.op.rpartition(".")[2]):
        kernel = re.sub("m(in|ax)", "max/min", KERNEL_VARIANT.sub("", name.strip("_")))
        if detail == "float32's limit":
            yield f"{kernel}: {detail}"
        if LOST_DIGITS.key in finding.essential_facts:
            yield f"{kernel}: {LOST_DIGITS.phrase} of {category} input"
        elif when:
            yield f"{kernel}{when}"
        else:
            yield f"{kernel}: {finding.kind} on {category} input" + (f", {detail}" if detail else "")


def _circumstances(finding: Finding) -> str:
    return circumstances(finding.essential_facts)
