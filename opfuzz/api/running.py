"""Running a campaign on this machine."""

import os
import warnings
from collections.abc import Sequence

from fuzzer.targets.target import DEFAULT_SUBJECT
from opfuzz.actions.silence import refuse_silent_plugins
from opfuzz.inputs.parsing import Names, database_url
from opfuzz.inputs.plans import local_pairs, make_plan
from storage.campaigns.status import CampaignSummary
from storage.database import Database
from workers.local.campaign import LocalCampaign


def run(
    ops: Names = None,
    *,
    family: Names = None,
    only: Names = None,
    ulps: int | None = None,
    time: str | float | None = None,
    cases: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    subject: str | Sequence[str] = DEFAULT_SUBJECT,
    reference: str | Sequence[str] | None = None,
    big: str | None = None,
    db: str | os.PathLike[str] | None = None,
) -> CampaignSummary:
    """Fuzzes as `opfuzz run` does, until `time` or `cases` is reached. With neither, for a minute."""
    plan = make_plan(
        local_pairs(subject, reference), ops, time, cases, seed, jobs, big, family=family, only=only, ulps=ulps
    )
    with Database(database_url(db)) as database:
        campaign = LocalCampaign(plan, database)
        summary = campaign.run()
        refuse_silent_plugins(database, summary.campaign)
    for warning in campaign.progress.warnings:
        warnings.warn(warning, RuntimeWarning, stacklevel=2)
    return summary
