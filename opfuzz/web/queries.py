"""The query string of a listing. The pages and the API read it alike, and as the command line reads its options."""

from pydantic import BaseModel, ConfigDict, Field

from opfuzz.inputs.filters import make_filters
from storage.database import Database
from storage.findings.paging import Page, load_page
from storage.findings.queries import checked_conditions
from storage.tables.base import MAX_ID

PER_PAGE, MOST_PER_PAGE, MOST_VALUES = 50, 1000, 100


class Listing(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a mistyped filter must not pass for no filter

    op: list[str] = Field([], max_length=MOST_VALUES, description="Names, API names or shell patterns.")
    family: list[str] = Field([], max_length=MOST_VALUES, description="Adds the operators of these families.")
    kind: list[str] = Field([], max_length=MOST_VALUES)
    status: list[str] = Field([], max_length=MOST_VALUES)
    dtype: list[str] = Field([], max_length=MOST_VALUES)
    device: list[str] = Field([], max_length=MOST_VALUES)
    side: list[str] = Field([], max_length=MOST_VALUES, description="The one at fault: subject or reference.")
    since: str = Field("", description="First seen since 12h, yesterday, or an ISO date or time.")
    campaign: str = Field("", description="Met in the campaign with this id.")
    search: str = Field("", description="In the title, the call or the error.")
    group: str = Field("", description="In the group of the finding with this id.")
    ungrouped: bool = False
    page: int = Field(1, ge=1, le=MAX_ID)
    per_page: int = Field(PER_PAGE, ge=1, le=MOST_PER_PAGE)

    @property
    def grouped(self) -> bool:
        return not (self.ungrouped or self.group)

    def given(self) -> dict[str, str]:
        """Without the page, and without the empty fields that a form sends."""
        values = self.model_dump(exclude_defaults=True, exclude={"page"})
        texts = {k: ",".join(filter(None, v)) if isinstance(v, list) else str(v) for k, v in values.items()}
        return {name: text for name, text in texts.items() if text.strip()}

    def load(self, database: Database) -> Page:
        filters = make_filters(**{k: v for k, v in self.given().items() if k not in ("ungrouped", "per_page")})
        with database.reading() as session:
            conditions = checked_conditions(session, filters)
            return load_page(session, conditions, self.page, self.per_page, grouped=self.grouped)
