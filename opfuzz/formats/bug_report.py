"""A finding as a bug report in Markdown, ready to paste."""

import re
from importlib.metadata import version

from fuzzer.export.snippet import snippet
from fuzzer.findings.titles import describe_array
from fuzzer.oracle.verdict import Side
from opfuzz.actions.details import Details
from strategies.text import code_span, printable_lines

LISTED_KIN = 20
EXPECTATIONS = {
    "crash": "A result or an exception.",
    "hang": "A result or an exception.",
    "accepts": "An exception.",
    "mutation": "Only an in-place call changes an input, and it leaves its result there.",
}


def bug_report(details: Details) -> str:
    finding, failure = details.finding, details.finding.failure
    other: Side = "reference" if finding.side == "subject" else "subject"
    language = finding.target(other).kind.language
    comment = "#" if language == "python" else "//"
    sections = {
        "To reproduce": _code(details),
        "Expected": [
            *filter(None, [EXPECTATIONS.get(failure.verdict.kind)]),
            *[_block(describe_array(failure.verdict.expected))] * bool(failure.verdict.expected),
            f"On {code_span(str(finding.target(other)))}:",
            _block("\n".join([*details.source(other), f"{comment} {details.result(other)}"]), language),
        ],
        "Actual": [
            _block(details.result(finding.side)),
            *[_block(failure.at_fault.error)] * ("\n" in failure.at_fault.error.strip()),
            *filter(None, [details.blame(code_span)]),
            *["The result changes from run to run, as that of uninitialised memory does."]
            * (finding.kind == "unstable"),
        ],
        "Trigger": [_trigger(details)],
        "Versions": [_versions(details)],
        "Native stack": [_block("\n".join(failure.at_fault.stack))] * bool(failure.at_fault.stack),
        "Probably the same cause": [_kin(details)] * bool(details.kin),
    }
    parts = [part for heading, body in sections.items() if body for part in (f"## {heading}", *body)]
    return "\n\n".join([f"# {code_span(finding.title)}", *parts]) + "\n"


def _code(details: Details) -> list[str]:
    finding = details.finding
    target = finding.target(finding.side)
    memory = "An error of memory can hide in one run. The script from `opfuzz export` makes it repeatable."
    notes = [memory] * (finding.kind in ("crash", "unstable"))
    if own := target.kind.shown(details.op, finding.case):
        return [_block("\n".join(own), target.kind.language), *notes]
    code = snippet(details.op, finding)
    start = [f"import {module}" for module in ("numpy as np", target.kind.library, *target.kind.modules)]
    if target.kind.library == "paddle":
        start.append(f'\npaddle.set_device("{"gpu" if target.on_gpu else "cpu"}")')
    elif target.on_gpu:
        start.append('\ntorch.set_default_device("cuda")')
    shown = ["outputs", *["grads"] * bool(code.backward)]
    shown += [name for name, _ in finding.case.tensors if name in finding.failure.at_fault.changed]
    lines = [*code.forward, *code.backward, f"print({', '.join(shown)})"]
    parts = ["\n".join(start), *code.forward_helpers, *code.helpers, "\n".join(lines)]
    return [_block("\n\n".join(parts), "python"), *notes]


def _trigger(details: Details) -> str:
    trigger = details.finding.trigger
    first, *others = (
        ", ".join(map(code_span, needs)) or "nothing special" for needs in (trigger.needs, *trigger.alternatives)
    )
    lines = [f"Needs: {first}", *(f"Or: {other}" for other in others)]
    lines += [f"Makes no difference: {', '.join(map(code_span, trigger.any_of))}"] * bool(trigger.any_of)
    return _list([*lines, f"Seen in: {', '.join(map(code_span, trigger.dtypes))}"])


def _versions(details: Details) -> str:
    last = details.history[-1]
    lines = [f"{code_span(last.subject)}, commit {code_span(last.subject_commit)}", code_span(last.reference)]
    lines += [f"{code_span(each.build)} {'has' if each.stands else 'does not have'} it" for each in details.replays]
    return _list([*lines, f"opfuzz {version('opfuzz')}, finding {details.summary.id}"])


def _kin(details: Details) -> str:
    more = [f"and {len(details.kin) - LISTED_KIN} more"] * (len(details.kin) > LISTED_KIN)
    return _list([*(code_span(each.title) for each in details.kin[:LISTED_KIN]), *more])


def _list(items: list[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _block(text: str, language: str = "text") -> str:
    """Its fence is longer than any run of backticks inside."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable_lines(text).strip()}\n{fence}"
