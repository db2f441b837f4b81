"""The pages: served, or written as files."""

import os
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from opfuzz.cli import options
from opfuzz.cli.output import print_json, say
from opfuzz.cli.progress import Meter
from opfuzz.inputs.parsing import database_url, split_names, within
from strategies.text import counted


def serve(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="On any other, writes need a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", help="0 takes a free one.")] = 8000,
    token: Annotated[
        str | None, typer.Option("--token", metavar="TOKEN", help="What writes need. [default: $OPFUZZ_TOKEN]")
    ] = None,
    private: Annotated[bool, typer.Option("--private", help="Reads need the token too.")] = False,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name by which a proxy reaches it on localhost.")
    ] = None,
    db: options.Db = None,
) -> None:
    """Serve the dashboard and the JSON API, until Ctrl-C or SIGTERM."""
    from opfuzz.web.app import make_app
    from opfuzz.web.guard import Access
    from opfuzz.web.server import is_local, listen, run, url_of
    from storage.connections import file_of, is_closed_to_others, is_read_only, parse_url
    from storage.database import Database

    with listen(host, within(port, 0, 65535, "the port")) as listener:
        token = (token or os.environ.get("OPFUZZ_TOKEN", "")).strip()
        file, names = file_of(parse_url(url := database_url(db))), (host, *split_names(allow_host))
        # A proxy runs as another user, and whoever names one means the pages to be read through it.
        owner_only = bool(file and not allow_host and is_closed_to_others(file))
        access = Access(is_local(listener), token, private, names, owner_only)
        with Database(
            url, create=False, read_only=not access.can_write or bool(file and is_read_only(file))
        ) as database:
            app = make_app(database, access)
            say(f"Serving {database.name} at {url_of(listener)}", err=True)
            if not access.can_write:
                say("It only reads. For triage on this address, set OPFUZZ_TOKEN.", err=True)
            run(app, listener)


def report(
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder to write to.")] = "report",
    force: options.Force = False,
    db: options.Db = None,
    json: options.Json = False,
) -> None:
    """Write the dashboard's pages as static files."""
    from opfuzz.web.static_site import write_site
    from storage.database import Database

    with Database(database_url(db), read_only=True) as database, Meter("Reading the findings") as meter:
        show = partial(meter.count, noun="page", verb="written")
        files = write_site(database, Path(out), force=force, on_progress=show)
    if json:
        print_json({"index": str(Path(out, "index.html")), "files": files})
    else:
        say(f"Wrote {counted(files, 'file')}. Open {Path(out, 'index.html')}")
