import pytest
from sqlalchemy import select

from storage.findings.groups import regroup
from storage.tables.findings import FindingRow
from tests.commands import opfuzz, opfuzz_json
from tests.rows import add_copies, recorder


@pytest.fixture
def db(database, database_url, finding):
    """Findings 1 and 2 have one cause, and so have 3 and 4."""
    recorder(database).record(finding)
    add_copies(database, *[{}] * 3)
    give_causes(database, "a", "a", "b", "b")
    return database_url


def give_causes(database, *causes):
    with database.writing() as session:
        for row, cause in zip(session.scalars(select(FindingRow).order_by(FindingRow.id)).all(), causes, strict=True):
            row.cause = cause
            regroup(session, [row])


def groups(database):
    return database.read(lambda session: session.scalars(select(FindingRow.group).order_by(FindingRow.id)).all())


def test_a_new_cause_splits_and_merges(db, database):
    assert groups(database) == [1, 1, 3, 3]
    give_causes(database, "b", "a", "b", "c")
    assert groups(database) == [1, 2, 1, 4]


def test_one_cause_on_two_targets_is_two_groups(db, database):
    with database.writing() as session:
        (row := session.get_one(FindingRow, 2)).subject = "paddle:cuda"
        regroup(session, [row])
    assert groups(database) == [1, 2, 3, 3]


def test_a_member_that_is_taken_out_stays_out_until_that_is_undone(db, database):
    assert "#1 is in group 1" in opfuzz("group", 1, "--apart", "--db", db).stdout
    give_causes(database, "b", "b", "b", "b")
    assert groups(database) == [1, 2, 2, 2]
    assert "Set apart from its group" in opfuzz("show", 1, "--db", db).stdout
    opfuzz("triage", "--undo", "--db", db)
    assert groups(database) == [1, 1, 1, 1]


def test_joined_groups_hold_when_causes_change_and_when_a_member_leaves(db, database):
    assert [each["group"] for each in opfuzz_json("group", 4, "--with", 2, "--db", db)] == [1] * 4
    give_causes(database, "a", "b", "c", "d")
    assert groups(database) == [1, 1, 1, 1]
    opfuzz("group", 2, "--apart", "--db", db)
    assert groups(database) == [1, 2, 1, 1]
    for _ in range(2):
        opfuzz("triage", "--undo", "--db", db)
    assert groups(database) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([1], "either --apart or --with"),
        ([1, "--apart", "--with", 2], "either"),
        ([1, "--with", 9], "9"),
        ([1, "--with", 2], "already"),
    ],
)
def test_a_bad_correction_changes_nothing(db, database, arguments, cause):
    done = opfuzz("group", *arguments, "--db", db)
    assert done.returncode == 2
    assert cause in done.stderr
    assert groups(database) == [1, 1, 3, 3]
