"""A finding as a bug report in Markdown, ready to paste."""

import re
from collections.abc import Iterator
from functools import cache, partial
from importlib.metadata import version
from urllib.parse import quote_plus

from fuzzer.execution.environment import variables_for
from fuzzer.explanation.grounds import grounds
from fuzzer.export.snippet import altered_input
from fuzzer.findings.descriptions import describe_array
from fuzzer.findings.shown_code import backward_pass
from fuzzer.oracle.verdict import OTHER
from opfuzz.actions.details import Details
from strategies.text import code_span, printable_lines

LISTED_KIN = 20
LONGEST_TITLE, LONGEST_QUERY = 250, 7500  # GitHub refuses an address of more than 8 KB
PASTE = "The report is too long for a link. Paste here what `opfuzz export {} --format markdown` writes."
# Only a field with an id can be filled in by a link, and PyTorch's form has none.
FORMS = {"PaddlePaddle/Paddle": "template=1_bug-report.yml&code"}
EXPECTATIONS = {
    "accepts": "An exception.",
    "mutation": "Only an in-place call changes an input, and it leaves its result there.",
}


def bug_report(details: Details) -> str:
    stack, places = details.finding.failure.at_fault.stack, details.finding.locations
    sections = {
        "To reproduce": _code(details),
        "Expected": list(_expected(details)),
        "Actual": list(_actual(details)),
        "Trigger": [_trigger(details)],
        "Why it is wrong": [details.basis()],
        "Source": [_list([code_span(str(each)) for each in places])] if places else [],
        "One of its calls fails alone": [_block(single, "python")] if (single := details.finding.single_call) else [],
        "Versions": [_versions(details)],
        "Native stack": [_block("\n".join(stack))] if stack else [],
        "Probably the same cause": [_kin(details)] if details.kin else [],
    }
    parts = [part for heading, body in sections.items() if body for part in (f"## {heading}", *body)]
    return "\n\n".join([f"# {code_span(details.finding.title)}", *parts]) + "\n"


def prefilled_report(details: Details, report: str) -> tuple[str, str] | None:
    """The project at fault, and the address of a new report there. One that is too long loses its last sections."""
    if not (repository := details.blamed.exports.repository or details.blamed.library.repository):
        return None
    quoted = partial(quote_plus, errors="replace")
    start, body = f"title={quoted(details.finding.title[:LONGEST_TITLE])}&{FORMS.get(repository, 'body')}=", ""
    for section in report.split("\n\n## ")[1:]:
        longer = body + quoted(f"\n\n## {section}" if body else f"## {section}")
        if len(start + longer) > LONGEST_QUERY:
            break
        body = longer
    query = start + (body or quoted(PASTE.format(details.summary.id)))
    return repository, f"https://github.com/{repository}/issues/new?{query}"


def _expected(details: Details) -> Iterator[str]:
    finding, verdict = details.finding, details.finding.failure.verdict
    other = OTHER[finding.side]
    language = finding.target(other).backend.exports.language
    comment = "#" if language == "python" else "//"
    if finding.failure.at_fault.died:
        yield "A result." if grounds(finding).valid_input else "An exception, or a result."
    elif verdict.kind in EXPECTATIONS:
        yield EXPECTATIONS[verdict.kind]
    if finding.failure.right:
        yield _block(describe_array(finding.failure.right))
    is_ours = finding.credit_for(other) != finding.name_of(other)
    yield f"{'By a formula, run on' if is_ours else 'On'} {code_span(str(finding.target(other)))}:"
    yield _block("\n".join([*details.source(other), f"{comment} {details.result(other)}"]), language)


def _actual(details: Details) -> Iterator[str]:
    finding, error = details.finding, details.finding.failure.at_fault.error
    yield _block(details.result(finding.side))
    if "\n" in error.strip():
        yield _block(error)
    if blame := details.blame(code_span):
        yield blame
    if finding.kind == "unstable":
        yield "The result changes from run to run, as that of uninitialised memory does."


def _code(details: Details) -> list[str]:
    finding = details.finding
    target = finding.target(finding.side)
    memory = "An error of memory can hide in one run. The script from `opfuzz export` makes it repeatable."
    notes = [memory] if finding.kind in ("crash", "unstable") else []
    if variables := " ".join(f"{name}={value}" for name, value in variables_for(target).items()):
        notes.insert(0, f"It needs {code_span(variables)} in the environment.")
    if own := target.backend.exports.shown(details.op, finding.case):
        return [_block("\n".join(own), target.backend.exports.language), *notes]
    start = [f"import {module}" for module in ("numpy as np", target.library.name, *target.backend.exports.modules)]
    start += ["", *target.backend.exports.opening] if target.backend.exports.opening else []
    if variables:
        settings = (f'os.environ["{name}"] = "{value}"' for name, value in variables_for(target).items())
        start = ["import os", "", *settings, "", *start]
    if choosing := target.library.choosing_device(target.device_kind, target.settings):
        start += ["", *choosing]
    backward = backward_pass(details.op, finding.failure.trial, finding.side, target)
    shown = ["out", "grads"] if backward else ["out"]
    if finding.failure.verdict.kind == "mutation":
        shown.append(altered_input(details.op, finding)[0])
    lines = [*details.source(finding.side), f"print({', '.join(shown)})"]
    parts = ["\n".join(start), *target.backend.helpers(details.op, finding.case), "\n".join(lines)]
    return [_block("\n\n".join(parts), "python"), *notes]


def _trigger(details: Details) -> str:
    trigger = details.finding.trigger
    ways = details.finding.needs_in_words(lambda needs: ", ".join(map(code_span, needs)))
    lines = [f"{label}: {text}" for label, text in ways]
    lines += (f"Passes with: {code_span(each.change)}" for each in details.finding.twins or ())
    if trigger.any_of:
        lines.append(f"Makes no difference: {', '.join(map(code_span, trigger.any_of))}")
    return _list([*lines, f"Seen in: {', '.join(map(code_span, trigger.dtypes))}"])


def _versions(details: Details) -> str:
    last = details.history[-1]
    lines = [f"{code_span(last.subject)}, commit {code_span(last.subject_commit)}", code_span(last.reference)]
    lines += [code_span(details.last_environment)] if details.last_environment else []
    lines += [f"{code_span(each.build)} {'has' if each.stands else 'does not have'} it" for each in details.replays]
    return _list([*lines, f"opfuzz {_own_version()}, finding {details.summary.id}"])


@cache
def _own_version() -> str:
    return version("opfuzz")


def _kin(details: Details) -> str:
    more = [f"and {len(details.kin) - LISTED_KIN} more"] if len(details.kin) > LISTED_KIN else []
    return _list([*(code_span(each.title) for each in details.kin[:LISTED_KIN]), *more])


def _list(items: list[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _block(text: str, language: str = "text") -> str:
    """Its fence is longer than any run of backticks inside."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable_lines(text).strip()}\n{fence}"
