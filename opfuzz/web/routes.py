"""The pages' addresses on the server."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Any
from urllib.parse import parse_qsl, urlencode

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from sqlalchemy.orm import Session
from starlette.datastructures import ImmutableMultiDict

from opfuzz.actions.triaging import Choice, FieldNames, Triaged, parse_triage
from opfuzz.inputs.parsing import parse_id, parse_ids
from opfuzz.web.api import PageNumber
from opfuzz.web.pages import Site
from opfuzz.web.queries import TypedListing
from storage.findings.decisions import undo
from storage.findings.paging import open_neighbour
from storage.findings.queries import Filters
from strategies.errors import InputError

PATHS = {
    "overview": "/",
    "live": "/live",
    "findings": "/findings",
    "finding": "/findings/{id}",
    "neighbour": "/findings/{id}/next",
    "triage": "/findings/{id}/triage",
    "triage_many": "/triage",
    "undo": "/decisions/{id}/undo",
    "export": "/api/findings/{id}/exports/{format}",
    "tasks": "/api/tasks",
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
FORM_FIELDS = FieldNames(
    "the report's URL", "“duplicate of”", "the status", "choose a status, or write a note, a URL or an assignee."
)

Typed = ImmutableMultiDict[str, str]
Filtered = Annotated[TypedListing, Query()]


def server_link(root: str, target: str, /, **arguments: Any) -> str:
    path = PATHS[target]
    query = urlencode({name: value for name, value in arguments.items() if f"{{{name}}}" not in path}, safe=",:*")
    return root + path.format_map(arguments) + (f"?{query}" if query else "")


def seen_from(site: Site, request: Request) -> Site:
    """Its links are relative, so that they hold behind a proxy under any prefix."""
    root = "/".join([".."] * (request.scope["raw_path"].count(b"/") - 1)) or "."
    return replace(site, link=partial(server_link, root))


async def form_fields(request: Request) -> Typed:
    return ImmutableMultiDict(parse_qsl((await request.body()).decode(errors="replace")))


def _triaged(site: Site, typed: Typed, choose: Callable[[Session], Choice]) -> Triaged:
    """Each showing of a form has its own `key`, so what is sent twice is the same form with the same content."""
    note = typed.get("note", "").replace("\r\n", "\n")
    fields = typed.get("status"), note, typed.get("url"), typed.get("duplicate_of"), typed.get("assignee")
    asked = parse_triage(*fields, FORM_FIELDS)
    key = hashlib.sha256(repr(typed.multi_items()).encode()).hexdigest() if "key" in typed else None
    return site.database.write(lambda session: asked.apply(session, choose(session), key))


def _ticked(listing: TypedListing, typed: Typed, session: Session) -> Choice:
    lines, newest = parse_ids(typed.getlist("line"), "finding"), parse_id(typed.get("newest", "0"), "finding")
    if typed.get("scope") == "all":
        return Choice(filters=listing.filters(session), newest=newest)
    if not lines:
        raise InputError("tick some lines, or choose all that match.")
    return Choice(filters=listing.filters(session), lines=lines, newest=newest) if listing.grouped else Choice(lines)


def page_router(whole_site: Site) -> APIRouter:
    router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)

    def site_of(request: Request) -> Site:
        return seen_from(whole_site, request)

    def go_to(request: Request, target: str, **arguments: Any) -> Response:
        return RedirectResponse(site_of(request).link(target, **arguments), 303)

    @router.get(PATHS["overview"])
    def overview(request: Request, after: str = "") -> str:
        return site_of(request).overview(parse_id(after, "campaign") if after else None)

    @router.get(PATHS["live"])
    def live(request: Request) -> str:
        return site_of(request).live()

    @router.get(PATHS["coverage"])
    def coverage(request: Request, subject: str | None = None, reference: str | None = None) -> str:
        return site_of(request).coverage(subject, reference)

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
            decision = parse_id(query["decision"], "decision") if "decision" in query else None
            return HTMLResponse(site.listed(listing, decision=decision, ignored=strange))
        except InputError as error:
            return HTMLResponse(site.listed(listing, str(error), has_lines=False), 400)

    @router.get(PATHS["finding"])
    def finding(request: Request, id: int) -> str:
        return site_of(request).finding(id)

    @router.get(PATHS["neighbour"])
    def neighbour(request: Request, id: int, before: bool = False) -> Response:
        other = whole_site.database.read(open_neighbour, id, before=before)
        return go_to(request, "finding", id=other) if other else go_to(request, "findings")

    @router.post(PATHS["triage"])
    def triage(request: Request, id: int, typed: Annotated[Typed, Depends(form_fields)]) -> Response:
        choice = Choice([id], Filters(), [id]) if "whole_group" in typed else Choice([id])
        try:
            _triaged(whole_site, typed, lambda _: choice)
        except InputError as error:
            return HTMLResponse(site_of(request).finding(id, str(error), dict(typed)), 400)
        return go_to(request, "finding", id=id)

    @router.post(PATHS["triage_many"])
    def triage_many(request: Request, listing: Filtered, typed: Annotated[Typed, Depends(form_fields)]) -> Response:
        try:
            decision = _triaged(whole_site, typed, partial(_ticked, listing, typed)).decision
        except InputError as error:
            return HTMLResponse(site_of(request).listed(listing, str(error), dict(typed), typed.getlist("line")), 400)
        return go_to(request, "findings", **listing.with_its_page(), decision=decision.id)

    @router.post(PATHS["undo"])
    def take_back(request: Request, id: int, listing: Filtered) -> Response:
        whole_site.database.write(undo, id)
        return after_undoing(request, id, listing)

    # A refused form leaves its address in the browser, where it can be asked for again.

    @router.get(PATHS["triage"])
    def after_triage(request: Request, id: int) -> Response:
        return go_to(request, "finding", id=id)

    @router.get(PATHS["triage_many"])
    def after_triage_many(request: Request, listing: Filtered) -> Response:
        return go_to(request, "findings", **listing.with_its_page())

    @router.get(PATHS["undo"])
    def after_undoing(request: Request, id: int, listing: Filtered) -> Response:
        if number := request.query_params.get("finding"):
            return go_to(request, "finding", id=parse_id(number, "finding"))
        return go_to(request, "findings", **listing.with_its_page(), decision=id)

    return router
