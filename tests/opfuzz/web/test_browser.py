"""The pages in Chromium, with a real campaign's findings."""

import re

import pytest
from playwright.sync_api import expect

from storage.campaigns.heartbeats import Heartbeat
from storage.database import Database
from storage.tables.findings import FindingRow
from tests.commands import opfuzz_json, run_script
from tests.rows import start
from tests.web import TOKEN, serving

pytestmark = pytest.mark.slow

MARKUP = '<img src=x onerror="document.title=1"></pre></textarea><script>document.title=1</script>{{ 7*7 }}'


def test_the_alignment_page_leads_to_its_findings(page, tmp_path):
    db = tmp_path / "aligned.db"
    for subject in ("paddle:cpu", "paddle:cpu+threads=2"):
        opfuzz_json(
            "run", "--subject", subject, "--ops", "tan,abs", "--ulps", 0, "--cases", 800, "--seed", 1, "--db", db
        )
    with serving(db) as client:
        page.goto(str(client.base_url))
        page.get_by_role("link", name="Alignment").click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("cpu+threads=2 against torch")
        page.get_by_role("link", name="paddle 3.3.1 cpu against").click()
        expect(page.get_by_role("row", name=re.compile("^abs float32 forward"))).to_contain_text("100%")
        expect(page.get_by_role("row", name=re.compile("^tan float32 forward"))).not_to_contain_text("100%")
        page.get_by_role("link", name="findings of precision").click()
        page.get_by_role("link", name=re.compile(r"tan: float32 result is \d ulps? off")).first.click()
        expect(page.locator("main")).to_contain_text("is right, but more than 0 ulps from torch")


def test_the_compat_page_leads_from_an_api_to_its_findings(page, tmp_path):
    db = tmp_path / "compat.db"
    opfuzz_json(
        "run", "--subject", "paddle-compat:cpu", "--ops", "cummax,erfinv", "--cases", 800, "--seed", 1, "--db", db
    )
    with serving(db) as client:
        page.goto(str(client.base_url))
        page.get_by_role("link", name="Compat").click()
        expect(page.get_by_role("row", name=re.compile(r"^torch\.erfinv "))).to_contain_text("input=")
        page.get_by_role("link", name=re.compile("^different")).click()
        page.get_by_role("row", name=re.compile(r"^torch\.cummax ")).get_by_role("link").click()
        expect(page.locator("main")).to_contain_text("does not name its results values, indices")


def test_a_programs_page_shows_its_steps_and_its_roles(page, tmp_path):
    db = tmp_path / "programs.db"
    opfuzz_json("run", "--ops", "program.views", "--cases", 100, "--seed", 1, "--db", db)
    with serving(db) as client:
        page.goto(f"{client.base_url}/findings?kind=gradient")
        page.get_by_role("link", name=re.compile("a write to a (view|base), then")).first.click()
        expect(page.locator("main")).to_contain_text(re.compile(r"stop_gradient = False.*\.backward\(\)", re.DOTALL))
        expect(page.locator("main")).to_contain_text("that were tried")


def test_from_the_overview_to_a_triaged_finding_and_a_script_that_reproduces(page, db, tmp_path):
    with serving(db, OPFUZZ_TOKEN=TOKEN) as client:
        page.goto(str(client.base_url))
        page.locator("#new").get_by_role("link", name="remainder: crashes (SIGFPE)").first.click()
        number = int(page.url.rpartition("/")[2])
        expect(page.locator(".at-fault")).to_contain_text("dies of SIGFPE")
        expect(page.get_by_role("heading", name="Native stack")).to_be_visible()

        page.get_by_label("Status").select_option("reported")
        page.get_by_label("Note").fill("Sent\nupstream.")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("alert")).to_contain_text("needs the URL of its report")
        page.get_by_label("Report's URL").fill("https://example.com/issues/1")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("link", name="its report")).to_have_attribute("href", "https://example.com/issues/1")
        shown = opfuzz_json("show", number, "--db", db)
        assert (shown["status"], shown["changes"][-1]["note"]) == ("reported", "Sent\nupstream.")

        with page.expect_download() as download:
            page.get_by_label("Download script").click()
        download.value.save_as(script := tmp_path / download.value.suggested_filename)
        page.get_by_label("Copy script").click()
        expect(page.get_by_label("Copy script")).to_have_text("Copied")
        assert page.evaluate("navigator.clipboard.readText()") == script.read_text()
    done = run_script(script)
    assert script.name == f"finding_{number}_remainder_crash.py"
    assert done.returncode == 1
    assert "SIGFPE" in done.stdout


