"""The pages as files that open without a server. It starts at the overview, and writes whatever is linked to."""

import hashlib
from importlib.resources import files
from pathlib import Path
from typing import Any

from opfuzz.actions.details import load_details
from opfuzz.formats.exports import SUFFIXES, exported
from opfuzz.formats.whole_files import KeptError, write_own_file
from opfuzz.web.pages import Site
from storage.database import Database
from strategies.errors import InputError

LISTS = ("op", "kind", "status", "dtype", "device")


def write_site(database: Database, folder: Path, *, force: bool = False) -> int:
    """Gives the number of files. It stops at the first file of the user's that is in the way."""
    known: set[str] = set()
    waiting: list[tuple[str, str, dict[str, Any]]] = []

    def link(target: str, /, **arguments: Any) -> str:
        if (name := _file_name(target, arguments)) not in known:
            known.add(name)
            waiting.append((name, target, arguments))
        return name

    site = Site(database, link, served=False)
    link("overview")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        while waiting:
            name, target, arguments = waiting.pop()
            if not write_own_file(folder / name, _content(site, target, arguments).encode(), force=force):
                raise KeptError([folder / name])
    except OSError as error:
        raise InputError(f"cannot write {error.filename or folder}: {error.strerror}.") from None
    return len(known)


def _content(site: Site, target: str, arguments: dict[str, Any]) -> str:
    if target == "asset":
        return files(__package__).joinpath("static", arguments["name"]).read_text(encoding="utf-8")
    if target == "export":
        return exported(load_details(site.database, arguments["id"]), arguments["format"])
    if target == "findings":
        arguments = {name: [value] if name in LISTS else str(value) for name, value in arguments.items()}
    try:
        return str(getattr(site, target)(**arguments))
    except InputError as error:  # one damaged finding must not cost the report
        return site.render("problem", status=400, problem=str(error))


def _file_name(target: str, arguments: dict[str, Any]) -> str:
    """No stored text gets into a path."""
    if target == "asset":
        return str(arguments["name"])
    if target == "export":
        return f"finding-{arguments['id']:d}-{arguments['format']}{SUFFIXES[arguments['format']]}"
    if "id" in arguments:
        return f"{target}-{arguments['id']:d}.html"
    query = sorted((name, str(value)) for name, value in arguments.items())
    digest = hashlib.sha256(repr(query).encode()).hexdigest()[:12]
    return "index.html" if target == "overview" else f"{target}-{digest}.html" if query else f"{target}.html"
