"""Writing to the terminal. Text from frameworks and databases is never read as markup or as control codes."""

import shlex
import shutil
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import typer

from fuzzer.kinds import gravity
from strategies.text import printable

if TYPE_CHECKING:
    from storage.queries import FindingSummary

KIND_COLOURS = dict.fromkeys(("crash", "hang", "unstable"), "red") | dict.fromkeys(("value", "gradient"), "yellow")
SETTLED = ("intended", "duplicate", "fixed")  # listed last
NARROWEST = 60


def json_text(value: Any) -> str:
    import msgspec

    return msgspec.json.format(msgspec.json.encode(value)).decode() + "\n"


def print_json(value: Any) -> None:
    sys.stdout.buffer.write(json_text(value).encode())
    sys.stdout.flush()


def say(line: str = "", **style: Any) -> None:
    typer.secho(printable(line), **style)


def suggest(command: str, db: str | None) -> str:
    """A command to type next. A URL with a password in it is not repeated."""
    return f"opfuzz {command}" + (
        "" if db is None else f" --db {'URL' if '://' in db and '@' in db else shlex.quote(db)}"
    )


def gravest_first(findings: Sequence["FindingSummary"]) -> list["FindingSummary"]:
    return sorted(findings, key=lambda f: (f.status in SETTLED, gravity(f.kind), f.op, f.id))


def print_findings(findings: Sequence["FindingSummary"]) -> None:
    """One line each. A title is cut to fit a terminal, and is whole in a pipe."""
    width = max(shutil.get_terminal_size().columns, NARROWEST) if sys.stdout.isatty() else None
    say(f"{'id':>5}  {'kind':8}  {'status':9} {'hits':>7}  title", bold=True)
    for finding in findings:
        line = f"{finding.id:>5}  {finding.kind:8}  {finding.status:9} {finding.hits:>7,}  {finding.title}"
        line = line[: width - 3] + "..." if width and len(line) > width else line
        say(line, fg=KIND_COLOURS.get(finding.kind), dim=finding.status in SETTLED or None)
