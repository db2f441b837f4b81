"""The pages say what the database holds."""

import re
from collections import Counter
from datetime import timedelta

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect
from sqlalchemy import update

from fuzzer.search.support import Support
from fuzzer.search.tally import Tally
from storage.campaigns.heartbeats import Heartbeat
from storage.campaigns.lifecycle import close_campaign
from storage.tables.base import now
from storage.tables.campaigns import CampaignRow, HeartbeatRow
from storage.tables.findings import FindingRow
from tests.commands import opfuzz, opfuzz_json
from tests.opfuzz.web.templates.steps import listed
from tests.rows import add_copies, finish, recorder, shards_in, start
from tests.web import serving

pytestmark = pytest.mark.slow

OPS = ("--ops", "sqrt,argmax,cumsum,max,tril,logsumexp,cummin", "--seed", 1)


def tiles(page):
    counted = (re.fullmatch(r"([\d,]+)(.*)", each) for each in page.locator(".tile").all_text_contents())
    return {each[2]: int(each[1].replace(",", "")) for each in counted}


def ids_under(page, name):
    page.locator(".tiles").get_by_role("link", name=name).click()
    page.goto(f"{page.url}&ungrouped=true")
    return set(listed(page))


def test_the_overview_the_tiles_the_digest_and_the_map_tell_what_the_diff_printed(page, old_paddle, tmp_path):
    db = ("--db", tmp_path / "diff.db")
    base = old_paddle("3.0.0")
    opfuzz_json("run", "--subject", base, *OPS, "--cases", 3000, *db)
    newer = opfuzz("run", *OPS, "--cases", 3000, *db).stdout
    printed = opfuzz("diff", "--base", base, "--head", "paddle:cpu", *OPS, "--cases", 7000, *db).stdout
    counts = {name: int(re.findall(rf"(\d+) {name}\b", printed)[-1]) for name in ("broke", "fixed")}
    assert all(counts.values()), printed
    with serving(db[1]) as client:
        digest = opfuzz_json("campaign", "digest", 3, *db)
        heading = opfuzz("campaign", "digest", 3, *db).stdout.splitlines()[0]
        assert heading.startswith(f"# opfuzz diff 3: {counts['broke']} broke")
        assert client.get("/api/campaigns/3").json()["status"]["news"].items() >= counts.items()
        for name, count in counts.items():
            assert len(ids := {each["id"] for each in digest[name]}) == count
            for path in ("campaigns/3", "?after=2"):
                page.goto(f"{client.base_url}/{path}")
                assert (next(iter(tiles(page))), tiles(page)[name]) == ("broke", count), path
                expect(page.locator("main section").first).to_have_id("broke")
                assert ids_under(page, name) == ids, path

        page.goto(f"{client.base_url}/campaigns")
        row = page.get_by_role("row", name="diff 3")
        expect(row.locator("[data-unit=broke]")).to_have_text(str(counts["broke"]))
        expect(row).to_contain_text("base paddle 3.0.0 cpu, head paddle 3.3.1 cpu")
        fixed_here = page.get_by_role("row", name="campaign 2").locator("[data-unit=fixed]").inner_text()
        assert int(fixed_here) > 0
        assert f" {fixed_here} fixed" in newer

        page.goto(f"{client.base_url}/coverage")
        red = set(page.locator("tbody tr:has(td.finding) th").all_inner_texts())
        assert red == {each["op"] for each in (*digest["broke"], *digest["changed"])}
        for state, names in {"finding": ("broke", "changed"), "fixed": ("fixed",)}.items():
            page.goto(f"{client.base_url}/coverage")
            for address in page.locator(f"td.{state} a").evaluate_all("links => links.map(each => each.href)"):
                page.goto(f"{address}&ungrouped=true")
                assert set() < set(listed(page)) <= {each["id"] for name in names for each in digest[name]}, address


