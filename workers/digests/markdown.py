"""A digest for people."""

from datetime import timedelta

from storage.campaigns.digest import Digest, Entry, by_cause
from storage.campaigns.news import counts_in_words
from strategies.text import and_more, code_span

LISTED = 25  # of each list, so that it fits a chat message; the JSON has all
LISTED_FUNCTIONS = 5


def digest_markdown(digest: Digest, listed: int = LISTED) -> str:
    status, coverage = digest.summary, digest.coverage
    name = f" {code_span(status.name)}" if status.name else ""
    lines = [
        f"# opfuzz {status.sort} {digest.campaign}{name}: {counts_in_words(digest.counts, status.kind)}",
        "",
        f"Started {status.started:%Y-%m-%d %H:%M} UTC, {status.state} after {timedelta(seconds=round(status.seconds))}."
        f" {status.cases:,} cases, seed {status.seed}.",
    ]
    lines += _section("Warnings", [code_span(warning) for warning in status.warnings], listed)
    for heading, entries in digest.lists.items():
        lines += _section(heading.capitalize(), [_entry(*members) for members in by_cause(entries)], listed)
    pairs = [
        f"{pair.in_words(status.kind, code_span)}:"
        f" {pair.cases:,} cases, {pair.compared:,} compared, in {pair.operators_compared} of {pair.operators}"
        f" operators. Findings rechecked: {pair.rechecked:,}."
        for pair in status.pairs
    ]
    if idle := status.not_run:
        pairs.append(f"Not run: {code_span(', '.join(idle[:listed]))}{and_more(len(idle), listed)}.")
    if missed := sorted(set(coverage.not_compared) - set(idle)):
        more = and_more(len(missed), listed)
        pairs.append(f"Never compared: {code_span(', '.join(missed[:listed]))}{more}.")
    for changes in digest.changes:
        named = code_span(", ".join(changes.not_reached[:LISTED_FUNCTIONS]))
        pairs.append(f"{changes}" + (f" Among those that none reached: {named}." if changes.not_reached else ""))
    return "\n".join(lines + _section("Coverage", pairs, max(listed, 3))) + "\n"


def _section(heading: str, items: list[str], listed: int) -> list[str]:
    more = [f"and {len(items) - listed} more"] if len(items) > listed else []
    return ["", f"## {heading}", "", *(f"- {item}" for item in items[:listed] + more)] if items else []


def _entry(entry: Entry, *others: Entry) -> str:
    # No "#" before the id: GitHub would link it to the ticket of that number.
    url = f" {code_span(entry.url)}" if entry.url else ""
    more = f", and {len(others)} more with its cause" if others else ""
    return f"Finding {entry.id}: {code_span(f'{entry.kind} on {entry.subject}')} {code_span(entry.title)}{url}{more}"
