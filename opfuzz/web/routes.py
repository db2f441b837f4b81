"""The pages' addresses on the server."""

from typing import Annotated, Any
from urllib.parse import parse_qsl, urlencode

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from opfuzz.actions.triaging import FieldNames, parse_decision
from opfuzz.web.api import PageNumber
from opfuzz.web.pages import Site
from opfuzz.web.queries import Listing
from strategies.errors import InputError

PATHS = {
    "overview": "/",
    "live": "/live",
    "findings": "/findings",
    "finding": "/findings/{id}",
    "triage": "/findings/{id}/triage",
    "export": "/api/findings/{id}/exports/{format}",
    "coverage": "/coverage",
    "alignment": "/alignment",
    "campaigns": "/campaigns",
    "campaign": "/campaigns/{id}",
    "asset": "/static/{name}",
    "api": "/api/",
}
FORM_FIELDS = FieldNames(
    "the report's URL", "“duplicate of”", "the status", "choose a status, or write a note or a URL."
)


def server_link(target: str, /, **arguments: Any) -> str:
    path = PATHS[target]
    query = urlencode({name: value for name, value in arguments.items() if f"{{{name}}}" not in path}, safe=",:*")
    return path.format_map(arguments) + (f"?{query}" if query else "")


async def form_fields(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await request.body()).decode(errors="replace")))


def page_router(site: Site) -> APIRouter:
    router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)
    for name in ("overview", "live", "coverage", "alignment", "campaign"):
        router.get(PATHS[name])(getattr(site, name))

    @router.get(PATHS["campaigns"])
    def campaigns(page: PageNumber = 1) -> str:
        return site.campaigns(page)

    @router.get(PATHS["findings"])
    def findings(request: Request, listing: Annotated[Listing, Query()]) -> Response:
        if "" in (value for _, value in request.query_params.multi_items()):  # a link to share, without empty fields
            return RedirectResponse(server_link("findings", **listing.given()), 303)
        try:
            return HTMLResponse(site.findings(**listing.model_dump()))
        except InputError as error:
            return HTMLResponse(site.findings(str(error), **listing.model_dump()), 400)

    @router.get(PATHS["finding"])
    def finding(id: int) -> str:
        return site.finding(id)

    @router.post(PATHS["triage"])
    def triage(id: int, typed: Annotated[dict[str, str], Depends(form_fields)]) -> Response:
        note = typed.get("note", "").replace("\r\n", "\n")
        try:
            decision = parse_decision(
                typed.get("status"), note, typed.get("url"), typed.get("duplicate_of"), FORM_FIELDS
            )
            site.database.write(decision.apply, id)
        except InputError as error:
            return HTMLResponse(site.finding(id, str(error), typed), 400)
        return RedirectResponse(server_link("finding", id=id), 303)

    return router
