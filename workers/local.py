"""Runs a campaign on this machine: plans shards, and hands each to a job process that is free."""

import contextlib
import os
import select
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from fuzzer.targets import Target
from storage.database import Database
from storage.queries import CampaignSummary, campaign_summary
from storage.recording import end_campaign, start_campaign
from strategies.errors import UnavailableError
from workers.messages import Failed, Ready, Report, Setup, Shard, ShardDone
from workers.planner import Planner

POLL_SECONDS = 0.1
STOP_SECONDS = 3.5  # a job's grace, and time to store its counts
JOB_BYTES = 1 << 30  # a job with its two sandboxes
FAILURES_IN_A_ROW = 3  # of jobs, with no shard done in between: the cause is then no operator's

_decode_report = msgspec.json.Decoder(Report).decode


@dataclass(frozen=True)
class Plan:
    operators: list[str]
    subject: Target
    reference: Target
    seed: int
    seconds: float | None
    cases: int | None
    jobs: int


@dataclass
class Progress:
    builds: tuple[str, ...] = ()  # empty while the frameworks load
    seconds: float = 0.0
    cases: int = 0
    created: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def default_jobs() -> int:
    """One for each core that this process may use, as far as memory allows."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // JOB_BYTES))


class Job:
    def __init__(self, setup: Setup) -> None:
        # -P keeps the working folder off the path, where a user's own `storage` or `workers` would shadow ours.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "workers.job"],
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
        self.since = 0.0
        self._send(setup)

    def fileno(self) -> int:
        return self._reports.fileno()

    def assign(self, shard: Shard) -> None:
        self.shard, self.since = shard, time.monotonic()
        self._send(shard)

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

    def _send(self, message: Setup | Shard) -> None:
        with contextlib.suppress(BrokenPipeError):  # `read` reports a job that has gone
            self._orders.write(msgspec.json.encode(message) + b"\n")


class LocalCampaign:
    """The campaign is stored, and its clock starts, when the first job has loaded both frameworks."""

    def __init__(self, plan: Plan, database: Database) -> None:
        self._plan, self._database = plan, database
        self._setup = Setup(database.url.render_as_string(hide_password=False), plan.subject, plan.reference)
        self._jobs: list[Job] = []
        self._planner: Planner | None = None
        self._id = 0
        self._started = 0.0
        self._failures = 0
        self._failed_operators: set[tuple[str, ...]] = set()
        self.progress = Progress()

    def run(
        self, should_stop: Callable[[], bool] = lambda: False, on_progress: Callable[[Progress], None] = lambda _: None
    ) -> CampaignSummary:
        plan, state = self._plan, "stopped"
        try:
            # With a number of cases, an operator's shards run one at a time.
            for _ in range(min(plan.jobs, len(plan.operators)) if plan.cases else plan.jobs):
                self._jobs.append(Job(self._setup))
            while not should_stop():
                if self._planner and not self._assign_shards(self._planner):
                    state = "finished"
                    break
                for job in select.select(self._jobs, [], [], POLL_SECONDS)[0]:
                    self._handle(job, job.read())
                on_progress(self.progress)
        finally:
            for job in self._jobs:
                job.ask_to_stop()
            by = time.monotonic() + (STOP_SECONDS if self._planner else 0)
            for job in self._jobs:
                job.end(by)
            if self._planner:
                end_campaign(self._database, self._id, state)
        if not self._planner:
            raise KeyboardInterrupt
        return campaign_summary(self._database, self._id)

    def _assign_shards(self, planner: Planner) -> bool:
        """False when the time is up or the cases are done."""
        self.progress.seconds = time.monotonic() - self._started
        if self._plan.seconds is not None and self.progress.seconds >= self._plan.seconds:
            return False
        for job in self._jobs:
            if job.ready and not job.shard and (shard := planner.next()):
                job.assign(shard)
        return any(job.shard for job in self._jobs) or not any(job.ready for job in self._jobs)

    def _handle(self, job: Job, report: Report) -> None:
        match report:
            case Ready():
                job.ready = True
                if self._planner is None:
                    self._start(report)
            case ShardDone():
                self._failures = 0
                self.progress.cases += report.cases
                self.progress.created += report.created
                self._release(job, retire=not report.cases)
            case Failed():
                self._failures += 1
                if self._planner is None or self._failures >= FAILURES_IN_A_ROW:
                    raise UnavailableError(report.cause)
                self._replace(job, report.cause)

    def _start(self, ready: Ready) -> None:
        plan = self._plan
        self._id = start_campaign(
            self._database, plan.subject, plan.reference, plan.operators, plan.seed, plan.seconds, plan.cases
        )
        self._planner = Planner(self._id, plan.operators, plan.seed, plan.cases)
        self._started, self.progress.builds = time.monotonic(), ready.builds

    def _release(self, job: Job, *, retire: bool) -> None:
        if self._planner and job.shard:
            self._planner.ended(job.shard, time.monotonic() - job.since, retire=retire)
        job.shard = None

    def _replace(self, job: Job, cause: str) -> None:
        """One lost job must not end a night. An operator that takes a second job with it is set aside."""
        operators = job.shard.operators if job.shard else ()
        again = bool(operators) and operators in self._failed_operators
        self._failed_operators.add(operators)
        during = f" during {', '.join(operators)}" + ", which is set aside" * again if operators else ""
        self.progress.warnings.append(f"a job was replaced{during}: {cause}")
        self._release(job, retire=again)
        job.end(time.monotonic() + STOP_SECONDS)
        self._jobs[self._jobs.index(job)] = Job(self._setup)
