"""The order of every listing, in which a group stands once."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from storage.findings.queries import FindingSummary

SETTLED = ("intended", "duplicate", "fixed")  # listed last


class Group(NamedTuple):
    members: list[FindingSummary]  # gravest first

    @property
    def head(self) -> FindingSummary:
        return self.members[0]

    @property
    def hits(self) -> int:
        return sum(member.hits for member in self.members)

    @property
    def cause(self) -> str:
        return Counter(member.cause for member in self.members).most_common(1)[0][0]


def ranked(findings: Iterable[FindingSummary]) -> list[FindingSummary]:
    """Within a rank, what more cases hit is what more users will."""
    return sorted(findings, key=lambda each: (each.status in SETTLED, each.rank, -each.hits, each.id))


def grouped(findings: Iterable[FindingSummary]) -> list[Group]:
    """Settled members stand apart, so that they neither hide nor swell what is still open."""
    groups: dict[tuple[int, bool], Group] = {}
    for finding in ranked(findings):
        groups.setdefault((finding.group, finding.status in SETTLED), Group([])).members.append(finding)
    return sorted(groups.values(), key=lambda g: (g.head.status in SETTLED, g.head.rank, -len(g.members), -g.hits))
