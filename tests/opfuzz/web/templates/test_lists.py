"""A team at work on the pages, in Chromium."""

from collections import Counter
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from fuzzer.search.support import Support
from fuzzer.search.tally import Tally
from storage.campaigns.heartbeats import Heartbeat
from storage.campaigns.lifecycle import close_campaign
from storage.database import Database
from storage.tables.base import now
from storage.tables.campaigns import CampaignRow
from storage.tables.findings import FindingRow
from tests.opfuzz.web.templates.steps import fill, listed, press, statuses
from tests.rows import add_copies, finish, recorder, shards_in, start
from tests.servers import PostgreSQL
from tests.web import proxying, serving

pytestmark = pytest.mark.slow


def test_ticked_lines_are_triaged_with_their_groups_and_taken_back(page, go, database):
    go("/findings?status=new")
    expect(page.locator("main")).to_contain_text("saving needs the server's token")
    page.get_by_label("Tick #1").check()
    page.get_by_label("Mark as").select_option("reported")
    press(page, "Apply")
    expect(page.get_by_role("alert")).to_contain_text("needs the URL")
    expect(page.get_by_label("Tick #1")).to_be_checked()
    page.get_by_label("Report's URL").fill("https://example.com/1")
    page.get_by_label("Assign to").fill("@ann")
    press(page, "Apply")
    expect(page.get_by_role("status")).to_contain_text("Changed 4 findings: reported, assigned to ann")
    assert (statuses(database), listed(page)) == (["reported"] * 4 + ["new", "new", "intended"], [5, 6])
    press(page, "Undo")
    press(page, "Undo for 4 findings")
    assert (statuses(database), listed(page)) == (["new"] * 6 + ["intended"], [1, 5, 6])


def test_all_that_match_are_those_that_were_there_to_see(page, go, database):
    go("/findings?kind=dtype&status=new&per_page=1")
    add_copies(database, {"group_id": 1})
    page.get_by_label("Triage").select_option(label="all 5 that match")
    page.get_by_label("Mark as").select_option("confirmed")
    page.get_by_label("Assign to").fill("Ann")
    press(page, "Apply")
    assert statuses(database) == ["confirmed"] * 4 + ["new", "confirmed", "intended", "new"]
    go("/findings")
    expect(page.get_by_role("row", name="#1")).to_contain_text("4 confirmed, 1 new")
    page.get_by_label("Assignee").fill("nobody")
    press(page, "Filter")
    page.get_by_role("link", name="copy 8").click()
    expect(page.locator("main")).to_contain_text("new in a group that is already triaged: #1 is confirmed")


def test_a_key_leads_to_the_next_of_the_list_after_a_triage_has_taken_this_one_out(page, go, database):
    go("/findings/4")
    page.keyboard.press("j")
    expect(page.locator("h1")).to_contain_text("#5")
    go("/findings?status=new")
    page.locator("td.title a").first.click()
    page.get_by_label("Status").select_option("intended")
    page.get_by_label("Note").press_sequentially("jk")
    page.get_by_label("Also the 3 other open members").check()
    press(page, "Save")
    assert statuses(database)[:5] == ["intended"] * 4 + ["new"]
    for key, number in (("j", 5), ("j", 6), ("k", 5), ("k", 1)):
        with page.expect_navigation():
            page.keyboard.press(key)
        expect(page.locator("h1")).to_contain_text(f"#{number}")


def test_the_history_has_each_url_each_note_once_and_the_duplicates(page, go):
    go("/findings/5")
    expect(page.locator("main")).to_contain_text("rank 7 (hang on invalid input)")
    for number in (1, 2):
        page.get_by_label("Status").select_option("reported")
        page.get_by_label("Report's URL").fill(f"https://example.com/{number}")
        press(page, "Save")
    expect(page.locator(".change")).to_contain_text(["example.com/2 (was https://example.com/1)", "example.com/1"])
    page.get_by_label("Note").fill("Once.")
    send = "form => fetch(form.action, {method: 'POST', body: new URLSearchParams(new FormData(form))}).then(x => x.ok)"
    assert page.locator("form.fields").evaluate(send)
    press(page, "Save")
    expect(page.locator(".note")).to_have_text(["Once."])

    page.get_by_label("Status").select_option("duplicate")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("needs the id of the one that it repeats")
    assert page.goto(page.url.partition("#")[0]).ok
    page.get_by_label("Duplicate of").fill("#6")
    press(page, "Save")
    page.get_by_role("link", name="duplicate of #6").click()
    expect(page.locator("dl")).to_contain_text("Duplicates#5")


def test_a_report_opens_filled_in_at_the_project_at_fault(page, go, finding):
    go("/findings/1")
    address = urlsplit(page.get_by_role("link", name="Report it to").get_attribute("href"))
    query = parse_qs(address.query)
    assert (address.path, query["title"]) == ("/PaddlePaddle/Paddle/issues/new", [finding.title])
    assert (query["template"], finding.call in query["code"][0]) == (["1_bug-report.yml"], True)


