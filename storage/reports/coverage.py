"""What has been tried of each operator on one pair of builds, and which dtypes each side has kernels for."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct, field
from sqlalchemy import and_, select
from sqlalchemy.orm import Session

from fuzzer.search.dispositions import in_words
from fuzzer.search.support import ABSENT
from storage.campaigns.totals import RUNS, Runs, add_runs, folded_runs
from storage.tables.campaigns import BuildRow, CampaignRow, PairRow, ShareRow
from storage.tables.lookup import existing
from storage.tables.totals import FOLDED, CampaignTotalsRow, between_folds
from strategies.errors import InputError
from strategies.model.dtypes import DTYPES

Answer = Literal["supported", "unsupported", "untried"]
COUNTS = ("cases", "compared", "valid", "valid_compared")


class Kernels(Struct):
    """One side's half of the support table."""

    returned: Counter[str] = field(default_factory=Counter)
    refused: Counter[str] = field(default_factory=Counter)

    @property
    def absent(self) -> bool:
        return bool(self.refused[ABSENT]) and not self.returned.total()

    def by_dtype(self, dtypes: Sequence[str] = DTYPES) -> dict[str, Answer]:
        """A call with a `dtype` argument speaks for its input's dtype only where it returned."""
        works = {label.partition(">")[0] for label in self.returned}
        tried = {label.partition(">")[0] for label in self.refused}
        return {d: "supported" if d in works else "unsupported" if d in tried else "untried" for d in dtypes}


class Reason(Struct, frozen=True):
    """Why some cases were not compared."""

    reason: str
    cases: int
    example: str


class Tried(Struct):
    counts: Counter[str] = field(default_factory=Counter)
    subject: Kernels = field(default_factory=Kernels)
    reference: Kernels = field(default_factory=Kernels)
    uncompared: Counter[str] = field(default_factory=Counter)  # cases, by reason
    examples: dict[str, str] = field(default_factory=dict)  # an error for each reason

    @property
    def reasons(self) -> list[Reason]:
        """The commonest first."""
        return [Reason(in_words(key), cases, self.examples[key]) for key, cases in self.uncompared.most_common()]

    @property
    def compared_share(self) -> float | None:
        """Of the cases meant to be valid."""
        return self.counts["valid_compared"] / self.counts["valid"] if self.counts["valid"] else None


class Coverage(Struct):
    subject: str  # each a build, such as "paddle 3.3.1 cpu"
    reference: str
    operators: dict[str, Tried]


@between_folds
def load_coverage(session: Session, campaign: int | None) -> list[Coverage]:
    """One for each pair of that campaign. By default, for each of the latest one's, over all campaigns on its builds.

    Kernels come and go between releases, so counts from different builds are never added up.
    """
    ran = select(PairRow).where(PairRow.subject_build_id.is_not(None)).order_by(PairRow.campaign_id.desc())
    latest = session.scalars(ran.limit(1)).first()
    chosen = existing(session, CampaignRow, campaign).id if campaign is not None else latest and latest.campaign_id
    pairs = session.scalars(ran.filter_by(campaign_id=chosen).order_by(PairRow.number))
    builds = dict.fromkeys((pair.subject_build_id, pair.reference_build_id) for pair in pairs)
    return [_on_builds(session, *each, campaign) for each in builds]


def _on_builds(session: Session, subject: int | None, reference: int | None, campaign: int | None) -> Coverage:
    builds = {"subject_build_id": subject, "reference_build_id": reference}
    of_pair = and_(PairRow.campaign_id == ShareRow.campaign_id, PairRow.number == ShareRow.pair)
    shares = (
        RUNS.join_from(ShareRow, PairRow, of_pair).filter_by(**builds).order_by(PairRow.campaign_id, PairRow.number)
    )
    folded = FOLDED.join(PairRow, PairRow.campaign_id == CampaignTotalsRow.campaign_id)
    if campaign is None:
        runs = add_runs(folded_runs(session, subject, reference), session.execute(shares))
    elif campaign not in (together := set(session.scalars(folded.filter_by(**builds)))):
        runs = add_runs({}, session.execute(shares.where(ShareRow.campaign_id == campaign)))
    elif len(together) == 1:
        runs = folded_runs(session, subject, reference)
    else:
        raise InputError(
            f"campaign {campaign} is old, and its coverage is folded into that of all campaigns on its builds."
            f" `opfuzz campaign status {campaign}` has its totals."
        )
    names = (str(session.get_one(BuildRow, each)) for each in (subject, reference))
    return Coverage(next(names), next(names), {op: _tried(each) for op, each in runs.items()})


def _tried(runs: Runs) -> Tried:
    return Tried(
        Counter({name: getattr(runs, name) for name in COUNTS}),
        Kernels(Counter(runs.returned), Counter(runs.refused)),
        Kernels(Counter(runs.reference_returned), Counter(runs.reference_refused)),
        Counter(runs.uncompared),
        runs.examples,
    )
