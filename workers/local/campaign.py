"""Runs a campaign on this machine: plans shards, and hands each to a job process that is free."""

import contextlib
import os
import select
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import msgspec
from sqlalchemy.orm import Session

from fuzzer.execution.sandbox import physical_memory
from fuzzer.search.schedule import OVERTIME
from fuzzer.targets.settings import Settings
from fuzzer.targets.target import Target
from storage.campaigns import shards
from storage.campaigns.heartbeats import LOCAL_LEASE_SECONDS, Heartbeat
from storage.campaigns.lifecycle import Plan, close_campaign, start_campaign
from storage.campaigns.shards import Shard
from storage.campaigns.silence import silence_warnings, silent_operators
from storage.campaigns.status import CampaignSummary, campaign_summary
from storage.database import Database
from storage.tables.campaigns import CampaignRow, ShardKind
from storage.tables.spec import Big, Drawing, Fuzz
from strategies.errors import InputError, UnavailableError
from strategies.text import counted
from workers.capacity import default_jobs, devices_for
from workers.local.messages import Failed, Order, Ready, Report, Setup
from workers.planning.planner import take_shard
from workers.shard import ShardDone

POLL_SECONDS = 0.1
PULSE_SECONDS = 2.0
STOP_SECONDS = 3.5  # a job's grace, and time to store its counts
FAILURES_IN_A_ROW = 2 * shards.TRIES + 1  # of jobs, with no shard done in between: the cause is then no operator's

_decode_report = msgspec.json.Decoder(Report).decode


@dataclass
class Progress:
    campaign: int = 0
    builds: tuple[tuple[str, ...], ...] = ()  # of each pair; empty while the frameworks load
    seconds: float = 0.0
    cases: int = 0
    only_explains: bool = False  # the search is over
    created: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Job:
    def __init__(self, setup: Callable[[str], Setup]) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="opfuzz-", ignore_cleanup_errors=True)
        # -P keeps the working folder off the path, where a user's own `storage` or `workers` would shadow ours.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "workers.local.job"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C goes to the campaign alone, which then stops its jobs in order
        )
        assert self._process.stdin
        assert self._process.stdout
        self._orders, self._reports = self._process.stdin, self._process.stdout
        self.ready = False
        self.shard: Shard | None = None
        self._send(setup(self._folder.name))

    def fileno(self) -> int:
        return self._reports.fileno()

    @property
    def explains(self) -> bool:
        return self.shard is not None and self.shard.kind == ShardKind.EXPLAIN

    def assign(self, shard: Shard, seconds_left: float | None) -> None:
        self.shard = shard
        self._send(Order(shard, seconds_left))

    def read(self) -> Report:
        line = self._reports.readline()
        return _decode_report(line) if line else Failed(f"a job ended with code {self._process.wait()}")

    def ask_to_stop(self) -> None:
        self._orders.close()

    def end(self, by: float) -> None:
        self.ask_to_stop()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(max(by - time.monotonic(), 0))
        self._process.kill()  # its sandboxes go when their pipes close
        self._process.wait()
        self._reports.close()
        self._folder.cleanup()

    def _send(self, message: Setup | Order) -> None:
        with contextlib.suppress(BrokenPipeError):  # `read` reports a job that has gone
            self._orders.write(msgspec.json.encode(message) + b"\n")


