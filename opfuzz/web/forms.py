"""What the pages' forms write."""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse
from sqlalchemy.orm import Session
from starlette.datastructures import ImmutableMultiDict

from opfuzz.actions.choosing import ALL, Choice
from opfuzz.actions.triaging import FieldNames, parse_triage
from opfuzz.inputs.parsing import parse_id, parse_ids
from opfuzz.web.api import status_of
from opfuzz.web.guard import name_of_user
from opfuzz.web.pages import Site
from opfuzz.web.queries import TypedListing
from opfuzz.web.routes import PATHS, Filtered, id_in, redirect, seen_from
from storage.findings.decisions import load_decision
from storage.findings.queries import Filters
from storage.findings.undoing import redo, undo
from strategies.errors import ChangedError, InputError

FORM_FIELDS = FieldNames(
    "the report's URL", "“duplicate of”", "the status", "choose a status, or write a note, a URL or an assignee."
)
NOTHING_IS_LOST = {"key", "note", "seen", "shown_url"}  # by a form that has no other fields than these

Typed = ImmutableMultiDict[str, str]


async def form_fields(request: Request) -> Typed:
    """A URL that stands as the page showed it is no wish of the reader's, and one that was emptied is."""
    fields = parse_qsl((await request.body()).decode(errors="replace"))
    shown, url = (dict(fields).get(name, "") for name in ("shown_url", "url"))
    is_wished = url.strip() != shown or (bool(url) and dict(fields).get("status") == "reported")
    return ImmutableMultiDict([*(each for each in fields if each[0] != "url"), *[("url", url)] * is_wished])


Sent = Annotated[Typed, Depends(form_fields)]


def _seen(typed: Typed) -> dict[int, str]:
    pairs = (each.partition(":") for each in typed.getlist("seen"))
    return {parse_id(key, "finding"): seen for key, _, seen in pairs}


def _on_its_page(id: int, typed: Typed, _: Session) -> Choice:
    seen = {} if typed.keys() <= NOTHING_IS_LOST else _seen(typed)
    if "whole_group" in typed:
        return Choice([id], Filters(), [id], seen={id: seen[ALL]} if ALL in seen else {})
    return Choice([id], seen={id: seen[id]} if id in seen else {})


def _ticked(listing: TypedListing, typed: Typed, session: Session) -> Choice:
    lines, newest = parse_ids(typed.getlist("line"), "finding"), parse_id(typed.get("newest", "0"), "finding")
    if typed.get("scope") == "all":
        return Choice(filters=listing.filters(session), newest=newest, seen=_seen(typed))
    if not lines:
        raise InputError("tick some lines, or choose all that match.")
    seen = {line: each for line, each in _seen(typed).items() if line != ALL}
    return Choice((), listing.filters(session), lines, newest, seen) if listing.grouped else Choice(lines, seen=seen)


def form_router(whole_site: Site) -> APIRouter:
    router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)
    site_of, go_to, database = partial(seen_from, whole_site), partial(redirect, whole_site), whole_site.database

    def decided(request: Request, typed: Typed, choose: Callable[[Session], Choice]) -> int:
        """Each showing of a form has its own `key`, so what is sent twice is the same form with the same content."""
        note, who = typed.get("note", "").replace("\r\n", "\n"), name_of_user(request)
        fields = typed.get("status"), note, typed.get("url"), typed.get("duplicate_of"), typed.get("assignee")
        asked = parse_triage(*fields, FORM_FIELDS, overwrite="overwrite" in typed)
        key = hashlib.sha256(repr(typed.multi_items()).encode()).hexdigest() if "key" in typed else None
        return database.write(lambda session: asked.apply(session, choose(session), who, key)).decision.id

    def way_back(request: Request, listing: TypedListing) -> dict[str, Any]:
        return {"finding": finding} if (finding := id_in(request, "finding")) else dict(listing.with_its_page())

    @router.post(PATHS["triage"])
    def triage(request: Request, id: int, typed: Sent) -> Response:
        try:
            return go_to(request, "finding", id=id, decision=decided(request, typed, partial(_on_its_page, id, typed)))
        except InputError as error:
            return HTMLResponse(site_of(request).finding(id, str(error), dict(typed)), status_of(error))

    @router.post(PATHS["triage_many"])
    def triage_many(request: Request, listing: Filtered, typed: Sent) -> Response:
        try:
            decision = decided(request, typed, partial(_ticked, listing, typed))
        except InputError as error:
            ticked = [each for each in typed.getlist("seen") if each.partition(":")[0] in typed.getlist("line")]
            return HTMLResponse(site_of(request).listed(listing, str(error), dict(typed), ticked), status_of(error))
        return go_to(request, "findings", **listing.with_its_page(), decision=decision)

    @router.get(PATHS["decision"])
    def decision(request: Request, id: int, listing: Filtered) -> str:
        return site_of(request).decision(id, way_back(request, listing))

    @router.post(PATHS["reverse"])
    def reverse(request: Request, id: int, action: Literal["undo", "redo"], listing: Filtered, typed: Sent) -> Response:
        """It asks first, unless the decision is the reader's own and about one finding."""
        made, who, back = database.read(load_decision, id), name_of_user(request), way_back(request, listing)
        if "confirmed" not in typed and (made.findings > 1 or made.by != who):
            return go_to(request, "decision", id=id, **back)
        try:
            database.write(undo if action == "undo" else redo, id, who)
        except ChangedError:  # its page says why
            return go_to(request, "decision", id=id, **back)
        return after_reversing(request, id, action, listing)

    # A refused form leaves its address in the browser, where it can be asked for again.

    @router.get(PATHS["triage"])
    def after_triage(request: Request, id: int) -> Response:
        return go_to(request, "finding", id=id)

    @router.get(PATHS["triage_many"])
    def after_triage_many(request: Request, listing: Filtered) -> Response:
        return go_to(request, "findings", **listing.with_its_page())

    @router.get(PATHS["reverse"])
    def after_reversing(request: Request, id: int, action: str, listing: Filtered) -> Response:
        if finding := id_in(request, "finding"):
            return go_to(request, "finding", id=finding, decision=id)
        return go_to(request, "findings", **listing.with_its_page(), decision=id)

    return router
