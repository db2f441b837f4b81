"""How campaigns move on, without processes: the test plays the workers, the broker and the clock."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from fuzzer.targets.target import Target
from storage.campaigns import shards
from storage.campaigns.heartbeats import Heartbeat
from storage.campaigns.lifecycle import start_campaign, stop_campaign
from storage.campaigns.status import campaign_status
from strategies.errors import InputError
from tests.rows import TARGETS, finish, plan, shards_in, start
from workers.planning.dispatch import dispatch, reclaim

GPU = Target("paddle", "cuda"), Target("torch", "cpu")
NIGHTLY = Target("paddle", "cpu", "nightly"), Target("paddle", "cpu")


class World:
    def __init__(self, database, monkeypatch):
        self.database, self.now, self.slots = database, datetime.now(UTC), []
        for module in (
            "storage.campaigns.lifecycle",
            "storage.campaigns.heartbeats",
            "storage.campaigns.shards",
            "storage.campaigns.status",
            "workers.planning.dispatch",
            "workers.planning.planner",
        ):
            monkeypatch.setattr(f"{module}.clock", lambda _: self.now)

    def join(self, name="worker", queues=("cpu",)):
        self.slots.append(slot := Heartbeat("worker", name, queues))
        self.database.write(slot.renew)
        return slot

    def sweep(self, after=0):
        """Time passes, in which the slots stay alive but renew no lease."""
        self.now += timedelta(seconds=after)
        for slot in self.slots:
            self.database.write(slot.renew)
        self.database.write(reclaim)
        return self.database.write(dispatch)

    def claim(self, message, slot):
        claimed = self.database.write(shards.claim, message.campaign, message.shard, slot)
        return claimed and claimed.shard

    def status(self, campaign=1):
        return self.database.read(campaign_status, campaign)


@pytest.fixture
def world(database, monkeypatch):
    return World(database, monkeypatch)


def test_each_slot_gets_one_shard_and_a_newcomer_another(world):
    start(world.database, "abcd", seconds=60)
    assert world.sweep() == []
    assert world.status().warnings == ["no worker is on the queue 'cpu', so its shards wait."]
    world.join(), world.join()
    assert (len(world.sweep()), world.sweep()) == (2, [])
    world.join("other")
    assert len(world.sweep()) == 1
    assert (world.status().workers, world.status().slots, world.status().warnings) == (2, 3, [])


def test_a_shard_is_claimed_once_and_only_from_its_queue(world):
    start(world.database, seconds=60, jobs=1)
    first, second, gpu = world.join(), world.join(), world.join(queues=("gpu",))
    [message] = world.sweep()
    assert [bool(world.claim(message, slot)) for slot in (gpu, first, second)] == [False, True, False]


def test_a_message_is_sent_again_only_if_a_slot_is_idle(world):
    start(world.database, "ab", seconds=60)
    busy, leaving = world.join(), world.join()
    taken, lost = world.sweep()
    world.claim(taken, busy)
    assert (world.sweep(after=1), world.sweep(after=3)) == ([], [lost])
    world.slots.remove(leaving)
    world.database.write(leaving.end)
    assert world.sweep(after=4) == []


def test_pairs_go_to_their_own_queues(world):
    start(world.database, seconds=60, pairs=[TARGETS, GPU, NIGHTLY])
    world.join(), world.join("gpu", ("gpu",))
    assert sorted(message.queue for message in world.sweep()) == ["cpu", "gpu"]
    assert world.status().warnings == ["no worker is on the queue 'cpu.nightly', so its shards wait."]


def test_campaigns_take_turns_on_one_slot(world):
    for _ in range(3):
        start(world.database, seconds=60)
    slot, turns = world.join(), Counter()
    for _ in range(9):
        [message] = world.sweep(after=1)
        finish(world.database, world.claim(message, slot))
        turns[message.campaign] += 1
    assert turns == {1: 3, 2: 3, 3: 3}


def test_a_deadly_shard_is_set_aside_and_takes_no_bystander_along(world):
    start(world.database, "ab", cases=2)
    slots, tries = (world.join(), world.join()), Counter()
    while messages := world.sweep(after=20):
        running = [world.claim(message, slot) for message, slot in zip(messages, slots, strict=False)]
        tries.update(shard.op for shard in running)
        if "a" not in [shard.op for shard in running]:  # or it kills both slots
            finish(world.database, running[0])
    status = world.status()
    assert (tries, status.state, status.cases) == ({"a": 3, "b": 2}, "incomplete", 1)
    assert [(each.op, each.tries) for each in status.set_aside] == [("a", 3)]


def test_a_pair_is_abandoned_only_when_every_worker_has_declined_it(world):
    start(world.database, seconds=600, jobs=1)
    broken, other = world.join("broken"), world.join("other")
    for slot in [broken] * 5 + [other] * 3:
        [message] = world.sweep()
        world.database.write(shards.decline, world.claim(message, slot), slot, "no such module")
    assert world.sweep() == []
    assert (world.status().state, world.status().set_aside) == ("stopped", [])
    assert "no worker can start it. other: no such module" in world.status().warnings[0]


@pytest.mark.parametrize("state", ["finished", "stopped"])
def test_a_campaign_that_is_over_waits_for_its_running_shards(world, state):
    start(world.database, "ab", seconds=5 if state == "finished" else 600)
    slot, _ = world.join(), world.join()
    taken, waiting = world.sweep()
    shard = world.claim(taken, slot)
    if state == "stopped":
        world.database.write(stop_campaign, 1)
        assert not world.database.write(shards.renew, shard, slot)
    assert (world.sweep(after=6), world.status().ended) == ([], None)
    finish(world.database, shard)
    world.sweep()
    assert (world.status().state, world.status().ended, world.status().cases) == (state, world.now, 64)
    assert world.claim(waiting, slot) is None


def test_a_local_run_that_was_killed_ends_as_stopped(world):
    run = Heartbeat("run", "opfuzz run", ("local.x",))
    world.database.write(run.renew)
    world.database.write(start_campaign, plan("a", seconds=600), list(run.queues), is_local=True)
    world.join()
    assert (world.sweep(after=10), world.status().state) == ([], "running")
    assert (world.sweep(after=10), world.status().state) == ([], "stopped")


def test_two_campaigns_of_one_name_never_run_at_once(world):
    start(world.database, seconds=5, name="nightly")
    with pytest.raises(InputError, match="campaign 1 is named 'nightly' too"):
        start(world.database, seconds=5, name="nightly")
    world.sweep(after=6)
    assert start(world.database, seconds=5, name="nightly") == 2


@pytest.mark.parametrize("seed", range(4))
def test_whatever_is_lost_repeated_or_late_each_case_counts_once(world, seed):
    start(world.database, "abcde", cases=9000)
    random, queue, running = Random(seed), [], []
    slots = [world.join() for _ in range(3)]
    for _ in range(2000):
        queue += world.sweep(after=random.choice([0, 0, 1, 4]))
        if world.status().ended:
            break
        queue = [message for message in queue for _ in range(random.choice([0, 1, 1, 1, 2]))]
        while queue and (shard := world.claim(queue.pop(random.randrange(len(queue))), random.choice(slots))):
            running += [shard] * random.choice([0, 1, 1, 1, 1, 2])
        if running:
            finish(world.database, running.pop(random.randrange(len(running))))
    status, aside = world.status(), shards_in(world.database, "aside")
    assert status.state == "finished"
    assert 9000 - 1800 * len(aside) <= status.cases <= 9000 - sum(shard.cases for shard in aside)
    assert shards_in(world.database, "waiting") == shards_in(world.database, "running") == []
