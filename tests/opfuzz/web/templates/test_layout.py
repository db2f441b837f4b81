"""The pages can be read, and used by keyboard."""

import pytest
from playwright.sync_api import expect

from tests.opfuzz.web.templates.steps import colleague_sets
from tests.rows import add_copies

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("width", [320, 701, 768, 900, 921, 1151, 1280])
def test_a_mixed_group_leaves_room_for_the_titles(page, go, database, width):
    colleague_sets(database, [2], "reported", "https://example.com/1", assignee="someone-with-a-long-name")
    colleague_sets(database, [3], "confirmed")
    colleague_sets(database, [4], "intended")
    page.set_viewport_size({"width": width, "height": 700})
    for path in ("/findings", "/", "/campaigns/1"):
        go(path)
        assert page.locator("td.title").first.bounding_box()["width"] >= 250, path
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path


def test_the_triage_bar_is_in_view_and_one_key_away(page, go, database):
    add_copies(database, *[{}] * 45)
    go("/findings")
    page.locator("[name=line]").last.check()
    expect(page.get_by_role("button", name="Apply")).to_be_in_viewport()
    for path, label in (("/findings", "Mark as"), ("/findings/1", "Status")):
        go(path)
        page.keyboard.press("t")
        expect(page.get_by_label(label)).to_be_focused()
        expect(page.get_by_label(label)).to_be_in_viewport()


def test_on_a_phone_the_first_new_finding_is_on_the_first_screen(page, go):
    page.set_viewport_size({"width": 320, "height": 568})
    go("/")
    expect(page.locator("#new td.title").first).to_be_in_viewport()
