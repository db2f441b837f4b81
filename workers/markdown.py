"""A digest for people."""

import re
from datetime import timedelta

from storage.digest import Digest, Entry
from strategies.text import printable

LISTED = 25  # of each list, so that it fits a chat message; the JSON has all


def digest_markdown(digest: Digest) -> str:
    status, coverage = digest.summary, digest.coverage
    name = f" {_literal(status.name)}" if status.name else ""
    counts = f"{len(digest.new)} new, {len(digest.regressed)} regressed, {len(digest.fixed)} fixed"
    lines = [
        f"# opfuzz campaign {digest.campaign}{name}: {counts}",
        "",
        f"Started {status.started:%Y-%m-%d %H:%M} UTC, {status.state} after {timedelta(seconds=round(status.seconds))}."
        f" {status.cases:,} cases, seed {status.seed}.",
    ]
    lines += _section("Warnings", [_literal(warning) for warning in status.warnings])
    for heading, entries in (("Regressed", digest.regressed), ("New", digest.new), ("Fixed", digest.fixed)):
        lines += _section(heading, list(map(_entry, entries)))
    pairs = [
        f"{_literal(pair.subject_build or pair.subject)} against {_literal(pair.reference_build or pair.reference)}:"
        f" {pair.cases:,} cases, {pair.compared:,} compared, in {pair.operators_compared} of {pair.operators}"
        f" operators. Findings rechecked: {pair.rechecked:,}."
        for pair in status.pairs
    ]
    if missed := coverage.not_compared:
        more = f" and {len(missed) - LISTED} more" * (len(missed) > LISTED)
        pairs.append(f"Never compared: {_literal(', '.join(missed[:LISTED]))}{more}.")
    return "\n".join(lines + _section("Coverage", pairs)) + "\n"


def _section(heading: str, items: list[str]) -> list[str]:
    more = [f"and {len(items) - LISTED} more"] * (len(items) > LISTED)
    return ["", f"## {heading}", "", *(f"- {item}" for item in items[:LISTED] + more)] if items else []


def _entry(entry: Entry) -> str:
    # No "#" before the id: GitHub would link it to the ticket of that number.
    url = f" {_literal(entry.url)}" if entry.url else ""
    return f"Finding {entry.id}: {_literal(f'{entry.kind} on {entry.subject}')} {_literal(entry.title)}{url}"


def _literal(text: str) -> str:
    """A code span. Slack reads a mention such as <!channel> even there, so that is broken up."""
    return "`" + re.sub(r"<(?=[!@#]|\w+:)", "< ", printable(text).replace("`", "'")) + "`"
