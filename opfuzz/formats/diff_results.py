"""What a diff came to: as the table for a pull request, and as JUnit XML."""

import textwrap
from typing import Self

from msgspec import Struct
from sqlalchemy import select
from sqlalchemy.orm import Session

from fuzzer.footprints.coverage import ChangedCode
from fuzzer.footprints.footprint import NOT_INDEXED
from fuzzer.oracle.kinds import EFFECTS, Effect
from opfuzz.formats.listings import junit_listing
from opfuzz.formats.markdown_tables import call_cell, cell, table
from storage.campaigns.footprints import changed_code
from storage.campaigns.news import news_of
from storage.campaigns.status import CampaignStatus, campaign_status
from storage.findings import evidence
from storage.findings.queries import FindingSummary, summaries
from storage.findings.ranking import Group, grouped, ranked
from storage.tables.campaigns import PairRow, ShareRow
from storage.tables.findings import FindingRow
from strategies.text import and_more, code_span, counted

MOST_ROWS, LONGEST_CELL = 30, 250  # of each effect. GitHub takes comments of up to 65,536 characters.
CALL_CHARACTERS = 20_000  # of all rows together
SHOWN_KIN, SHOWN_TITLES = 6, 2
MOST_NAMED = 30  # operators, or functions


class DiffResults(Struct, frozen=True):
    status: CampaignStatus
    findings: dict[Effect, list[FindingSummary]]
    errors: dict[int, str]  # by the id of a finding that heads a row
    compared: dict[str, int]  # cases, by selected operator
    code: ChangedCode | None
    unwatched: str | None  # why it is not known which functions have changed

    @classmethod
    def load(cls, session: Session, campaign: int) -> Self:
        news = news_of(session, campaign)
        findings = {effect: ranked(summaries(session, news.condition(effect))) for effect in EFFECTS}
        shares = select(ShareRow.op, ShareRow.compared).filter_by(campaign_id=campaign).order_by(ShareRow.op)
        compared, pair = dict(session.execute(shares).all()), session.get_one(PairRow, (campaign, 0))
        unwatched = None if pair.unwatched == NOT_INDEXED else pair.unwatched  # equal builds need no index
        heads = (group.head.id for each in findings.values() for group in grouped(each)[:MOST_ROWS])
        errors = {number: _error(session.get_one(FindingRow, number)) for number in heads}
        return cls(
            campaign_status(session, campaign), findings, errors, compared, changed_code(session, pair), unwatched
        )

    def has_unintended(self, effect: Effect) -> bool:
        return any(finding.status != "intended" for finding in self.findings[effect])

    def markdown(self) -> str:
        [pair] = self.status.pairs
        counts = ", ".join(f"{len(findings):,} {effect}" for effect, findings in self.findings.items())
        ran = f"{counted(self.status.cases, 'case')} of {counted(pair.operators_compared, 'operator')}"
        lines = [
            f"### opfuzz diff: {counts}",
            "",
            f"Base: {code_span(pair.reference_build or pair.reference)}. "
            f"Head: {code_span(pair.subject_build or pair.subject)}. {ran}, with seed {self.status.seed}.",
        ]
        if self.status.state != "finished":
            lines += ["", f"The diff is {self.status.state}, so it has not done all its work."]
        for operators, what in ((self.status.not_run, "had no case"), (self.status.not_compared, "compared no case")):
            if operators:
                names = code_span(", ".join(operators[:MOST_NAMED])) + and_more(len(operators), MOST_NAMED)
                lines += ["", f"**{counted(len(operators), 'operator')} {what}:** {names}."]
        causes = {effect: grouped(findings) for effect, findings in self.findings.items()}
        if rows := [self._row(effect, each) for effect, groups in causes.items() for each in groups[:MOST_ROWS]]:
            lines += ["", *table(("the head", "finding", "kind", "title", "call", "error"), rows)]
        if left_out := sum(len(group.members) for groups in causes.values() for group in groups[MOST_ROWS:]):
            lines += ["", f"`--json` lists {left_out:,} more."]
        return "\n".join([*lines, *self._changed_code()]) + "\n"

    def _row(self, effect: Effect, group: Group) -> tuple[str, ...]:
        head, *rest = group.members
        also = "".join(f"<br>also {cell(each.title)}" for each in rest[:SHOWN_TITLES])
        also += and_more(len(rest), SHOWN_TITLES)
        ids = ", ".join(str(each.id) for each in group.members[:SHOWN_KIN]) + and_more(len(rest) + 1, SHOWN_KIN)
        kind, error = head.kind + (", intended" if head.status == "intended" else ""), self.errors.get(head.id)
        call = call_cell(head, self._room) or f"too long for this table: {cell(f'opfuzz show {head.id}')}"
        return effect, ids, kind, cell(head.title) + also, call, cell(error) if error else ""

    @property
    def _room(self) -> int:
        """For each call."""
        return CALL_CHARACTERS // len(self.errors)

    def _changed_code(self) -> list[str]:
        if (code := self.code) is None:
            return ["", f"Which functions have changed is not known, since {self.unwatched}."] if self.unwatched else []
        lines = ["", f"Changed: {code.counts}"]
        for title, names in code.lists.items():
            lines += [
                "",
                f"{title}: {', '.join(map(code_span, names[:MOST_NAMED]))}{and_more(len(names), MOST_NAMED)}.",
            ]
        return lines

    def junit(self) -> bytes:
        listed = [(effect, each) for effect, findings in self.findings.items() for each in findings]
        states = {each.id: "intended" if each.status == "intended" else effect for effect, each in listed}
        not_run, with_findings = set(self.status.not_run), {each.op for _, each in listed}
        operators = {
            op: "" if cases else "not run" if op in not_run else "no case was compared"
            for op, cases in self.compared.items()
            if op not in with_findings
        }
        return junit_listing([each for _, each in listed], states, operators)


def _error(row: FindingRow) -> str:
    return textwrap.shorten(evidence.load(row).failure.at_fault.headline, LONGEST_CELL, placeholder=" ...")
