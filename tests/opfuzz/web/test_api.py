"""The JSON API, health, metrics, and who may use them."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.commands import opfuzz, opfuzz_json
from tests.rows import recorder
from tests.servers import PASSWORD, PostgreSQL
from tests.web import TOKEN, serving

NOTE = {"json": {"note": "Seen."}}


@pytest.fixture(scope="module")
def client(campaign_db):
    """Its tests change nothing."""
    with serving(campaign_db) as client:
        yield client


def test_it_gives_what_the_command_line_gives(client, campaign_db):
    listed = client.get("/api/findings?op=cum*&op=sign&kind=dtype,value&ungrouped=true").json()
    expected = opfuzz_json("findings", "--op", "cum*,sign", "--kind", "dtype,value", "--db", campaign_db)
    assert sorted((line["finding"] for line in listed["lines"]), key=lambda each: each["id"]) == expected != []
    assert client.get("/api/findings/2").json() == opfuzz_json("show", 2, "--db", campaign_db)
    report = opfuzz("export", 2, "--format", "markdown", "--out", "-", "--db", campaign_db).stdout
    assert client.get("/api/findings/2/exports/markdown").text == report


def test_a_campaign_has_its_course_over_time_and_its_digest(client):
    campaign = client.get("/api/campaigns/1").json()
    cases, findings = ([each[name] for each in campaign["samples"]] for name in ("cases", "findings"))
    assert (cases, findings) == (sorted(cases), sorted(findings))
    assert 0 == cases[0] < cases[1] < cases[-1] == campaign["digest"]["summary"]["cases"]
    assert client.get("/api/campaigns").json()["campaigns"] == [campaign["status"]]


def test_the_heat_map_tells_agreement_from_findings_and_missing_kernels(client):
    operators = client.get("/api/coverage").json()["operators"]
    assert (operators["cumprod"]["dtypes"]["int32"], operators["logsumexp"]["dtypes"]["bool"]) == (
        "finding",
        "unsupported",
    )
    assert "agrees" in operators["sign"]["dtypes"].values()


def test_metrics_count_the_findings(client, campaign_db):
    families = {each.name: each.samples for each in text_string_to_metric_families(client.get("/metrics").text)}
    assert sum(each.value for each in families["opfuzz_findings"]) == len(opfuzz_json("findings", "--db", campaign_db))
    assert (
        families["opfuzz_campaigns_running"][0].value
        == 0
        < families["opfuzz_last_campaign_end_timestamp_seconds"][0].value
    )


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/api/findings/999", 404, "no finding 999"),
        (f"/api/campaigns/{10**30}", 404, "no campaign"),
        ("/api/findings?op=cumsun", 400, "Did you mean 'cumsum'"),
        ("/api/findings?knid=crash", 400, "knid"),
        ("/api/findings?page=0", 400, "page"),
        ("/api/coverage?subject=paddle:cuda", 404, "no campaign has run"),
        ("/static/%2e%2e/app.py", 404, "Not Found"),
    ],
)
def test_a_bad_request_names_its_cause(client, path, status, cause):
    answer = client.get(path)
    assert answer.status_code == status
    assert cause in answer.json()["error"]


@pytest.mark.parametrize("path", ["/api/findings/1/triage", "/findings/1/triage"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "rebound.example", "Sec-Fetch-Site": "same-origin"},
    ],
    ids=str,
)
def test_another_site_cannot_write(client, path, headers):
    assert client.post(path, headers=headers, **NOTE).status_code == 403


def test_a_huge_body_is_refused(client):
    assert client.post("/findings/1/triage", content=b"x" * 300_000).status_code == 413
    assert client.post("/findings/1/triage", content=iter([b"note=1"])).status_code == 411


@pytest.mark.parametrize(
    ("options", "token", "read", "write", "with_the_token"),
    [
        ([], "", 200, 200, 200),
        (["--host", "0.0.0.0"], "", 200, 403, 403),
        (["--host", "0.0.0.0"], TOKEN, 200, 401, 200),
        (["--private"], TOKEN, 401, 401, 200),
    ],
)
def test_who_needs_the_token(db, options, token, read, write, with_the_token):
    with serving(db, *options, OPFUZZ_TOKEN=token) as client:

        def post(secret):
            return client.post("/api/findings/1/triage", headers={"Authorization": f"Bearer {secret}"}, **NOTE)

        assert {client.get(path).status_code for path in ("/", "/api/findings", "/metrics", "/openapi.json")} == {read}
        assert (post("wrong").status_code, post(TOKEN).status_code) == (write, with_the_token)
        assert client.get("/healthz").status_code == 200
    notes = [each["note"] for each in opfuzz_json("show", 1, "--db", db)["changes"]]
    assert notes == ["Seen."] * [write, with_the_token].count(200)


NOBODY = 65534


def status_for_another_user(client, request):
    """The kernel gives a socket to the user whose process makes it."""
    os.seteuid(NOBODY)
    try:
        connection = socket.socket()
    finally:
        os.seteuid(0)
    with connection:
        connection.connect((client.base_url.host, client.base_url.port))
        body = '{"note": "theirs"}'
        headers = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
        connection.sendall(f"{request} HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode())
        return int(connection.recv(100).split()[1])


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
@pytest.mark.parametrize(("mode", "read"), [(0o644, 200), (0o600, 403)])
def test_without_a_token_another_user_may_do_no_more_than_the_file_allows(db, mode, read):
    db.chmod(mode)
    with serving(db) as client:
        assert status_for_another_user(client, "POST /api/findings/1/triage") == 403
        assert status_for_another_user(client, "GET /api/findings") == read
        assert client.post("/api/findings/1/triage", **NOTE).status_code == 200
    assert [each["note"] for each in opfuzz_json("show", 1, "--db", db)["changes"]] == ["Seen."]


def test_many_findings_are_triaged_by_a_filter_and_undone(db):
    with serving(db) as client:
        before = client.get("/api/tasks").text
        decided = client.post("/api/triage", json={"filter": {"group": 1}, "ids": [2], "assignee": "ann"}).json()
        theirs = client.get("/api/findings?assignee=ann&ungrouped=true").json()["lines"]
        assert {line["finding"]["id"] for line in theirs} == set(decided["ids"]) >= {1, 2}
        assert client.post("/api/triage", json={"status": "fixed"}).status_code == 400
        assert client.post(f"/api/decisions/{decided['decision']['id']}/undo").json()["undone"] == len(theirs)
        assert client.get("/api/tasks").text == before


def test_a_browser_that_leaves_early_causes_no_traceback(db):
    requests = ["GET /static/style.css", "GET /findings", "POST /findings/1/triage", "POST /api/findings/1/triage"]
    with serving(db) as client:
        for asked in requests * 20:
            with socket.create_connection((client.base_url.host, client.base_url.port)) as browser:
                browser.sendall(f"{asked} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n".encode())
        assert client.get("/healthz").status_code == 200


def test_a_server_that_cannot_start_says_why(client, tmp_path):
    for options, code, cause in (
        (["--port", client.base_url.port], 3, "already in use"),
        (["--port", 0, "--private"], 2, "needs a token"),
        (["--port", 0, "--token", "short"], 2, "16 or more"),
    ):
        done = opfuzz("serve", *options, cwd=tmp_path)
        assert done.returncode == code
        assert cause in done.stderr
        assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_every_page_answers_on_either_database_and_schemathesis_finds_no_fault(
    database, database_url, finding, tmp_path
):
    recorder(database).record(finding)
    with serving(database_url) as client:
        pages = (
            "",
            "findings",
            "findings/1",
            "coverage",
            "alignment",
            "compat",
            "campaigns",
            "campaigns/1",
            "live",
            "metrics",
        )
        for path in pages:
            assert client.get(f"/{path}").status_code == 200, path
        checks = "--checks=not_a_server_error,response_schema_conformance,status_code_conformance"
        program, schema = Path(sys.executable).with_name("schemathesis"), f"{client.base_url}/openapi.json"
        command = [program, "run", schema, checks, "--max-examples=25", "--seed=1", "--phases=coverage,fuzzing"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "Tested: 19" in done.stdout, done.stdout


def test_it_answers_503_while_postgresql_is_down_and_recovers(server_programs):
    postgresql = PostgreSQL()
    try:
        with serving(postgresql.new_database()) as client:
            postgresql.stop()
            answers = [client.get(path, headers={"Accept": "text/html"}) for path in ("/healthz", "/", "/api/findings")]
            assert {(each.status_code, PASSWORD in each.text) for each in answers} == {(503, False)}
            postgresql.start()
            assert client.get("/healthz").status_code == 200
    finally:
        postgresql.remove()
