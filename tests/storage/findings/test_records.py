import pytest

from opfuzz.actions import details
from opfuzz.actions.details import read_records
from storage.database import Database
from storage.findings.life import life_story
from storage.findings.queries import Filters, find
from strategies.errors import NotFoundError
from tests.commands import opfuzz_json
from tests.rows import add_copies


def test_each_finding_gets_its_own_rows_however_they_are_batched(db, monkeypatch):
    monkeypatch.setattr(details, "AT_ONCE", 2)
    opfuzz_json("triage", 3, "--of", 2, "--db", db)
    with Database(str(db)) as database:
        add_copies(database, {"group_id": 1, "rank": 0})
        copy = database.read(find, Filters())[-1].id
        third, first, second, last = read_records(database, [3, 1, 2, copy])
        assert [each.row.id for each in (third, first, second, last)] == [3, 1, 2, copy]
        assert (third.changes, third.replays) == database.read(life_story, 3)
    assert [change.new for change in third.changes] == ["duplicate"]
    assert (first.changes, first.duplicates) == ([], [])
    assert [each.id for each in second.duplicates] == [3]
    assert first.group == last.group
    assert first.group[0].id == copy
    assert [seen.hits for seen in second.history] == [second.row.hits]
    assert (second.history[0].subject[:6], second.history[0].reference[:5]) == ("paddle", "torch")


@pytest.mark.parametrize("number", [0, 9999, 2**70])
def test_an_id_that_no_finding_has_is_refused(campaign_db, number):
    with Database(str(campaign_db), read_only=True) as database, pytest.raises(NotFoundError, match="numbered 1 to"):
        list(read_records(database, [1, number]))
