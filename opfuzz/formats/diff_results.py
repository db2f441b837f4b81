"""What a diff came to: as the table for a pull request, and as JUnit XML."""

from typing import Self

from msgspec import Struct
from sqlalchemy import select
from sqlalchemy.orm import Session

from fuzzer.footprints.coverage import ChangedCode
from fuzzer.footprints.footprint import NOT_INDEXED
from fuzzer.oracle.kinds import EFFECTS, Effect
from opfuzz.formats.listings import junit_listing
from opfuzz.formats.markdown_tables import cell, table
from storage.campaigns.footprints import changed_code
from storage.campaigns.status import CampaignStatus, campaign_status
from storage.findings.queries import FindingSummary, with_effect
from storage.findings.ranking import ranked
from storage.tables.campaigns import PairRow, ShareRow
from strategies.text import and_more, code_span, counted

MOST_ROWS = 100  # of each effect. GitHub takes comments of up to 65,536 characters.
MOST_NAMED = 30  # operators, or functions


class DiffResults(Struct, frozen=True):
    status: CampaignStatus
    findings: dict[Effect, list[FindingSummary]]
    compared: dict[str, int]  # cases, by selected operator
    code: ChangedCode | None
    unwatched: str | None  # why it is not known which functions have changed

    @classmethod
    def load(cls, session: Session, campaign: int) -> Self:
        findings = {effect: ranked(with_effect(session, campaign, effect)) for effect in EFFECTS}
        shares = select(ShareRow.op, ShareRow.compared).filter_by(campaign_id=campaign).order_by(ShareRow.op)
        compared, pair = dict(session.execute(shares).all()), session.get_one(PairRow, (campaign, 0))
        unwatched = None if pair.unwatched == NOT_INDEXED else pair.unwatched  # equal builds need no index
        return cls(campaign_status(session, campaign), findings, compared, changed_code(session, pair), unwatched)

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
        rows = [
            (effect, str(each.id), each.kind + (", intended" if each.status == "intended" else ""), cell(each.title))
            for effect, findings in self.findings.items()
            for each in findings[:MOST_ROWS]
        ]
        if rows:
            lines += ["", *table(("the head", "finding", "kind", "title"), rows)]
        if left_out := sum(len(findings[MOST_ROWS:]) for findings in self.findings.values()):
            lines += ["", f"`--json` lists {left_out:,} more."]
        return "\n".join([*lines, *self._changed_code()]) + "\n"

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
