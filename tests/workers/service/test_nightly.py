"""Schedules, digests and webhooks."""

import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from zoneinfo import ZoneInfo

import pytest
from msgspec.structs import replace

from storage.campaigns.digest import load_digest
from storage.campaigns.lifecycle import close_campaign
from storage.campaigns.status import campaign_status
from storage.tables.campaigns import CampaignRow
from tests.commands import OPFUZZ
from tests.rows import plan, recorder, start
from tests.servers import wait_until
from workers.digests.markdown import digest_markdown
from workers.digests.webhook import post_due_digests
from workers.service.beat import Beat, Schedule

pytestmark = pytest.mark.slow


def schedule(cron, zone="UTC"):
    return Schedule("nightly", cron, ZoneInfo(zone), lambda: plan("a", seconds=60, name="nightly"))


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.fixture
def webhook():
    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.answers.pop(0) if server.answers else 204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.bodies, server.answers, server.url = [], [], f"http://127.0.0.1:{server.server_port}/hooks/secret-key"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("cron", "zone", "day", "turn"),
    [
        ("0 22 * * *", "Asia/Shanghai", "2026-12-25", "2026-12-25 14:00"),
        ("30 2 * * *", "Europe/Berlin", "2026-03-29", "2026-03-29 01:00"),  # 2:30 is skipped
        ("50 2 * * *", "Europe/Berlin", "2026-10-25", "2026-10-25 00:50"),  # 2:50 comes twice
    ],
)
def test_a_nightly_schedule_has_one_turn_a_day_in_its_zone(cron, zone, day, turn):
    moments = (utc(day) + timedelta(minutes=minutes) for minutes in range(0, 1440, 5))
    assert {schedule(cron, zone).due(moment) for moment in moments} == {None, utc(turn)}


def test_a_turn_starts_once_whoever_ticks_and_waits_for_the_campaign_before_it(database, monkeypatch):
    def tick(moment):
        monkeypatch.setattr("workers.service.beat.clock", lambda _: utc(moment))
        return Beat(database).tick([schedule("0 22 * * *")])

    assert [tick(f"2026-12-25 {at}") for at in ("21:59", "22:00", "22:01")] == [[], [1], []]
    assert tick("2026-12-26 22:00") == []
    database.write(close_campaign, 1, "finished")
    assert tick("2026-12-26 22:10") == [2]
    database.write(close_campaign, 2, "finished")
    assert tick("2026-12-26 22:11") == tick("2026-12-27 23:00") == []


def test_a_digest_is_posted_again_until_it_is_taken_and_its_url_is_then_forgotten(
    database, webhook, monkeypatch, caplog
):
    database.write(close_campaign, start(database, webhook=webhook.url), "finished")
    webhook.answers.append(503)
    for minutes, posts, complaint in ((0, 1, True), (0.5, 1, True), (2, 2, False), (999, 2, False)):
        monkeypatch.setattr(
            "workers.digests.webhook.clock", lambda _, later=minutes: datetime.now(UTC) + timedelta(minutes=later)
        )
        post_due_digests(database)
        warnings = database.read(campaign_status, 1).warnings
        assert len(webhook.bodies) == posts
        assert ("the digest was not posted: the webhook answered 503" in warnings) == complaint
    assert database.read(lambda session: session.get_one(CampaignRow, 1).webhook) is None
    assert "secret-key" not in caplog.text


def test_a_title_stays_text_in_markdown(database, finding):
    recorder(database).record(replace(finding, title="a` [b](c)\n# d <!channel> 1 < 2"))
    database.write(close_campaign, 1, "finished")
    markdown = digest_markdown(database.read(load_digest, 1))
    assert "- Finding 1: `dtype on paddle:cpu` `a' [b](c) # d < !channel> 1 < 2`\n" in markdown


def test_a_night_rechecks_then_fuzzes_then_posts_what_was_fixed(service, old_paddle, webhook, tmp_path):
    service.start_worker("--jobs", 1, "--python", f"old={old_paddle('3.0.0').partition('@')[2]}")
    options = ["--ops", "cumsum", "--cases", 1200, "--seed", 1, "--wait"]
    before = service.json("campaign", "start", "--subject", "paddle:cpu@old", *options)
    assert before["pairs"][0]["subject_build"] == "paddle 3.0.0 cpu"
    [fixed] = [each["id"] for each in service.json("findings") if "int32 stays int32" in each["title"]]
    [open_] = service.json("triage", fixed, "--status", "reported", "--note", "see https://example.com/7.")
    assert open_["url"] == "https://example.com/7"

    config = tmp_path / "opfuzz.toml"
    config.write_text('name = "nightly"\nschedule = "0 0 1 1 *"\n')
    beat = service.start([*OPFUZZ, "beat"])
    wait_until(lambda: "The next turn of nightly" in beat.log())
    config.write_text("not TOML")
    wait_until(lambda: "The schedules stay as they were" in beat.log())
    now = datetime.now(ZoneInfo("Asia/Shanghai"))
    config.write_text(
        f'name = "nightly"\nschedule = "{now.minute} {now.hour} * * *"\ntimezone = "Asia/Shanghai"\n'
        f'ops = ["cumsum", "cumprod"]\ncases = 800\nseed = 1\nwebhook = "{webhook.url}"\n'
    )
    [posted] = wait_until(lambda: webhook.bodies)
    assert posted.pop("text") == service.call("campaign", "digest", "nightly").stdout
    assert posted == service.json("campaign", "digest", 2)
    assert (fixed, "https://example.com/7") in [(each["id"], each["url"]) for each in posted["fixed"]]
    assert [each for each in posted["new"] if each["title"].startswith("cumprod: int32 stays int32 instead of int64")]
    assert (posted["regressed"], posted["coverage"]["compared"]) == ([], 2)
    assert posted["summary"]["pairs"][0]["rechecked"] == before["findings"]
    assert service.json("show", fixed)["status"] == "fixed"
    beat.terminate()
    assert (beat.wait(30), len(service.json("campaign", "list"))) == (0, 2)
    assert "secret-key" not in service.logs()
