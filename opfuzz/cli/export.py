import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from opfuzz.cli import options
from opfuzz.cli.output import json_text, print_json, say
from opfuzz.parsing import database_url, parse_choice, parse_ids
from strategies.errors import InputError
from strategies.text import counted

if TYPE_CHECKING:
    from opfuzz.details import Details

SUFFIXES = {"script": ".py", "unittest": ".py", "markdown": ".md", "config": ".txt", "json": ".json"}


def export(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every finding.")] = False,
    op: options.Op = None,
    kind: options.Kind = None,
    status: options.Status = None,
    dtype: options.Dtype = None,
    device: options.Device = None,
    since: options.Since = None,
    campaign: options.Campaign = None,
    search: options.Search = None,
    group: options.Group = None,
    format: Annotated[
        str, typer.Option("--format", metavar="F", help="script, unittest, markdown, config or json.")
    ] = "script",
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder to write to, or - for stdout.")] = "reproducers",
    db: options.Db = None,
    json: Annotated[bool, typer.Option("--json", help="List the files written as JSON.")] = False,
) -> None:
    """Write a reproducer for each of the findings given by id, by --all, or by filters."""
    from opfuzz.details import load_details
    from opfuzz.querying import make_filters
    from storage.database import Database
    from storage.queries import find

    format = parse_choice(format, "format", list(SUFFIXES))
    wanted = parse_ids(ids, "finding")
    filters = make_filters(op, kind, status, dtype, device, since, campaign, search, group)
    if bool(wanted) == bool(everything or filters.conditions()):
        raise InputError("name the findings to export either by id, or with --all or filters such as --op.")
    with Database(database_url(db), create=False) as database:
        chosen = [load_details(database, each) for each in wanted or [found.id for found in find(database, filters)]]
    if format == "unittest" and not wanted:
        chosen = _with_regression_tests(chosen)
    if out == "-":
        if len(chosen) != 1:
            raise InputError(f"--out - takes one finding, and {len(chosen)} are chosen.")
        sys.stdout.buffer.write(_render(chosen[0], format).encode())
        return
    written = [{"id": details.summary.id, "path": str(_write(details, format, Path(out)))} for details in chosen]
    if json:
        print_json(written)
        return
    for entry in written:
        say(str(entry["path"]))
    say(f"Exported {counted(len(written), 'finding')}.", err=True)


def _with_regression_tests(chosen: list["Details"]) -> list["Details"]:
    from fuzzer.regression import has_regression_test

    if others := [f"#{details.summary.id}" for details in chosen if not has_regression_test(details.finding)]:
        say(f"No unittest for what blames PyTorch: {', '.join(others)}.", err=True)
    return [details for details in chosen if has_regression_test(details.finding)]


def _render(details: "Details", format: str) -> str:
    if format == "json":
        return json_text(details.as_json())
    if format == "config":
        return _config_line(details)
    if format == "markdown":
        from opfuzz.report import bug_report

        return bug_report(details)
    from fuzzer.regression import regression_test
    from fuzzer.reproducer import script

    write = regression_test if format == "unittest" else script
    return write(details.op, details.finding, details.summary.id, details.last_build)


def _config_line(details: "Details") -> str:
    from fuzzer.facts import VALUE_PHRASES, facts
    from strategies.traced.binding import as_call
    from strategies.traced.syntax import TensorSpec, write_call

    finding, trial = details.finding, details.finding.failure.trial
    results = [TensorSpec(array.shape, array.dtype) for array in trial.subject.outputs or trial.reference.outputs]
    out = tuple(results) if len(results) > 1 else next(iter(results), TensorSpec((), finding.case.dtype))
    unwritten = {*VALUE_PHRASES, "view", "frozen", "second_order", "broken:index", "negative_index"} - {"fraction"}
    if lost := [phrase for key, phrase in facts(details.op, finding.case).items() if key in unwritten]:
        say(f"Finding {details.summary.id} also needs what no such line can say: {'; '.join(lost)}.", err=True)
    return write_call(as_call(details.op, finding.case, out)) + "\n"


def _write(details: "Details", format: str, folder: Path) -> Path:
    name = re.sub(r"\W", "_", f"finding_{details.summary.id}_{details.op.name}_{details.finding.kind}")
    path = folder / f"{'test_' * (format == 'unittest')}{name}{SUFFIXES[format]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(_render(details, format), encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}.") from None
    return path
