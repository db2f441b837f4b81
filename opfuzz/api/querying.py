"""Querying findings."""

import os
from datetime import datetime

from opfuzz.inputs.filters import make_filters
from opfuzz.inputs.parsing import Names, database_url
from storage.database import Database
from storage.findings.queries import FindingSummary, find


def findings(
    op: Names = None,
    *,
    family: Names = None,
    kind: Names = None,
    status: Names = None,
    dtype: Names = None,
    device: Names = None,
    since: str | datetime | None = None,
    campaign: int | None = None,
    search: str | None = None,
    group: int | None = None,
    side: Names = None,
    assignee: Names = None,
    db: str | os.PathLike[str] | None = None,
) -> list[FindingSummary]:
    """The stored findings that pass every filter, oldest first, as `opfuzz findings --json` lists them."""
    filters = make_filters(op, kind, status, dtype, device, since, campaign, search, group, side, family, assignee)
    with Database(database_url(db), read_only=True) as database:
        return database.read(find, filters)
