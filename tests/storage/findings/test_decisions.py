"""Triage of many findings, undoing it, owners, and the table of a fix drive."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from opfuzz.actions.choosing import Choice
from opfuzz.actions.triaging import parse_triage
from opfuzz.formats.tasks import task_tables
from opfuzz.inputs.owners_file import read_owners
from storage.findings.life import life_story
from storage.findings.owners import Owner, replace_owners
from storage.findings.queries import Filters, find
from storage.findings.undoing import latest, redo, undo
from strategies.errors import InputError
from tests.commands import opfuzz
from tests.rows import add_copies, recorder

URL = "https://example.com/1"
IN_LINALG = [{"kind": "function", "file": "python/paddle/tensor/linalg.py", "line": 1, "symbol": "norm"}]


@pytest.fixture
def stored(database, finding):
    recorder(database).record(finding)
    pool, norm = {"op": "nn.functional.max_pool2d", "family": "pooling"}, {"op": "linalg.norm", "source": IN_LINALG}
    add_copies(database, {"group_id": 1, "status": "fixed"}, pool | {"group_id": 1}, norm | {"family": "norm"})
    return database


def triage(database, choice, status=None, note="", url=None, of=None, assignee=None):
    return database.write(parse_triage(status, note, url, of, assignee).apply, choice).decision


def column(database, name):
    return [getattr(each, name) for each in database.read(find, Filters())]


def test_undoing_decisions_in_turn_gives_back_every_field_and_redoing_them_makes_them_again(stored):
    def state():
        return stored.read(find, Filters())

    def history():
        return sum(len(stored.read(life_story, number)[0]) for number in range(1, 5))

    rulings = st.sampled_from(
        [{"status": "fixed"}, {"status": "reported", "url": URL}, {"of": 4}, {"assignee": "ann"}, {"note": "Seen."}]
    )

    @settings(max_examples=10)
    @given(st.lists(st.tuples(st.lists(st.integers(1, 3), min_size=1, unique=True), rulings), max_size=4))
    def check(decisions):
        before = state()
        made = [each for ids, ruling in decisions if (each := triage(stored, Choice(ids), **ruling)).findings]
        after, kept = state(), history()
        for _ in made:
            stored.write(undo, stored.read(latest, "", "undo").id)
        assert (state(), history()) == (before, kept + sum(each.findings for each in made))
        for each in made:
            stored.write(redo, each.id)
        assert state() == after
        for _ in made:
            stored.write(undo, stored.read(latest, "", "undo").id)
        assert state() == before

    check()


def test_undo_leaves_a_finding_that_has_changed_since(stored):
    first = triage(stored, Choice([1, 3]), "confirmed")
    triage(stored, Choice([3]), "intended")
    assert (stored.write(undo, first.id).undone, column(stored, "status")) == (1, ["new", "fixed", "intended", "new"])


def test_a_line_is_the_open_part_of_a_group_and_the_original_is_spared(stored):
    triage(stored, Choice(filters=Filters(), lines=[1]), of=1)
    assert (column(stored, "status"), column(stored, "duplicate_of")) == (
        ["new", "fixed", "duplicate", "new"],
        [None, None, 1, None],
    )


@pytest.mark.parametrize(
    ("owners", "assignees"),
    [
        ([("*", "all"), ("pooling", "pat")], ["all", "all", "pat", "all"]),
        ([("F.max_*", "pat"), ("/python/paddle/tensor/lin*.py", "lin")], [None, None, "pat", "lin"]),
        ([("python/paddle/", "py"), ("cumprod", None)], [None, None, "py", "py"]),
        (
            [("python/paddle/tensor/*", "near"), ("python/paddle/*", "far"), ("cumprod", None)],
            [None, None, "near", "near"],
        ),
        ([("*", "all"), ("math.*", "name"), ("linalg.py", "file")], ["all", "all", "all", "file"]),
    ],
)
def test_the_last_pattern_that_matches_a_name_a_family_or_a_file_decides(stored, owners, assignees):
    stored.write(replace_owners, [Owner(*each) for each in owners])
    assert column(stored, "assignee") == assignees


def test_a_new_finding_gets_its_owner_and_a_persons_choice_stays(database, finding):
    database.write(replace_owners, [Owner("cum*", "ann")])
    recorder(database).record(finding)
    assert [each.id for each in database.read(find, Filters(assignees=["ANN"]))] == [1]
    triage(database, Choice([1]), assignee="nobody")
    database.write(replace_owners, [Owner("*", "bob")])
    recorder(database).record(finding)
    assert column(database, "assignee") == [None]


def test_a_file_of_owners_reads_as_windows_saves_it_and_names_a_bad_line(tmp_path):
    (path := tmp_path / "OWNERS").write_bytes("# Ours\r\n\r\n*\t@ann @bob # first\r\nfft.*\r\n".encode("utf-8-sig"))
    assert read_owners(str(path)) == [Owner("*", "ann"), Owner("fft.*", None)]
    path.write_text("* @ann\nOwners of March\n")
    with pytest.raises(InputError, match="OWNERS: line 2: 'of' is neither"):
        read_owners(str(path))


def test_the_task_table_has_a_row_for_each_group_and_its_text_stays_text(stored):
    triage(stored, Choice([3]), "reported", url=f"{URL}|x", assignee="ann")
    *group, last = stored.read(find, Filters())
    lines = task_tables([*group, replace(last, title="a | b\n# c", assignee="[x](y)")]).decode().splitlines()
    assert [line for line in lines if line.startswith("#")] == ["# 2 tasks, 0 done", "## norm", "## scan"]
    norm, scan = (line.split(" | ") for line in lines if "opfuzz export" in line)
    assert (norm[1:3], norm[4]) == (
        ["`a \\| b # c`", "`function norm at python/paddle/tensor/linalg.py:1`"],
        "`[x](y)`",
    )
    assert scan[4:] == ["@ann", f"<{URL}%7Cx>", "1 fixed, 1 reported, 1 new |"]


@pytest.mark.slow
def test_the_command_line_assigns_triages_a_group_and_undoes_it(db, tmp_path):
    def call(*args):
        return opfuzz(*args, "--db", db)

    (tmp_path / "OWNERS").write_text("cumprod @ann\n")
    [owned] = json.loads(call("owners", tmp_path / "OWNERS", "--json").stdout)
    done = call("triage", "--assigned-to", "ann", "--with-status", "new", "--status", "confirmed")
    assert f"Changed {owned['findings']} findings. To take it back:  opfuzz triage --undo 1" in done.stderr
    assert "| @ann |  | confirmed |" in call("findings", "--assignee", "ann", "--format", "tasks").stdout
    assert call("triage", "--undo").returncode == 0
    assert json.loads(call("findings", "--status", "confirmed", "--json").stdout) == []
    assert f"stands again for {owned['findings']} findings" in call("triage", "--redo").stdout
    call("triage", 1, "--status", "reported", "--url", URL)
    assert "are settled: #1" in call("triage", "--all", "--status", "new").stderr
    assert json.loads(call("show", 1, "--json").stdout)["status"] == "reported"
    call("triage", "--all", "--status", "new", "--url", "", "--overwrite")
    assert {(each["status"], each["url"]) for each in json.loads(call("findings", "--json").stdout)} == {("new", None)}