class LocalCampaign:
    """The campaign is stored, and its clock starts, when the first job has loaded all targets."""

    def __init__(self, plan: Plan, database: Database) -> None:
        self._plan, self._database = plan, database
        pairs = list(map(plan.targets_of, range(len(plan.pairs))))
        targets = [target for pair in pairs for target in pair]
        devices, threads = devices_for(targets), max(target.threads for target in targets)
        big_bytes = plan.spec.big if isinstance(plan.spec, Big) else 0
        jobs = plan.spec.jobs or devices or default_jobs(big_bytes, threads, len(pairs))
        # With a number of cases, an operator's shards run one at a time.
        jobs = min(jobs, len(plan.operators) * len(pairs)) if plan.spec.cases else jobs
        if big_bytes * jobs > physical_memory():
            have = f"{physical_memory() / 2**30:.1f} GiB"
            raise InputError(f"--big is for each job, and this machine has {have} for {counted(jobs, 'job')}.")
        # With a job for each core, its three processes take turns there and keep their caches.
        cores = sorted(os.sched_getaffinity(0))
        pinned = len(cores) == jobs and not devices and threads == 1
        self._setups = [
            partial(
                Setup,
                database.url_with_password,
                plan.spec,
                tuple(tuple(each.on_device(number % max(devices, 1)) for each in pair) for pair in pairs),
                core=cores[number] if pinned else None,
            )
            for number in range(jobs)
        ]
        self._heartbeat = Heartbeat("run", "opfuzz run", (f"local.{uuid.uuid4().hex}",), jobs, LOCAL_LEASE_SECONDS)
        self._jobs: list[Job] = []
        self._id = 0  # until it is stored
        self._started = self._pulsed = 0.0
        self._failures = 0
        self.progress = Progress()

    def run(
        self, should_stop: Callable[[], bool] = lambda: False, on_progress: Callable[[Progress], None] = lambda _: None
    ) -> CampaignSummary:
        state = "stopped"
        self._database.keep_waiting = lambda: not should_stop()
        try:
            for setup in self._setups:
                self._jobs.append(Job(setup))
            while not should_stop() and self._is_wanted():
                if self._id and not self._assign_shards():
                    state = "finished"
                    break
                for job in select.select(self._jobs, [], [], POLL_SECONDS)[0]:
                    self._handle(job, job.read())
                on_progress(self.progress)
        finally:
            self._database.keep_waiting = lambda: state == "finished" and not should_stop()
            for job in self._jobs:
                job.ask_to_stop()
            by = time.monotonic() + (STOP_SECONDS if self._id else 0)
            for job in self._jobs:
                job.end(by)
            if self._id:
                self._database.write(self._close, state)
        if not self._id:
            raise KeyboardInterrupt
        silent = self._database.read(silent_operators, [self._id])[self._id]
        self.progress.warnings += silence_warnings(silent, self._id)
        on_progress(self.progress)
        return self._database.read(campaign_summary, self._id)

    def _is_wanted(self) -> bool:
        """False after `opfuzz campaign stop`."""
        if not self._id or time.monotonic() - self._pulsed < PULSE_SECONDS:
            return True
        self._pulsed = time.monotonic()
        return self._database.write(self._pulse)

    def _pulse(self, session: Session) -> bool:
        self._heartbeat.renew(session)
        for shard in filter(None, (job.shard for job in self._jobs)):
            shards.renew(session, shard, self._heartbeat)
        return session.get_one(CampaignRow, self._id).state != "stopped"

    def _assign_shards(self) -> bool:
        """False when all is done, or the overtime is used up too."""
        self.progress.seconds = time.monotonic() - self._started
        if (left := self._seconds_left(ShardKind.EXPLAIN)) is not None and left <= 0:
            return False
        for job in self._jobs:
            if job.ready and not job.shard:
                assigned = [each.shard.number for each in self._jobs if each.shard]
                if not (shard := self._database.write(take_shard, self._id, self._heartbeat, assigned)):
                    break
                job.assign(shard, self._seconds_left(shard.kind))
        self.progress.only_explains |= self._is_over() and any(job.explains for job in self._jobs)
        return any(job.shard for job in self._jobs) or not any(job.ready for job in self._jobs)

    def _is_over(self) -> bool:
        """With a number of cases, explaining begins only then."""
        left = self._seconds_left(ShardKind.FUZZ)
        return self._plan.spec.cases is not None or (left is not None and left <= 0)

    def _seconds_left(self, kind: ShardKind) -> float | None:
        if (seconds := self._plan.spec.time) is None:
            return None
        explains = kind == ShardKind.EXPLAIN and isinstance(self._plan.spec, Fuzz)
        return seconds + (OVERTIME if explains else 0) - self.progress.seconds

    def _handle(self, job: Job, report: Report) -> None:
        match report:
            case Ready():
                job.ready = True
                if not self._id:
                    self._start(report)
            case ShardDone():
                self._failures, job.shard = 0, None
                self.progress.cases += report.cases
                self.progress.created += report.created
            case Failed():
                self._failures += 1
                if not self._id or self._failures >= FAILURES_IN_A_ROW:
                    raise (InputError if report.is_bad_input else UnavailableError)(report.cause)
                self._replace(job, report.cause)

    def _start(self, ready: Ready) -> None:
        plan = self._plan
        if isinstance(plan.spec, Drawing):  # a check is resumed with the targets as they were typed
            plan = replace(plan, pairs=list(map(_with_settings, plan.pairs, ready.settings)))
        campaign = self._database.write(self._store, plan)
        self._id, self._started, self.progress.builds = campaign, time.monotonic(), ready.builds
        self.progress.campaign = campaign
        self.progress.warnings += ready.warnings

    def _store(self, session: Session, plan: Plan) -> int:
        self._heartbeat.renew(session)
        return start_campaign(session, plan, list(self._heartbeat.queues) * len(plan.pairs), is_local=True)

    def _replace(self, job: Job, cause: str) -> None:
        """One lost job must not end a night."""
        aside = job.shard and self._database.write(shards.fail, job.shard, self._heartbeat, cause)
        during = f" during {job.shard.op}" if job.shard else ""
        if aside:
            during += ", which is set aside"
        self.progress.warnings.append(f"a job was replaced{during}: {cause}")
        job.end(time.monotonic() + STOP_SECONDS)
        place = self._jobs.index(job)
        self._jobs[place] = Job(self._setups[place])

    def _close(self, session: Session, state: str) -> None:
        close_campaign(session, self._id, state)
        self._heartbeat.end(session)


def _with_settings(pair: tuple[Target, Target], settings: tuple[Settings, ...]) -> tuple[Target, Target]:
    subject, reference = (msgspec.structs.replace(each, settings=own) for each, own in zip(pair, settings, strict=True))
    return subject, reference
