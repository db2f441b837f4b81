"""Campaigns on real Celery workers, with real Redis and PostgreSQL, and what they survive."""

import json
import sys
import time

import pytest

import opfuzz
from storage.campaigns.status import campaign_status
from storage.findings.queries import Filters, find
from tests.devices import python_with_toy_device
from tests.interpreters import SIMULATED_GPU, python_with
from tests.rows import shards_in, start
from tests.servers import PASSWORD, ROOT, family, is_alive, wait_until
from workers.planning.dispatch import Message
from workers.service.broker import TASK, Broker, make_app

pytestmark = pytest.mark.slow

OPS, CASES, SEED = "cumprod,clip,fmax,isclose,std", 15000, 9
CELERY = (sys.executable, "-P", "-m", "celery", "-A", "opfuzz", "worker")


@pytest.fixture(scope="module")
def local_findings(tmp_path_factory):
    db = tmp_path_factory.mktemp("local") / "opfuzz.db"
    opfuzz.run(OPS, cases=CASES, seed=SEED, db=db)
    return sorted((each.title, each.call, each.hits) for each in opfuzz.findings(db=db))


class Running:
    """The campaign of `local_findings`, on two workers, once it has a finding and some cases."""

    def __init__(self, service):
        self.service, self.database = service, service.database()
        self.database.keep_waiting = lambda: True
        self.workers = [service.start_worker("--jobs", 1), service.start_worker("--concurrency", 1, command=CELERY)]
        wait_until(lambda: service.call("doctor", "workers").stdout.count("1 slot") == 2)
        started = service.json("campaign", "start", "--ops", OPS, "--cases", CASES, "--seed", SEED)
        assert (started["campaign"], started["state"], started["workers"], started["warnings"]) == (1, "running", 2, [])
        wait_until(lambda: self.status().cases and self.status().findings and len(self.shards()) == 2)
        self.early = {each.id for each in self.database.read(find, Filters())}

    def status(self):
        return self.database.read(campaign_status, 1)

    def shards(self):
        return shards_in(self.database, "running")

    def findings_at_the_end(self):
        """Checks that it was still running, that it ends by itself, and that nothing is lost or counted twice."""
        assert self.status().cases < CASES
        wait_until(lambda: self.status().ended, 180)
        status, found = self.status(), self.database.read(find, Filters())
        assert (status.state, status.cases, status.warnings) == ("finished", CASES, [])
        assert self.early <= {each.id for each in found}
        assert len({(each.title, each.call) for each in found}) == len(found) >= 8
        return sorted((each.title, each.call, each.hits) for each in found)


@pytest.fixture
def running(service):
    campaign = Running(service)
    yield campaign
    campaign.database.close()


def test_two_workers_find_what_a_local_run_does_though_each_shard_is_delivered_twice(running, broker, local_findings):
    with Broker(broker.url) as sender:
        while running.status().cases < CASES / 2:
            sender.send(Message("cpu", 1, shard.number) for shard in running.shards())
            time.sleep(0.3)
        sender.send(Message("cpu", 1, number) for number in range(1, 30))
    assert running.findings_at_the_end() == local_findings
    assert all(" found #" in worker.log() for worker in running.workers)


def test_a_campaign_outlives_kill_9_of_a_worker(running, local_findings):
    everyone = family(running.workers[0].pid)
    assert len(everyone) >= 4
    running.workers[0].kill()
    # The second try of its shard starts out knowing more, so a hit may go to another finding.
    assert [each[:2] for each in running.findings_at_the_end()] == [each[:2] for each in local_findings]
    assert not any(map(is_alive, everyone))


def test_a_campaign_outlives_redis_restarted_empty(running, broker, local_findings):
    broker.stop()
    wait_until(lambda: not running.shards())
    broker.start()
    assert running.findings_at_the_end() == local_findings
    assert all(worker.poll() is None for worker in running.workers)


def test_a_campaign_outlives_postgresql_down_for_20_seconds(running, postgresql, local_findings):
    postgresql.stop()
    try:
        down = running.service.call("campaign", "status", 1)
        time.sleep(20)
    finally:
        postgresql.start()
    assert down.returncode == 3
    assert PASSWORD not in down.stderr
    assert len(down.stderr.splitlines()) == 1
    assert running.findings_at_the_end() == local_findings


def test_a_shard_that_kills_every_worker_is_set_aside_after_three_tries(service):
    def start_worker():
        return service.start([*CELERY, "--concurrency", 1, "--include", "tests.deadly"], PYTHONPATH=str(ROOT))

    with service.database() as database:
        start(database, ["deadly", "cumprod"], cases=800)
        workers = [start_worker()]

        def has_ended():
            if workers[-1].poll() is not None:
                workers.append(start_worker())
            return database.read(campaign_status, 1).ended

        wait_until(has_ended, 180)
    assert [worker.poll() for worker in workers] == [-9, -9, -9, None]
    status = service.json("campaign", "status", 1)
    assert status["state"] == "incomplete"
    assert status["cases"] == 400
    assert status["findings"] > 0
    assert [(each["op"], each["tries"]) for each in status["set_aside"]] == [("deadly", 3)]
    assert "deadly on paddle:cpu was set aside after 3 tries" in service.call("campaign", "digest", 1).stdout


