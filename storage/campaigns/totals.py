"""What campaigns add up to, whether they still have their detail or are folded."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Integer, bindparam, func, select
from sqlalchemy.orm import Session

from storage.campaigns.silence import idle_operators, silence_warnings, silent_operators
from storage.tables.campaigns import ShareRow
from storage.tables.findings import SightingRow
from storage.tables.totals import BuildTotalsRow, CampaignTotalsRow, unpack

_CHOSEN = bindparam("campaigns", expanding=True, type_=Integer)
_BY_PAIR = (
    select(ShareRow.campaign_id, ShareRow.pair)
    .add_columns(*map(func.sum, (ShareRow.cases, ShareRow.compared, ShareRow.unconfirmed, ShareRow.rechecked)))
    .add_columns(func.count(), func.count().filter(ShareRow.compared > 0))
    .where(ShareRow.campaign_id.in_(_CHOSEN))
    .group_by(ShareRow.campaign_id, ShareRow.pair)
)
_MET = (
    select(SightingRow.campaign_id, func.count(SightingRow.finding_id.distinct()))
    .where(SightingRow.campaign_id.in_(_CHOSEN))
    .group_by(SightingRow.campaign_id)
)
_STORED = select(CampaignTotalsRow.campaign_id, CampaignTotalsRow.totals, CampaignTotalsRow.folded).where(
    CampaignTotalsRow.campaign_id.in_(_CHOSEN)
)


class PairCounts(NamedTuple):
    cases: int = 0
    compared: int = 0
    unconfirmed: int = 0
    rechecked: int = 0
    operators: int = 0
    operators_compared: int = 0


class Totals(Struct):
    """Of one campaign."""

    pairs: dict[int, PairCounts]  # a check has none until its first lines are in
    findings: int
    not_run: list[str]
    not_compared: list[str]
    warnings: list[str]  # of silent operators, once it has ended
    folded: bool = False


class Runs(Struct, omit_defaults=True):
    """A sum of one operator's shares, under the names of their columns."""

    cases: int = 0
    compared: int = 0
    valid: int = 0
    valid_compared: int = 0
    returned: dict[str, int] = {}
    refused: dict[str, int] = {}
    reference_returned: dict[str, int] = {}
    reference_refused: dict[str, int] = {}
    uncompared: dict[str, int] = {}
    examples: dict[str, str] = {}

    def add(self, share: Any) -> None:
        for name in ("cases", "compared", "valid", "valid_compared"):
            setattr(self, name, getattr(self, name) + getattr(share, name))
        for name in ("returned", "refused", "reference_returned", "reference_refused", "uncompared"):
            counts = getattr(self, name)
            for key, count in getattr(share, name).items():
                counts[key] = counts.get(key, 0) + count
        self.examples |= share.examples


RUNS = select(ShareRow.op, *(getattr(ShareRow, name) for name in Runs.__struct_fields__))


class Distances(Struct, frozen=True, array_like=True, gc=False):
    """A row of `distances`, without its campaign and pair."""

    op: str
    dtype: str
    backward: bool
    results: int
    identical: int
    subject_nearer: int
    reference_nearer: int
    worst: float


def load_totals(session: Session, campaigns: Sequence[int], ended: Sequence[int] = ()) -> dict[int, Totals]:
    """Only those that are given as `ended` are sure to have their warnings."""
    stored = _stored_totals(session, ended) if ended else {}
    if not (rest := [each for each in campaigns if each not in stored]):
        return stored
    counted = count_totals(session, rest, [each for each in ended if each not in stored])
    return stored | counted | _stored_totals(session, rest)  # one may have been folded while it was counted


def _stored_totals(session: Session, campaigns: Sequence[int]) -> dict[int, Totals]:
    rows = session.execute(_STORED, {"campaigns": campaigns})
    return {campaign: replace(unpack(totals, Totals), folded=folded) for campaign, totals, folded in rows}


def count_totals(session: Session, campaigns: Sequence[int], ended: Sequence[int]) -> dict[int, Totals]:
    """From their detail."""
    chosen = {"campaigns": campaigns}
    met, (not_run, not_compared) = dict(session.execute(_MET, chosen).all()), idle_operators(session, campaigns)
    found = {each: Totals({}, met.get(each, 0), not_run[each], not_compared[each], []) for each in campaigns}
    for campaign, pair, *figures in session.execute(_BY_PAIR, chosen):
        found[campaign].pairs[pair] = PairCounts(*map(int, figures))
    for campaign, silent in (silent_operators(session, ended) if ended else {}).items():
        found[campaign].warnings = silence_warnings(silent, campaign)
    return found


def folded_runs(session: Session, subject: int | None, reference: int | None) -> dict[str, Runs]:
    """By operator, on these builds."""
    builds = {"subject_build_id": subject, "reference_build_id": reference}
    packed = session.scalar(select(BuildTotalsRow.operators).filter_by(**builds))
    return unpack(packed, dict[str, Runs]) if packed else {}


def add_runs(runs: dict[str, Runs], shares: Iterable[Any]) -> dict[str, Runs]:
    """`shares` are rows of `RUNS`."""
    for share in shares:
        runs.setdefault(share.op, Runs()).add(share)
    return runs
