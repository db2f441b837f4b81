"""No click erases a colleague's work, or one's own."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from storage.database import Database
from storage.findings.owners import Owner, replace_owners
from tests.opfuzz.web.templates.steps import colleague_sets, column, fill, listed, press, statuses
from tests.rows import add_copies
from tests.web import TOKEN, serving

pytestmark = pytest.mark.slow

URL, OTHER_URL = "https://example.com/1", "https://example.com/2"


def mark(page, status, *lines):
    for line in lines:
        page.get_by_label(f"Tick #{line}").check()
    page.get_by_label("Mark as").select_option(status)


def test_a_decision_on_a_group_leaves_its_reported_members_alone_unless_it_is_told_to(page, go, database):
    colleague_sets(database, [2], "reported", URL)
    go("/findings")
    mark(page, "reported", 1)
    page.get_by_label("Report's URL").fill(OTHER_URL)
    press(page, "Apply")
    expect(page.get_by_role("status")).to_contain_text("Left 1 alone, which have a report or are settled: #2")
    assert column(database, "url")[:4] == [OTHER_URL, URL, OTHER_URL, OTHER_URL]
    go("/findings?group=1")
    mark(page, "confirmed")
    press(page, "Apply")
    assert statuses(database)[:4] == ["reported"] * 4
    mark(page, "confirmed")
    page.get_by_label("Overwrite").check()
    press(page, "Apply")
    assert statuses(database)[:4] == ["confirmed"] * 4


@pytest.mark.parametrize(("changed", "status"), [(1, "intended"), (3, "confirmed")])
def test_a_tick_on_a_line_that_has_changed_saves_nothing_and_names_the_change(page, go, database, changed, status):
    go("/findings?status=new")
    mark(page, "fixed", 1, 5)
    page.get_by_label("Note").fill("Mine.")
    colleague_sets(database, [changed], status)
    before = statuses(database)
    press(page, "Apply")
    expect(page.get_by_role("alert")).to_contain_text(f"The last change was to #{changed}, by bob: {status}")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    assert statuses(database) == before
    assert [each.get_attribute("value") for each in page.locator("[name=line]:checked").all()] == ["5"]
    expect(page.get_by_label("Note")).to_have_value("Mine.")


def test_a_page_that_is_out_of_date_takes_a_note_and_no_status(page, go, database):
    go("/findings/5")
    colleague_sets(database, [5], "reported", URL)
    page.get_by_label("Status").select_option("intended")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("#5 has changed since you saw it")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    page.get_by_label("Status").select_option("")
    colleague_sets(database, [5], url=OTHER_URL)
    page.get_by_label("Note").fill("Seen.")
    press(page, "Save")
    expect(page.get_by_role("status")).to_be_in_viewport()
    assert (statuses(database)[4], column(database, "url")[4]) == ("reported", OTHER_URL)


def test_undo_says_what_it_takes_back_keeps_the_history_and_can_be_redone(page, go, database):
    colleague_sets(database, [5, 6], "confirmed", note="Both are real.")
    go("/findings/5")
    expect(page.locator("#triage")).to_contain_text("The last decision, by bob")
    press(page, "Undo")
    expect(page.locator("main")).to_contain_text("bob changed 2 findings")
    assert statuses(database)[4:6] == ["confirmed"] * 2
    press(page, "Undo for 2 findings")
    expect(page.get_by_role("status")).to_contain_text("Undone for 2 findings")
    expect(page.locator(".change")).to_contain_text(["undo by anyone", "by bob, since undone"])
    expect(page.locator(".note")).to_have_text("Both are real.")
    assert statuses(database)[4:6] == ["new"] * 2
    press(page, "Redo")
    press(page, "Redo for 2 findings")
    assert statuses(database)[4:6] == ["confirmed"] * 2


def test_a_link_in_a_note_leaves_the_report_and_a_wrong_url_can_be_removed(page, go, database):
    colleague_sets(database, [5], "reported", URL)
    go("/findings/5")
    page.get_by_label("Status").select_option("reported")
    page.get_by_label("Note").fill(f"As in {OTHER_URL}")
    press(page, "Save")
    assert column(database, "url")[4] == URL
    page.get_by_label("Status").select_option("confirmed")
    page.get_by_label("Report's URL").fill("")
    press(page, "Save")
    assert column(database, "url")[4] is None
    expect(page.locator(".change").first).to_contain_text(f"Report removed (was {URL})")


def test_notes_and_ticks_outlast_back_and_a_save_that_never_arrives(page, go, database):
    go("/findings")
    mark(page, "confirmed", 6)
    page.get_by_label("Note").fill("Half a")
    page.get_by_role("link", name="copy 5").click()
    page.get_by_label("Note").fill("Another")
    page.go_back()
    page.route("**/triage*", lambda route: route.fulfill(status=503, body="Down."), times=1)
    press(page, "Apply")
    page.go_back()
    expect(page.get_by_label("Note")).to_have_value("Half a")
    expect(page.get_by_label("Tick #6")).to_be_checked()
    press(page, "Apply")
    expect(page.get_by_label("Note")).to_have_value("")
    assert statuses(database)[4:6] == ["new", "confirmed"]
    go("/findings/5")
    expect(page.get_by_label("Note")).to_have_value("Another")


def test_a_draft_that_comes_back_knows_what_a_colleague_has_changed_meanwhile(page, go, database):
    go("/findings")
    mark(page, "intended", 5, 6)
    go("/findings/5")
    page.get_by_label("Report's URL").fill(OTHER_URL)
    go("/")
    colleague_sets(database, [5], "reported", URL)
    go("/findings/5")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("by bob")
    assert column(database, "url")[4] == URL
    press(page, "Save")
    assert column(database, "url")[4] == OTHER_URL
    go("/findings")
    expect(page.locator("[data-lost]")).to_have_text("No longer ticked, since they have changed: #5.")
    expect(page.get_by_label("Tick #6")).to_be_checked()


def test_a_family_narrows_and_search_finds_notes_and_reports(page, go, database):
    add_copies(database, {"op": "nn.functional.avg_pool2d", "family": "pooling"})
    colleague_sets(database, [6], "reported", URL, "Über-slow")
    found = {"family=pooling&op=cumprod": [], "family=pooling&op=avg_pool2d": [8]}
    for query, numbers in (found | {"search=Über-slow": [6], "search=example.com/1": [6]}).items():
        go(f"/findings?{query}")
        assert listed(page) == numbers, query


@pytest.mark.parametrize("name", ["sort", "shape", "scatter"])
def test_the_task_table_has_what_the_list_has_where_a_family_and_an_operator_share_a_name(page, go, database, name):
    add_copies(database, {"op": {"sort": "argsort", "shape": "flatten", "scatter": "scatter_nd"}[name]}, {"op": name})
    go(f"/findings?op={name}")
    assert {8, 9} <= set(lines := listed(page))
    page.get_by_role("link", name="Task table").click()
    assert all(f"opfuzz export {each}" in page.content() for each in lines if each != 7)


def test_owners_show_on_a_line_return_after_an_undo_and_reach_the_original(page, go, database):
    go("/findings/2")
    page.get_by_label("Assign to").fill("ann")
    press(page, "Save")
    database.write(replace_owners, [Owner("cumprod", "cy")])
    go("/findings")
    expect(page.get_by_role("row", name="#1").locator(".person")).to_have_text("ann, cy")
    go("/findings/2")
    press(page, "Undo")
    assert column(database, "assignee")[:4] == ["cy"] * 4
    go("/findings?group=1")
    for label, text in {"Duplicate of": "1", "Assign to": "dee", "Report's URL": URL}.items():
        page.get_by_label(label).fill(text)
    press(page, "Apply")
    assert statuses(database)[:4] == ["new"] + ["duplicate"] * 3
    assert (column(database, "assignee")[:4], column(database, "url")[:4]) == (["dee"] * 4, [URL] * 4)


def test_of_two_people_who_save_at_once_on_postgresql_one_wins_and_the_other_is_told(postgresql, browser, finding):
    wishes = {"ann": "confirmed", "bob": "intended"}
    with Database(url := postgresql.new_database()) as database, serving(url, OPFUZZ_TOKEN=TOKEN) as client:
        fill(database, finding)
        pages, bodies, together = {}, {}, threading.Barrier(2)
        for name, status in wishes.items():
            pages[name] = page = browser.new_page(http_credentials={"username": name, "password": TOKEN})
            page.goto(f"{client.base_url}/findings")
            mark(page, status, 1, 5)
            bodies[name] = page.locator("[data-draft]").evaluate("x => `${new URLSearchParams(new FormData(x))}`")

        def save(name):
            together.wait()
            return client.post("/triage", content=bodies[name], auth=(name, TOKEN)).status_code

        with ThreadPoolExecutor(2) as pool:  # a browser's clicks cannot be made to meet
            codes = dict(zip(pool.map(save, wishes), wishes, strict=True))
        assert sorted(codes) == [303, 409]
        winner, page = codes[303], pages[codes[409]]
        press(page, "Apply")
        expect(page.get_by_role("alert")).to_contain_text(f"by {winner}: {wishes[winner]}")
        assert statuses(database)[:6] == [wishes[winner]] * 5 + ["new"]
        for page in pages.values():
            page.close()
