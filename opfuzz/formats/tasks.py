"""The table of a fix drive: for each family, a row for each group of findings."""

import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote

from fuzzer.targets.location import Location
from opfuzz.actions.triaging import URL
from opfuzz.formats.markdown_tables import call_cell, cell, table
from storage.findings.queries import FindingSummary
from storage.findings.ranking import SETTLED, in_a_mix, ranked
from strategies.text import and_more, counted

HEADINGS = ("task", "bug", "source", "reproducer", "assignee", "report", "state")
LONGEST_CALL, SHOWN_OPERATORS = 400, 5
HANDLE = re.compile(r"[A-Za-z0-9][A-Za-z0-9-]*(/[A-Za-z0-9_-]+)?")  # of a person or a team, which Markdown mentions
PRECISION = (
    "site",
    "frame",
    "check",
    "raise",
    "function",
    "kernel",
    "suspect",
)  # the kinds of location, the most telling first


def task_tables(findings: Sequence[FindingSummary]) -> bytes:
    """A task has its group's id and keeps its place, so that tomorrow's table differs only where something happened."""
    groups: dict[int, list[FindingSummary]] = {}
    for finding in ranked(findings):
        groups.setdefault(finding.group, []).append(finding)
    families: dict[str, list[tuple[str, ...]]] = {}
    for number, members in sorted(groups.items()):
        families.setdefault(min(members, key=lambda each: each.id).family or "other", []).append(_row(number, members))
    done = sum(all(each.status in SETTLED for each in members) for members in groups.values())
    lines = [f"# {counted(len(groups), 'task')}, {done:,} done"]
    for family, rows in sorted(families.items()):
        lines += ["", f"## {family if family.isidentifier() else cell(family)}", "", *table(HEADINGS, rows)]
    return ("\n".join(lines) + "\n").encode()


def _row(number: int, members: list[FindingSummary]) -> tuple[str, ...]:
    head = members[0]
    others = list(dict.fromkeys(each.op for each in members if each.op != head.op))
    also = f"<br>also in {cell(', '.join(others[:SHOWN_OPERATORS]))}{and_more(len(others), SHOWN_OPERATORS)}"
    assignees = dict.fromkeys(each.assignee for each in members if each.assignee)
    urls = dict.fromkeys(each.url for each in members if each.url and URL.fullmatch(each.url))
    return (
        str(number),
        cell(head.title) + (also if others else ""),
        _source(head),
        "<br>".join(filter(None, (call_cell(head, LONGEST_CALL), cell(f"opfuzz export {head.id}")))),
        " ".join(f"@{name}" if HANDLE.fullmatch(name) else cell(name) for name in assignees),
        " ".join(f"<{quote(url, safe=':/?#=&%@+,;')}>" for url in urls),
        in_a_mix(Counter(each.status for each in members)),
    )


def _source(finding: FindingSummary) -> str:
    places = sorted((Location(**each) for each in finding.source), key=lambda x: (not x.file, PRECISION.index(x.kind)))
    return cell(str(places[0])) if places else ""
