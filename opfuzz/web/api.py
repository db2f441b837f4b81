"""The JSON API. Its bodies are msgspec's structs, so their schemas are added to FastAPI's own."""

from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy.orm import Session

from opfuzz.actions.choosing import Choice
from opfuzz.actions.details import load_details
from opfuzz.actions.triaging import Triage, parse_triage
from opfuzz.formats.compat_tasks import compat_tasks
from opfuzz.formats.exports import SUFFIXES, exported, file_name
from opfuzz.formats.tasks import task_tables
from opfuzz.inputs.parsing import parse_choice, parse_moment
from opfuzz.web.campaigns import Campaign, CampaignPage, load_campaign, load_campaigns
from opfuzz.web.guard import name_of_user
from opfuzz.web.queries import Filtering, Listing
from storage.database import Database
from storage.findings.decisions import Decision
from storage.findings.paging import Page
from storage.findings.queries import FindingSummary, find
from storage.findings.undoing import redo, undo
from storage.reports.alignment import AlignmentTable, load_alignment
from storage.reports.code_coverage import CodeCoverage, load_code_coverage
from storage.reports.compat import CompatTable, load_compat
from storage.reports.heat_map import HeatMap, load_heat_map
from storage.reports.overview import Live, Overview, load_live, load_overview
from storage.tables.base import MAX_ID
from storage.tables.findings import STATUSES
from strategies.errors import ChangedError, NotFoundError

Format = Annotated[str, Path(json_schema_extra={"enum": [*SUFFIXES]}, pattern=f"^({'|'.join(SUFFIXES)})$")]
PageNumber = Annotated[int, Query(ge=1, le=MAX_ID)]


class Problem(msgspec.Struct):
    error: str


class Ruling(BaseModel):
    model_config = ConfigDict(extra="forbid")

    status: str | None = None
    note: str = ""
    url: str | None = Field(None, description="An empty one removes it.")
    duplicate_of: int | None = None
    assignee: str | None = Field(None, description="A name, or nobody.")
    if_status: str | None = Field(None, description="Nothing changes, with 409, unless each finding has this status.")

    def parsed(self, *, overwrite: bool = False) -> Triage:
        return parse_triage(self.status, self.note, self.url, self.duplicate_of, self.assignee, overwrite=overwrite)

    @property
    def expected(self) -> str | None:
        return None if self.if_status is None else parse_choice(self.if_status, "status", STATUSES)


class RulingOnMany(Ruling):
    ids: list[Annotated[int, Field(ge=0)]] = []
    filter: Filtering | None = Field(None, description="As for a listing. An empty one matches every finding.")
    overwrite: bool = Field(False, description="Also changes the reported or settled ones that the filter matches.")


class Decided(msgspec.Struct):
    decision: Decision
    ids: list[int]  # of all that were chosen


_BODIES = (
    Overview,
    Live,
    Page,
    FindingSummary,
    HeatMap,
    CodeCoverage,
    list[AlignmentTable],
    CompatTable,
    CampaignPage,
    Campaign,
    Decided,
    Decision,
    Problem,
)
_references, SCHEMAS = msgspec.json.schema_components(_BODIES, ref_template="#/components/schemas/{name}")


