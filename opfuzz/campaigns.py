"""Running a campaign on this machine."""

import os
import secrets
import warnings

from fuzzer.targets import DEFAULT_REFERENCE, DEFAULT_SUBJECT, parse_target
from opfuzz.parsing import Names, database_url, parse_duration, within
from storage.database import Database
from storage.queries import CampaignSummary
from strategies.catalogue import select
from workers.local import LocalCampaign, Plan, default_jobs

DEFAULT_SECONDS = 60.0
MAX_JOBS, MAX_CASES, MAX_SEED = 256, 10**15, 2**63 - 1


def make_plan(
    ops: Names,
    time: str | float | None,
    cases: int | None,
    seed: int | None,
    jobs: int | None,
    subject: str,
    reference: str,
) -> Plan:
    return Plan(
        operators=[op.name for op in select(ops)],
        seconds=parse_duration(time) if time is not None else DEFAULT_SECONDS if cases is None else None,
        cases=None if cases is None else within(cases, 1, MAX_CASES, "the number of cases"),
        seed=secrets.randbelow(2**31) if seed is None else within(seed, 0, MAX_SEED, "the seed"),
        jobs=min(default_jobs(), MAX_JOBS) if jobs is None else within(jobs, 1, MAX_JOBS, "the number of jobs"),
        subject=parse_target(subject),
        reference=parse_target(reference),
    )


def run(
    ops: Names = None,
    *,
    time: str | float | None = None,
    cases: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    subject: str = DEFAULT_SUBJECT,
    reference: str = DEFAULT_REFERENCE,
    db: str | os.PathLike[str] | None = None,
) -> CampaignSummary:
    """Fuzzes as `opfuzz run` does, until `time` or `cases` is reached. With neither, for a minute."""
    plan = make_plan(ops, time, cases, seed, jobs, subject, reference)
    with Database(database_url(db)) as database:
        campaign = LocalCampaign(plan, database)
        summary = campaign.run()
    for warning in campaign.progress.warnings:
        warnings.warn(warning, RuntimeWarning, stacklevel=2)
    return summary
