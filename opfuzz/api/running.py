"""Running a campaign on this machine."""

import os
import warnings
from collections.abc import Sequence
from typing import Any

from fuzzer.targets.target import DEFAULT_SUBJECT
from opfuzz.actions.silence import refuse_silent_plugins
from opfuzz.inputs.campaign_options import RUN, with_keywords
from opfuzz.inputs.parsing import Names, database_url
from opfuzz.inputs.plans import local_plan
from storage.campaigns.status import CampaignSummary, campaign_status
from storage.database import Database
from workers.local.campaign import LocalCampaign


@with_keywords({name: option.written | None for name, option in RUN.items()})
def run(
    ops: Names = None,
    *,
    subject: str | Sequence[str] = DEFAULT_SUBJECT,
    reference: str | Sequence[str] | None = None,
    db: str | os.PathLike[str] | None = None,
    **given: Any,
) -> CampaignSummary:
    """Fuzzes as `opfuzz run` does, until `time` or `cases` is reached. With neither, for a minute."""
    plan = local_plan(given | {"ops": ops}, subject, reference)
    with Database(database_url(db)) as database:
        campaign = LocalCampaign(plan, database)
        summary = campaign.run()
        refuse_silent_plugins(database, database.read(campaign_status, summary.campaign))
    for warning in campaign.progress.warnings:
        warnings.warn(warning, RuntimeWarning, stacklevel=2)
    return summary
