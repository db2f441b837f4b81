"""Writing to the terminal. Text from frameworks and databases is never read as markup or as control codes."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from strategies.errors import InputError
from strategies.text import printable

if TYPE_CHECKING:
    from storage.findings.ranking import Group

KIND_COLOURS = dict.fromkeys(("crash", "hang", "unstable"), "red") | dict.fromkeys(("value", "gradient"), "yellow")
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


def print_groups(groups: Sequence["Group"]) -> None:
    """A line for each, and one more for the rest of a group. Lines are cut to fit a terminal, and whole in a pipe."""
    from storage.findings.ranking import SETTLED, in_a_mix

    width = max(shutil.get_terminal_size().columns, NARROWEST) if sys.stdout.isatty() else None

    def fitted(line: str) -> str:
        return line[: width - 3] + "..." if width and len(line) > width else line

    say(f"{'id':>5}  {'kind':8}  {'status':9} {'hits':>7} {'group':>5}  title", bold=True)
    for group in groups:
        head, *others = group.members
        size = len(group.members) if others else ""
        is_mixed = len(group.statuses) > 1
        status = "mixed" if is_mixed else head.status
        line = f"{head.id:>5}  {head.kind:8}  {status:9} {group.hits:>7,} {size:>5}  {head.title}"
        say(
            fitted(line + ("" if head.explained else "  (not explained yet)")),
            fg=KIND_COLOURS.get(head.kind),
            dim=head.status in SETTLED or None,
        )
        if others:
            ops = ", ".join(dict.fromkeys(other.op for other in others))
            mix = f"{in_a_mix(group.statuses)}; " if is_mixed else ""
            say(fitted(f"{'':42}  {mix}also in {ops} ({group.cause})"), dim=True)


def refuse_unwritable(*paths: str | None, db: str | None, inputs: Sequence[str] = ()) -> None:
    """For the files that a command writes at its end, which can be hours away."""
    from opfuzz.inputs.parsing import database_url
    from storage.connections import files_of, parse_url

    stored = files_of(parse_url(database_url(db)))
    for path in filter(None, paths):
        if Path(os.path.realpath(path)) in stored:
            raise InputError(f"cannot write {path}: it is the database.")
        is_input = os.path.realpath(path) in map(os.path.realpath, inputs)
        if not Path(path).absolute().parent.is_dir() or Path(path).is_dir() or is_input:
            raise InputError(f"cannot write {path}: it is a folder or an input, or its folder does not exist.")
