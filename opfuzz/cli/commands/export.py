import sys
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from opfuzz.cli import options
from opfuzz.cli.output import print_json, say
from opfuzz.cli.progress import Meter
from opfuzz.formats.whole_files import KeptError, write_own_file
from opfuzz.inputs.parsing import database_url, parse_choice, parse_ids
from strategies.errors import InputError
from strategies.text import counted

if TYPE_CHECKING:
    from opfuzz.actions.details import Details


class File(NamedTuple):
    ids: list[int]
    name: str
    text: str


@options.filtering
def export(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every finding.")] = False,
    *,
    format: Annotated[
        str, typer.Option("--format", metavar="F", help="script, unittest, gtest, markdown, config or json.")
    ] = "script",
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder to write to, or - for stdout.")] = "reproducers",
    force: options.Force = False,
    db: options.Db = None,
    json: Annotated[bool, typer.Option("--json", help="List the files written as JSON.")] = False,
    **given: Any,
) -> None:
    """Write a reproducer for each of the findings given by id, by --all, or by filters."""
    from opfuzz.actions.details import details_of, read_records
    from opfuzz.formats.exports import SUFFIXES, TEST_WRITERS
    from opfuzz.inputs.filters import make_filters
    from storage.database import Database
    from storage.findings.queries import find

    format = parse_choice(format, "format", list(SUFFIXES))
    wanted = parse_ids(ids, "finding")
    filters = make_filters(**given)
    if bool(wanted) == bool(everything or filters.conditions()):
        raise InputError("name the findings to export either by id, or with --all or filters such as --op.")
    with Meter("Reading the findings") as meter:
        with Database(database_url(db), read_only=True) as database:
            numbers = wanted or [found.id for found in database.read(find, filters)]
            records = meter.counting(read_records(database, numbers), len(numbers), "finding", "read")
            chosen = [details_of(record) for record in records]
        with meter.paused():
            if format != "json" and not wanted:
                chosen = _with_their_operators(chosen)
            if format in TEST_WRITERS and not wanted:
                chosen = _that_have(format, chosen)
            if format == "config" and not wanted:
                chosen = _single_calls(chosen)
        files = _files(chosen, format, meter, is_a_group=filters.group is not None)
        paths = {} if out == "-" else {Path(out) / file.name: file for file in files}
        writing = meter.counting(paths.items(), len(paths), "file", "written")
        kept = [path for path, file in writing if not _write(path, file.text, force)]
    if out == "-":
        if len(files) != 1:
            raise InputError(f"--out - takes one finding, and {len(chosen)} are chosen.")
        sys.stdout.buffer.write(files[0].text.encode())
        return
    written = [{"id": number, "path": str(path)} for path in paths if path not in kept for number in paths[path].ids]
    if json:
        print_json(written)
    else:
        for path in dict.fromkeys(str(each["path"]) for each in written):
            say(path)
        say(f"Exported {counted(len(written), 'finding')}.", err=True)
    if kept:
        raise KeptError(kept)


def _with_their_operators(chosen: list["Details"]) -> list["Details"]:
    left_out = defaultdict(list)
    for details in chosen:
        if not details.installed_op:
            left_out[details.finding.op].append(f"#{details.summary.id}")
    for op, ids in left_out.items():
        say(f"Left out, because the plugin with {op} is not installed: {', '.join(ids)}.", err=True)
    return [each for each in chosen if each.installed_op]


def _that_have(format: str, chosen: list["Details"]) -> list["Details"]:
    from opfuzz.formats.exports import formats_of

    having, blamed = [], defaultdict(list)
    for details in chosen:
        if format in formats_of(details):
            having.append(details)
        else:
            blamed[details.blamed.title or details.blamed.name].append(f"#{details.summary.id}")
    for framework, ids in blamed.items():
        say(f"No {format} for what blames {framework}: {', '.join(ids)}.", err=True)
    return having


def _single_calls(chosen: list["Details"]) -> list["Details"]:
    from opfuzz.formats.exports import formats_of

    if others := [f"#{each.summary.id}" for each in chosen if "config" not in formats_of(each)]:
        say(f"Left out, because a line holds one call in Paddle's words: {', '.join(others)}.", err=True)
    return [each for each in chosen if "config" in formats_of(each)]


def _render(details: "Details", format: str, meter: Meter) -> str:
    from opfuzz.formats.exports import exported, lost_in_a_line

    if format == "config" and (lost := lost_in_a_line(details)):
        with meter.paused():
            say(f"Finding {details.summary.id} also needs what no such line can say: {'; '.join(lost)}.", err=True)
    return exported(details, format)


def _files(chosen: list["Details"], format: str, meter: Meter, *, is_a_group: bool) -> list[File]:
    from opfuzz.formats.exports import file_name, group_as_one_test

    if is_a_group and format == "unittest" and len(chosen) > 1 and len({each.blamed for each in chosen}) == 1:
        return [File([each.summary.id for each in chosen], *group_as_one_test(chosen))]
    counting = meter.counting(chosen, len(chosen), "finding", "exported")
    return [File([each.summary.id], file_name(each, format), _render(each, format, meter)) for each in counting]


def _write(path: Path, text: str, force: bool) -> bool:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}.") from None
    return write_own_file(path, text.encode(), force=force)
