"""The queries behind the web pages, against plain Python, on both databases."""

from datetime import timedelta
from itertools import pairwise
from random import Random

import pytest
from sqlalchemy import insert

from storage.campaigns.heartbeats import Heartbeat
from storage.campaigns.lifecycle import start_campaign
from storage.findings.paging import load_page
from storage.findings.queries import Filters, find
from storage.findings.ranking import SETTLED, grouped, ranked
from storage.reports.overview import load_overview
from storage.tables.base import now
from storage.tables.campaigns import CampaignRow
from storage.tables.findings import STATUSES, ChangeRow, FindingRow
from storage.tables.spec import Check, Fuzz
from tests.rows import plan, start

TEXTS = dict.fromkeys(("op", "subject", "reference", "title", "call", "cause", "dtypes", "words"), "")


def add_findings(database, rows):
    plain = TEXTS | {"kind": "value", "elements": 1, "rank": 1, "hits": 1, "first_campaign_id": 1, "first_seen": now()}
    numbered = [plain | {"id": n, "signature": str(n), "group": n} | row for n, row in enumerate(rows, 1)]
    with database.writing() as session:
        session.execute(insert(FindingRow), numbered)


@pytest.mark.parametrize("kinds", [[], ["crash"]])
def test_pages_follow_the_order_of_the_command_line(database, kinds):
    start(database)
    pick = Random(0).choice
    choices = {
        "status": STATUSES,
        "kind": ("crash", "value"),
        "rank": (1, 2, 9),
        "hits": (1, 2, 500),
        "group": range(40),
    }
    add_findings(database, [{name: pick(values) for name, values in choices.items()} for _ in range(150)])
    filters = Filters(kinds=kinds)
    found = database.read(find, filters)
    for by_group, expected in (
        (True, [(group.head.id, len(group.members), group.hits) for group in grouped(found)]),
        (False, [(each.id, 1, each.hits) for each in ranked(found)]),
    ):
        pages = [database.read(load_page, filters.conditions(), n, 7, grouped=by_group) for n in range(1, 25)]
        assert [(line.finding.id, line.size, line.hits) for page in pages for line in page.lines] == expected
        totals = sum(bool(page.lines) for page in pages), len(expected), len(found)
        assert {(page.pages, page.total_lines, page.total_findings) for page in pages} == {totals}


def test_open_findings_by_night_follow_each_findings_history(database):
    start(database)
    random, today, histories = Random(1), now(), []
    for _ in range(80):
        days = sorted((random.randrange(70) for _ in range(random.randint(1, 4))), reverse=True)
        histories.append([(day, random.choice(STATUSES)) for day in days])
    add_findings(database, [{"first_seen": today - timedelta(h[0][0]), "status": h[-1][1]} for h in histories])
    with database.writing() as session:
        for number, history in enumerate(histories, 1):
            for (_, old), (day, new) in pairwise(history):
                session.add(ChangeRow(finding_id=number, old=old, new=new, note="", at=today - timedelta(day)))

    def open_then(days_ago):
        so_far = ([status for day, status in history if day >= days_ago] for history in histories)
        return sum(statuses[-1] not in SETTLED for statuses in so_far if statuses)

    assert [each.open for each in database.read(load_overview).nights] == [open_then(n) for n in range(59, -1, -1)]


def test_the_overview_counts_from_the_previous_campaign_of_the_same_name_and_ignores_checks(database):
    hour, today = timedelta(hours=1), now()
    with database.writing() as session:
        for name, hours_ago, kind in (("cpu", 30, Fuzz), ("gpu", 6, Fuzz), ("cpu", 5, Fuzz), (None, 1, Check)):
            times = {"started": today - hours_ago * hour, "ended": today - (hours_ago - 1) * hour}
            session.add(CampaignRow(name=name, state="finished", spec=kind(), **times))
    old = {"first_seen": today - 40 * hour}
    statuses = ["new", "fixed", "fixed", "regressed"]
    add_findings(database, [*(old | {"status": each} for each in statuses), {"status": "new"}, {"status": "intended"}])
    with database.writing() as session:
        for number, hours_ago in ((2, 35), (3, 20), (4, 4)):
            at = today - hours_ago * hour
            session.add(ChangeRow(finding_id=number, old="new", new=statuses[number - 1], note="", at=at))
    overview = database.read(load_overview)
    sections = [[line.finding.id for line in page.lines] for page in (overview.new, overview.regressed, overview.fixed)]
    assert (overview.latest.campaign, overview.previous, sections) == (3, 1, [[5], [4], [3]])


def test_a_local_run_that_was_killed_is_not_shown_as_running(database):
    run = Heartbeat("run", "opfuzz run", ("local.x",))
    database.write(start_campaign, plan("a", seconds=600), list(run.queues), is_local=True)
    database.write(run.renew)
    assert len(database.read(load_overview).live.running) == 1
    database.write(run.end)
    overview = database.read(load_overview)
    assert overview.live.running == []
    assert "process is gone" in overview.latest.warnings[0]