def test_filters_go_into_the_url_and_the_wrong_elements_are_marked(page, db):
    with serving(db) as client:
        page.goto(f"{client.base_url}/findings")
        page.get_by_label("Kind").select_option("value")
        page.get_by_role("button", name="Filter").click()
        expect(page).to_have_url(f"{client.base_url}/findings?kind=value")
        assert set(page.locator("tbody .tag").all_inner_texts()) == {"value"}
        page.locator("td.title a").first.click()
        blame = client.get(page.url.replace("/findings", "/api/findings")).json()["blame"]
        expect(page.locator("mark")).to_have_count(blame["wrong_elements"])

        page.get_by_role("link", name="Coverage").click()
        page.locator("tr", has=page.get_by_text("cumprod", exact=True)).get_by_title(re.compile("^int32")).click()
        expect(page.locator("tbody")).to_contain_text("int32 stays int32")


def test_stored_text_stays_text_and_each_page_fits_a_phone(page, db):
    with Database(str(db)) as database, database.writing() as session:
        row = session.get(FindingRow, 1)
        row.title, row.cause, row.url, row.rank = MARKUP, MARKUP, "javascript:document.title=1", 0
    opfuzz_json("triage", 1, "--note", MARKUP, "--db", db)
    page.set_viewport_size({"width": 320, "height": 700})
    with serving(db) as client:
        pages = (
            "",
            "findings",
            "findings?group=1",
            "coverage",
            "alignment",
            "compat",
            "campaigns",
            "campaigns/1",
            "api/",
        )
        for path in (*pages, f"findings?search={MARKUP}"):
            page.goto(f"{client.base_url}/{path}")
            assert page.locator("main img, main script").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth") <= 320, path
        page.goto(f"{client.base_url}/coverage")
        assert (
            page.evaluate("[...document.querySelectorAll('.heat th')].filter(x => x.scrollWidth > x.clientWidth + 1)")
            == []
        )
        expect(page.locator(".heat thead span").first).to_have_css("font-size", "11px")
        page.goto(f"{client.base_url}/findings/1")
        expect(page.locator("h1")).to_contain_text(MARKUP)
        expect(page.locator(".note")).to_have_text(MARKUP)
        assert page.locator("main img, main script, a[href^=javascript]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_an_empty_database_says_how_to_start_and_then_shows_what_runs_without_a_reload(page, tmp_path):
    with serving(tmp_path / "new.db") as client, Database(str(tmp_path / "new.db")) as database:
        page.goto(str(client.base_url))
        expect(page.locator("main")).to_contain_text("opfuzz run --time 10m")
        start(database, seconds=600, name="nightly")
        database.write(Heartbeat("worker", "node-7", ("cpu",), lease_seconds=600).renew)
        expect(page.locator("[data-live]")).to_contain_text(re.compile(r"campaign 1 \(nightly\).*node-7", re.DOTALL))


def test_the_static_report_has_the_same_pages_and_no_dead_link(page, db, tmp_path):
    folder = tmp_path / "report"
    assert opfuzz_json("report", "--out", folder, "--db", db)["files"] == len(list(folder.iterdir()))
    links = {
        link for file in folder.glob("*.html") for link in re.findall(r'(?:href|src)="([^"#]+)"', file.read_text())
    }
    assert {link for link in links if not link.startswith("https://github.com/")} == {x.name for x in folder.iterdir()}
    assert {f"finding-{each['id']}.html" for each in opfuzz_json("findings", "--db", db)} <= links
    page.goto((folder / "index.html").as_uri())
    page.get_by_role("link", name="Findings", exact=True).click()
    page.get_by_role("link", name="int32 stays int32").first.click()
    assert page.locator("form").count() == 0
    script = folder / page.get_by_label("Download script").get_attribute("href")
    with page.expect_download() as download:
        page.get_by_label("Download script").click()
    assert (download.value.path().read_text(), run_script(script).returncode) == (script.read_text(), 1)
