"""The pages as files that open without a server. It starts at the overview, and writes whatever is linked to."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

from opfuzz.actions.details import Details, details_of, read_records
from opfuzz.formats.exports import SUFFIXES, exported
from opfuzz.formats.whole_files import KeptError, write_own_file
from opfuzz.web.pages import Site
from storage.database import Database
from storage.findings.records import Record
from strategies.errors import InputError

LISTS = ("op", "kind", "status", "dtype", "device")
PAGE = ".html"


def write_site(
    database: Database,
    folder: Path,
    *,
    force: bool = False,
    on_progress: Callable[[int, int], None] = lambda written, known: None,
) -> int:
    """Gives the number of files. It stops at the first file of the user's that is in the way.

    `on_progress` gets the pages that are written, and those that are linked to so far.
    """
    crawl, pages = _Crawl(database), 0
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in crawl.files():
            if not write_own_file(folder / name, content.encode(), force=force):
                raise KeptError([folder / name])
            pages += name.endswith(PAGE)
            on_progress(pages, crawl.pages)
    except OSError as error:
        raise InputError(f"cannot write {error.filename or folder}: {error.strerror}.") from None
    return len(crawl.known)


class _Crawl:
    """The pages of findings wait until no other is left, so that their rows are read many at a time."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.known: set[str] = set()
        self.pages = 0
        self._waiting: list[tuple[str, str, dict[str, Any]]] = []
        self._findings: dict[int, str] = {}

    def files(self) -> Iterator[tuple[str, str]]:
        """Each one's name and content."""
        self._link("overview")
        yield from self._all_that_wait(Site(self._database, self._link, served=False))
        while self._findings:
            names, self._findings = self._findings, {}
            for record in read_records(self._database, list(names)):
                self._waiting.append((names[record.row.id], "finding", {"id": record.row.id}))
                yield from self._all_that_wait(_SiteAtFinding(self._database, self._link, served=False, record=record))

    def _all_that_wait(self, site: Site) -> Iterator[tuple[str, str]]:
        while self._waiting:
            name, target, arguments = self._waiting.pop()
            yield name, _content(site, target, arguments)

    def _link(self, target: str, /, **arguments: Any) -> str:
        if (name := _file_name(target, arguments)) not in self.known:
            self.known.add(name)
            self.pages += name.endswith(PAGE)
            if target == "finding":
                self._findings[arguments["id"]] = name
            else:
                self._waiting.append((name, target, arguments))
        return name


@dataclass(frozen=True, kw_only=True)
class _SiteAtFinding(Site):
    """Its page and the files that it links to share one `Details`, so each export is made once."""

    record: Record

    @cached_property
    def _details(self) -> Details:
        return details_of(self.record)

    def details(self, id: int) -> Details:
        return self._details if id == self.record.row.id else super().details(id)


def _content(site: Site, target: str, arguments: dict[str, Any]) -> str:
    if target == "asset":
        return files(__package__).joinpath("static", arguments["name"]).read_text(encoding="utf-8")
    if target == "export":
        return exported(site.details(arguments["id"]), arguments["format"])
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