def test_a_campaign_waits_for_a_worker_and_stops_on_request(service, broker, tmp_path):
    started = service.call("campaign", "start", "--ops", "cumprod", "--time", "1h", "--name", "by day")
    assert started.returncode == 0
    assert "no worker is on the queue 'cpu'" in started.stderr
    assert service.call("doctor", "workers").returncode == 3

    marker, sender = tmp_path / "ran", make_app(broker.url)
    for args in ([f"touch {marker}", 1], [1, {"python": "/bin/sh"}], [2**70, 1], []):
        sender.send_task(TASK, args, queue="cpu")
    worker = service.start_worker("--jobs", 1)
    status = wait_until(lambda: (now := service.json("campaign", "status", "by day"))["cases"] and now)
    assert status["workers"] == 1
    assert status["rate"] > 0
    assert 3000 < status["seconds_left"] < 3600
    sandboxes = family(worker.pid)[1].children()
    wait_until(lambda: service.json("campaign", "status")["cases"] > status["cases"])
    assert family(worker.pid)[1].children() == sandboxes != []
    assert worker.log().count("names no shard") == 4
    assert not marker.exists()

    stopped = service.json("campaign", "stop", 1)
    assert stopped["state"] == "stopped"
    assert stopped["cases"] > status["cases"]
    everyone = family(worker.pid)
    worker.terminate()
    assert worker.wait(60) == 0
    wait_until(lambda: not any(map(is_alive, everyone)), 10)
    assert [(each["name"], each["state"]) for each in service.json("campaign", "list")] == [("by day", "stopped")]
    assert service.call("doctor", "workers").returncode == 3
    assert not (tmp_path / ".hypothesis").exists()


def test_a_gpu_worker_without_a_gpu_refuses_to_start(service):
    process = service.start([*CELERY, "--queues", "gpu"], CUDA_VISIBLE_DEVICES="")
    assert process.wait(120) == 3
    assert "opfuzz: no usable GPU: target torch:cuda:0 cannot start" in process.log()
    assert "Traceback" not in process.log()


def test_a_gpu_worker_has_a_slot_for_each_gpu_and_needs_no_paddle(service, tmp_path):
    python = python_with(tmp_path / "gpu", SIMULATED_GPU)
    worker = service.start_worker("--device", "gpu", "--python", f"torch={python}", "--python", f"paddle={python}")
    pairs = ["--subject", "torch:cuda", "--subject", "paddle:cuda"]
    done = service.call("campaign", "start", "--ops", "tanh,sin", "--cases", 800, *pairs, "--fail-on", "any", "--json")
    status = json.loads(done.stdout)
    assert (done.returncode, status["state"], status["findings"]) == (3, "incomplete", 0)
    assert [(pair["queue"], pair["cases"]) for pair in status["pairs"]] == [("gpu", 800), ("gpu", 0)]
    assert "target paddle:cuda:" in status["warnings"][0]
    assert "cannot import its framework" in status["warnings"][0]
    assert "2 slots on gpu" in worker.log()


def test_a_worker_runs_programs_and_stores_their_findings(service):
    service.start_worker("--jobs", 1)
    status = service.json("campaign", "start", "--ops", "program.views", "--cases", 100, "--seed", 1, "--wait")
    assert (status["state"], status["cases"]) == ("finished", 100)
    assert any("a write to a" in each["title"] for each in service.json("findings", "--family", "program"))


def test_another_device_has_its_own_queue_and_a_campaign_keeps_its_options_on_the_way(service, tmp_path):
    worker = service.start_worker("--device", "toy", "--python", f"paddle={python_with_toy_device(tmp_path / 'toy')}")
    options = ["--ops", "tanh", "--only", "float64", "--ulps", 0, "--cases", 300, "--wait"]
    status = service.json("campaign", "start", "--subject", "paddle:toy+FLAGS_use_stride_kernel=0", *options)
    assert [(pair["queue"], pair["cases"]) for pair in status["pairs"]] == [("toy", 300)]
    assert (status["only"], status["ulps"]) == (["float64"], 0)
    assert "2 slots on toy" in worker.log()
    assert {(each["subject"], each["dtype"], each["identical_share"]) for each in service.json("ops", "--ulps")} == {
        ("paddle 3.3.1 toy+FLAGS_use_stride_kernel=0", "float64", 1)
    }


@pytest.mark.parametrize(
    "args",
    [
        ("campaign", "start", "--broker", "redis://:hunter2@127.0.0.1:{redis}/0"),
        ("campaign", "start", "--broker", "redis://:hunter2/x@127.0.0.1:{redis}/0"),
        ("campaign", "start", "--broker", "redis://127.0.0.1:{redis}/0?password=hunter2"),
        ("campaign", "list", "redis://:hunter2@127.0.0.1:{redis}/0"),
        ("worker", "--broker", "redis://:hunter2@127.0.0.1:{redis}/0"),
        ("findings", "--db", "postgres://opfuzz:hunter2@127.0.0.1:{postgresql}/postgres"),
        ("findings", "--db", "postgresql://opfuzz:a@hunter2@127.0.0.1:{postgresql}/postgres"),
        ("findings", "--db", "postgresql://opfuzz@127.0.0.1:{postgresql}/postgres?password=hunter2"),
        ("findings", "--db", "postgresql:/opfuzz:hunter2@127.0.0.1:{postgresql}/postgres"),
        ("doctor", "database", "--db", "postgresql:/opfuzz:hunter2@127.0.0.1:{postgresql}/postgres"),
    ],
)
def test_no_error_shows_a_password(service, broker, postgresql, args):
    done = service.call(*(arg.format(redis=broker.port, postgresql=postgresql.port) for arg in args))
    assert done.returncode in (2, 3)
    assert "hunter2" not in done.stdout + done.stderr
    assert "Traceback" not in done.stderr
