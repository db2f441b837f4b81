"""What a team has stored, and what its people do. Findings 1 to 4 are one group, and 5 to 7 stand alone."""

import opfuzz
from opfuzz.actions.choosing import Choice
from opfuzz.actions.triaging import parse_triage
from tests.rows import add_copies, recorder

OTHERS = (
    *({"group_id": 1},) * 3,
    {"op": "nn.functional.max_pool2d", "rank": 7, "kind": "hang", "words": "sigsegv in phi::calmatdims"},
    {"op": "nn.functional.conv2d", "rank": 8},
    {"op": "reshape", "rank": 9, "status": "intended"},
)


def fill(database, finding):
    recorder(database).record(finding)
    add_copies(database, *OTHERS)


def column(database, name):
    found = opfuzz.findings(db=database.url.render_as_string(hide_password=False))
    return [getattr(each, name) for each in found]


def statuses(database):
    return column(database, "status")


def colleague_sets(database, ids, status=None, url=None, note="", assignee=None):
    database.write(parse_triage(status, note, url, None, assignee).apply, Choice(ids), "bob")


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def listed(page):
    return [int(each.get_attribute("value")) for each in page.locator("[name=line]").all()]