def json_response(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def status_of(error: Exception) -> int:
    return 404 if isinstance(error, NotFoundError) else 409 if isinstance(error, ChangedError) else 400


def gives(body: type, status: int | str = 200, description: str = "Done.") -> dict[int | str, dict[str, Any]]:
    content = {"application/json": {"schema": _references[_BODIES.index(body)]}}
    return {status: {"description": description, "content": content}}


def api_router(database: Database) -> APIRouter:
    problems = gives(Problem, "4XX", "Refused.") | gives(Problem, 503, "The database is unavailable.")
    router = APIRouter(prefix="/api", responses=problems, generate_unique_id_function=lambda route: route.name)

    @router.get("/overview", responses=gives(Overview))
    def overview(after: Annotated[int | None, Query(ge=0)] = None, since: str = "") -> Response:
        """What broke, is new or was fixed since noon yesterday, `since` a moment, or `after` a campaign."""
        return json_response(database.read(load_overview, after, parse_moment(since) if since else None))

    @router.get("/live", responses=gives(Live))
    def live() -> Response:
        """The running campaigns, and the living workers."""
        return json_response(database.read(load_live))

    @router.get("/findings", responses=gives(Page))
    def findings(listing: Annotated[Listing, Query()]) -> Response:
        """One page of findings, gravest first, each group once."""
        return json_response(database.read(listing.load))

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
    def triage(request: Request, id: int, given: Ruling) -> Response:
        """Sets a status or an assignee, or adds a note, as `opfuzz triage` does."""
        choice = Choice([id], if_status=given.expected)
        return json_response(database.write(given.parsed().apply, choice, name_of_user(request)).findings[0])

    @router.post("/triage", responses=gives(Decided))
    def triage_many(request: Request, given: RulingOnMany) -> Response:
        """The same for the findings with these `ids`, and those that the `filter` matches, apart from the `spared`."""

        def apply(session: Session) -> Decided:
            choice = Choice(
                given.ids, given.filter.filters(session) if given.filter else None, if_status=given.expected
            )
            decision, findings = given.parsed(overwrite=given.overwrite).apply(session, choice, name_of_user(request))
            return Decided(decision, [each.id for each in findings])

        return json_response(database.write(apply))

    @router.post("/decisions/{id}/undo", responses=gives(Decision))
    def undo_decision(request: Request, id: int) -> Response:
        """Takes a triage back, except for the findings that have changed since."""
        return json_response(database.write(undo, id, name_of_user(request)))

    @router.post("/decisions/{id}/redo", responses=gives(Decision))
    def redo_decision(request: Request, id: int) -> Response:
        """Makes it again, with the same exception."""
        return json_response(database.write(redo, id, name_of_user(request)))

    @router.get("/tasks", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
    def tasks(filtering: Annotated[Filtering, Query()]) -> Response:
        """The tables that `opfuzz findings --format tasks` writes."""
        found = database.read(lambda session: find(session, filtering.filters(session)))
        return Response(task_tables(found), media_type="text/plain")

    @router.get("/coverage", responses=gives(HeatMap))
    def coverage(subject: str | None = None, reference: str | None = None) -> Response:
        """Operators by dtypes on one pair of targets, by default the latest."""
        return json_response(database.read(load_heat_map, subject, reference))

    @router.get("/coverage/code", responses=gives(CodeCoverage))
    def code_coverage(campaign: int | None = None, subject: str | None = None) -> Response:
        """What `opfuzz coverage --json` has stored: the kernels and the Python that ran."""
        return json_response(database.read(load_code_coverage, campaign, subject))

    @router.get("/alignment", responses=gives(list[AlignmentTable]))
    def alignment(campaign: int | None = None) -> Response:
        """How near the results are, bit for bit: in one campaign, or else in the latest on each pair of targets."""
        return json_response(database.read(load_alignment, campaign))

    @router.get("/compat", responses=gives(CompatTable))
    def compat(campaign: int | None = None) -> Response:
        """PyTorch's APIs on the build of one campaign, by default the latest that ran them."""
        return json_response(database.read(load_compat, campaign))

    @router.get("/compat/tasks", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
    def tasks_of_compat(campaign: int | None = None) -> Response:
        """The tables that `opfuzz ops --compat --tasks` writes."""
        return Response(compat_tasks(database.read(load_compat, campaign)), media_type="text/plain")

    @router.get("/campaigns", responses=gives(CampaignPage))
    def campaigns(page: PageNumber = 1) -> Response:
        """One page of campaigns, newest first."""
        return json_response(database.read(load_campaigns, page))

    @router.get("/campaigns/{id}", responses=gives(Campaign))
    def campaign(id: int) -> Response:
        """Its status, its cases and findings over time, and its digest."""
        return json_response(database.read(load_campaign, id))

    return router
