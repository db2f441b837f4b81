"""Many writers at once, and one that freezes in the middle of a transaction."""

import signal
import sqlite3
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from msgspec.structs import replace

from storage.campaigns import shards
from storage.campaigns.heartbeats import Heartbeat
from storage.campaigns.status import campaign_status
from storage.database import Database
from storage.findings.groups import regroup
from storage.findings.queries import Filters, find
from storage.tables.findings import FindingRow
from storage.tables.locks import locked_row
from strategies.errors import UnavailableError
from tests.rows import add_copies, finish, recorder, shards_in, start
from workers.planning.dispatch import dispatch, reclaim

FREEZING = """
import os, signal, sys
from storage.database import Database
from storage.findings.evidence import lock_operators
with Database(sys.argv[1]).writing() as session:
    lock_operators(session, "cumprod")
    print("locked", flush=True)
    os.kill(os.getpid(), signal.SIGSTOP)
"""


@pytest.fixture
def url(postgresql):
    return postgresql.new_database()


@pytest.fixture
def shared(url):
    with Database(url, connections=8) as database:
        yield database


def join(database, count):
    slots = [Heartbeat("worker", "worker", ("cpu",)) for _ in range(count)]
    for slot in slots:
        database.write(slot.renew)
    return slots


def test_a_writer_that_stands_still_stops_no_other(shared, finding, monkeypatch):
    monkeypatch.setattr("storage.database.CONFLICT_SECONDS", 0)  # so that any wait is an error
    recorder(shared).record(replace(finding, signature="earlier"))
    campaign, (frozen, other) = start(shared, "abcd", seconds=600), join(shared, 2)
    [first] = shared.write(dispatch)
    with shared.writing() as session:
        frozen.renew(session)
        shards.claim(session, first.campaign, first.shard, frozen)
        dispatch(session)
        locked_row(session, FindingRow, id=1)
        session.flush()
        assert shared.write(shards.claim, first.campaign, first.shard, other) is None
        join(shared, 1)
        for _ in range(5):
            shared.write(other.renew)
            shared.write(reclaim)
            [message] = shared.write(dispatch, most=1)
            finish(shared, shared.write(shards.claim, message.campaign, message.shard, other).shard, cases=1)
    assert sum(shared.read(campaign_status, each).cases for each in (1, campaign)) == 5


def test_a_frozen_process_loses_its_locks(shared, url, finding):
    with subprocess.Popen([sys.executable, "-c", FREEZING, url], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"locked\n"
            recorder(shared).record(finding)
            assert process.poll() is None
        finally:
            process.send_signal(signal.SIGKILL)
    assert len(shared.read(find, Filters())) == 1


def test_giving_up_on_a_locked_sqlite_file_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr("storage.database.CONFLICT_SECONDS", 0)
    with (
        Database(f"sqlite:///{tmp_path}/a.db?timeout=0") as database,
        closing(sqlite3.connect(tmp_path / "a.db")) as other,
    ):
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(UnavailableError, match="another process keeps it locked"):
            start(database)


@pytest.mark.parametrize("jobs", [None, 2])
def test_slots_that_plan_at_once_run_each_case_once_and_each_operator_in_turn(shared, jobs):
    campaign = start(shared, "abcd", cases=4 * 38_000, jobs=jobs)

    def work(slot):
        while not shared.read(campaign_status, campaign).ended:
            for message in shared.write(dispatch, most=1):
                claimed = shared.write(shards.claim, campaign, message.shard, slot)
                running = Counter(each.op for each in shards_in(shared, "running"))
                assert max(running.values(), default=1) == 1
                assert running.total() <= (jobs or 4)
                if claimed:
                    finish(shared, claimed.shard)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, join(shared, 6)))
    assert shared.read(campaign_status, campaign).cases == 4 * 38_000


def test_groups_that_are_merged_at_once_become_one(shared, finding):
    recorder(shared).record(finding)
    add_copies(shared, *[{}] * 15)

    def link(session, number):
        row = locked_row(session, FindingRow, id=number)
        row.cause, row.joined_by = f"link {number // 2}", (number + 1) // 2
        regroup(session, [row])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: shared.write(link, number), [*range(1, 17, 2), *range(16, 0, -2)]))
    assert {each.group for each in shared.read(find, Filters())} == {1}
