"""Operators that never ran, or gave neither a comparison nor a failure. Having no finding says nothing about those."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fuzzer.search.dispositions import ABSENT, FAILURE, in_words
from storage.tables.campaigns import CampaignRow, PairRow, ShareRow
from storage.tables.spec import Diff, Drawing
from strategies.text import and_more, counted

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


def idle_operators(session: Session, campaigns: Sequence[int]) -> tuple[dict[int, list[str]], dict[int, list[str]]]:
    """By campaign: those that had no case on any pair, and those that had some and compared none. A check has none."""
    fuzzing = select(CampaignRow.id).where(CampaignRow.id.in_(campaigns), CampaignRow.is_a(Drawing))
    by_operator = ShareRow.campaign_id, ShareRow.op
    idle = select(*by_operator, func.max(ShareRow.cases)).where(ShareRow.campaign_id.in_(fuzzing))
    idle = idle.group_by(*by_operator).having(func.max(ShareRow.compared) == 0).order_by(*by_operator)
    not_run: dict[int, list[str]] = defaultdict(list)
    not_compared: dict[int, list[str]] = defaultdict(list)
    for campaign, op, cases in session.execute(idle):
        (not_compared if cases else not_run)[campaign].append(op)
    return not_run, not_compared


def left_out(session: Session, campaign: int) -> list[str]:
    """The operators that have cases on some pair, and ran none of them there."""
    waiting = select(ShareRow.op).filter_by(campaign_id=campaign, cases=0, has_no_case=False)
    return sorted(set(session.scalars(waiting)))


def not_run_in_words(operators: Sequence[str], verb: str = "had") -> str:
    named = ", ".join(operators[:NAMED]) + and_more(len(operators), NAMED)
    return f"{counted(len(operators), 'operator')} {verb} no case: {named}."


def silent_operators(session: Session, campaigns: Sequence[int]) -> dict[int, list[Silent]]:
    """By campaign. A check has none, since it gives each line its outcome."""
    columns = ShareRow.campaign_id, ShareRow.op, ShareRow.uncompared, ShareRow.examples, CampaignRow.is_a(Diff)
    several = select(PairRow.campaign_id).where(PairRow.number > 0)
    subject = select(PairRow.subject).where(
        PairRow.campaign_id == ShareRow.campaign_id, PairRow.number == ShareRow.pair, ShareRow.campaign_id.in_(several)
    )
    idle = (
        select(*columns, subject.scalar_subquery())
        .join_from(ShareRow, CampaignRow, ShareRow.campaign_id == CampaignRow.id)
        .where(ShareRow.campaign_id.in_(campaigns), ShareRow.cases > 0, ShareRow.compared == 0)
        .where(CampaignRow.is_a(Drawing))
        .order_by(ShareRow.op, ShareRow.pair)
    )
    found = defaultdict(list)
    for campaign, op, uncompared, examples, is_diff, one_of_several in session.execute(idle):
        is_absent = any(reason in uncompared for reason in ABSENT)
        if FAILURE not in uncompared and (is_absent or sum(uncompared.values()) >= ENOUGH_CASES):
            reason = _main_reason(uncompared)
            found[campaign].append(Silent(op, in_words(reason, of_a_diff=is_diff), examples[reason], one_of_several))
    return found


def never_compared(session: Session, campaign: int) -> list[Silent]:
    """All operators that ran and compared nothing on any pair, however few their cases, and though those failed."""
    compared = select(ShareRow.op).filter_by(campaign_id=campaign).where(ShareRow.compared > 0)
    idle = select(ShareRow.op, ShareRow.uncompared, ShareRow.examples).filter_by(campaign_id=campaign)
    found = []
    for op, uncompared, examples in session.execute(idle.where(ShareRow.cases > 0, ShareRow.op.not_in(compared))):
        reason = _main_reason(uncompared)
        found.append(Silent(op, in_words(reason), examples[reason], None))
    return found


def _main_reason(uncompared: dict[str, int]) -> str:
    """That a side lacks the function, or else the commonest."""
    return max([each for each in ABSENT if each in uncompared] or uncompared, key=uncompared.__getitem__)


def silence_warnings(silent: Sequence[Silent], campaign: int) -> list[str]:
    warnings = list(map(str, silent[:NAMED]))
    if more := len(silent[NAMED:]):
        listing = f"`opfuzz ops --coverage --campaign {campaign}`"
        warnings.append(f"{counted(more, 'more operator')} compared no case. {listing} says why.")
    return warnings
