"""Groups, their order, and findings as CSV, JUnit XML and bug reports."""

import csv
import io
import re
import sqlite3
from contextlib import closing
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import opfuzz as api
from tests.commands import opfuzz, opfuzz_json, run_script

HOSTILE = '=cmd()\x1b\0 ]]> <b a="&">\n```\n# heading @someone'


@pytest.fixture(scope="module")
def grouped_db(tmp_path_factory):
    db = tmp_path_factory.mktemp("groups") / "opfuzz.db"
    api.run("cumprod,vander,reduce_as,argmax,nn.functional.prelu,sign", cases=9000, seed=1, db=db)
    first, *others = (each.id for each in api.findings(kind="dtype", db=db))
    opfuzz("group", *others, "--with", first, "--db", db)
    return db


@pytest.fixture
def hostile_db(db):
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("UPDATE findings SET title = ?, call = ?", [HOSTILE, HOSTILE])
        connection.execute("UPDATE evidence SET json = json_set(json, '$.title', ?)", [HOSTILE.replace("\0", "")])
        connection.execute("UPDATE findings SET status = 'fixed' WHERE id = 1")
    return db


def listed_ids(*options):
    return [int(number) for number in re.findall(r"^ {0,4}(\d+)  ", opfuzz("findings", *options).stdout, re.MULTILINE)]


def test_a_listing_shows_a_group_once_with_its_size_and_in_order_of_rank(grouped_db):
    stored = {finding.id: finding for finding in api.findings(db=grouped_db)}
    widening = api.findings(kind="dtype", db=grouped_db)
    assert (len(widening), len({finding.group for finding in widening})) == (3, 1)
    assert api.findings(group=widening[-1].id, db=grouped_db) == widening
    heads = [stored[number] for number in listed_ids("--db", grouped_db)]
    assert sorted(head.group for head in heads) == sorted({finding.group for finding in stored.values()})
    assert heads == sorted(heads, key=lambda head: (head.status == "intended", head.rank))
    assert heads[0].rank < heads[-2].rank
    assert heads[-1].status == "intended"
    assert re.search(r"dtype +new +[\d,]+ +3  ", opfuzz("findings", "--db", grouped_db).stdout)
    assert sorted(listed_ids("--ungrouped", "--db", grouped_db)) == list(stored)
    assert opfuzz_json("show", widening[0].id, "--db", grouped_db)["group_members"] == [each.id for each in widening]


def test_csv_has_every_finding_and_no_formula(hostile_db):
    rows = list(csv.DictReader(io.StringIO(opfuzz("findings", "--format", "CSV", "--db", hostile_db).stdout)))
    stored = opfuzz_json("findings", "--db", hostile_db)
    assert (sorted(int(row["id"]) for row in rows), list(rows[0])) == ([f["id"] for f in stored], list(stored[0]))
    assert {row["title"] for row in rows} == {'\'=cmd()   ]]> <b a="&">\n```\n# heading @someone'}


def test_junit_fails_what_is_open_and_passes_what_is_fixed(hostile_db):
    [suite] = ElementTree.fromstring(opfuzz("findings", "--format", "junit", "--db", hostile_db).stdout)
    results = {int(test.get("name").split()[1]): "".join(child.tag for child in test) for test in suite}
    tags = {"new": "failure", "intended": "skipped", "fixed": ""}
    assert results == {finding.id: tags[finding.status] for finding in api.findings(db=hostile_db)}
    assert int(suite.get("failures")) == list(results.values()).count("failure") > 0
    assert '<b a="&">' in suite.find("*/failure").get("message")


def report(db, finding):
    return MarkdownIt().parse(opfuzz("export", finding.id, "--format", "markdown", "--out", "-", "--db", db).stdout)


def headings(tokens):
    return [tokens[place + 1].content for place, token in enumerate(tokens) if token.type == "heading_open"]


def test_a_bug_report_has_its_parts_and_code_that_runs(campaign_db, tmp_path):
    crash = api.findings("remainder", kind="crash", search="a 0 in y", db=campaign_db)[0]
    tokens = report(campaign_db, crash)
    parts = ["To reproduce", "Expected", "Actual", "Trigger", "Why it is wrong", "Source", "Versions", "Native stack"]
    assert headings(tokens)[:9] == [f"`{crash.title}`", *parts]
    assert "`paddle 3.3.1 cpu`, commit" in " ".join(token.content for token in tokens)
    value = api.findings("logsumexp", kind="value", search="nan instead of inf", db=campaign_db)[0]
    (path := tmp_path / "pasted.py").write_text(
        next(t.content for t in report(campaign_db, value) if t.type == "fence")
    )
    assert "nan" in run_script(path).stdout


def test_stored_text_stays_text_in_a_bug_report(hostile_db):
    tokens = report(hostile_db, api.findings(db=hostile_db)[0])
    assert [child.type for child in tokens[1].children] == ["code_inline"]
    assert "heading @someone" not in headings(tokens)


def test_unittests_are_named_for_discovery(campaign_db, tmp_path):
    written = opfuzz_json("export", "--kind", "dtype", "--format", "unittest", "--out", tmp_path, "--db", campaign_db)
    assert len(written) == len(list(tmp_path.glob("test_finding_*_dtype.py"))) > 0
