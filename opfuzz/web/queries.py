"""The query string of a listing. The pages and the API read it alike, and as the command line reads its options."""

from dataclasses import replace

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import ColumnElement
from sqlalchemy.orm import Session

from opfuzz.inputs.filters import make_filters
from opfuzz.inputs.parsing import parse_choice, parse_id, parse_moment, split_names
from storage.campaigns.digest import load_digest
from storage.campaigns.news import LISTS, news_of, news_since
from storage.findings.paging import Page, load_page
from storage.findings.queries import Filters, checked_conditions, with_ids
from storage.reports.heat_map import on_the_map
from storage.tables.base import MAX_ID
from storage.tables.campaigns import BuildRow, CampaignRow
from storage.tables.lookup import existing
from strategies.catalogue import BUILT_IN

PER_PAGE, MOST_PER_PAGE, MOST_VALUES = 50, 1000, 100
FAMILIES = sorted({op.family for op in BUILT_IN.values()})


class Filtering(BaseModel):
    # A mistyped filter must not pass for no filter.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    op: list[str] = Field([], max_length=MOST_VALUES, description="Names, API names or shell patterns.")
    family: list[str] = Field([], max_length=MOST_VALUES, description="Such as pooling.")
    kind: list[str] = Field([], max_length=MOST_VALUES)
    status: list[str] = Field([], max_length=MOST_VALUES)
    assignee: list[str] = Field([], max_length=MOST_VALUES, description="Names, or nobody.")
    dtype: list[str] = Field([], max_length=MOST_VALUES)
    device: list[str] = Field([], max_length=MOST_VALUES)
    side: list[str] = Field([], max_length=MOST_VALUES, description="The one at fault: subject or reference.")
    since: str = Field("", description="First seen since 12h, yesterday, or an ISO date or time.")
    changed_since: str = Field("", description="Got its status since then.")
    campaign: str = Field("", description="Met in the campaign with this id.")
    digest: str = Field("", description="In a list of a campaign's digest, such as 12:new.")
    news: str = Field("", description="In that list as it is now: of a campaign, as 12:broke, or since a moment.")
    builds: str = Field("", description="Failing on the map with these `builds`. Add `:fixed` for a diff's fixes.")
    search: str = Field("", description="An id, or text in the title, call, error, cause, source, notes or URL.")
    group: str = Field("", description="In the group of the finding with this id.")

    def given(self) -> dict[str, str]:
        """Without the page, and without the empty fields that a form sends."""
        values = self.model_dump(exclude_defaults=True, exclude={"page"})
        texts = {k: ",".join(filter(None, v)) if isinstance(v, list) else str(v) for k, v in values.items()}
        return {name: text.strip() for name, text in texts.items() if text.strip()}

    def filters(self, session: Session) -> Filters:
        given = {name: text for name, text in self.given().items() if name in Filtering.model_fields}
        changed_since = parse_moment(given.pop("changed_since")) if "changed_since" in given else None
        further = [condition(session, given.pop(name)) for name, condition in _FURTHER.items() if name in given]
        return replace(make_filters(**given), changed_since=changed_since, further=further)


def _in_a_digest(session: Session, given: str) -> ColumnElement[bool]:
    campaign, _, name = given.partition(":")
    lists = load_digest(session, parse_id(campaign, "campaign")).lists
    return with_ids(entry.id for entry in lists[parse_choice(name, "list", LISTS)])


def _in_the_news(session: Session, given: str) -> ColumnElement[bool]:
    scope, _, name = given.rpartition(":")
    if scope.isdecimal():
        news = news_of(session, existing(session, CampaignRow, parse_id(scope, "campaign")).id)
    else:
        news = news_since(session, parse_moment(scope))
    return news.condition(parse_choice(name, "list", LISTS))


def _on_a_map(session: Session, given: str) -> ColumnElement[bool]:
    builds = given.removesuffix(":fixed")
    subject, reference = (existing(session, BuildRow, parse_id(each, "build")) for each in builds.partition(":")[::2])
    return on_the_map(subject.id, reference.id, fixed=builds != given)


_FURTHER = {"digest": _in_a_digest, "news": _in_the_news, "builds": _on_a_map}


class Listing(Filtering):
    ungrouped: bool = False
    page: int = Field(1, ge=1, le=MAX_ID)
    per_page: int = Field(PER_PAGE, ge=1, le=MOST_PER_PAGE)

    @property
    def grouped(self) -> bool:
        return not (self.ungrouped or self.group)

    def with_its_page(self) -> dict[str, str]:
        return self.given() | ({"page": str(self.page)} if self.page > 1 else {})

    def load(self, session: Session) -> Page:
        conditions = checked_conditions(session, self.filters(session))
        return load_page(session, conditions, self.page, self.per_page, grouped=self.grouped)


class TypedListing(Listing):
    """On a page. A link that was shared may have gained parameters, and a family's name may stand for an operator's."""

    model_config = ConfigDict(extra="ignore")

    def filters(self, session: Session) -> Filters:
        filters, named = Listing.filters(self, session), {name.lower() for name in split_names(self.op)}
        return replace(filters, ops=[*filters.ops, *(name for name, op in BUILT_IN.items() if op.family in named)])


def only_the_operator(name: str) -> str:
    """For the filter `op` of a page, where a family has that name too."""
    return f"paddle.{name}" if name in FAMILIES else name
