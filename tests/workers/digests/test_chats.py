"""Digests against mocks of the chat services. Each has the shape, the limit and the answers that its docs give."""

import json
from http.server import BaseHTTPRequestHandler

import pytest
from msgspec.structs import replace

from storage.campaigns.digest import Entry, load_digest
from storage.campaigns.lifecycle import close_campaign
from storage.campaigns.status import campaign_status
from storage.database import Database
from storage.tables.campaigns import CampaignRow
from tests.commands import opfuzz
from tests.rows import start
from tests.web import listening
from workers.digests.webhook import post_digest, post_due_digests

KEY = "0123456789abcdef"
TITLE = '卷积: <at user_id="all"></at> <!channel> <@all> [a](https://example.com) gives 1 instead of 2, ' + "long " * 12


def feishu(body, size):
    assert body["msg_type"] == "text"
    assert size <= 20 * 1024
    return body["content"]["text"]


def wecom(body, _):
    assert body["msgtype"] == "markdown"
    assert len(body["markdown"]["content"].encode()) <= 4096
    return body["markdown"]["content"]


def dingtalk(body, size):
    assert body["msgtype"] == "markdown"
    assert "opfuzz" in body["markdown"]["title"]
    assert size <= 20_000
    return body["markdown"]["text"]


def slack(body, _):
    assert list(body) == ["text"]
    assert len(body["text"]) <= 4000
    return body["text"]


def teams(body, size):
    [attachment] = body["attachments"]
    assert (body["type"], attachment["contentType"]) == ("message", "application/vnd.microsoft.card.adaptive")
    assert attachment["content"]["type"] == "AdaptiveCard"
    assert 2 * size <= 28_000
    return "\n".join(run["text"] for block in attachment["content"]["body"] for run in block["inlines"])


ERRCODE = (200, '{"errcode":0,"errmsg":"ok"}'), (200, f'{{"errcode":93000,"errmsg":"no way, {KEY}"}}')
# By path: what reads the text, then the answer that takes it and the one that refuses.
SERVICES = {
    f"/open-apis/bot/v2/hook/{KEY}": (
        feishu,
        (200, '{"code":0,"msg":"success"}'),
        (200, '{"code":9499,"msg":"no way"}'),
    ),
    f"/cgi-bin/webhook/send?key={KEY}": (wecom, *ERRCODE),
    f"/robot/send?access_token={KEY}": (dingtalk, *ERRCODE),
    f"/services/T01/B02/{KEY}": (slack, (200, "ok"), (400, "no way")),
    f"/webhookb2/a@b/IncomingWebhook/{KEY}/c": (teams, (200, "1"), (200, "Webhook message delivery failed: no way")),
    f"/workflows/a/triggers/manual/paths/invoke?sig={KEY}": (teams, (202, ""), (400, "no way")),
}


class Service(BaseHTTPRequestHandler):
    shown, refuses = [], False

    def do_POST(self):
        read, taken, refused = SERVICES[self.path]
        content = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            assert not self.refuses
            self.shown.append(read(json.loads(content), len(content)))
        except (AssertionError, KeyError):
            taken = refused
        self.send_response(taken[0])
        self.end_headers()
        self.wfile.write(taken[1].encode())


@pytest.fixture(scope="module")
def address():
    with listening(Service) as address:
        yield address


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    with Database(str(tmp_path_factory.mktemp("chats") / "chats.db")) as database:
        database.write(close_campaign, start(database), "finished")
        yield database


@pytest.mark.parametrize("path", SERVICES)
def test_each_takes_a_digest_of_1000_findings_and_mentions_nobody(address, database, path):
    entries = [Entry(number, "conv2d", "value", TITLE, "paddle:cpu", None, number) for number in range(1, 1001)]
    digest = replace(database.read(load_digest, 1), new=entries[:800], regressed=entries[800:900], fixed=entries[900:])
    assert post_digest(address + path, digest) is None
    text = Service.shown[-1]
    assert all(words in text for words in ("100 regressed, 800 new, 100 fixed", "Finding 801", "Finding 1:", " more"))
    assert not any(mention in text for mention in ("<!channel>", "<@all>", *["<at "] * ("open-apis" in path)))


@pytest.mark.parametrize("path", SERVICES)
def test_a_refusal_is_shown_and_due_again_whatever_its_status(address, database, monkeypatch, path):
    monkeypatch.setattr(Service, "refuses", True)
    database.write(close_campaign, campaign := start(database, webhook=address + path), "finished")
    post_due_digests(database)
    warning = database.read(campaign_status, campaign).warnings[-1]
    assert "the digest was not posted" in warning
    assert "no way" in warning
    assert KEY not in warning
    assert database.read(lambda session: session.get_one(CampaignRow, campaign).webhook_due)


@pytest.mark.parametrize(("refuses", "code", "said"), [(False, 0, "WeCom took a test"), (True, 3, "code 93000")])
def test_doctor_sends_a_test_message(address, monkeypatch, tmp_path, refuses, code, said):
    monkeypatch.setattr(Service, "refuses", refuses)
    done = opfuzz("doctor", "--webhook", f"{address}/cgi-bin/webhook/send?key={KEY}", cwd=tmp_path)
    assert done.returncode == code
    assert said in done.stdout
