"""Tables in Markdown, whose cells stay text."""

from collections.abc import Sequence

from storage.findings.queries import FindingSummary
from strategies.text import code_span


def cell(text: str) -> str:
    return code_span(text.replace("\\", "/")).replace("|", "\\|")


def table(headings: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> list[str]:
    return [f"| {' | '.join(row)} |" for row in (headings, ("---",) * len(headings), *rows)]


def call_cell(finding: FindingSummary, longest: int) -> str:
    """Empty if its source is longer, or has indentation, which a cell cannot show."""
    fits = len(finding.call) <= longest and "\n " not in finding.call
    return "<br>".join(map(cell, filter(None, finding.call.splitlines()))) if fits else ""