def test_filters_take_what_the_pages_show(page, go):
    found = {
        **dict.fromkeys(("op=pooling", "op=F.max_pool2d", "op=max_pool*"), (5,)),
        **dict.fromkeys(("search=5&kind=hang", "search=%235", "search=CalMatDims", "search=SIGSEGV+"), (5,)),
        "op=conv*&utm_source=x": (6,),
        "op=shape": (7,),
        "op=paddle.shape": (),
    }
    for query, numbers in found.items():
        assert (go(f"/findings?{query}").status, tuple(listed(page))) == (200, numbers), query
    go("/findings?knid=hang")
    expect(page.locator("main")).to_contain_text("were ignored: knid")


def test_after_back_the_form_the_list_and_the_statuses_agree(page, go):
    go("/findings")
    for kind in ("hang", "dtype"):
        page.get_by_label("Kind").select_option(kind)
        press(page, "Filter")
    page.go_back()
    expect(page.get_by_label("Kind")).to_have_value("hang")
    page.get_by_role("link", name="copy 5").click()
    page.get_by_label("Status").select_option("confirmed")
    press(page, "Save")
    page.go_back()
    expect(page.get_by_label("Status")).to_have_value("")
    expect(page.locator(".keys .status")).to_have_text("confirmed")
    page.go_back()
    expect(page.locator("tbody .status")).to_have_text(["confirmed"])


def test_a_campaigns_page_follows_it_to_a_digest_whose_counts_match_its_links(page, go, database):
    database.write(Heartbeat("worker", "node", ("cpu",), lease_seconds=600).renew)
    go("/campaigns/1")
    page.get_by_role("link", name="findings met").focus()
    finish(database, *shards_in(database, "running"), cases=1234)
    expect(page.locator(".tiles")).to_contain_text("1,234")
    database.write(close_campaign, 1, "finished")
    expect(page.locator("h1")).to_contain_text("finished")
    expect(page.get_by_role("link", name="findings met")).to_be_focused()
    expect(page.locator("#new h2")).to_contain_text("6 findings in 3 groups")
    expect(page.locator("#new tbody tr")).to_have_count(3)
    page.get_by_role("link", name="6 new").click()
    expect(page.locator("h1")).to_contain_text("6 in 3 groups")


def test_a_side_campaign_leaves_the_night_on_the_overview(page, go, database):
    database.write(close_campaign, 1, "finished")
    with database.writing() as session:
        session.execute(update(CampaignRow).values(started=now() - timedelta(hours=8)))
    side = start(database, seconds=20)
    go("/")
    database.write(close_campaign, side, "finished")
    expect(page.locator("#campaigns .running")).to_contain_text(["campaign 2, finished", "campaign 1, finished"])
    expect(page.locator("a.tile")).to_have_text(["6new", "6untriaged", "6open in all"])
    page.get_by_label("Compare with").select_option("1")
    press(page, "Compare")
    expect(page.locator("main")).to_contain_text("nothing is new")
    expect(page.locator("a.tile")).to_have_text(["6untriaged", "6open in all"])


def test_coverage_shows_what_was_met_on_that_build(page, go, database, finding):
    finish(database, *shards_in(database, "running"))
    go("/coverage")
    expect(page.get_by_role("row", name="reshape").locator(".intended")).not_to_have_count(0)
    older = recorder(database, "3.0.0")
    older.record(finding)
    older.finish(Tally(cases=5, hits=Counter([finding.signature])), Support(), 1)
    with database.writing() as session:
        session.execute(update(FindingRow).values(status="fixed"))
    go("/coverage")
    expect(page.locator("main")).to_contain_text("1 operator tried on this build")
    expect(page.locator("tbody tr:has(.finding) th")).to_have_text(["cumprod"])
    page.get_by_text("never ran on it").click()
    expect(page.locator("details")).to_contain_text("nn.functional.conv2d")


def test_the_pages_work_on_postgresql_behind_a_prefix_and_through_an_outage(server_programs, page, finding):
    postgresql, missed = PostgreSQL(), []
    page.on("response", lambda answer: answer.status == 404 and missed.append(answer.url))
    try:
        with Database(url := postgresql.new_database()) as database:
            fill(database, finding)
        with serving(url) as client, proxying(client, "/tools/fuzz") as address:
            page.goto(f"{address}/findings/")
            page.get_by_label("Tick every line").check()
            page.get_by_label("Mark as").select_option("confirmed")
            press(page, "Apply")
            expect(page.get_by_role("status")).to_contain_text("Changed 7 findings")
            page.get_by_role("link", name="copy 5").click()
            press(page, "Undo")
            press(page, "Undo for 7 findings")
            expect(page.locator(".keys .status")).to_have_text("new")
            for name in ("Next", "Coverage", "Alignment", "Campaigns", "campaign 1", "API", "Overview"):
                with page.expect_navigation() as loading:
                    page.get_by_role("link", name=name).first.click()
                assert loading.value.status == 200, name
                assert page.url.startswith(address), name
            postgresql.stop()
            expect(page.locator("main.stale")).to_be_visible()
            postgresql.start()
            expect(page.locator("main.stale")).to_have_count(0)
    finally:
        postgresql.remove()
    assert missed == []
