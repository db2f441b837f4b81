"""The pages' addresses on the server."""

import contextlib
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from opfuzz.formats.tasks import task_tables
from opfuzz.inputs.parsing import parse_id, parse_moment
from opfuzz.web.api import PageNumber
from opfuzz.web.pages import Site
from opfuzz.web.queries import TypedListing
from storage.findings.paging import open_neighbour
from storage.findings.queries import find
from strategies.errors import InputError

PATHS = {
    "overview": "/",
    "read": "/read",
    "live": "/live",
    "findings": "/findings",
    "finding": "/findings/{id}",
    "neighbour": "/findings/{id}/next",
    "triage": "/findings/{id}/triage",
    "triage_many": "/triage",
    "decision": "/decisions/{id}",
    "reverse": "/decisions/{id}/{action}",
    "export": "/api/findings/{id}/exports/{format}",
    "tasks": "/tasks",
    "coverage": "/coverage",
    "alignment": "/alignment",
    "compat": "/compat",
    "compat_tasks": "/api/compat/tasks",
    "campaigns": "/campaigns",
    "campaign": "/campaigns/{id}",
    "asset": "/static/{name}",
    "api": "/api/",
    "path": "{path}",
}
READ_AT, REMEMBERED_SECONDS = "opfuzz_read_at", 365 * 86_400  # the cookie of a reader who marks the overview as read

Filtered = Annotated[TypedListing, Query()]


def server_link(root: str, target: str, /, **arguments: Any) -> str:
    path = PATHS[target]
    query = urlencode({name: value for name, value in arguments.items() if f"{{{name}}}" not in path}, safe=",:*")
    return root + path.format_map(arguments) + (f"?{query}" if query else "")


def seen_from(site: Site, request: Request) -> Site:
    """Its links are relative, so that they hold behind a proxy under any prefix."""
    root = "/".join([".."] * (request.scope["raw_path"].count(b"/") - 1)) or "."
    return replace(site, link=partial(server_link, root))


def redirect(site: Site, request: Request, target: str, **arguments: Any) -> Response:
    return RedirectResponse(seen_from(site, request).link(target, **arguments), 303)


def id_in(request: Request, name: str) -> int | None:
    return parse_id(request.query_params[name], name) if name in request.query_params else None


def _read_at(request: Request) -> datetime | None:
    with contextlib.suppress(InputError):
        return parse_moment(request.cookies[READ_AT]) if READ_AT in request.cookies else None
    return None


def page_router(whole_site: Site) -> APIRouter:
    router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)
    site_of, go_to = partial(seen_from, whole_site), partial(redirect, whole_site)

    @router.get(PATHS["overview"])
    def overview(request: Request, after: str = "") -> str:
        return site_of(request).overview(parse_id(after, "campaign") if after else None, _read_at(request))

    @router.get(PATHS["read"])
    def mark_as_read(request: Request, at: str = "") -> Response:
        """Without a moment, it forgets the mark. With no path, the cookie holds under a proxy's prefix."""
        response, moment = go_to(request, "overview"), at and parse_moment(at).isoformat()
        response.set_cookie(READ_AT, moment, REMEMBERED_SECONDS if at else 0, path=None, httponly=True)
        return response

    @router.get(PATHS["live"])
    def live(request: Request) -> str:
        return site_of(request).live()

    @router.get(PATHS["coverage"])
    def coverage(
        request: Request, subject: str | None = None, reference: str | None = None, op: str = "", show: str = ""
    ) -> str:
        return site_of(request).coverage(subject, reference, op, show)

    @router.get(PATHS["alignment"])
    def alignment(request: Request, campaign: int | None = None, table: int = 0) -> str:
        return site_of(request).alignment(campaign, table)

    @router.get(PATHS["compat"])
    def compat(request: Request, state: str = "") -> str:
        return site_of(request).compat(state)

    @router.get(PATHS["campaigns"])
    def campaigns(request: Request, page: PageNumber = 1) -> str:
        return site_of(request).campaigns(page)

    @router.get(PATHS["campaign"])
    def campaign(request: Request, id: int) -> str:
        return site_of(request).campaign(id)

    @router.get(PATHS["findings"])
    def findings(request: Request, listing: Filtered) -> Response:
        site, query = site_of(request), request.query_params
        if "" in (value for _, value in query.multi_items()):  # a link to share, without empty fields
            return go_to(request, "findings", **listing.given())
        strange = [name for name in query if name not in (*TypedListing.model_fields, "decision")]
        try:
            return HTMLResponse(site.listed(listing, decision=id_in(request, "decision"), ignored=strange))
        except InputError as error:
            return HTMLResponse(site.listed(listing, str(error), has_lines=False), 400)

    @router.get(PATHS["finding"])
    def finding(request: Request, id: int) -> str:
        return site_of(request).finding(id, decision=id_in(request, "decision"))

    @router.get(PATHS["tasks"])
    def tasks(listing: Filtered) -> Response:
        found = whole_site.database.read(lambda session: find(session, listing.filters(session)))
        return Response(task_tables(found), media_type="text/plain")

    @router.get(PATHS["neighbour"])
    def neighbour(request: Request, id: int, before: bool = False) -> Response:
        other = whole_site.database.read(open_neighbour, id, before=before)
        return go_to(request, "finding", id=other) if other else go_to(request, "findings")

    return router
