"""Tables in Markdown, whose cells stay text."""

from collections.abc import Sequence

from strategies.text import code_span


def cell(text: str) -> str:
    return code_span(text.replace("\\", "/")).replace("|", "\\|")


def table(headings: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> list[str]:
    return [f"| {' | '.join(row)} |" for row in (headings, ("---",) * len(headings), *rows)]
