"""What has been tried of each operator on one pair of builds, and which dtypes each side has kernels for."""

from collections import Counter, defaultdict
from typing import Literal

from msgspec import Struct, field
from sqlalchemy import and_, select
from sqlalchemy.orm import Session, undefer

from fuzzer.search.dispositions import in_words
from fuzzer.search.support import ABSENT
from storage.tables.campaigns import BuildRow, CampaignRow, PairRow, ShareRow
from storage.tables.lookup import existing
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

    def by_dtype(self) -> dict[str, Answer]:
        """A call with a `dtype` argument speaks for its input's dtype only where it returned."""
        works = {label.partition(">")[0] for label in self.returned}
        tried = {label.partition(">")[0] for label in self.refused}
        return {d: "supported" if d in works else "unsupported" if d in tried else "untried" for d in DTYPES}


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
    of_pair = and_(PairRow.campaign_id == ShareRow.campaign_id, PairRow.number == ShareRow.pair)
    shares = select(ShareRow).join(PairRow, of_pair).filter_by(subject_build_id=subject, reference_build_id=reference)
    if campaign is not None:
        shares = shares.where(ShareRow.campaign_id == campaign)
    operators: dict[str, Tried] = defaultdict(Tried)
    for share in session.scalars(shares.options(undefer("*")).execution_options(yield_per=500)):
        tried = operators[share.op]
        tried.counts.update({name: getattr(share, name) for name in COUNTS})
        tried.uncompared.update(share.uncompared)
        tried.examples |= share.examples
        for kernels, prefix in ((tried.subject, ""), (tried.reference, "reference_")):
            kernels.returned.update(getattr(share, f"{prefix}returned"))
            kernels.refused.update(getattr(share, f"{prefix}refused"))
    return Coverage(str(session.get_one(BuildRow, subject)), str(session.get_one(BuildRow, reference)), dict(operators))
