"""Operators that ran, and gave neither a comparison nor a failure. Having no finding says nothing about those."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from fuzzer.search.reasons import ABSENT, FAILURE, in_a_diff
from storage.tables.campaigns import CampaignRow, PairRow, ShareRow
from strategies.text import counted

# Fewer can all be invalid, or in dtypes without a kernel, by chance. A missing function needs no more than one.
ENOUGH_CASES = 100
NAMED = 5


class Silent(NamedTuple):
    op: str
    reason: str  # the commonest
    example: str
    subject: str | None  # if the campaign has several

    def __str__(self) -> str:
        where = f" on {self.subject}" if self.subject else ""
        return f"no case of {self.op} was compared{where}, because {self.reason}: {self.example}"


def silent_operators(session: Session, campaigns: Sequence[int]) -> dict[int, list[Silent]]:
    """By campaign."""
    columns = ShareRow.campaign_id, ShareRow.op, ShareRow.uncompared, ShareRow.examples, CampaignRow.diff_reference
    several = select(PairRow.campaign_id).where(PairRow.number > 0)
    subject = select(PairRow.subject).where(
        PairRow.campaign_id == ShareRow.campaign_id, PairRow.number == ShareRow.pair, ShareRow.campaign_id.in_(several)
    )
    idle = (
        select(*columns, subject.scalar_subquery())
        .join_from(ShareRow, CampaignRow, ShareRow.campaign_id == CampaignRow.id)
        .where(ShareRow.campaign_id.in_(campaigns), ShareRow.cases > 0, ShareRow.compared == 0)
        .order_by(ShareRow.op, ShareRow.pair)
    )
    found = defaultdict(list)
    for campaign, op, uncompared, examples, is_diff, one_of_several in session.execute(idle):
        absent = [reason for reason in ABSENT if reason in uncompared]
        if FAILURE not in uncompared and (absent or sum(uncompared.values()) >= ENOUGH_CASES):
            reason = max(absent or uncompared, key=uncompared.__getitem__)
            found[campaign].append(
                Silent(op, in_a_diff(reason) if is_diff else reason, examples[reason], one_of_several)
            )
    return found


def silence_warnings(silent: Sequence[Silent], campaign: int) -> list[str]:
    warnings = list(map(str, silent[:NAMED]))
    if more := len(silent[NAMED:]):
        listing = f"`opfuzz ops --coverage --campaign {campaign}`"
        warnings.append(f"{counted(more, 'more operator')} compared no case. {listing} says why.")
    return warnings
