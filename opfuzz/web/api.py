"""The JSON API. Its bodies are msgspec's structs, so their schemas are added to FastAPI's own."""

from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Path, Query, Response
from pydantic import BaseModel, ConfigDict

from opfuzz.actions.details import load_details
from opfuzz.actions.triaging import parse_decision
from opfuzz.formats.exports import SUFFIXES, exported, file_name
from opfuzz.web.campaigns import Campaign, CampaignPage, load_campaign, load_campaigns
from opfuzz.web.queries import Listing
from storage.database import Database
from storage.findings.paging import Page
from storage.findings.queries import FindingSummary
from storage.reports.alignment import AlignmentTable, load_alignment
from storage.reports.heat_map import HeatMap, load_heat_map
from storage.reports.overview import Live, Overview, load_live, load_overview
from storage.tables.base import MAX_ID

Format = Annotated[str, Path(json_schema_extra={"enum": [*SUFFIXES]}, pattern=f"^({'|'.join(SUFFIXES)})$")]
PageNumber = Annotated[int, Query(ge=1, le=MAX_ID)]


class Problem(msgspec.Struct):
    error: str


class Triage(BaseModel):
    model_config = ConfigDict(extra="forbid")

    status: str | None = None
    note: str = ""
    url: str | None = None
    duplicate_of: int | None = None


_BODIES = (Overview, Live, Page, FindingSummary, HeatMap, list[AlignmentTable], CampaignPage, Campaign, Problem)
_references, SCHEMAS = msgspec.json.schema_components(_BODIES, ref_template="#/components/schemas/{name}")


def json_response(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def gives(body: type, status: int | str = 200, description: str = "Done.") -> dict[int | str, dict[str, Any]]:
    content = {"application/json": {"schema": _references[_BODIES.index(body)]}}
    return {status: {"description": description, "content": content}}


def api_router(database: Database) -> APIRouter:
    problems = gives(Problem, "4XX", "Refused.") | gives(Problem, 503, "The database is unavailable.")
    router = APIRouter(prefix="/api", responses=problems, generate_unique_id_function=lambda route: route.name)

    @router.get("/overview", responses=gives(Overview))
    def overview() -> Response:
        """What is new, regressed and fixed since the previous campaign, and the open findings by night."""
        return json_response(database.read(load_overview))

    @router.get("/live", responses=gives(Live))
    def live() -> Response:
        """The running campaigns, and the living workers."""
        return json_response(database.read(load_live))

    @router.get("/findings", responses=gives(Page))
    def findings(listing: Annotated[Listing, Query()]) -> Response:
        """One page of findings, gravest first, each group once."""
        return json_response(listing.load(database))

    @router.get("/findings/{id}", responses=gives(FindingSummary))
    def finding(id: int) -> Response:
        """All that `opfuzz show --json` gives, which is more than the keys listed here."""
        return json_response(load_details(database, id).as_json())

    @router.get(
        "/findings/{id}/exports/{format}", response_class=Response, responses={200: {"content": {"text/plain": {}}}}
    )
    def export(id: int, format: Format) -> Response:
        """The file that `opfuzz export` writes."""
        details = load_details(database, id)
        disposition = f'attachment; filename="{file_name(details, format)}"'
        return Response(exported(details, format), 200, {"Content-Disposition": disposition}, "text/plain")

    @router.post("/findings/{id}/triage", responses=gives(FindingSummary))
    def triage(id: int, given: Triage) -> Response:
        """Sets a status, or adds a note, as `opfuzz triage` does."""
        decision = parse_decision(given.status, given.note, given.url, given.duplicate_of)
        return json_response(database.write(decision.apply, id))

    @router.get("/coverage", responses=gives(HeatMap))
    def coverage(subject: str | None = None, reference: str | None = None) -> Response:
        """Operators by dtypes on one pair of targets, by default the latest."""
        return json_response(database.read(load_heat_map, subject, reference))

    @router.get("/alignment", responses=gives(list[AlignmentTable]))
    def alignment(campaign: int | None = None) -> Response:
        """How near the results are, bit for bit: in one campaign, or else in the latest on each pair of targets."""
        return json_response(database.read(load_alignment, campaign))

    @router.get("/campaigns", responses=gives(CampaignPage))
    def campaigns(page: PageNumber = 1) -> Response:
        """One page of campaigns, newest first."""
        return json_response(database.read(load_campaigns, page))

    @router.get("/campaigns/{id}", responses=gives(Campaign))
    def campaign(id: int) -> Response:
        """Its status, its cases and findings over time, and its digest."""
        return json_response(database.read(load_campaign, id))

    return router
