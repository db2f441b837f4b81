"""The filters of a listing, as users type them."""

from datetime import datetime

from fuzzer.oracle.kinds import KINDS
from fuzzer.targets.target import parse_device_kind
from opfuzz.inputs.parsing import Names, parse_assignee, parse_choices, parse_id, parse_moment, split_names, within
from storage.findings.queries import Filters
from storage.tables.findings import STATUSES

MAX_SEARCH = 1000


def make_filters(
    op: Names = None,
    kind: Names = None,
    status: Names = None,
    dtype: Names = None,
    device: Names = None,
    since: str | datetime | None = None,
    campaign: int | str | None = None,
    search: str | None = None,
    group: int | str | None = None,
    side: Names = None,
    family: Names = None,
    assignee: Names = None,
) -> Filters:
    ops, families, dtypes = [], [], []
    # The catalogue takes longer to import than a query takes to run, so only a filter that needs it pays.
    if op is not None or family is not None:
        from strategies.catalogue import select

        ops = [] if op is None else [each.name for each in select(op, loosely=True)]
        families = [] if family is None else sorted({each.family for each in select(None, family)})
    if dtype:
        from strategies.model.dtypes import ALL_DTYPES

        dtypes = parse_choices(dtype, "dtype", ALL_DTYPES)
    within(len(search or ""), 0, MAX_SEARCH, "the length of the search text")
    people = assignee if isinstance(assignee, str) else ",".join(assignee or ())
    return Filters(
        ops=ops,
        families=families,
        kinds=parse_choices(kind, "kind", KINDS),
        statuses=parse_choices(status, "status", STATUSES),
        dtypes=dtypes,
        devices=[parse_device_kind(each) for each in split_names(device)],
        since=None if since is None else parse_moment(since),
        campaign=None if campaign is None else parse_id(campaign, "campaign"),
        search=(search or "").strip().encode(errors="replace").decode(),
        group=None if group is None else parse_id(group, "finding"),
        sides=parse_choices(side, "side", ("subject", "reference")),
        assignees=[parse_assignee(each) for each in people.split(",") if each.strip()],
    )
