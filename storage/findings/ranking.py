"""The order of every listing, in which a group stands once."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from storage.findings.queries import FindingSummary
from storage.tables.findings import STATUSES

SETTLED = ("intended", "duplicate", "fixed", "withdrawn")  # listed last
UNJUDGED = [status for status in STATUSES if status not in ("intended", "duplicate", "withdrawn")]  # these count as new
LISTED_GROUPS = 30  # at the end of a run


class Group(NamedTuple):
    members: list[FindingSummary]  # gravest first

    @property
    def head(self) -> FindingSummary:
        return self.members[0]

    @property
    def hits(self) -> int:
        return sum(member.hits for member in self.members)

    @property
    def statuses(self) -> Counter[str]:
        return Counter(member.status for member in self.members)

    @property
    def cause(self) -> str:
        return Counter(member.cause for member in self.members).most_common(1)[0][0]


def in_a_mix(statuses: Mapping[str, int]) -> str:
    """As "1 reported, 4 new", or the one status that all have."""
    if len(statuses) == 1:
        return next(iter(statuses))
    return ", ".join(f"{statuses[each]:,} {each}" for each in sorted(statuses, key=lambda each: (each == "new", each)))


def ranked(findings: Iterable[FindingSummary]) -> list[FindingSummary]:
    """Within a rank, what more cases hit is what more users will."""
    return sorted(findings, key=lambda each: (each.status in SETTLED, each.rank, -each.hits, each.id))


def grouped(findings: Iterable[FindingSummary]) -> list[Group]:
    """Each stands where its gravest member would. Settled members stand apart, so that they hide nothing."""
    groups: dict[tuple[int, bool], Group] = {}
    for finding in ranked(findings):
        groups.setdefault((finding.group, finding.status in SETTLED), Group([])).members.append(finding)
    return list(groups.values())


def campaign_groups(met: Iterable[FindingSummary], new: Iterable[FindingSummary]) -> list[Group]:
    """Of the findings that a campaign has met. The groups with a `new` one come first."""
    new_ids = {finding.id for finding in new}
    return sorted(grouped(met), key=lambda group: new_ids.isdisjoint(member.id for member in group.members))
