import os
import re
import signal
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from fuzzer.targets.target import DEFAULT_SUBJECT, for_pytorchs_calls, parse_pair, parse_target
from opfuzz.cli import options
from opfuzz.cli.checking import check_here, end_check, result_as_json, write_results
from opfuzz.cli.ending import FOUND, has_failed, parse_fail_on
from opfuzz.cli.output import print_json, refuse_unwritable
from opfuzz.formats.whole_files import write_file
from opfuzz.inputs.campaign_options import TRACE
from opfuzz.inputs.parsing import database_url
from storage.tables.spec import Trace
from strategies.errors import InputError

LINES_IN_A_CHUNK = 16  # few, since a model's calls are large, and every job should get some


@options.taking(TRACE)
def trace(
    command: Annotated[list[str], typer.Argument(metavar="-- SCRIPT [ARGS]...")],
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the calls, without values, as seeds for `run --from`.")
    ] = None,
    *,
    report: options.Report = None,
    lines: options.Lines = None,
    subject: options.Subject = DEFAULT_SUBJECT,
    reference: options.Reference = None,
    fail_on: options.FailOn = None,
    db: options.Db = None,
    json: options.Json = False,
    **given: Any,
) -> None:
    """Run a Python script, and check the calls that it makes to Paddle or PyTorch, with their real values."""
    from fuzzer.execution.recording import record
    from opfuzz.cli.porting import names_in, refused_lines, with_its_imports
    from opfuzz.cli.trace_summary import print_summary, script_as_json
    from opfuzz.formats.check_results import line_results
    from opfuzz.inputs.call_files import chunks_of
    from opfuzz.inputs.plans import check_plan
    from storage.database import Database
    from strategies.traced.origins import RECORDED, with_origin, without_values

    fail_on, pair = parse_fail_on(fail_on), parse_pair(subject, reference, parse_target)
    if not os.path.isfile(command[0]):  # noqa: PTH113 (`Path` raises on an overlong name)
        hint = " Leave out the interpreter: the subject's runs it." if "python" in Path(command[0]).name else ""
        raise InputError(f"there is no script {command[0][:200]}.{hint}")
    if _imported(Path(command[0])) == {"torch"}:
        pair = for_pytorchs_calls(pair[0]), pair[1]
    plan, runs_on = check_plan(Trace, given, pair), pair[pair[0].backend.runs_torch]
    refuse_unwritable(out, report, lines, db=db, inputs=command[:1])
    with Database(database_url(db)) as database, tempfile.TemporaryDirectory(prefix="opfuzz-") as folder:
        signal.signal(signal.SIGINT, lambda *_: None)  # it ends the script, whose calls so far are then checked
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
        recording = record(runs_on, command, Path(folder), cast(Trace, plan.spec).max_elements, quiet=json)
        if not recording.samples:
            ended = f"{recording.failure} before it made any" if recording.failure else "made no"
            raise InputError(
                f"{command[0]} {ended} call to {'Paddle in eager mode' if runs_on.library.runs_lines else 'PyTorch'}."
            )
        placed = [(each.text, _as_typed(each.file), each.line) for each in recording.samples]
        if out:
            seeds = dict.fromkeys(with_origin(without_values(text), file, line) for text, file, line in placed)
            write_file(out, (f"{seed}\n".encode(errors="replace") for seed in seeds))
        chunks = chunks_of(RECORDED, [with_origin(*each) for each in placed], LINES_IN_A_CHUNK)
        is_a_port = pair[0].backend.runs_torch
        names = names_in([_as_typed(str(Path(command[0]).absolute())), *(file for _, file, _ in placed)] * is_a_port)
        if is_a_port:
            plan = replace(plan, pairs=[pair := (with_its_imports(pair[0], names), pair[1])])
        campaign = check_here(plan, chunks, len(chunks), database)
        with database.reading() as session:
            results = list(line_results(session, campaign))
        refused = refused_lines(pair[0], names, results) if is_a_port else []
        write_results(database, campaign, report, lines)
        if json:
            print_json(result_as_json(database, campaign) | {"script": script_as_json(recording, refused)})
        else:
            print_summary(database, campaign, recording, results, refused, db=db, out=out)
        if refused and fail_on == "any":
            raise typer.Exit(FOUND)
        if fail_on and recording.failure and not has_failed(database, campaign, fail_on):
            raise InputError(f"{command[0]} {recording.failure}, so its later calls are unchecked.")
        end_check(database, campaign, fail_on)


def _imported(script: Path) -> set[str]:
    """Of the two libraries, those that the script itself imports."""
    try:
        lines = re.findall(r"^\W*(?:import|from) .*", script.read_text(errors="replace"), re.MULTILINE)
    except OSError as error:
        raise InputError(f"cannot read {script}: {error.strerror}.") from None
    return {name for line in lines for name in re.findall(r"\b(paddle|torch)\b", line)}


def _as_typed(file: str) -> str:
    path = Path(file)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