def test_a_check_is_shown_as_one(page, tmp_path):
    opfuzz_json("check", 'paddle.abs(Tensor([2],"float32"))', "--db", db := tmp_path / "check.db")
    with serving(db) as client:
        page.goto(f"{client.base_url}/campaigns")
        page.get_by_role("link", name="check 1").click()
        expect(page.locator("h1")).to_contain_text("Check 1")


def test_what_two_campaigns_of_a_night_found_is_new_on_one_morning(page, go, database):
    for campaign in (1, start(database, name="second")):
        database.write(close_campaign, campaign, "finished")
    go("/")
    assert tiles(page)["new"] == 6
    page.get_by_role("link", name="Mark as read").click()
    expect(page.locator("h1")).to_contain_text("Since you last looked")
    assert tiles(page)["new"] == 0
    add_copies(database, {"first_seen": now()})
    page.reload()
    assert tiles(page)["new"] == 1

    page.get_by_role("link", name="Forget my last look").click()
    with database.writing() as session:
        session.execute(update(CampaignRow).values(started=(old := now() - timedelta(days=2)), ended=old))
        session.execute(update(FindingRow).values(first_seen=old))
    database.write(close_campaign, start(database, name="first"), "finished")
    page.reload()
    assert tiles(page)["new"] == 0


def test_a_killed_run_has_stopped_when_it_was_last_heard_of(page, go, database):
    database.write(Heartbeat("run", "opfuzz run", ("cpu",), 1, 60).renew)
    with database.writing() as session:
        session.execute(update(CampaignRow).values(is_local=True, started=now() - timedelta(hours=3)))
        session.execute(update(HeartbeatRow).values(alive_until=now() - timedelta(hours=2, minutes=29)))
    go("/")
    expect(page.locator("[data-live]")).to_contain_text("No campaign is running")
    expect(page.locator("#campaigns")).to_contain_text(re.compile("campaign 1, stopped.* in 30 min", re.DOTALL))
    go("/campaigns/1")
    expect(page.locator("main")).to_contain_text(re.compile("stopped.*has run for 30 min", re.DOTALL))


def test_the_map_adds_up_its_builds_campaigns_and_a_cell_lists_only_their_findings(page, go, database, finding):
    add_copies(database, {"op": "cast", "dtypes": " float8_e5m2 "})
    support = Support(returned=Counter(float64=5), reference_returned=Counter(float64=5))
    recorder(database).finish(Tally(cases=5, compared=5), support, 1)
    older = recorder(database, "3.0.0")
    older.record(replace(finding, signature="old"))
    older.finish(Tally(cases=5, hits=Counter(["old"])), Support(), 1)
    start(database, ["cumprod", "abs"], only=("empty",))
    recorder(database).finish(Tally(cases=1), Support(), 1)
    go("/coverage")
    expect(page.locator("main")).to_contain_text("1 operator tried on this build")
    row = page.get_by_role("row", name="cumprod")
    expect(row.locator(".agrees")).to_have_count(1)
    expect(page.get_by_role("row", name="cast").get_by_title("float8_e5m2: a finding")).to_be_visible()
    row.locator("td.finding a").first.click()
    page.goto(f"{page.url}&ungrouped=true")
    assert sorted(listed(page)) == [1, 2, 3, 4]


def test_the_map_has_a_filter_and_is_one_stop_for_the_tab_key(page, go, database):
    finish(database, *shards_in(database, "running"))
    page.set_viewport_size({"width": 320, "height": 700})
    go("/coverage")
    assert page.locator(".maps a").evaluate_all("links => links.filter(each => each.tabIndex >= 0).length") == 1
    assert page.locator(".maps td.finding").first.bounding_box()["height"] >= 24
    page.locator(".maps a").first.focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".maps td a").first).to_be_focused()
    page.get_by_label("Operator or family").fill("pooling")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator(".maps tbody th")).to_have_text(["F.max_pool2d"])
