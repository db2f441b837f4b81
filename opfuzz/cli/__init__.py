"""The command line. Each command imports what it needs when it runs, so that `--help` and queries answer quickly."""

import contextlib
import gc
import os
import sys
import traceback
from typing import Annotated

import typer

from opfuzz.cli.commands import campaign, db
from opfuzz.cli.commands.check import check
from opfuzz.cli.commands.coverage import coverage
from opfuzz.cli.commands.diff import diff
from opfuzz.cli.commands.doctor import doctor
from opfuzz.cli.commands.export import export
from opfuzz.cli.commands.findings import findings
from opfuzz.cli.commands.life.bisect import bisect
from opfuzz.cli.commands.life.group import group
from opfuzz.cli.commands.life.intended import intended
from opfuzz.cli.commands.life.owners import owners
from opfuzz.cli.commands.life.recheck import recheck
from opfuzz.cli.commands.life.triage import triage
from opfuzz.cli.commands.ops import ops
from opfuzz.cli.commands.run import run
from opfuzz.cli.commands.service import beat, migrate, worker
from opfuzz.cli.commands.show import show
from opfuzz.cli.commands.trace import trace
from opfuzz.cli.commands.web import report, serve
from opfuzz.cli.streams import ClosedPipeError, guard_streams
from strategies.errors import InputError, OpfuzzError, UnavailableError, is_of_the_machine, unexpected
from strategies.text import printable, without_passwords

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    run,
    diff,
    check,
    trace,
    findings,
    show,
    export,
    ops,
    coverage,
    triage,
    group,
    owners,
    intended,
    recheck,
    bisect,
    serve,
    report,
    worker,
    beat,
    migrate,
    doctor,
):
    app.command()(command)
app.add_typer(campaign.app, name="campaign")
app.add_typer(db.app, name="db")


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    """Find, minimize and store the differences between PaddlePaddle and PyTorch. Start with `opfuzz run`."""
    if version or context.invoked_subcommand is None:
        from importlib import metadata

        print(f"opfuzz {metadata.version('opfuzz')}" if version else context.get_help())
        raise typer.Exit


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting its thread pool is a third of NumPy's import
    gc.set_threshold(200_000)  # imports make that many objects and no garbage; collecting them is a fifth of a query
    guard_streams()
    try:
        code = app(prog_name="opfuzz", standalone_mode=False)
        sys.stdout.flush()
        gc.freeze()
        sys.exit(code)
    except ClosedPipeError as error:
        sys.exit(error.exit_code)
    except OpfuzzError as error:
        cause, code = str(error), error.exit_code
    except typer.TyperException as error:
        cause, code = error.format_message(), InputError.exit_code
    except Exception as error:
        if not is_of_the_machine(error):
            traceback.print_exc()
        cause, code = unexpected(error), UnavailableError.exit_code
    with contextlib.suppress(UnavailableError):
        sys.stdout.flush()
    print(f"opfuzz: {printable(without_passwords(' '.join(cause.split())))}", file=sys.stderr)
    sys.exit(code)
