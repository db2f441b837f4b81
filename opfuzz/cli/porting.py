"""What a traced PyTorch script needs beside its recorded calls: its imports, and the names that it uses."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fuzzer.execution.selftest import missing_names
from fuzzer.search.dispositions import Disposed, Disposition
from fuzzer.targets.target import Target
from opfuzz.formats.check_results import LineResult
from strategies.torch_calls.apis import is_an_api
from strategies.traced.torch_names import Named, torch_names

REFUSALS = (Disposition.NO_FUNCTION, Disposition.NO_CALL, Disposition.NO_KERNEL, Disposition.MIXED_DTYPES)
Names = dict[str, list[Named]]  # by file


class Refused(Struct, frozen=True):
    """A line that runs on PyTorch, and will raise on Paddle."""

    file: str
    line: int
    api: str
    reason: str


def names_in(files: Iterable[str]) -> Names:
    found = {}
    for file in dict.fromkeys(files):
        with contextlib.suppress(OSError, SyntaxError, ValueError):  # the script may have made or removed it
            found[file] = list(torch_names(Path(file).read_text(encoding="utf-8-sig", errors="replace")))
    return found


def with_its_imports(subject: Target, names: Names) -> Target:
    imported = (each.name for found in names.values() for each in found if each.is_imported)
    if any(f"{name}.".startswith("torch.nn.") for name in imported):
        return subject
    return replace(subject, settings=tuple(sorted({*subject.settings, ("bare", "")})))


def refused_lines(subject: Target, names: Names, results: list[LineResult]) -> list[Refused]:
    """In the order of the files."""
    unchecked = [each for each in results if is_an_api(each.api) and each.outcome not in ("match", "finding")]
    refusals = tuple(Disposed(each).reason for each in REFUSALS)
    reasons = {(each.file, each.line, each.api): each.note for each in unchecked if each.note.startswith(refusals)}
    used = [(each.file, each.line, each.api) for each in unchecked]
    used += [(file, each.line, each.name) for file, found in names.items() for each in found]
    missing = missing_names(subject, list(dict.fromkeys(name for _, _, name in used)))
    reasons = {place: "the subject lacks the name" for place in used if place[2] in missing} | reasons
    return [Refused(*place, reason) for place, reason in sorted(reasons.items())]
